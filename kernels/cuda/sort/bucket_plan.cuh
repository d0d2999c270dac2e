// The bucket sort's first steps: whether the keys can be scattered to buckets that each fit a
// block, and where those begin. A sample proposes the buckets, and an exact count confirms them.
// Keys that either declines are left as they were, for Onesweep.
#pragma once

#include <gpuprim/common/sequences.hpp>
#include <gpuprim/grid/stride.cuh>
#include <gpuprim/grid/tickets.cuh>
#include <gpuprim/sort/bucket_map.cuh>

namespace gpuprim {

// A sample misses the extremes, so its bounds are moved out by a quarter.
template <class Key> GP_INLINE Bounds<Key> widened(Bounds<Key> bounds) {
  if constexpr (is_float<Key>) {
    const Key margin = (bounds.high - bounds.low) / 4;
    return {bounds.low - margin, bounds.high + margin};
  } else {
    const OrderedBits<Key> low = ordered_bits(bounds.low), high = ordered_bits(bounds.high);
    const OrderedBits<Key> margin = (high - low) / 4;
    return {Key(OrderedBits<Key>(bounds.low) - lesser(margin, low)),
            Key(OrderedBits<Key>(bounds.high) + lesser<OrderedBits<Key>>(margin, ~high))};
  }
}

// Shares the buckets out among the cells, by how many of the sample each has. A cell counts as the
// fullest of itself and its neighbours, as its keys may crowd to one side. It also counts 4 more,
// for the keys that the sample missed. A barrier.
template <class Key> GP_INLINE void write_cells(gp_buckets &buckets, const u32 *sampled) {
  __shared__ u32 total;
  const int cell = lesser<int>(threadIdx.x, GP_BUCKET_CELLS - 1);
  const u32 weight = 4 + greater(greater(sampled[greater(cell - 1, 0)], sampled[cell]),
                                 sampled[lesser(cell + 1, GP_BUCKET_CELLS - 1)]);
  const u32 before = block_exclusive_sum<GP_BUCKET_CELLS>(weight);
  if (threadIdx.x == GP_BUCKET_CELLS - 1) total = before + weight;
  __syncthreads();
  if (threadIdx.x < GP_BUCKET_CELLS) {
    const u32 first = before * 0xffff / total, end = (before + weight) * 0xffff / total;
    buckets.cells[cell] = BucketMap<Key>::cell_word(cell, first, end - first);
  }
  __syncthreads();
}

// One block makes the map. It samples groups of neighbouring keys, one at a random place in each of
// equal stretches, and so also sees whether the keys come in runs.
template <class Tuning, class Request>
GP_INLINE void bucket_sample(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  using Map = BucketMap<Key>;
  constexpr u32 group = 4, groups = Tuning::threads * Tuning::items_per_thread / group,
                slots = 4096;
  __shared__ u32 hits[slots], in_cells[GP_BUCKET_CELLS], alike;
  gp_buckets &buckets = *plan.radix.buckets;
  const u32 length = u32(request.length.get());
  if (length < GP_FEWEST_BUCKETED_KEYS) {
    if (threadIdx.x == 0) buckets.accepted = false;
    return;
  }

  Key keys[Tuning::items_per_thread];
  GP_FOR_ITEMS(row) {
    const u32 k = row / group * Tuning::threads + threadIdx.x, stride = length / groups;
    keys[row] = request.keys.get(k * stride + u32(scramble(k)) % (stride - group) + row % group);
  }
  // Each scatter splits by about the square root of the number of buckets. A parent has a power of
  // two of them, so that a shift finds it.
  const u32 wanted = divide_up(length, plan.radix.bucket_keys);
  const u32 child_bits = (33 - leading_zeros(wanted - 1)) / 2;
  const u32 parents = divide_up(wanted, 1U << child_bits), count = parents << child_bits;
  for (u32 k = threadIdx.x; k < count; k += Tuning::threads) buckets.cursors[k] = 0;
  for (u32 k = threadIdx.x; k < slots; k += Tuning::threads) hits[k] = 0;
  if (threadIdx.x < GP_BUCKET_CELLS) in_cells[threadIdx.x] = 0;

  Bounds<Key> bounds{keys[0], keys[0]};
  GP_FOR_ITEMS(row) bounds = Enclose{}(bounds, {keys[row], keys[row]});
  bounds = enclose_block<Tuning>(bounds);
  const Scale<Key> scale(widened(bounds));
  if (threadIdx.x == 0) {
    copy_bytes(buckets.scale, &scale, sizeof scale);
    buckets.length = length, buckets.child_bits = child_bits, buckets.parents = parents, alike = 0;
  }
  GP_FOR_ITEMS(row) atomicAdd(in_cells + Map::cell_of(scale(keys[row])), 1U);
  __syncthreads();
  write_cells<Key>(buckets, in_cells);

  // There are three reasons to decline. Integers within 2^24 need no more passes by Onesweep. A
  // bucket with three times its share of the sample, beyond chance, would overflow. And if most
  // neighbours share a parent, their atomics would collide.
  const Map bucket_of(buckets);
  const u32 most = 32 + 3 * groups * group / lesser(count, +slots);
  bool declined = is_integer<Key> && ordered_bits(bounds.high) - ordered_bits(bounds.low) < 1 << 24;
  u32 previous = 0;
  GP_FOR_ITEMS(row) {
    const u32 bucket = bucket_of(keys[row], count);
    declined |= atomicAdd(hits + bucket % slots, 1U) > most;
    if (row % group == 1 && bucket >> child_bits == previous >> child_bits)
      declined |= atomicAdd(&alike, 1U) > groups / 2;
    previous = bucket;
  }
  declined = __syncthreads_or(declined);
  if (threadIdx.x == 0) buckets.accepted = !declined;
}

// Whether a key may equal one with other bits: NaN or -0.0. Buckets would not keep their order.
template <class Key> GP_INLINE bool has_twins(Key key) {
  if constexpr (is_float<Key>)
    return is_nan(key) || from_bytes<OrderedBits<Key>>(&key) == OrderedBits<Key>(1)
                                                                    << (8 * sizeof(Key) - 1);
  else
    return false;
}

// One block turns the counts into where each bucket starts, or declines the keys if one is too
// full. Each warp takes a stretch of the buckets. A descending sort lays them out from the end.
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
  const u32 before = block_exclusive_sum<Tuning::threads>(total);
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
    // A parent starts where its first bucket does, or its last if they descend.
    if (k < end && ((k + descending) & (children - 1)) == 0)
      buckets.parent_cursors[k >> buckets.child_bits] = cursor;
    start = shuffle(through, warp_lanes - 1);
  }
  if (threadIdx.x == 0) buckets.starts[count] = length;
}

// Counts the keys of each bucket. To fit shared memory, two 16-bit counters share a word. If one
// overflows, or a key has twins and is left out, the counts fall short of the length, and the keys
// are declined.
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
    // 1 for the low half, or 0x10000 for the high.
    atomicAdd(counters + bucket / 2, has_twins(key) ? 0 : bucket % 2 * 0xffff + 1);
  });
  __syncthreads();
  // One 64-bit atomic adds to both 32-bit totals.
  for (u32 k = threadIdx.x; k < pairs; k += Tuning::threads)
    atomicAdd(reinterpret_cast<u64 *>(buckets.cursors) + k,
              u64(counters[k] >> 16) << 32 | u16(counters[k]));
  if (is_last_block(plan.workspace)) lay_out_buckets<Tuning>(plan, length, request.descending);
}

} // namespace gpuprim
