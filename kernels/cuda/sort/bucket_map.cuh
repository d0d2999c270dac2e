// The bucket sort's map from a key to its bucket, which is piecewise linear: a Scale cuts the range
// of the keys into 128 equal cells, and a table stretches each cell over its share of the buckets.
//
// A greater key never gets an earlier bucket, whatever the bounds or the table say. So those can
// come from a sample: they decide only how evenly the keys are spread.
#pragma once

#include <gpuprim/common/order.hpp>
#include <gpuprim/plan.h>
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

// Every thread gets the same bounds of all threads' bounds. A barrier.
template <class Tuning, class Key> GP_INLINE Bounds<Key> enclose_block(Bounds<Key> bounds) {
  constexpr int warps = Tuning::threads / warp_lanes;
  __shared__ Bounds<Key> of_warps[warps];
  post_warp_total(of_warps, warp_reduce(bounds, Enclose{}));
  return shuffle(reduce_warp_totals<warps>(of_warps, Enclose{}, warps), 0);
}

// `to - from`, roughly. It wraps for integers that are over half their type's range apart.
template <class Key> GP_INLINE f32 distance(Key from, Key to) {
  if constexpr (is_float<Key>)
    return f32(to - from);
  else
    return f32(Either<sizeof(Key) == 8, i64, i32>(OrderedBits<Key>(to) - OrderedBits<Key>(from)));
}

// No key that the buckets accept comes after it.
template <class Key> GP_INLINE Key last_key() {
  constexpr u32 infinity = 0x7f800000;
  if constexpr (is_float<Key>)
    return from_bytes<f32>(&infinity);
  else
    return highest<Key>;
}

// Cuts the range between two bounds into 2^23 equal steps. Keys outside it get the nearest step.
template <class Key> class Scale {
public:
  static constexpr u32 steps = 1 << 23, first_step = 0x4b000000; // the bits of 2^23, as a float

  Scale() = default;
  GP_INLINE explicit Scale(Bounds<Key> bounds)
      : low(bounds.low), factor(1 / above_low(bounds.high)) {}

  // Gives `first_step` plus the key's step. Floats from 2^23 to 2^24 are whole numbers with
  // consecutive bits, so adding 2^23 does the work of a slower conversion.
  GP_INLINE u32 operator()(Key key) const {
    // fmaxf turns NaN into 0. It comes of 0 * infinity, when the bounds are equal or too far apart.
    const f32 part = GP_BUILTIN(fminf)(GP_BUILTIN(fmaxf)(above_low(key) * factor, 0), 1);
    const f32 step = GP_BUILTIN(fmaf)(part, steps - 1, steps);
    return from_bytes<u32>(&step);
  }

private:
  Key low;
  f32 factor;

  GP_INLINE f32 above_low(Key key) const {
    if constexpr (is_float<Key>)
      return f32(key - low);
    else
      return f32(OrderedBits<Key>(greater(key, low)) - OrderedBits<Key>(low));
  }
};

// A step's high 7 bits are its cell, and its low 16 say how far into the cell it is. A key's
// position among all the buckets is a 32-bit fraction: (the cell's start << 16) + how far * the
// cell's width.
template <class Key> class BucketMap {
public:
  static_assert(sizeof(Scale<Key>) <= sizeof(gp_buckets::scale));
  static_assert(Scale<Key>::steps == GP_BUCKET_CELLS << 16);

  static GP_INLINE u32 cell_of(u32 step) { return (step >> 16) % GP_BUCKET_CELLS; }

  // A cell's entry in the table. `start` and `width` are in 65,536ths of all the buckets. The low
  // half is the width. The high half is the start, less what the step's high bits add when all of
  // the step is multiplied by the width: so a position takes one load and one multiply-add.
  static GP_INLINE u32 cell_word(u32 cell, u32 start, u32 width) {
    return (start << 16 | width) - (Scale<Key>::first_step + (cell << 16)) * width;
  }

  // A barrier.
  GP_INLINE explicit BucketMap(const gp_buckets &buckets)
      : scale(from_bytes<Scale<Key>>(buckets.scale)) {
    if (threadIdx.x < GP_BUCKET_CELLS) cells()[threadIdx.x] = buckets.cells[threadIdx.x];
    __syncthreads();
  }

  // Which of `count` equal parts of the buckets.
  GP_INLINE u32 operator()(Key key, u32 count) const {
    const u32 step = scale(key), word = cells()[cell_of(step)];
    return u64(word + step * u16(word)) * count >> 32;
  }

private:
  Scale<Key> scale;

  static GP_INLINE u32 *cells() {
    __shared__ u32 words[GP_BUCKET_CELLS];
    return words;
  }
};

// Where the keys of some neighbouring buckets lie, once they have been scattered.
template <class Request>
GP_INLINE Bounds<u32> place_of_buckets(const Request &request, const gp_buckets &buckets, u32 first,
                                       u32 count) {
  const u32 begin = buckets.starts[first], end = buckets.starts[first + count];
  if (!request.descending) return {begin, end};
  return {buckets.length - end, buckets.length - begin};
}

} // namespace gpuprim
