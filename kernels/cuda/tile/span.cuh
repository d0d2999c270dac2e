// The shape of a tile. A vector is the neighbouring items that a lane loads at once, and a row is a
// vector for each lane of a warp. A warp's share of a tile is some rows, so its loads are both wide
// and coalesced.
#pragma once

#include <gpuprim/common/buffer.hpp>
#include <gpuprim/plan.h>
#include <gpuprim/tile/lanes.cuh>

namespace gpuprim {

// Unrolled, so that `row` and `k` index registers.
#define GP_FOR_ITEMS(row) _Pragma("unroll") for (int row = 0; row < Tuning::items_per_thread; row++)
#define GP_FOR_VECTORS(row)                                                                        \
  _Pragma("unroll") for (int row = 0; row < Tuning::vectors_per_thread; row++)
#define GP_FOR_VECTOR_ITEMS(k) _Pragma("unroll") for (int k = 0; k < Tuning::vector_items; k++)

// A lane takes every 32nd item, so a warp's loads are coalesced wherever they start.
using Striped = Spaced<warp_lanes>;

// Calls `visit(k)` for each k below `count`, so that the warp writes whole cache lines of the items
// from `first` on.
template <class Visit> GP_INLINE void for_lines(i64 first, int count, Visit visit) {
#pragma unroll 4
  for (int k = lane_index() - int(first & (warp_lanes - 1)); k < count; k += warp_lanes)
    if (k >= 0) visit(k);
}

// A share by its place among those of all tiles, whichever warp takes it.
struct AnyShare {
  i64 index;
};

// One warp's share of a tile.
template <class Tuning> struct Span {
  static constexpr int row_items = warp_lanes * Tuning::vector_items,
                       capacity = Tuning::vectors_per_thread * row_items;
  static constexpr int warps = Tuning::threads / warp_lanes, tile_items = warps * capacity;

  i64 first;   // the warp's first item
  int count;   // how many it has; negative past the end
  int in_tile; // how many all warps have
  bool wide;   // whole and aligned

  // Each warp takes `share` items, at most its capacity.
  //
  // `count` is clamped on one side only: CUDA 13.0 miscompiles a two-sided clamp that is then
  // compared with its bound, for sm_90.
  GP_INLINE Span(i64 tile, i64 length, bool aligned, int share = capacity) {
    const int whole = warps * share;
    in_tile = int(lesser<i64>(length - tile * whole, whole));
    const int left = in_tile - warp_index() * share;
    first = tile * whole + warp_index() * share;
    count = lesser(left, share);
    wide = aligned && share == capacity && left >= capacity;
  }

  GP_INLINE Span(AnyShare any, i64 length, bool aligned, int share = capacity)
      : first(any.index * share), count(int(lesser<i64>(length - first, share))), in_tile(count),
        wide(aligned && count == capacity) {}

  static GP_INLINE i64 tiles(i64 length) { return divide_up<i64>(length, tile_items); }

  // Of those that the plan may have shortened.
  static GP_INLINE i64 tiles(i64 length, const gp_plan &plan) {
    const u64 rounded_up = length + Tuning::threads * plan.lane_items - 1;
    return i64(static_cast<unsigned __int128>(rounded_up) * plan.tile_reciprocal >> 64);
  }

  // For this lane's items from the share's item `at` on.
  GP_INLINE Striped striped(int at = 0) const { return {count - 1 - at - lane_index()}; }

  // Copies the share from item `from_first` of one view to item `to_first` of another. Unless it
  // is wide, a lane moves up to `most_rows` items at a time.
  template <int most_rows = 16, class From, class To>
  GP_INLINE void move(const From &from, i64 from_first, const To &to, i64 to_first) const {
    if (wide)
      move_vectors(from, from_first, to, to_first);
    else
      move_striped<Striped, most_rows>(from, from_first, to, to_first);
  }

  // `to` must be aligned, and `from` as its layout says.
  template <class Layout = Aligned, class From, class To>
  GP_INLINE void move_vectors(const From &from, i64 from_first, const To &to, i64 to_first) const {
    using T = ItemOf<From>;
    const int mine = lane_index() * Tuning::vector_items;
    if constexpr (is_same<Layout, Aligned> && is_same<From, To> && is_plain_buffer<From> &&
                  !is_struct<T> && !has_bools<T>) {
      // Packets that are never taken apart compile sooner.
      using Vector = Packets<sizeof(T) * Tuning::vector_items>;
      const auto *source = reinterpret_cast<const Vector *>(from.data + from_first + mine);
      auto *target = reinterpret_cast<Vector *>(to.data + to_first + mine);
      Vector vectors[Tuning::vectors_per_thread];
      GP_FOR_VECTORS(row) vectors[row] = source[row * warp_lanes];
      GP_FOR_VECTORS(row) target[row * warp_lanes] = vectors[row];
    } else {
      T items[Tuning::vectors_per_thread][Tuning::vector_items];
      GP_FOR_VECTORS(row)
      load_vector(from, from_first + mine + row * row_items, items[row], Layout{});
      GP_FOR_VECTORS(row)
      store_vector(to, to_first + mine + row * row_items, items[row], Aligned{});
    }
  }

  template <class Layout, int most_rows = 16, class From, class To>
  GP_INLINE void move_striped(const From &from, i64 from_first, const To &to, i64 to_first) const {
    constexpr int turns = divide_up(+Tuning::items_per_thread, most_rows),
                  rows = divide_up(+Tuning::items_per_thread, turns);
#pragma unroll 1
    for (int at = 0; at < count; at += rows * warp_lanes) {
      ItemOf<From> items[rows];
      load_vector(from, from_first + at + lane_index(), items, striped(at));
      store_vector(to, to_first + at + lane_index(), items, Layout{striped(at)});
    }
  }
};

} // namespace gpuprim
