// A radix sort's first steps: counting every digit, and planning the passes. Digits that all keys
// share get no pass.
#pragma once

#include <gpuprim/grid/stride.cuh>
#include <gpuprim/grid/tickets.cuh>
#include <gpuprim/sort/bucket_map.cuh>
#include <gpuprim/sort/items.cuh>
#include <gpuprim/tile/block_histogram.cuh>
#include <gpuprim/tile/radix.cuh>

namespace gpuprim {

// Writes a pass for each digit in `chosen`. They alternate between the output and the spare
// buffers, and end in the output.
template <class Request>
GP_INLINE void write_passes(const Request &request, gp_radix_pass *passes, u32 chosen) {
  const int digits = count_ones(chosen), mine = threadIdx.x;
  // Without a pass nothing would be copied; in place, the first pass must go to the spare buffers.
  const int needed =
      digits + (digits == 0 ? !request.all_in_place : request.in_place && digits % 2 == 1);
  if (mine > needed) return;
  for (int k = 0; k < mine; k++) chosen &= chosen - 1;
  const int index = chosen ? trailing_zeros(chosen) : GP_MAX_DIGITS;
  const Digit digit = digit_of(request, index);
  gp_radix_pass pass{};
  pass.digit = u8(index), pass.shift = u8(digit.shift), pass.mask = u8(digit.mask);
  pass.needed = mine < needed;
  pass.from_input = mine == 0;
  pass.to_output = (needed - mine) % 2 == 1;
  pass.is_odd = mine % 2 == 0;
  passes[mine] = pass;
}

template <class Tuning, class Request>
GP_INLINE void plan_radix_passes(const Request &request, const gp_plan &plan) {
  constexpr int digits = sizeof(ItemOf<decltype(request.keys)>);
  const u64 length = request.length.get();
  gp_radix_schedule &schedule = *plan.radix.schedule;
  if (threadIdx.x == 0) {
    count_sort(request, GP_SORTED_BY_onesweep);
    schedule.starts[GP_MAX_DIGITS][0] = 0;
  }
  u64 counts[digits] = {};
#pragma unroll
  for (int index = 0; index < digits; index++) {
    if (threadIdx.x >= GP_RADIX) break;
    u64 &count = plan.workspace->counts[index * GP_RADIX + threadIdx.x];
    counts[index] = count;
    count = 0;
  }

  u32 varying = 0;
#pragma unroll
  for (int index = 0; index < digits; index++) {
    if (__syncthreads_or(counts[index] == length)) continue;
    varying |= 1 << index;
    const u64 start = block_exclusive_sum<GP_RADIX>(counts[index]);
    if (threadIdx.x < GP_RADIX) schedule.starts[index][threadIdx.x] = start;
  }
  write_passes(request, schedule.passes, varying);
}

template <class Tuning>
GP_INLINE void clear_statuses(const gp_plan &plan, i64 length, Share share) {
  const i64 words = divide_up<i64>(length, plan.radix.pass_items) * (plan.radix.status_bytes / 8);
  const i64 threads = i64(share.count) * Tuning::threads;
#pragma unroll 1
  for (i64 k = i64(share.index) * Tuning::threads + threadIdx.x; k < words; k += threads)
    static_cast<u64 *>(plan.radix.statuses)[k] = 0;
}

template <class Tuning, class Request>
GP_INLINE void count_all_digits(const Request &request, const gp_plan &plan, Share share) {
  using Key = ItemOf<decltype(request.keys)>;
  constexpr int digits = sizeof(Key);
  const i64 length = request.length.get();
  clear_statuses<Tuning>(plan, length, share);
  const BlockHistogram<Tuning> histogram(digits * GP_RADIX, plan.radix.copies_log2);
  const KeyOrder<Key> order(request);
  const int shift = int(request.low_bit) % (8 * int(sizeof(Key))); // no bits are left past the key
  for_items<Tuning>(request.keys, length, request.aligned, share, [&](Key key) {
    const OrderedBits<Key> ordered = order(key) >> shift;
#pragma unroll
    for (int index = 0; index < digits; index++)
      histogram.add(index * GP_RADIX + u8(ordered >> index * GP_RADIX_BITS));
  });
  histogram.for_counts([&](u32 bin, u64 count) { atomicAdd(plan.workspace->counts + bin, count); });
}

// A count may leave some blocks without a tile.
template <class Tuning> GP_INLINE u32 shares_of(i64 length) {
  return u32(lesser<i64>(Span<Tuning>::tiles(length), gridDim.x));
}

// For a long sort. It returns at once if buckets have been chosen, or if one block will do.
template <class Tuning, class Request>
GP_INLINE void onesweep_plan(const Request &request, const gp_plan &plan) {
  const i64 length = request.length.get();
  if (length <= plan.radix.capacity || route_of(plan) != GP_NO_BUCKETS) return;
  const Share share{blockIdx.x, shares_of<Tuning>(length)};
  if (share.index < share.count) count_all_digits<Tuning>(request, plan, share);
  if (is_last_block(plan.workspace)) plan_radix_passes<Tuning>(request, plan);
}

} // namespace gpuprim
