// A warp's share of a tile, held in shared memory. Loops over it need not be unrolled, so kernels
// are small, compile quickly, and leave the registers to the loads.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/ptx.cuh>
#include <gpuprim/tile/span.cuh>

namespace gpuprim {

// In place of a second array beside the items.
struct AllFalse {
  using Item = bool;

  GP_INLINE bool get(i64) const { return false; }
};

// Each lane works on a stretch of neighbours. An odd number of vectors keeps lanes on different
// banks.
template <class Tuning> struct Stage : Span<Tuning> {
  using Base = Span<Tuning>;
  using Base::Base, Base::capacity, Base::count, Base::first, Base::wide;
  static constexpr int lane_items = Tuning::items_per_thread;

  // The warp's part of the block's array of T, which comes after arrays of `Earlier`.
  template <class T, class... Earlier> static GP_INLINE Buffer<T> array() {
    constexpr int offset = Base::tile_items * (0 + ... + sizeof(Earlier));
    static_assert(offset + Base::tile_items * sizeof(T) <= Tuning::shared_bytes);
    return {reinterpret_cast<T *>(&ptx::dynamic_shared<u8>() + offset) + warp_index() * capacity};
  }

  template <class View, class T> GP_INLINE void load(const View &view, Buffer<T> to) const {
    Base::move(view, first, to, 0);
    __syncwarp();
  }

  template <class A, class B>
  GP_INLINE void load(const A &a, Buffer<ItemOf<A>> to_a, const B &b,
                      Buffer<ItemOf<B>> to_b) const {
    if (wide) {
      Base::move_vectors(a, first, to_a, 0, [&] { Base::move_vectors(b, first, to_b, 0, [] {}); });
    } else {
      Base::move_singly(a, first, to_a, 0);
      Base::move_singly(b, first, to_b, 0);
    }
    __syncwarp();
  }

  template <class T, class View> GP_INLINE void store(Buffer<T> from, const View &view) const {
    __syncwarp();
    Base::move(from, 0, view, first);
  }

  GP_INLINE int lanes_filled() const { return divide_up(count, +lane_items); }

  static GP_INLINE int lane_first() { return lane_index() * lane_items; }

  // Calls `visit(item, beside, at)` on the lane's stretch of two arrays, in order. With `changes`,
  // keeps what it makes of the items.
  template <bool changes, class T, class Other, class Visit>
  GP_INLINE void for_stretch(Buffer<T> items, const Other &other, Visit visit) const {
    const int end = lesser(lane_first() + lane_items, count);
#pragma unroll 1
    for (int at = lane_first(); at < end; at += Tuning::vector_items) {
      T vector[Tuning::vector_items];
      ItemOf<Other> beside[Tuning::vector_items];
      load_vector(items, at, vector);
      load_vector(other, at, beside);
      GP_FOR_VECTOR_ITEMS(k) {
        if (k == 0 || at + k < end) visit(vector[k], beside[k], at + k);
      }
      if constexpr (changes) store_vector(items, at, vector);
    }
  }
};

} // namespace gpuprim
