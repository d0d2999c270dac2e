// A grid-stride loop over a view, for work whose order does not matter.
#pragma once

#include <gpuprim/tile/span.cuh>

namespace gpuprim {

// One of `count` equal parts of some work.
struct Share {
  u32 index, count;

  static GP_INLINE Share of_block() { return {blockIdx.x, gridDim.x}; }
};

// Calls `visit` on a share of the items, in no particular order.
template <class Tuning, class View, class Visit>
GP_INLINE void for_items(const View &view, i64 length, bool aligned, Share share, Visit visit) {
  constexpr int row_items = Tuning::threads * Tuning::vector_items,
                tile_items = Tuning::vectors_per_thread * row_items;
  const i64 whole = length / tile_items * tile_items;
  for (i64 at = i64(share.index) * tile_items; at < whole; at += i64(share.count) * tile_items) {
    ItemOf<View> items[Tuning::vectors_per_thread][Tuning::vector_items];
    if (aligned) {
      GP_FOR_VECTORS(row)
      load_vector(view, at + threadIdx.x * Tuning::vector_items + row * row_items, items[row],
                  Aligned{});
    } else {
      GP_FOR_VECTORS(row)
      load_vector(view, at + threadIdx.x + row * row_items, items[row], Spaced<Tuning::threads>{});
    }
    GP_FOR_VECTORS(row) GP_FOR_VECTOR_ITEMS(k) visit(items[row][k]);
  }
  const i64 threads = i64(share.count) * Tuning::threads;
#pragma unroll 1
  for (i64 i = whole + i64(share.index) * Tuning::threads + threadIdx.x; i < length; i += threads)
    visit(view.get(i));
}

} // namespace gpuprim
