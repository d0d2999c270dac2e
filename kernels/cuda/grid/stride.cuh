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
  // What is left of the last tile may be many narrow items a thread, so those are loaded together.
  constexpr int width = sizeof(ItemOf<View>) <= 2 ? Tuning::vector_items : 1,
                turn = width * Tuning::threads;
  const int rest = int(length - whole);
#pragma unroll 1
  for (int at = share.index * turn + threadIdx.x; at < rest; at += share.count * turn) {
    const Spaced<Tuning::threads> layout{rest - 1 - at};
    ItemOf<View> items[width];
    load_vector(view, whole + at, items, layout);
#pragma unroll
    for (int k = 0; k < width; k++)
      if (k == 0 || layout.has(k)) visit(items[k]);
  }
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
}

} // namespace gpuprim
