// A block radix sort of the numbers from 0 to `count`, by digits that the caller looks up. It ranks
// as radix.cuh does, but its loops are rolled: so it is small, and a short list takes little time.
#pragma once

#include <gpuprim/ptx.cuh>
#include <gpuprim/tile/span.cuh>
#include <gpuprim/tile/totals.cuh>

namespace gpuprim {

template <class Tuning> struct SourceSort {
  static constexpr int bits = 7, radix = 1 << bits, warps = Tuning::threads / warp_lanes;
  static constexpr int capacity = Tuning::threads * Tuning::items_per_thread;
  static_assert(capacity <= 1 << 15 && radix <= Tuning::threads);

  u32 words[capacity]; // between passes, place << 16 | source
  u16 places[warps][radix];

  GP_INLINE u16 source_at(int place) const { return u16(words[place]); }

  // `digit_of(source, index)` gives each of `digits` in turn, from the lowest. Barriers.
  template <class DigitOf> GP_INLINE void sort(int count, int digits, DigitOf digit_of) {
#pragma unroll 1
    for (int k = threadIdx.x; k < capacity; k += Tuning::threads) words[k] = k << 16 | k;
    __syncthreads();
#pragma unroll 1
    for (int index = 0; index < digits; index++) {
      const int thread = fresh_thread_index(), warp = thread / warp_lanes;
      const int stretch = divide_up(count, +Tuning::threads) * warp_lanes;
      const int first = warp * stretch + thread % warp_lanes,
                end = lesser((warp + 1) * stretch, count);
      rank(first, end, stretch, places[warp],
           [&](int source) { return digit_of(source, index) % radix; });
      sum_places();
      move(first, end, places[warp]);
    }
  }

private:
  // Adds to each source its digit, and how many of the warp's came before it with that digit.
  template <class DigitOf>
  GP_INLINE void rank(int first, int end, int stretch, u16 *counts, DigitOf digit_of) {
#pragma unroll
    for (int k = 0; k < radix; k += warp_lanes) counts[k + lane_index()] = 0;
    __syncwarp();
#pragma unroll 1
    for (int done = 0; done < stretch; done += warp_lanes) {
      const int k = first + done;
      const u32 source = k < end ? source_at(k) : 0, digit = digit_of(source);
      const u32 peers = match_digit<bits>(digit) & __ballot_sync(all_lanes, k < end);
      const u32 before = counts[digit] + count_ones(peers & lanes_before());
      __syncwarp();
      if (peers >> lane_index() == 1) counts[digit] = u16(before + 1);
      __syncwarp();
      if (k < end) words[k] = source | digit << 15 | before << (15 + bits);
    }
    __syncthreads();
  }

  GP_INLINE void sum_places() {
    const bool owns_digit = threadIdx.x < radix;
    u32 total = 0;
#pragma unroll 4
    for (int warp = 0; owns_digit && warp < warps; warp++) total += places[warp][threadIdx.x];
    u32 place = block_exclusive_sum<radix>(total);
#pragma unroll 4
    for (int warp = 0; owns_digit && warp < warps; warp++) {
      const u32 in_warp = places[warp][threadIdx.x];
      places[warp][threadIdx.x] = u16(place);
      place += in_warp;
    }
    __syncthreads();
  }

  GP_INLINE void move(int first, int end, const u16 *starts) {
#pragma unroll 1
    for (int k = first; k < end; k += warp_lanes) {
      const u32 word = words[k], place = starts[(word >> 15) % radix] + (word >> (15 + bits));
      words[k] = place << 16 | word % (1 << 15);
    }
    __syncthreads();
    // Words past the end go back where they were, which spares a test.
    u32 held[Tuning::items_per_thread];
    GP_FOR_ITEMS(row) held[row] = words[row * Tuning::threads + threadIdx.x];
    __syncthreads();
    GP_FOR_ITEMS(row) words[held[row] >> 16] = held[row];
    __syncthreads();
  }
};

} // namespace gpuprim
