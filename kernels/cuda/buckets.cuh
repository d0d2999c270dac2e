// Where a key belongs, judged by its value alone. A greater key never belongs earlier, whatever the
// bounds or the table say: those only decide how evenly the keys are spread.
#pragma once

#include <gpuprim/common/order.hpp>
#include <gpuprim/group/totals.cuh>
#include <gpuprim/plan.h>
#include <gpuprim/radix_tile.cuh>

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

// Right for integers that are less than half their range apart.
template <class Key> GP_INLINE f32 distance(Key from, Key to) {
  if constexpr (is_float<Key>)
    return f32(to - from);
  else
    return f32(Either<sizeof(Key) == 8, i64, i32>(Rank<Key>(to) - Rank<Key>(from)));
}

template <class Key> GP_INLINE Key last_key() {
  constexpr u32 infinity = 0x7f800000;
  if constexpr (is_float<Key>)
    return from_bytes<f32>(&infinity);
  else
    return highest<Key>;
}

// Cuts the keys between two bounds into equal steps. Those outside go to the nearest.
template <class Key> class Scale {
public:
  static constexpr u32 steps = 1 << 23, first_step = 0x4b000000; // the bits of 2^23, as a float

  Scale() = default;
  GP_INLINE explicit Scale(Bounds<Key> bounds)
      : low(bounds.low), factor(1 / above_low(bounds.high)) {}

  GP_INLINE u32 operator()(Key key) const {
    // Whatever overflows to NaN goes first. The sum leaves a whole number in the low bits.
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
      return f32(Rank<Key>(greater(key, low)) - Rank<Key>(low));
  }
};

// A scale of cells, each stretched over as much of the buckets as its share of the keys calls for.
template <class Key> class BucketMap {
public:
  static_assert(sizeof(Scale<Key>) <= sizeof(gp_buckets::scale));
  static_assert(Scale<Key>::steps == GP_BUCKET_CELLS << 16);

  static GP_INLINE u32 cell_of(u32 step) { return (step >> 16) % GP_BUCKET_CELLS; }

  // `start` and `width` are in 65,536ths of all the buckets. The word is the width, below the start
  // less what the cell's first step will add to it.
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

// Where the keys of some neighbouring buckets lie, once they have been dealt.
template <class Request>
GP_INLINE Bounds<u32> place_of_buckets(const Request &request, const gp_buckets &buckets, u32 first,
                                       u32 count) {
  const u32 begin = buckets.starts[first], end = buckets.starts[first + count];
  if (!request.descending) return {begin, end};
  return {buckets.length - end, buckets.length - begin};
}

} // namespace gpuprim
