// Whether keys can be dealt into buckets that each fit a block, and where those begin. A sample
// proposes the buckets, and an exact count confirms them. Keys that are declined, by either, are
// left as they were for the radix sort.
#pragma once

#include <gpuprim/buckets.cuh>
#include <gpuprim/chain.cuh>
#include <gpuprim/common/sequences.hpp>
#include <gpuprim/tally.cuh>

namespace gpuprim {

// A sample misses the extremes, so its bounds are moved out by a quarter.
template <class Key> GP_INLINE Bounds<Key> widened(Bounds<Key> bounds) {
  if constexpr (is_float<Key>) {
    const Key margin = (bounds.high - bounds.low) / 4;
    return {bounds.low - margin, bounds.high + margin};
  } else {
    const Rank<Key> low = rank_of(bounds.low), high = rank_of(bounds.high);
    const Rank<Key> margin = (high - low) / 4;
    return {Key(Rank<Key>(bounds.low) - lesser(margin, low)),
            Key(Rank<Key>(bounds.high) + lesser<Rank<Key>>(margin, ~high))};
  }
}

// Shares the buckets out among the cells. Each counts as the fullest of itself and its neighbours,
// as the keys may crowd to one side of it. A barrier.
template <class Key> GP_INLINE void write_cells(gp_buckets &buckets, const u32 *sampled) {
  __shared__ u32 total;
  const int cell = lesser<int>(threadIdx.x, GP_BUCKET_CELLS - 1);
  const u32 weight = 4 + greater(greater(sampled[greater(cell - 1, 0)], sampled[cell]),
                                 sampled[lesser(cell + 1, GP_BUCKET_CELLS - 1)]);
  const u32 before = sum_of_lower_digits<GP_BUCKET_CELLS>(weight);
  if (threadIdx.x == GP_BUCKET_CELLS - 1) total = before + weight;
  __syncthreads();
  if (threadIdx.x < GP_BUCKET_CELLS) {
    const u32 first = before * 0xffff / total, end = (before + weight) * 0xffff / total;
    buckets.cells[cell] = BucketMap<Key>::cell_word(cell, first, end - first);
  }
  __syncthreads();
}

// One block. It samples groups of neighbours, which also shows whether those are alike.
template <class Tuning, class Request>
GP_INLINE void bucket_sample(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  using Map = BucketMap<Key>;
  constexpr u32 group = 4, groups = Tuning::threads * Tuning::rows / group, slots = 4096;
  __shared__ u32 tallies[slots], in_cells[GP_BUCKET_CELLS], alike;
  gp_buckets &buckets = *plan.radix.buckets;
  const u32 length = u32(request.length.get());
  if (length < GP_FEWEST_BUCKETED_KEYS) {
    if (threadIdx.x == 0) buckets.accepted = false;
    return;
  }

  Key keys[Tuning::rows];
  GP_FOR_ROWS(row) {
    const u32 k = row / group * Tuning::threads + threadIdx.x, stride = length / groups;
    keys[row] = request.keys.get(k * stride + u32(scramble(k)) % (stride - group) + row % group);
  }
  // A bucket is two levels deep, and as many as need be share a parent.
  const u32 wanted = divide_up(length, plan.radix.bucket_keys);
  const u32 child_bits = (33 - leading_zeros(wanted - 1)) / 2;
  const u32 parents = divide_up(wanted, 1U << child_bits), count = parents << child_bits;
  for (u32 k = threadIdx.x; k < count; k += Tuning::threads) buckets.cursors[k] = 0;
  for (u32 k = threadIdx.x; k < slots; k += Tuning::threads) tallies[k] = 0;
  if (threadIdx.x < GP_BUCKET_CELLS) in_cells[threadIdx.x] = 0;

  Bounds<Key> bounds{keys[0], keys[0]};
  GP_FOR_ROWS(row) bounds = Enclose{}(bounds, {keys[row], keys[row]});
  bounds = enclose_block<Tuning>(bounds);
  const Scale<Key> scale(widened(bounds));
  if (threadIdx.x == 0) {
    copy_bytes(buckets.scale, &scale, sizeof scale);
    buckets.length = length, buckets.child_bits = child_bits, buckets.parents = parents, alike = 0;
  }
  GP_FOR_ROWS(row) atomicAdd(in_cells + Map::cell_of(scale(keys[row])), 1U);
  __syncthreads();
  write_cells<Key>(buckets, in_cells);

  // Integers that differ in few digits, and runs of like keys, are the radix sort's best cases.
  const Map bucket_of(buckets);
  const u32 most = 32 + 3 * groups * group / lesser(count, +slots);
  bool declined = is_integer<Key> && rank_of(bounds.high) - rank_of(bounds.low) < 1 << 24;
  u32 previous = 0;
  GP_FOR_ROWS(row) {
    const u32 bucket = bucket_of(keys[row], count);
    declined |= atomicAdd(tallies + bucket % slots, 1U) > most;
    if (row % group == 1 && bucket >> child_bits == previous >> child_bits)
      declined |= atomicAdd(&alike, 1U) > groups / 2;
    previous = bucket;
  }
  declined = __syncthreads_or(declined);
  if (threadIdx.x == 0) buckets.accepted = !declined;
}

// Buckets do not keep the order of equal keys, which shows if those differ in their bits.
template <class Key> GP_INLINE bool has_twins(Key key) {
  if constexpr (is_float<Key>)
    return is_nan(key) || from_bytes<Rank<Key>>(&key) == Rank<Key>(1) << (8 * sizeof(Key) - 1);
  else
    return false;
}

// Turns the counts into where each bucket starts.
template <class Tuning>
GP_INLINE void lay_out_buckets(const gp_plan &plan, u32 length, bool descending) {
  gp_buckets &buckets = *plan.radix.buckets;
  const u32 count = buckets.parents << buckets.child_bits, children = 1U << buckets.child_bits;
  const u32 rows = divide_up<u32>(count, Tuning::threads);
  const u32 first = warp_index() * rows * warp_lanes + lane_index();
  const u32 end = lesser(first + rows * warp_lanes, count);
  u32 total = 0, fullest = 0;
#pragma unroll 8
  for (u32 k = first; k < end; k += warp_lanes) {
    total += buckets.cursors[k];
    fullest = greater(fullest, buckets.cursors[k]);
  }
  const u32 before = sum_of_lower_digits<Tuning::threads>(total);
  const bool fails = fullest > plan.radix.bucket_capacity ||
                     (threadIdx.x == Tuning::threads - 1 && before + total != length);
  if (__syncthreads_or(fails)) {
    if (threadIdx.x == 0) buckets.accepted = false;
    return;
  }

  u32 start = shuffle(before, 0), next = first < end ? buckets.cursors[first] : 0;
  for (u32 k = first; k < first + rows * warp_lanes; k += warp_lanes) {
    const u32 keys = next, through = start + warp_scan(keys, Plus{});
    next = k + warp_lanes < end ? buckets.cursors[k + warp_lanes] : 0;
    const u32 cursor = descending ? length - through : through - keys;
    if (k < end) buckets.starts[k] = through - keys, buckets.cursors[k] = cursor;
    if (k < end && ((k + descending) & (children - 1)) == 0)
      buckets.parent_cursors[k >> buckets.child_bits] = cursor;
    start = shuffle(through, warp_lanes - 1);
  }
  if (threadIdx.x == 0) buckets.starts[count] = length;
}

// A block's counters have 16 bits. One that overflows, like a key that is left out, makes the
// counts fall short of the length.
template <class Tuning, class Request>
GP_INLINE void bucket_count(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  gp_buckets &buckets = *plan.radix.buckets;
  if (!buckets.accepted) return;
  const u32 length = u32(request.length.get()), pairs = buckets.parents << (buckets.child_bits - 1);
  u32 *counters = &ptx::dynamic_shared<u32>();
  for (u32 k = threadIdx.x; k < pairs; k += Tuning::threads) counters[k] = 0;
  const BucketMap<Key> bucket_of(buckets);

  for_items<Tuning>(request.keys, length, request.aligned, Share::of_block(), [&](Key key) {
    const u32 bucket = bucket_of(key, 2 * pairs);
    atomicAdd(counters + bucket / 2, has_twins(key) ? 0 : bucket % 2 * 0xffff + 1);
  });
  __syncthreads();
  for (u32 k = threadIdx.x; k < pairs; k += Tuning::threads)
    atomicAdd(reinterpret_cast<u64 *>(buckets.cursors) + k,
              u64(counters[k] >> 16) << 32 | u16(counters[k]));
  if (is_last_block(plan.workspace)) lay_out_buckets<Tuning>(plan, length, request.descending);
}

} // namespace gpuprim
