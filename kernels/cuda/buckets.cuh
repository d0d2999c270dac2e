// Where a key belongs, judged by its value alone. A greater key never belongs earlier, whatever the
// bounds or the table say: those only decide how evenly the keys are spread.
#pragma once

#include <gpuprim/common/order.hpp>
#include <gpuprim/plan.h>
#include <gpuprim/radix_tile.cuh>

namespace gpuprim {

template <class Key> struct Bounds { Key low, high; };

struct Enclose {
  template <class Key> GP_INLINE Bounds<Key> operator()(Bounds<Key> a, Bounds<Key> b) const {
    return {lesser(a.low, b.low), greater(a.high, b.high)};
  }
};

// Every thread gets the same bounds of the block's keys. A barrier.
template <class Tuning, class Key>
GP_INLINE Bounds<Key> bounds_of(const Key (&keys)[Tuning::rows]) {
  constexpr int warps = Tuning::threads / warp_lanes;
  __shared__ Bounds<Key> of_warps[warps];
  Bounds<Key> bounds{keys[0], keys[0]};
  GP_FOR_ROWS(row) bounds = Enclose{}(bounds, {keys[row], keys[row]});
  bounds = warp_reduce(bounds, Enclose{});
  if (lane_index() == 0) of_warps[warp_index()] = bounds;
  __syncthreads();
  return shuffle(warp_reduce<warps>(of_warps[lane_index() % warps], Enclose{}), 0);
}

// Cuts the keys between two bounds into equal steps. Those outside go to the nearest.
template <class Key, u32 steps> class Scale {
public:
  Scale() = default;
  GP_INLINE explicit Scale(Bounds<Key> bounds)
      : low(bounds.low), factor(f32(steps - 1) / f32(above_low(bounds.high))) {}

  GP_INLINE u32 operator()(Key key) const {
    // Whatever overflows to NaN goes last. The sum leaves a whole number in the low bits.
    const f32 step = GP_BUILTIN(fminf)(above_low(greater(key, low)) * factor, f32(steps - 1));
    const f32 rounded = step + 0x1p23F;
    return from_bytes<u32>(&rounded) & (steps - 1);
  }

private:
  static_assert(steps <= 1 << 23 && (steps & (steps - 1)) == 0);
  Key low;
  f32 factor;

  GP_INLINE f32 above_low(Key key) const {
    if constexpr (is_float<Key>)
      return f32(key - low);
    else
      return f32(Rank<Key>(key) - Rank<Key>(low));
  }
};

// A scale of cells, each stretched over as much of the buckets as its share of the keys calls for.
template <class Key> class BucketMap {
public:
  static constexpr u32 cell_steps = 1 << 16, steps = GP_BUCKET_CELLS * cell_steps;
  using Fine = Scale<Key, steps>;
  static_assert(sizeof(Fine) <= sizeof(gp_buckets::scale));

  // Both in 65,536ths of all the buckets.
  static GP_INLINE u32 cell_word(u32 start, u32 width) { return start << 16 | width; }

  // A barrier.
  GP_INLINE BucketMap(const gp_buckets &buckets, bool descending)
      : scale(from_bytes<Fine>(buckets.scale)), flip(descending ? steps - 1 : 0),
        count(buckets.parents << buckets.child_bits) {
    if (threadIdx.x < GP_BUCKET_CELLS) cells()[threadIdx.x] = buckets.cells[threadIdx.x];
    __syncthreads();
  }

  GP_INLINE u32 operator()(Key key) const {
    const u32 step = scale(key) ^ flip, word = cells()[step / cell_steps];
    return u64((word & 0xffff0000) + step % cell_steps * (word & 0xffff)) * count >> 32;
  }

private:
  Fine scale;
  u32 flip, count;

  static GP_INLINE u32 *cells() {
    __shared__ u32 words[GP_BUCKET_CELLS];
    return words;
  }
};

} // namespace gpuprim
