// A warp's share of a tile, held in shared memory. Loops over it need not be unrolled, so kernels
// are small, compile quickly, and leave the registers to the loads.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/tile/prefetch.cuh>
#include <gpuprim/tile/words.cuh>

namespace gpuprim {

template <class T> constexpr bool is_staged_by_words = alignof(T) >= 4;

// In place of a second array beside the items.
struct AllFalse {
  using Item = bool;

  GP_INLINE bool get(i64) const { return false; }
};

// Each lane works on a stretch of neighbours. An odd number of vectors keeps lanes on different
// banks.
template <class Tuning> struct Stage : Span<Tuning> {
  using Base = Span<Tuning>;
  using Base::capacity, Base::count, Base::first;
  int lane_items; // fewer than a lane can take, if the bound is short

  // `which` is a tile, or AnyShare.
  template <class Which>
  GP_INLINE Stage(Which which, i64 length, bool aligned, const gp_plan &plan)
      : Base(which, length, aligned, plan.lane_items * warp_lanes), lane_items(plan.lane_items) {}

  // The warp's part of the block's array of T, which comes after arrays of `Earlier`.
  template <class T, class... Earlier> static GP_INLINE Buffer<T> array() {
    constexpr int offset = Base::tile_items * (0 + ... + sizeof(Earlier));
    static_assert(offset + Base::tile_items * sizeof(T) <= Tuning::shared_bytes);
    return {reinterpret_cast<T *>(&ptx::dynamic_shared<u8>() + offset) + warp_index() * capacity};
  }

  // A buffer's items may still be on their way when it returns. Whole and aligned shares of items
  // that fill vectors are quicker by way of registers.
  template <class View, class T> GP_INLINE void start_load(const View &view, Buffer<T> to) const {
    if constexpr (is_plain_buffer<View> && is_staged_by_words<T>) {
      if constexpr (16 % sizeof(T) == 0)
        if (Base::wide) return Base::move_vectors(view, first, to, 0);
      if constexpr (is_struct<T>)
        for_words(to.data, view.data + first, view.data + first, greater(count, 0),
                  [](auto *place, const auto *word) { copy_async(place, word); });
      else
        for_striped([&](int k) { copy_async(to.data + k, view.data + first + k); });
    } else {
      Base::template move<8>(view, first, to, 0);
    }
  }

  template <class... T> static GP_INLINE void await_loads(Buffer<T>...) {
    if constexpr ((is_staged_by_words<T> || ...)) await_copies();
    __syncwarp();
  }

  template <class View, class T> GP_INLINE void load(const View &view, Buffer<T> to) const {
    start_load(view, to);
    await_loads(to);
  }

  // The same, but narrow items go as vectors wherever they start, which takes more registers.
  template <class View, class T> GP_INLINE void load_widely(const View &view, Buffer<T> to) const {
    if constexpr (is_plain_buffer<View> && sizeof(T) <= 2) {
      if (Base::wide)
        Base::move_vectors(view, first, to, 0);
      else
        load_unaligned(view, to);
      __syncwarp();
    } else {
      load(view, to);
    }
  }

  // Keeps the memory busy during a look-back, with a tile that some block will soon take. From much
  // further ahead, it would leave the cache again before its turn.
  template <class View>
  GP_INLINE void prefetch_ahead(const View &view, u32 tile, i64 length) const {
    const u32 size = Tuning::threads * lane_items;
    const i64 later = i64(u64(tile + gridDim.x * 7 / 16) * size);
    if (later + size <= length) prefetch_items<Tuning>(view, later, size);
  }

  template <class T, class View> GP_INLINE void store(Buffer<T> from, const View &view) const {
    __syncwarp();
    if constexpr (is_plain_buffer<View> && is_struct<T>)
      for_words(view.data + first, from.data, view.data + first, greater(count, 0),
                [](auto *place, const auto *word) { *place = *word; });
    else if (Base::wide)
      Base::move_vectors(from, 0, view, first);
    else
      for_striped([&](int k) { view.set(first + k, from.get(k)); });
  }

  GP_INLINE int lane_first() const { return lane_index() * lane_items; }

  // How many warps of the tile have any items, and how many lanes of this warp.
  GP_INLINE int warps_filled() const {
    return count_lanes(lane_first() * warp_lanes < Base::in_tile);
  }
  GP_INLINE int lanes_filled() const { return count_lanes(lane_first() < count); }

  // Calls `visit(item, beside, k)` on each item k of the lane's stretch of two arrays, in order.
  // With `changes`, keeps what it makes of the items.
  template <bool changes, class T, class Other, class Visit>
  GP_INLINE void for_stretch(Buffer<T> items, const Other &other, Visit visit) const {
    const int end = lesser(lane_first() + lane_items, count);
#pragma unroll 1
    for (int at = lane_first(); at < end; at += Tuning::vector_items) {
      T vector[Tuning::vector_items];
      ItemOf<Other> beside[Tuning::vector_items] = {};
      load_vector(items, at, vector, Aligned{});
      if constexpr (!is_same<Other, AllFalse>) load_vector(other, at, beside, Aligned{});
      GP_FOR_VECTOR_ITEMS(k) {
        if (k == 0 || at + k < end) visit(vector[k], beside[k], at - lane_first() + k);
      }
      if constexpr (changes) store_vector(items, at, vector, Aligned{});
    }
  }

private:
  // An unaligned vector's load reads past its items, so the last few items go singly.
  template <class T> GP_INLINE void load_unaligned(Buffer<T> from, Buffer<T> to) const {
    constexpr int width = 16 / sizeof(T), rows = 3, row_items = width * warp_lanes;
    const int whole = greater(count - 16, 0) & -width, single = whole + lane_index();
    const T last = single < count ? from.get(first + single) : T{};
#pragma unroll 1
    for (int at = lane_index() * width; at < whole; at += rows * row_items) {
      T items[rows][width];
#pragma unroll
      for (int row = 0; row < rows; row++)
        load_vector(from, first + lesser(at + row * row_items, whole - width), items[row],
                    Unaligned{});
#pragma unroll
      for (int row = 0; row < rows; row++)
        if (at + row * row_items < whole)
          store_vector(to, at + row * row_items, items[row], Aligned{});
    }
    if (single < count) to.set(single, last);
  }

  // For moves that wait for no global load, and so gain nothing from unrolling.
  template <class Move> GP_INLINE void for_striped(Move move) const {
#pragma unroll 1
    for (int k = lane_index(); k < count; k += warp_lanes) move(k);
  }
};

} // namespace gpuprim
