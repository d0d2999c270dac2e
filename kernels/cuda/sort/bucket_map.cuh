// The bucket sorts' map from a key to its bucket, which is piecewise linear: a Scale cuts the range
// of the keys into 1,024 cells, and a table stretches each cell over its share of the buckets.
//
// A later key never gets an earlier bucket, whatever the bounds or the table say. So those can come
// from a sample: they decide only how evenly the keys are spread.
#pragma once

#include <gpuprim/common/buffer.hpp>
#include <gpuprim/common/order.hpp>
#include <gpuprim/plan.h>
#include <gpuprim/ptx.cuh>
#include <gpuprim/tile/totals.cuh>

namespace gpuprim {

template <class Key> struct Bounds { Key low, high; };

struct Enclose {
  template <class Key> GP_INLINE Bounds<Key> operator()(Bounds<Key> a, Bounds<Key> b) const {
    if constexpr (is_same<Key, f32>)
      return {GP_BUILTIN(fminf)(a.low, b.low), GP_BUILTIN(fmaxf)(a.high, b.high)};
    else
      return {lesser(a.low, b.low), greater(a.high, b.high)};
  }
};

// Keys often crowd toward zero, or toward the bound that is nearest to it. So cells are cut by the
// distance from that centre, as floats are: on each side, 16 to each of 32 binades. Half of the
// last binade is for keys beyond the bounds.
template <class Key> class Scale {
public:
  Scale() = default;
  GP_INLINE Scale(Bounds<Key> bounds, bool descending)
      : origin(greater(bounds.low, lesser(Key(0), bounds.high))) {
    const Key centre = origin;
    if constexpr (is_exact) origin = floor_of(bounds);
    const Real middle = from_origin(centre);
    const Real reach = greater(from_origin(bounds.high) - middle, middle - from_origin(bounds.low));
    factor = Real(1.5) / lesser(greater(reach, 1 / limit), limit);
    if constexpr (is_exact) {
      if (descending) factor = -factor;
      offset = -middle * factor;
    } else {
      shrink = descending ? -tiny : tiny;
    }
  }

  // A key's *step*: its cell, above 16 bits that say how far into the cell it is. Cells before the
  // centre count up to all ones, and those after it up from 0.
  GP_INLINE u32 operator()(Key key) const {
    constexpr f32 under_two = 0x1.fffffep0F;
    const f32 part = is_exact ? GP_BUILTIN(fmaf)(f32(from_origin(key)), f32(factor), offset)
                              : f32(from_origin(key) * factor);
    // fminf sends NaN to the top. `tiny` leaves five bits of exponent, and adding 0 joins the
    // zeros.
    const f32 small =
        GP_BUILTIN(fmaf)(GP_BUILTIN(fmaxf)(GP_BUILTIN(fminf)(part, under_two), -under_two),
                         is_exact ? tiny : shrink, 0);
    const i32 bits = from_bytes<i32>(&small);
    return u32(bits ^ bits >> 31) >> 3;
  }

  // A step's place in the table, and its cell's among all cells in order.
  static GP_INLINE u32 entry_of(u32 step) { return (step >> 16) % GP_BUCKET_CELLS; }
  static GP_INLINE u32 cell_of(u32 step) { return entry_of(step) ^ GP_BUCKET_CELLS / 2; }
  // Cells are twice as wide in each binade as in the one before.
  static GP_INLINE int binade_of(int cell) {
    return (cell < GP_BUCKET_CELLS / 2 ? GP_BUCKET_CELLS / 2 - 1 - cell
                                       : cell - GP_BUCKET_CELLS / 2) /
           16;
  }
  static GP_INLINE u32 first_step(u32 cell) { return ((cell - GP_BUCKET_CELLS / 2) & 0xfff) << 16; }

private:
  using Real = Either<is_same<Key, f64>, f64, f32>;
  static constexpr Real limit = is_same<Key, f64> ? Real(0x1p1000) : Real(0x1p120);
  static constexpr f32 tiny = 0x1p-96F;
  // Integers of 32 bits are measured from below them all, so that the least ones stay apart. Other
  // keys are measured from the centre.
  static constexpr bool is_exact = !is_float<Key> && sizeof(Key) == 4;
  Key origin;
  Real factor;
  union {       // a pass has no register to spare
    f32 offset; // if it is exact
    f32 shrink; // otherwise: `tiny` with the order's sign, which must come after NaN has its place
  };

  // It leaves room for keys that the sample missed, but not below 0 if it saw none there.
  static GP_INLINE Key floor_of(Bounds<Key> bounds) {
    const i64 with_room = 2 * i64(bounds.low) - i64(bounds.high);
    return Key(greater<i64>(with_room, i64(bounds.low) < 0 ? lowest<Key> : 0));
  }

  GP_INLINE Real from_origin(Key key) const {
    if constexpr (is_float<Key>)
      return key - origin;
    else if constexpr (is_exact)
      return f32(u32(greater(key, origin)) - u32(origin));
    else
      return f32(i64(key >> 1) - i64(origin >> 1)); // halves, which cannot overflow
  }
};

GP_INLINE u32 count_of(const gp_buckets &buckets) { return buckets.parents << buckets.child_bits; }

// A key's position among all the buckets is a 32-bit fraction: its cell's start << 16, plus how far
// into the cell it is times the cell's width.
template <class Key> class BucketMap {
public:
  static_assert(sizeof(Scale<Key>) <= sizeof(gp_buckets::scale));

  // A cell's entry in the table. `start` and `width` are in 65,536ths of all the buckets. The low
  // half is the width. The high half is the start, less what the step's high bits add when all of
  // the step is multiplied by the width: so a position takes one load and one multiply-add.
  static GP_INLINE u32 cell_word(u32 cell, u32 start, u32 width) {
    return (start << 16 | width) - Scale<Key>::first_step(cell) * width;
  }

  // Brings the map into shared memory, which must come before one is made. A barrier.
  template <class Tuning> static GP_INLINE void stage(const gp_buckets &buckets) {
#pragma unroll 1
    for (int k = threadIdx.x; k < GP_BUCKET_CELLS; k += Tuning::threads)
      shared().cells[k] = buckets.cells[k];
    if (threadIdx.x == 0) {
      shared().scale = from_bytes<Scale<Key>>(buckets.scale);
      shared().count = count_of(buckets);
    }
    __syncthreads();
  }

  GP_INLINE u32 operator()(Key key) const { return part_of(key, count); }

  // Which of some equal parts of the buckets.
  GP_INLINE u32 part_of(Key key, u32 parts) const {
    const u32 step = scale(key), word = shared().cells[Scale<Key>::entry_of(step)];
    return u64(word + step * u16(word)) * parts >> 32;
  }

private:
  struct Shared {
    Scale<Key> scale;
    u32 count, cells[GP_BUCKET_CELLS];
  };
  Scale<Key> scale = shared().scale;
  u32 count = shared().count;

  static GP_INLINE Shared &shared() {
    __shared__ Shared map;
    return map;
  }
};

// In place of the bits of a zero or a NaN.
constexpr u64 no_twin = 1;

template <class Key> GP_INLINE OrderedBits<Key> *witnesses_of(gp_buckets &buckets) {
  return reinterpret_cast<OrderedBits<Key> *>(buckets.witnesses);
}

// As in cuda/algorithms/bucket_sort.c, which says why.
template <class Request>
constexpr bool has_stable_buckets = sizeof(ItemOf<decltype(Request::keys)>) >=
                                    (Request::has_values ? 4 : 8);

GP_INLINE gp_bucket_route route_of(const gp_plan &plan) {
  return plan.radix.buckets ? plan.radix.buckets->route : GP_NO_BUCKETS;
}

} // namespace gpuprim
