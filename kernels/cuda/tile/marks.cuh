// Marking some items of a warp's stage, and packing those to its front.
#pragma once

#include <gpuprim/tile/stage.cuh>

namespace gpuprim {

// A bit for each item of a lane's stretch, and where the marked ones go among the warp's.
template <class Tuning> struct Marks {
  static_assert(Tuning::items_per_thread <= 64);
  u32 low = 0, high = 0; // testing a bit of a u64 takes twice the instructions
  int before_lane = 0, in_warp = 0;

  GP_INLINE void set_from(int k, u32 bits) {
    low |= u32(u64(bits) << k);
    if (Tuning::items_per_thread > 32) high |= u32(u64(bits) << k >> 32);
  }

  GP_INLINE bool has(int k) const { return (k < 32 ? low : high) & 1U << k % 32; }
  GP_INLINE int count() const { return count_ones(low) + count_ones(high); }

  GP_INLINE void rank() {
    const int mine = count(), through = warp_scan(mine, Plus{});
    before_lane = through - mine;
    in_warp = shuffle(through, warp_lanes - 1);
  }

  // These two are for stretches of up to 32 items.
  GP_INLINE int first_marked() const { return trailing_zeros(low); }

  // Calls `visit(rank, k)` for each item k that this lane has marked, with its rank in the warp.
  template <class Visit> GP_INLINE void for_own(Visit visit) const {
    static_assert(Tuning::items_per_thread <= 32);
#pragma unroll 1
    for (Marks left = *this; left.low; left.low &= left.low - 1)
      visit(left.before_lane++, left.first_marked());
  }
};

// Marks each item k of the lane's stretch, in order, for the part that `choose(item, k)` gives: one
// below `choices`, or `choices` for none. Those others go to the last part, if one is to spare.
template <int choices, class Tuning, class T, int parts, class Choose>
GP_INLINE void mark(const Stage<Tuning> &stage, Buffer<T> array, Marks<Tuning> (&marks)[parts],
                    Choose choose) {
  const int size = lesser(stage.lane_items, stage.count - stage.lane_first());
#pragma unroll 1
  for (int at = 0; at < size; at += Tuning::vector_items) {
    T items[Tuning::vector_items];
    load_vector(array, stage.lane_first() + at, items, Aligned{});
    u32 bits[choices] = {}; // places within a vector are constants, which saves shifts
    GP_FOR_VECTOR_ITEMS(k) {
      if (k > 0 && k >= size - at) continue;
      const int chosen = choose(items[k], at + k);
#pragma unroll
      for (int part = 0; part < choices; part++)
        if (chosen == part) bits[part] |= 1U << k;
    }
    u32 others = (1U << lesser(size - at, +Tuning::vector_items)) - 1;
#pragma unroll
    for (int part = 0; part < choices; part++) {
      marks[part].set_from(at, bits[part]);
      others &= ~bits[part];
    }
    if constexpr (parts > choices) marks[choices].set_from(at, others);
  }
}

// Moves the marked items to the front of a warp's array, each part after the one before.
template <class Tuning, class T, int parts>
GP_INLINE void pack(const Stage<Tuning> &stage, Buffer<T> array,
                    const Marks<Tuning> (&marks)[parts]) {
  // Nothing would move if all are marked, or none.
  if (marks[0].in_warp >= stage.count || (parts == 1 && marks[0].in_warp == 0)) return;
  T items[Tuning::vectors_per_thread][Tuning::vector_items];
  GP_FOR_VECTORS(row)
  load_vector(array, stage.lane_first() + row * Tuning::vector_items, items[row], Aligned{});
  __syncwarp();
#pragma unroll
  for (int part = 0; part < parts; part++) {
    T *next = array.data + marks[part].before_lane;
    GP_FOR_VECTORS(row) {
      // Only a long vector repays this test.
      if (Tuning::vector_items >= 8 && row * Tuning::vector_items >= stage.lane_items) break;
      GP_FOR_VECTOR_ITEMS(k) {
        if (marks[part].has(row * Tuning::vector_items + k)) *next++ = items[row][k];
      }
    }
    array.data += marks[part].in_warp;
  }
}

// Tells which keys of a lane's stretch, taken in order, start a run.
template <class Tuning, class Key> class HeadFinder {
public:
  // Before the stage is loaded, so that the two loads overlap.
  template <class View>
  GP_INLINE HeadFinder(const Stage<Tuning> &stage, const View &keys)
      : opens(stage.first == 0 && lane_index() == 0),
        previous(lane_index() == 0 && !opens && stage.count > 0 ? keys.get(stage.first - 1)
                                                                : Key{}) {}

  GP_INLINE void start(const Stage<Tuning> &stage, Buffer<Key> keys) {
    if (lane_index() > 0) previous = keys.get(stage.lane_first() - 1);
  }

  template <class Equal> GP_INLINE bool is_head(const Key &key, const Equal &equal) {
    const bool differs = opens || !equal(previous, key);
    opens = false;
    previous = key;
    return differs;
  }

private:
  bool opens;
  Key previous;
};

} // namespace gpuprim
