// A warp's share of a tile, held in shared memory. Loops over it need not be unrolled, so kernels
// are small, compile quickly, and leave the registers to the loads.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/ptx.cuh>
#include <gpuprim/tile.cuh>

namespace gpuprim {

// In place of an array of flags, where no item is a head.
struct NoHeads {
  using Item = bool;

  GP_INLINE bool get(i64) const { return false; }
};

// For totals, each lane takes a stretch of neighbours; an odd number of rows keeps the lanes on
// different banks. For marks, the lanes take the items in turn.
template <class Tuning> struct Stage : Span<Tuning> {
  using Base = Span<Tuning>;
  using Base::Base, Base::capacity, Base::count, Base::first, Base::wide;
  static constexpr int lane_items = Tuning::rows * Tuning::run;
  static_assert(lane_items <= 64, "a lane's marks must fit a word");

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
  GP_INLINE void load(const A &a, Buffer<ItemOf<A>> to_a, const B &b, Buffer<ItemOf<B>> to_b) const {
    if (wide) {
      Base::move_runs(a, first, to_a, 0, [&] { Base::move_runs(b, first, to_b, 0, [] {}); });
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

  // Calls `visit(item, is_head)` on the lane's stretch, in order. With `changes`, keeps what it
  // makes of the items.
  template <bool changes, class T, class Heads, class Visit>
  GP_INLINE void for_stretch(Buffer<T> items, const Heads &heads, Visit visit) const {
    const int begin = lane_index() * lane_items, end = lesser(begin + lane_items, count);
#pragma unroll 1
    for (int at = begin; at < end; at += Tuning::run) {
      T run[Tuning::run];
      bool is_head[Tuning::run];
      read_run(items, at, run);
      read_run(heads, at, is_head);
      GP_FOR_RUN(k) {
        if (k == 0 || at + k < end) visit(run[k], is_head[k]);
      }
      if constexpr (changes) write_run(items, at, run);
    }
  }

  // The total of the lane's stretch since its last head, with `init` to the left of a head.
  template <class Count, class T, class Heads, class Op>
  GP_INLINE RunTotal<T, Count> fold(Buffer<T> items, const Heads &heads, const Maybe<T> &init, const Op &op) const {
    Maybe<T> total{};
    int head_count = 0;
    for_stretch<false>(items, heads, [&](const T &item, bool is_head) {
      if (is_head) total = init;
      head_count += is_head;
      total.append(item, op);
    });
    return {Count(head_count), total.value};
  }

  // Calls `visit(at)` for the lane's turns; some may be past the end.
  template <class Visit> GP_INLINE void for_turns(Visit visit) const {
#pragma unroll 1
    for (int row = 0; row < count; row += Base::row_items)
      GP_FOR_RUN(k) visit(row + k * warp_lanes + lane_index());
  }

  // Calls `write(at, rank)` for each item that `is_marked(at)`, ranked among those. Lanes that
  // write together have neighbouring ranks.
  template <class Test, class Write> GP_INLINE void for_marked(Test is_marked, Write write) const {
    int earlier = 0;
    for_turns([&](int at) {
      const bool marked = is_marked(at);
      const u32 lanes = __ballot_sync(all_lanes, marked);
      if (marked) write(at, earlier + count_ones(lanes & lanes_before()));
      earlier += count_ones(lanes);
    });
  }
};

// Tells which of a stage's keys start a run. It fetches the key before them when it is made.
template <class Key> struct HeadFinder {
  Key entering;
  bool opens;

  template <class Share, class View>
  GP_INLINE HeadFinder(const Share &stage, const View &keys)
      : entering(stage.first > 0 && stage.count > 0 ? keys.get(stage.first - 1) : Key{}), opens(stage.first == 0) {}

  template <class Equal> GP_INLINE bool is_head(Buffer<Key> keys, int at, const Equal &equal) const {
    return (at == 0 && opens) || !equal(at == 0 ? entering : keys.get(at - 1), keys.get(at));
  }
};

} // namespace gpuprim
