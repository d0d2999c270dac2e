// What one thread holds of a group's tile, and the shared memory through which it changes hands.
#pragma once

#include <gpuprim/common/buffer.hpp>
#include <gpuprim/tile/lanes.cuh>

namespace gpuprim {

// A thread holds an array of items, or a single one.
template <class Items> struct ShareOf {
  using Item = Items;
  static constexpr int items_per_thread = 1;
  static GP_INLINE Item *items(Items &item) { return &item; }
};

template <class T, decltype(sizeof 0) count> struct ShareOf<T[count]> {
  using Item = T;
  static constexpr int items_per_thread = count;
  static GP_INLINE Item *items(T (&all)[count]) { return all; }
};

template <class Items> using ItemIn = typename ShareOf<Items>::Item;

// Unrolled, so that `row` indexes registers.
#define GP_FOR_SHARE(row, Items)                                                                   \
  _Pragma("unroll") for (int row = 0; row < ShareOf<Items>::items_per_thread; row++)

template <class Items> GP_INLINE auto &item_at(Items &items, int row) {
  return ShareOf<Items>::items(items)[row];
}

// The `threads` of a team, of which a block holds `teams`.
template <class Team, int size, int teams> struct Crew : Team {
  using Members = Team;
  static constexpr int threads = size, warps = size / warp_lanes;

  template <class Items> static GP_INLINE int blocked(int row) {
    return Team::rank() * ShareOf<Items>::items_per_thread + row;
  }
  static GP_INLINE int striped(int row) { return row * threads + Team::rank(); }

  // Uses of one size share their memory, so each must end with a barrier.
  template <class Shared> static GP_INLINE Shared &scratch() {
    return *reinterpret_cast<Shared *>(bytes<sizeof(Shared), alignof(Shared)>());
  }

private:
  template <int count, int align> static GP_INLINE u8 *bytes() {
    alignas(align) __shared__ u8 all[teams][count];
    return all[teams > 1 ? warp_index() : 0];
  }
};

} // namespace gpuprim
