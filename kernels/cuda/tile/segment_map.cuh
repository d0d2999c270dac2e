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

  // All of one segment, until `mark`. A barrier.
  GP_INLINE explicit SegmentMap(int count) : count(count) {
#pragma unroll 1
    for (int k = threadIdx.x; k <= count / 32; k += Tuning::threads)
      word(k) = {k == count / 32 ? 1U << count % 32 : 0, 0, u16(count)};
    __syncthreads();
  }

  // The tile begins at item `first`, and only the segments from `low` up to `high` may reach into
  // it. The caller's next barrier completes the map.
  template <class Segments>
  GP_INLINE void mark(const Segments &segments, i64 first, i64 low, i64 high) const {
    const auto in_tile = [&](i64 i) { return place_in_tile(i, first, count); };
    // If nearly all are empty, each item searches for its own.
    const bool searches = high - low > 8 * capacity;
    const int tasks = searches ? count : int(high - low);
#pragma unroll 1
    for (int k = fresh_thread_index(); k < tasks; k += Tuning::threads) {
      i64 own = low + k;
      if (searches)
        own = partition_point(low, high, [&](i64 at) { return segments.end(at) <= first + k; });
      const int begin = in_tile(segments.begin(own)), end = in_tile(segments.end(own));
      if (searches ? begin == k : begin < end && end - begin < count) mark_one(begin, end);
    }
  }

  GP_INLINE Places around(int place) const {
    const Word own = word(place / 32);
    const u32 later = own.heads & ~1U << place % 32, earlier = own.heads ^ later;
    const int begin = earlier ? (place | 31) - leading_zeros(earlier) : own.first_begin;
    const int end = later ? (place & ~31) + trailing_zeros(later) : own.last_end;
    return {begin, end - begin};
  }

private:
  static constexpr int capacity = Tuning::threads * Tuning::items_per_thread;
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
    __shared__ Word words[capacity / 32 + 1];
    return words[k];
  }
};

} // namespace gpuprim
