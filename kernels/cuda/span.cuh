// A warp's share of a tile, held in registers. It is cut into rows, and in each row every lane
// holds one run of neighbours, so that loads are both wide and coalesced.
#pragma once

#include <gpuprim/common/buffer.hpp>
#include <gpuprim/warp.cuh>

namespace gpuprim {

// Visits a lane's items in order. Unrolled, so that `row` and `k` index registers.
#define GP_FOR_ROWS(row) _Pragma("unroll") for (int row = 0; row < Tuning::rows; row++)
#define GP_FOR_RUN(k) _Pragma("unroll") for (int k = 0; k < Tuning::run; k++)

// One bit for each item of a lane.
template <class Tuning> struct Marks {
  static_assert(Tuning::rows * Tuning::run <= 64);
  using Word = Either<Tuning::rows * Tuning::run <= 32, u32, u64>;
  Word bits = 0;

  GP_INLINE void set(int row, int k, bool on) { bits |= Word(on) << (row * Tuning::run + k); }
  GP_INLINE bool get(int row, int k) const { return in_row(row) >> k & 1; }
  GP_INLINE u32 in_row(int row) const {
    return u32(bits >> row * Tuning::run) & ~0U >> (32 - Tuning::run);
  }
  GP_INLINE int warp_count() const { return shuffle(warp_reduce(count_ones(bits), Plus{}), 0); }

  // Calls `visit(row, k, marked, rank)`; the rank is the number of marks before it in the warp.
  template <class Visit> GP_INLINE void for_ranks(Visit visit) const {
    static_assert(Tuning::run <= 4, "a row's count must fit a byte, as four share a scan");
    u32 before_row = 0, before_lane = 0, in_rows = 0;
    GP_FOR_ROWS(row) {
      if (row % 4 == 0) {
        u32 mine = 0;
#pragma unroll
        for (int next = row; next < lesser(row + 4, +Tuning::rows); next++)
          mine |= count_ones(in_row(next)) << next % 4 * 8;
        const u32 through_lane = warp_scan(mine, Plus{});
        before_lane = through_lane - mine;
        in_rows = shuffle(through_lane, warp_lanes - 1);
      }
      int rank = before_row + u8(before_lane >> row % 4 * 8);
      GP_FOR_RUN(k) {
        visit(row, k, get(row, k), rank);
        rank += get(row, k);
      }
      before_row += u8(in_rows >> row % 4 * 8);
    }
  }
};

template <class Tuning> struct Span {
  static constexpr int row_items = warp_lanes * Tuning::run, capacity = Tuning::rows * row_items;
  static constexpr int warps = Tuning::threads / warp_lanes, tile_items = warps * capacity;
  template <class T> using Items = T[Tuning::rows][Tuning::run];

  i64 first;  // the warp's first item
  int count;  // how many it has
  int filled; // how many warps of the tile have any
  bool wide;  // whole and aligned

  GP_INLINE Span(i64 tile, i64 length, bool aligned) {
    const int in_tile = int(lesser<i64>(length - tile * tile_items, tile_items));
    first = tile * tile_items + warp_index() * capacity;
    count = greater(lesser(in_tile - warp_index() * capacity, +capacity), 0);
    filled = divide_up(in_tile, +capacity);
    wide = aligned && count == capacity;
  }

  static GP_INLINE i64 tiles(i64 length) { return divide_up<i64>(length, tile_items); }

  GP_INLINE bool has(int row, int k) const {
    return row * row_items + k < count - lane_index() * Tuning::run;
  }
  GP_INLINE i64 index(int row, int k) const {
    return first + lane_index() * Tuning::run + (row * row_items + k);
  }

  template <class View> GP_INLINE void load(const View &view, Items<ItemOf<View>> &items) const {
    if (wide) {
      GP_FOR_ROWS(row) read_run(view, index(row, 0), items[row]);
    } else {
      GP_FOR_ROWS(row) GP_FOR_RUN(k) {
        items[row][k] = has(row, k) ? view.get(index(row, k)) : ItemOf<View>{};
      }
    }
  }

  template <class View>
  GP_INLINE void store(const View &view, const Items<ItemOf<View>> &items) const {
    if (wide) {
      GP_FOR_ROWS(row) write_run(view, index(row, 0), items[row]);
    } else {
      GP_FOR_ROWS(row) GP_FOR_RUN(k) {
        if (has(row, k)) view.set(index(row, k), items[row][k]);
      }
    }
  }

  // Moves every item one place later. Lane 0's `entering` takes the first place.
  template <class T> GP_INLINE void shift(Items<T> &items, T entering) const {
    GP_FOR_ROWS(row) {
      const T wrapped = shuffle(items[row][Tuning::run - 1], (lane_index() - 1) & 31);
#pragma unroll
      for (int k = Tuning::run - 1; k > 0; k--) items[row][k] = items[row][k - 1];
      items[row][0] = lane_index() == 0 ? entering : wrapped;
      entering = wrapped;
    }
  }

  // Loads `keys`, and marks those that differ from the one before.
  template <class View, class Equal>
  GP_INLINE Marks<Tuning> load_heads(const View &view, Items<ItemOf<View>> &keys,
                                     const Equal &equal) const {
    using Key = ItemOf<View>;
    Key entering = first > 0 && count > 0 && lane_index() == 0 ? view.get(first - 1) : Key{};
    load(view, keys);
    Marks<Tuning> heads;
    GP_FOR_ROWS(row) {
      const Key wrapped = shuffle(keys[row][Tuning::run - 1], (lane_index() - 1) & 31);
      const Key before_run = lane_index() == 0 ? entering : wrapped;
      entering = wrapped;
      GP_FOR_RUN(k) {
        const bool opens = row == 0 && k == 0 && index(0, 0) == 0;
        heads.set(row, k,
                  has(row, k) &&
                      (opens || !equal(k == 0 ? before_run : keys[row][k - 1], keys[row][k])));
      }
    }
    return heads;
  }

  // Turns the items into running totals, and gives the last. With `restarts`, a total starts anew
  // at each of `heads`, and `open` marks the items that come before the warp's first head.
  template <bool restarts, class T, class Op>
  GP_INLINE T scan(Items<T> &items, const Op &op, Marks<Tuning> heads, Marks<Tuning> &open) const {
    T carry{};
    bool no_head_yet = true;
    GP_FOR_ROWS(row) {
      T(&run)[Tuning::run] = items[row];
      const u32 my_heads = restarts ? heads.in_row(row) : 0;
#pragma unroll
      for (int k = 1; k < Tuning::run; k++) {
        if (!has(row, k)) run[k] = run[k - 1];
        else if (!(my_heads >> k & 1)) run[k] = op(run[k - 1], run[k]);
      }

      const u32 headed = restarts ? __ballot_sync(all_lanes, my_heads) : 0;
      const u32 through_me = headed << (31 - lane_index());
      const int reach = through_me ? leading_zeros(through_me) : lane_index();
      T total = warp_scan(run[Tuning::run - 1], op, has(row, 0) ? reach : 0);
      if (row > 0 && !through_me && has(row, 0)) total = op(carry, total);

      run[Tuning::run - 1] = total;
      if constexpr (Tuning::run > 1) {
        T before = shuffle_up(total, 1);
        if (lane_index() == 0) before = carry;
#pragma unroll
        for (int k = 0; k < Tuning::run - 1; k++)
          if ((row > 0 || lane_index() > 0) && has(row, k) && !(my_heads << (31 - k)))
            run[k] = op(before, run[k]);
      }

      const bool lane_open = no_head_yet && !(headed & lanes_before());
      GP_FOR_RUN(k) open.set(row, k, lane_open && !(my_heads << (31 - k)));
      no_head_yet &= !headed;

      const int left = count - row * row_items;
      const T last = shuffle(total, lesser(u32(left - 1) / Tuning::run, 31U));
      if (left > 0) carry = last;
    }
    return carry;
  }
};

} // namespace gpuprim
