// The shape of a tile. Each warp's share is cut into rows, and in each row every lane takes one run
// of neighbours, so that loads are both wide and coalesced.
#pragma once

#include <gpuprim/common/buffer.hpp>
#include <gpuprim/group/lanes.cuh>

namespace gpuprim {

// Unrolled, so that `row` and `k` index registers.
#define GP_FOR_ROWS(row) _Pragma("unroll") for (int row = 0; row < Tuning::rows; row++)
#define GP_FOR_RUN(k) _Pragma("unroll") for (int k = 0; k < Tuning::run; k++)

// One warp's share of a tile.
template <class Tuning> struct Span {
  static constexpr int row_items = warp_lanes * Tuning::run, capacity = Tuning::rows * row_items;
  static constexpr int warps = Tuning::threads / warp_lanes, tile_items = warps * capacity;

  i64 first;  // the warp's first item
  int count;  // how many it has; negative past the end
  int filled; // how many warps of the tile have any
  bool wide;  // whole and aligned

  // `count` is clamped on one side only: CUDA 13.0 miscompiles a two-sided clamp that is then
  // compared with its bound, for sm_90.
  GP_INLINE Span(i64 tile, i64 length, bool aligned) {
    const int in_tile = int(lesser<i64>(length - tile * tile_items, tile_items));
    const int left = in_tile - warp_index() * capacity;
    first = tile * tile_items + warp_index() * capacity;
    count = lesser(left, +capacity);
    filled = divide_up(in_tile, +capacity);
    wide = aligned && left >= capacity;
  }

  static GP_INLINE i64 tiles(i64 length) { return divide_up<i64>(length, tile_items); }

  // Copies the share from item `from_first` of one view to item `to_first` of another.
  template <class From, class To>
  GP_INLINE void move(const From &from, i64 from_first, const To &to, i64 to_first) const {
    if (wide)
      move_runs(from, from_first, to, to_first, [] {});
    else
      move_singly(from, from_first, to, to_first);
  }

  // While its loads are in flight it calls `meanwhile`, which may start others.
  template <class From, class To, class Meanwhile>
  GP_INLINE void move_runs(const From &from, i64 from_first, const To &to, i64 to_first,
                           Meanwhile meanwhile) const {
    ItemOf<From> items[Tuning::rows][Tuning::run];
    const int mine = lane_index() * Tuning::run;
    GP_FOR_ROWS(row) read_run(from, from_first + mine + row * row_items, items[row]);
    meanwhile();
    GP_FOR_ROWS(row) write_run(to, to_first + mine + row * row_items, items[row]);
  }

  template <class From, class To>
  GP_INLINE void move_singly(const From &from, i64 from_first, const To &to, i64 to_first) const {
#pragma unroll 1
    for (int at = lane_index(); at < count; at += row_items) {
      ItemOf<From> items[Tuning::run];
      GP_FOR_RUN(k) {
        if (at + k * warp_lanes < count) items[k] = from.get(from_first + at + k * warp_lanes);
      }
      GP_FOR_RUN(k) {
        if (at + k * warp_lanes < count) to.set(to_first + at + k * warp_lanes, items[k]);
      }
    }
  }
};

} // namespace gpuprim
