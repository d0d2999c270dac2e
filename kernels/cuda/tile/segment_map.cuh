// Which segment each place of a tile is in, where segments cover the whole tile.
#pragma once

#include <gpuprim/common/segments.hpp>
#include <gpuprim/tile/numbers.cuh>

namespace gpuprim {

// A bit marks each place where a segment begins. Beside each word of them stand the bounds of the
// segments that reach out of it.
template <class Tuning> class SegmentMap {
public:
  static constexpr bool are_several = true;

  // A barrier.
  GP_INLINE explicit SegmentMap(int count) : count(count) {
#pragma unroll 1
    for (int k = threadIdx.x; k <= count / 32; k += Tuning::threads)
      word(k).heads = k == count / 32 ? 1U << count % 32 : 0;
    __syncthreads();
  }

  // The tile begins at item `first`, and only the segments from `low` up to `high` may reach into
  // it. Gives whether any has over `limit` items there. A barrier.
  template <class Segments>
  GP_INLINE bool mark(const Segments &segments, i64 first, i64 low, i64 high, int limit) const {
    const auto in_tile = [&](i64 i) { return int(lesser<i64>(greater(i, first) - first, count)); };
    constexpr int at_once = 2;
    bool is_any_over = false;
#pragma unroll 1
    for (i64 segment = low + fresh_thread_index(); segment < high;
         segment += at_once * Tuning::threads) {
      int begins[at_once], ends[at_once];
#pragma unroll
      for (int k = 0; k < at_once; k++) { // past `high`, they are empty
        begins[k] = in_tile(segments.begin(lesser(segment + k * Tuning::threads, high)));
        ends[k] = in_tile(segments.begin(lesser(segment + k * Tuning::threads + 1, high)));
      }
#pragma unroll
      for (int k = 0; k < at_once; k++) {
        is_any_over |= ends[k] - begins[k] > limit;
        if (begins[k] < ends[k]) mark_one(begins[k], ends[k]);
      }
    }
    return __syncthreads_or(is_any_over);
  }

  GP_INLINE Places around(int place) const {
    const Word own = word(place / 32);
    const u32 later = own.heads & ~1U << place % 32, earlier = own.heads ^ later;
    const int begin = earlier ? (place | 31) - leading_zeros(earlier) : own.first_begin;
    const int end = later ? (place & ~31) + trailing_zeros(later) : own.last_end;
    return {begin, end - begin};
  }

private:
  struct alignas(8) Word {
    u32 heads;
    u16 first_begin, last_end;
  };
  int count;

  static GP_INLINE void mark_one(int begin, int end) {
    atomicOr(&word(begin / 32).heads, 1U << begin % 32);
#pragma unroll 1
    for (int k = begin / 32 + 1; 32 * k <= end; k++) {
      word(k - 1).last_end = u16(end);
      word(k).first_begin = u16(begin);
    }
  }

  static GP_INLINE Word &word(int k) {
    __shared__ Word words[Tuning::threads * Tuning::items_per_thread / 32 + 1];
    return words[k];
  }
};

} // namespace gpuprim
