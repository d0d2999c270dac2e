// The bucket sorts' first step: one block samples the keys, shapes the map (bucket_map.cuh) by
// them, and judges whether buckets are worth counting.
//
// A key that is too common for a block is no harm if it has its bucket to itself, as such a bucket
// needs no sorting. To learn that, the count compares each key with its bucket's *witness*, a key
// of the sample. Any value will do for a bucket that the sample missed.
#pragma once

#include <gpuprim/common/sampling.hpp>
#include <gpuprim/sort/bucket_map.cuh>
#include <gpuprim/tile/block_histogram.cuh>

namespace gpuprim {

template <class Key> GP_INLINE OrderedBits<Key> bits_of(Key key) {
  return from_bytes<OrderedBits<Key>>(&key);
}

// Groups of neighbouring keys, in shared memory after the counters. Each thread has a column.
template <class Tuning, class Key> class KeySample {
public:
  Bounds<Key> bounds = no_bounds(); // of this thread's keys that are finite
  OrderedBits<Key> varying = 0;     // the bits in which any of its keys differ

  GP_INLINE KeySample(const Key *keys, u32 length, const gp_plan &plan)
      : size(plan.radix.samples),
        samples(reinterpret_cast<Key *>(&ptx::dynamic_shared<u32>() + plan.radix.sample_counters)) {
    constexpr u32 group = 4;
#pragma unroll 1
    for (u32 k = threadIdx.x; k < size; k += Tuning::threads)
      copy_async(samples + k,
                 keys + k % group + sample_offset(k / group, size / group, length - group + 1, 0));
    await_copies();
    const OrderedBits<Key> first = ordered_bits(samples[threadIdx.x]);
    for_each([&](Key key) {
      varying |= ordered_bits(key) ^ first;
      if (key - key == 0) bounds = Enclose{}(bounds, {key, key});
    });
  }

  template <class Visit> GP_INLINE void for_each(Visit visit) const {
#pragma unroll 1
    for (u32 k = threadIdx.x; k < size; k += Tuning::threads) visit(samples[k]);
  }

private:
  u32 size;
  Key *samples;

  static GP_INLINE Bounds<Key> no_bounds() {
    if constexpr (is_float<Key>) {
      constexpr Key most = sizeof(Key) == 4 ? Key(0x1.fffffep127F) : Key(0x1.fffffffffffffp1023);
      return {most, -most};
    } else {
      return {highest<Key>, lowest<Key>};
    }
  }
};

// Shares the buckets out among the cells, by how many of the sample each has. A cell counts as the
// densest of itself and its neighbours, as its keys may crowd to one side. It counts a little more
// for the keys that the sample missed, above all if some were seen nearby. Barriers.
template <class Key> GP_INLINE void write_cells(gp_buckets &buckets, const u32 *sampled) {
  const int cell = threadIdx.x;
  u32 fullest = 0, nearby = 0;
#pragma unroll 1
  for (int away = -8; away <= 8; away++) {
    const u32 hits = u32(cell + away) < GP_BUCKET_CELLS ? sampled[cell + away] : 0;
    const int wider = Scale<Key>::binade_of(cell) - Scale<Key>::binade_of(cell + away);
    if (away * away <= 1) fullest = greater(fullest, hits << (1 + wider));
    nearby |= hits;
  }
  const u32 weight = fullest + (nearby ? 6 : 1); // in halves of a sample
  const u32 before = block_exclusive_sum<GP_BUCKET_CELLS>(weight);
  __shared__ f32 unit;
  if (cell == GP_BUCKET_CELLS - 1) unit = __fdividef(65535, f32(before + weight));
  __syncthreads();
  const u32 first = u32(f32(before) * unit), end = u32(f32(before + weight) * unit);
  buckets.cells[cell ^ GP_BUCKET_CELLS / 2] = BucketMap<Key>::cell_word(cell, first, end - first);
  __syncthreads();
}

// Barriers.
template <class Word> GP_INLINE int count_varying_digits(Word varying) {
  int digits = 0;
#pragma unroll 1
  for (int k = 0; k < int(sizeof(Word)); k++, varying >>= GP_RADIX_BITS)
    digits += __syncthreads_or(u8(varying)) != 0;
  return digits;
}

// Whether a rare key lies near a bucket with over `most` hits. Then there are likely others in that
// bucket, which the sample missed. A barrier.
template <class Tuning> GP_INLINE bool has_strays(const u32 *hits, u32 count, u32 most) {
  bool found = false;
#pragma unroll 1
  for (u32 k = threadIdx.x; k < count; k += Tuning::threads) {
#pragma unroll 1
    for (u32 near = k - 2; hits[k] > most && near != k + 3; near++)
      found |= near < count && 0 < hits[near] && hits[near] <= most / 4;
  }
  return __syncthreads_or(found);
}

// Whether a bucket with over `most` hits has two distinct keys. It has so many hits that each warp
// need compare only its own. A barrier.
template <class Tuning, class Key>
GP_INLINE bool has_mixed_crowd(const KeySample<Tuning, Key> &sample, const u32 *hits, u32 most) {
  const BucketMap<Key> bucket_of;
  bool found = false;
  sample.for_each([&](Key key) {
    const u32 bucket = bucket_of(key);
    const bool is_crowded = hits[bucket] > most;
    const u32 peers = __match_any_sync(all_lanes, is_crowded ? bucket : ~0U);
    found |= is_crowded & (shuffle(bits_of(key), trailing_zeros(peers)) != bits_of(key));
  });
  return __syncthreads_or(found);
}

// Gives the route that the count is to confirm. Barriers.
template <class Tuning, class Request>
GP_INLINE gp_bucket_route propose_buckets(const Request &request, const gp_plan &plan, u32 length) {
  using Key = ItemOf<decltype(request.keys)>;
  static_assert(Tuning::threads == GP_BUCKET_CELLS);
  gp_buckets &buckets = *plan.radix.buckets;
  // Each scatter splits by about the square root of the number of buckets. A parent has a power of
  // two of them, so that a shift finds it.
  const u32 wanted = divide_up(length, plan.radix.bucket_keys);
  const u32 child_bits = (33 - leading_zeros(wanted - 1)) / 2;
  const u32 parents = divide_up(wanted, 1U << child_bits), count = parents << child_bits;

  const KeySample<Tuning, Key> sample(request.keys.data, length, plan);
  u32 *const hits = clear_counters<Tuning>(GP_BUCKET_CELLS);
  // Buckets move the items three times, and so gain nothing over three passes unless they are bare.
  if (count_varying_digits(sample.varying) <= (plan.radix.bare_capacity ? 2 : 3))
    return GP_NO_BUCKETS;

  const Scale<Key> scale(block_total<Tuning::threads>(sample.bounds, Enclose{}),
                         request.descending);
  if (threadIdx.x == 0) {
    copy_bytes(buckets.scale, &scale, sizeof scale);
    buckets.length = length, buckets.child_bits = child_bits, buckets.parents = parents;
    buckets.first_twins[0] = buckets.first_twins[1] = no_twin, buckets.has_twins = false;
  }
  sample.for_each([&](Key key) { atomicAdd(hits + scale.cell_of(scale(key)), 1U); });
  __syncthreads();
  write_cells<Key>(buckets, hits);
  BucketMap<Key>::template stage<Tuning>(buckets);

  // A bucket with three times its share of the sample, beyond chance, would overflow.
  const u32 counters = lesser(count, plan.radix.sample_counters);
  clear_counters<Tuning>(counters);
  const BucketMap<Key> bucket_of;
  sample.for_each(
      [&](Key key) { atomicAdd(hits + (bucket_of(key) & (plan.radix.sample_counters - 1)), 1U); });
  __syncthreads();
  const u32 most = 32 + 3 * plan.radix.samples / counters;
  bool overflows = false;
#pragma unroll 1
  for (u32 k = threadIdx.x; k < counters; k += Tuning::threads) overflows |= hits[k] > most;
  overflows = __syncthreads_or(overflows);
  if (overflows) {
    if (!has_stable_buckets<Request> || !plan.radix.has_room_for_witnesses) return GP_NO_BUCKETS;
    if (has_strays<Tuning>(hits, count, most) || has_mixed_crowd(sample, hits, most))
      return GP_NO_BUCKETS;
    sample.for_each([&](Key key) {
      ptx::store<ptx::relaxed>(witnesses_of<Key>(buckets) + bucket_of(key), bits_of(key));
    });
  }

  if (threadIdx.x == 0) buckets.has_witnesses = overflows;
#pragma unroll 1
  for (u32 k = threadIdx.x; k < (overflows ? 2 * count : count); k += Tuning::threads)
    buckets.cursors[k] = 0;
  return plan.radix.bare_capacity && !overflows ? GP_BARE_BUCKETS : GP_STABLE_BUCKETS;
}

} // namespace gpuprim
