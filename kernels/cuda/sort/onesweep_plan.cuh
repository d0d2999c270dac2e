// A radix sort's first steps: counting every digit, and planning the passes.
//
// Digits that all keys share get no pass. Nor do the low digits of 64-bit keys, if the high ones
// are likely to tell nearly all keys apart: the few ties are then put in order where they lie.
#pragma once

#include <gpuprim/common/sequences.hpp>
#include <gpuprim/grid/stride.cuh>
#include <gpuprim/plan.h>
#include <gpuprim/tile/block_histogram.cuh>
#include <gpuprim/tile/radix.cuh>

namespace gpuprim {

template <class Request> GP_INLINE Digit digit_of(const Request &request, int index) {
  const int shift = int(request.low_bit) + index * GP_RADIX_BITS;
  const int left = int(request.high_bit) - shift;
  if (left <= 0) return {};
  return {u32(shift), u8(~0ULL >> (64 - left)), request.descending ? ~0U : 0};
}

// The chance that two keys agree in a digit, of which this thread's value has `share`. A barrier.
GP_INLINE f32 chance_to_agree(f32 share) {
  __shared__ f32 chance;
  const f32 before = block_exclusive_sum<GP_RADIX>(share * share);
  __syncthreads(); // the wide loads of that sum may take in `chance`, which racecheck would report
  if (threadIdx.x == GP_RADIX - 1) chance = before + share * share;
  __syncthreads();
  return chance;
}

// The counts cannot show digits that go together, as in repeated keys; a sample can. Uses the
// block histogram's `slots` words as a hash set. A barrier.
template <class Tuning, class View>
GP_INLINE bool sample_has_many_ties(const View &keys, u64 length, int shift, u32 slots) {
  __shared__ u32 ties;
  u32 *set = &ptx::dynamic_shared<u32>();
  for (u32 k = threadIdx.x; k < slots; k += Tuning::threads) set[k] = 0;
  if (threadIdx.x == 0) ties = 0;
  __syncthreads();

  const u32 samples = u32(lesser<u64>(slots / 2, length / 64));
#pragma unroll 1
  for (u32 k = threadIdx.x; k < samples; k += Tuning::threads) {
    const u64 stride = length / samples, at = k * stride + u32(scramble(k)) % u32(stride);
    const u64 hash = scramble(ordered_bits(keys.get(at)) >> shift);
    const u32 mark = u32(hash >> 32) | 1;
    u32 slot = u32(hash), found = 0;
    do found = atomicCAS(set + (slot++ & (slots - 1)), 0U, mark);
    while (found && found != mark);
    if (found) atomicAdd(&ties, 1U);
  }
  __syncthreads();
  // If each key tied with two others, the sample would hold about samples^2 / length ties.
  return ties > 1 + u64(samples) * samples / length;
}

// Writes a pass for each digit in `chosen`, and gives how many there are. They alternate between
// the output and the spare buffers, and end in the output.
template <class Request>
GP_INLINE int write_passes(const Request &request, gp_radix_pass *passes, u32 chosen, bool in_place,
                           bool all_in_place, int earlier) {
  const int digits = count_ones(chosen), mine = threadIdx.x;
  // Without a pass nothing would be copied; in place, the first pass must go to the spare buffers.
  const int needed = digits + (digits == 0 ? !all_in_place : in_place && digits % 2 == 1);
  if (mine > needed) return needed;
  for (int k = 0; k < mine; k++) chosen &= chosen - 1;
  const int index = chosen ? 31 - leading_zeros(chosen & -chosen) : GP_MAX_DIGITS;
  const Digit digit = digit_of(request, index);
  gp_radix_pass pass{};
  pass.digit = u8(index), pass.shift = u8(digit.shift), pass.mask = u8(digit.mask);
  pass.needed = mine < needed;
  pass.from_input = earlier + mine == 0;
  pass.to_output = (needed - mine) % 2 == 1;
  pass.is_odd = (earlier + mine) % 2 == 0;
  passes[mine] = pass;
  return needed;
}

template <class Tuning, class Request>
GP_INLINE void plan_radix_passes(const Request &request, const gp_plan &plan) {
  constexpr int digits = sizeof(ItemOf<decltype(request.keys)>);
  const u64 length = request.length.get();
  gp_radix_schedule &schedule = *plan.radix.schedule;
  if (threadIdx.x == 0) schedule.starts[GP_MAX_DIGITS][0] = 0;
  u64 counts[digits] = {};
#pragma unroll
  for (int index = 0; index < digits; index++) {
    if (threadIdx.x >= GP_RADIX) break;
    u64 &count = plan.workspace->digit_counts[index * GP_RADIX + threadIdx.x];
    counts[index] = count;
    count = 0;
  }

  u32 varying = 0;
  int skipped = 0; // low digits
  // How many others a key should tie with in the digits so far, if digits are independent. Once
  // that is under a half, the lower digits are skipped.
  f32 ties_per_key = f32(length);
#pragma unroll
  for (int index = digits - 1; index >= 0; index--) {
    if (__syncthreads_or(counts[index] == length)) continue;
    varying |= 1 << index;
    const u64 start = block_exclusive_sum<GP_RADIX>(counts[index]);
    if (threadIdx.x < GP_RADIX) schedule.starts[index][threadIdx.x] = start;
    if (digits == GP_MAX_DIGITS && plan.radix.may_skip && ties_per_key > 0.5F) {
      ties_per_key *= chance_to_agree(f32(counts[index]) / f32(length));
      skipped = index;
    }
  }

  if constexpr (digits == GP_MAX_DIGITS) {
    const u32 slots = digits * GP_RADIX << plan.radix.copies_log2;
    // Mending the ties costs about a pass, so skipping must save two.
    if (count_ones(varying & ((1U << skipped) - 1)) < 2 ||
        sample_has_many_ties<Tuning>(request.keys, length, skipped * GP_RADIX_BITS, slots))
      skipped = 0;
  }
  const int earlier = write_passes(request, schedule.passes[0], varying >> skipped << skipped,
                                   request.in_place, request.all_in_place, 0);
  if (skipped) write_passes(request, schedule.passes[1], varying, true, true, earlier);
  if (threadIdx.x == 0)
    schedule.skipped_bits = skipped * GP_RADIX_BITS, schedule.sort_again = false;
}

template <class Tuning, class Request>
GP_INLINE void count_all_digits(const Request &request, const gp_plan &plan, Share share) {
  using Key = ItemOf<decltype(request.keys)>;
  constexpr int digits = sizeof(Key);
  const i64 length = request.length.get();

  const i64 threads = i64(share.count) * Tuning::threads;
  for (i64 k = i64(share.index) * Tuning::threads + threadIdx.x; k < plan.radix.status_words;
       k += threads)
    static_cast<u64 *>(plan.radix.statuses)[k] = 0;

  const BlockHistogram<Tuning> histogram(digits * GP_RADIX, plan.radix.copies_log2);
  const OrderedBits<Key> flip = request.descending ? ~OrderedBits<Key>(0) : 0;
  const int bits = int(request.high_bit - request.low_bit);
  const OrderedBits<Key> mask = bits ? ~OrderedBits<Key>(0) >> (8 * sizeof(mask) - bits) : 0;
  for_items<Tuning>(request.keys, length, request.aligned, share, [&](Key key) {
    const OrderedBits<Key> ordered = ((ordered_bits(key) ^ flip) >> int(request.low_bit)) & mask;
#pragma unroll
    for (int index = 0; index < digits; index++)
      histogram.add(index * GP_RADIX + u8(ordered >> index * GP_RADIX_BITS));
  });
  histogram.for_counts(
      [&](u32 bin, u64 count) { atomicAdd(plan.workspace->digit_counts + bin, count); });
}

} // namespace gpuprim
