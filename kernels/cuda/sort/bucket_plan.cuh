// The bucket sorts' first steps: whether the keys can be scattered to buckets that each fit a
// block, and where those begin. A sample proposes the buckets, and an exact count confirms them.
// Keys that either declines are left as they were, for Onesweep.
#pragma once

#include <gpuprim/common/sampling.hpp>
#include <gpuprim/grid/phases.cuh>
#include <gpuprim/sort/onesweep_plan.cuh>

namespace gpuprim {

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
  const u32 total = block_total<GP_BUCKET_CELLS>(weight, Plus{});
  const u32 before = block_exclusive_sum<GP_BUCKET_CELLS>(weight);
  const f32 unit = 65535.0F / f32(total);
  const u32 first = u32(f32(before) * unit), end = u32(f32(before + weight) * unit);
  buckets.cells[cell ^ GP_BUCKET_CELLS / 2] = BucketMap<Key>::cell_word(cell, first, end - first);
  __syncthreads();
}

// Visits a thread's keys four at a time, in a loop that is not unrolled. It rotates them to the
// front, as registers cannot be indexed.
template <class Key, int rows, class Visit>
GP_INLINE void for_samples(Key (&keys)[rows], Visit visit) {
#pragma unroll 1
  for (int turn = 0; turn < rows / 4; turn++) {
    Key rotated[rows];
#pragma unroll
    for (int k = 0; k < rows; k++) rotated[k] = keys[(k + 4) % rows];
#pragma unroll
    for (int k = 0; k < 4; k++) visit(keys[k]);
    copy_bytes(keys, rotated, sizeof keys);
  }
}

// Of the keys that are finite. A barrier.
template <class Tuning, class Key, int rows>
GP_INLINE Bounds<Key> bounds_of(const Key (&keys)[rows]) {
  Bounds<Key> bounds;
  if constexpr (is_float<Key>) {
    constexpr Key largest = sizeof(Key) == 4 ? Key(0x1.fffffep127F) : Key(0x1.fffffffffffffp1023);
    bounds = {largest, -largest};
  } else {
    bounds = {highest<Key>, lowest<Key>};
  }
#pragma unroll
  for (const Key key : keys)
    if (key - key == 0) bounds = Enclose{}(bounds, {key, key});
  return block_total<Tuning::threads>(bounds, Enclose{});
}

// Barriers.
template <class Key, int rows> GP_INLINE int count_varying_digits(const Key (&keys)[rows]) {
  OrderedBits<Key> varying = 0;
#pragma unroll
  for (const Key key : keys) varying |= ordered_bits(key) ^ ordered_bits(keys[0]);
  int digits = 0;
#pragma unroll 1
  for (int k = 0; k < int(sizeof(Key)); k++, varying >>= GP_RADIX_BITS)
    digits += __syncthreads_or(u8(varying)) != 0;
  return digits;
}

// One block makes the map. It samples groups of neighbouring keys, and so also sees whether the
// keys come in runs.
template <class Tuning, class Request>
GP_INLINE void propose_buckets(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  constexpr u32 rows = 64 / sizeof(Key), group = 4, groups = Tuning::threads * rows / group;
  constexpr u32 slots = GP_BUCKET_SAMPLE_WORDS - GP_BUCKET_CELLS;
  static_assert(Tuning::threads == GP_BUCKET_CELLS);
  u32 *const in_cells = &ptx::dynamic_shared<u32>(), *const hits = in_cells + GP_BUCKET_CELLS;
  gp_buckets &buckets = *plan.radix.buckets;
  const u32 length = u32(request.length.get());

  Key keys[rows];
#pragma unroll
  for (u32 row = 0; row < rows; row++) {
    const u32 k = row * Tuning::threads + threadIdx.x;
    keys[row] =
        request.keys.data[sample_offset(k / group, groups, length - group + 1, 0) + k % group];
  }
  // Each scatter splits by about the square root of the number of buckets. A parent has a power of
  // two of them, so that a shift finds it.
  const u32 wanted = divide_up(length, plan.radix.bucket_keys);
  const u32 child_bits = (33 - leading_zeros(wanted - 1)) / 2;
  const u32 parents = divide_up(wanted, 1U << child_bits), count = parents << child_bits;
#pragma unroll 1
  for (u32 k = threadIdx.x; k < count; k += Tuning::threads) buckets.cursors[k] = 0;
#pragma unroll 1
  for (u32 k = threadIdx.x; k < GP_BUCKET_SAMPLE_WORDS; k += Tuning::threads) in_cells[k] = 0;

  // Buckets move the items three times, and so gain nothing over three passes.
  if (count_varying_digits(keys) <= 3) {
    if (threadIdx.x == 0) buckets.proposed = buckets.route = GP_NO_BUCKETS;
    return;
  }
  const Scale<Key> scale(bounds_of<Tuning>(keys), request.descending);
  if (threadIdx.x == 0) {
    copy_bytes(buckets.scale, &scale, sizeof scale);
    buckets.length = length, buckets.child_bits = child_bits, buckets.parents = parents;
    buckets.first_twins[0] = buckets.first_twins[1] = no_twin, buckets.has_twins = false;
  }
  for_samples(keys, [&](Key key) { atomicAdd(in_cells + scale.cell_of(scale(key)), 1U); });
  __syncthreads();
  write_cells<Key>(buckets, in_cells);
  BucketMap<Key>::template stage<Tuning>(buckets);

  // A bucket with three times its share of the sample, beyond chance, would overflow.
  const BucketMap<Key> bucket_of;
  for_samples(keys, [&](Key key) { atomicAdd(hits + bucket_of(key) % slots, 1U); });
  // If most neighbours share a parent, the atomics of a bare scatter would collide.
  const u32 parent =
      bucket_of.part_of(warp_index() % 2 ? keys[rows / 4] : keys[rows - rows / 4], parents);
  const int alike = __syncthreads_count(parent == shuffle(parent, lane_index() ^ 1));
  bool overflows = false;
#pragma unroll 1
  for (u32 k = threadIdx.x; k < slots; k += Tuning::threads)
    overflows |= hits[k] > 32 + 3 * groups * group / lesser(count, +slots);
  overflows = __syncthreads_or(overflows);
  if (threadIdx.x > 0) return;
  const bool may_be_bare = plan.radix.bare_capacity && alike < Tuning::threads / 2;
  buckets.proposed = overflows ? GP_NO_BUCKETS : may_be_bare ? GP_BARE_BUCKETS : GP_STABLE_BUCKETS;
  buckets.route = GP_NO_BUCKETS;
}

// Twins are equal keys with different bits: two zeros, or two NaNs. Bare buckets would swap them.
static GP_RARE void look_for_twin(gp_buckets &buckets, bool is_nan, u64 bits) {
  u64 *const slot = buckets.first_twins + is_nan;
  u64 first = ptx::load<ptx::relaxed>(slot);
  if (first == no_twin) first = atomicCAS(slot, no_twin, bits);
  if (first != no_twin && first != bits) ptx::store<ptx::relaxed>(&buckets.has_twins, 1U);
}

template <class Tuning, class Request>
GP_INLINE void count_in_buckets(const Request &request, gp_buckets &buckets, Share share) {
  using Key = ItemOf<decltype(request.keys)>;
  const u32 count = buckets.parents << buckets.child_bits;
  u32 *const counters = &ptx::dynamic_shared<u32>();
#pragma unroll 1
  for (u32 k = threadIdx.x; k < count; k += Tuning::threads) counters[k] = 0;
  BucketMap<Key>::template stage<Tuning>(buckets);
  const BucketMap<Key> bucket_of;
  for_items<Tuning>(request.keys, buckets.length, request.aligned, share, [&](Key key) {
    atomicAdd(counters + bucket_of(key), 1U);
    if constexpr (is_float<Key> && !Request::has_values)
      if (!(key < 0 || key > 0))
        look_for_twin(buckets, is_nan(key), from_bytes<OrderedBits<Key>>(&key));
  });
  __syncthreads();
  // One 64-bit atomic adds to two totals.
#pragma unroll 1
  for (u32 k = threadIdx.x; k < count / 2; k += Tuning::threads)
    atomicAdd(reinterpret_cast<u64 *>(buckets.cursors) + k, reinterpret_cast<u64 *>(counters)[k]);
}

// Onesweep's two passes for stable buckets: by child, and then by parent. `in_children` counts the
// keys of each child, over all parents. A barrier.
GP_INLINE void plan_bucket_passes(const gp_plan &plan, const u32 *in_children) {
  const gp_buckets &buckets = *plan.radix.buckets;
  gp_radix_schedule &schedule = *plan.radix.schedule;
  const u32 digit = threadIdx.x;
  const u32 start = block_exclusive_sum<GP_RADIX>(digit < GP_RADIX ? in_children[digit] : 0);
  if (digit < GP_RADIX) {
    schedule.starts[0][digit] = start;
    schedule.starts[1][digit] = digit < buckets.parents ? buckets.parent_cursors[digit] : 0;
  }
  if (threadIdx.x > 2) return;
  const bool is_first = threadIdx.x == 0;
  gp_radix_pass pass{};
  pass.digit = u8(threadIdx.x), pass.needed = threadIdx.x < 2, pass.by_bucket = true;
  pass.shift = is_first ? 0 : u8(buckets.child_bits);
  const u32 bits = is_first ? buckets.child_bits : 32 - leading_zeros(buckets.parents - 1);
  pass.mask = u8((1U << bits) - 1);
  pass.from_input = pass.is_odd = is_first, pass.to_output = !is_first;
  schedule.passes[threadIdx.x] = pass;
}

// One block turns the counts into where each bucket starts, unless one is too full. Each warp takes
// a stretch of the buckets.
template <class Tuning> GP_INLINE void lay_out_buckets(const gp_plan &plan) {
  gp_buckets &buckets = *plan.radix.buckets;
  const u32 count = buckets.parents << buckets.child_bits,
            last_child = (1U << buckets.child_bits) - 1;
  const u32 rows = divide_up<u32>(count, Tuning::threads);
  const u32 first = warp_index() * rows * warp_lanes + lane_index();
  const u32 end = lesser(first + rows * warp_lanes, count);
  u32 *const sizes = &ptx::dynamic_shared<u32>();
  __shared__ u32 in_children[GP_RADIX];
  if (threadIdx.x < GP_RADIX) in_children[threadIdx.x] = 0;
  u32 total = 0, fullest = 0;
#pragma unroll 8
  for (u32 k = first; k < end; k += warp_lanes) {
    const u32 size = sizes[k] = buckets.cursors[k];
    total += size, fullest = greater(fullest, size);
  }
  const bool is_bare = buckets.proposed == GP_BARE_BUCKETS && !buckets.has_twins;
  if (__syncthreads_or(fullest > (is_bare ? plan.radix.bare_capacity : plan.radix.capacity)))
    return;

  u32 start = shuffle(block_exclusive_sum<Tuning::threads>(total), 0);
#pragma unroll 2
  for (u32 k = first; k < first + rows * warp_lanes; k += warp_lanes) {
    const u32 size = k < end ? sizes[k] : 0, through = start + warp_scan(size, Plus{});
    if (k < end) {
      buckets.starts[k] = buckets.cursors[k] = through - size;
      if ((k & last_child) == 0) buckets.parent_cursors[k >> buckets.child_bits] = through - size;
      atomicAdd(in_children + (k & last_child), size);
    }
    start = shuffle(through, warp_lanes - 1);
  }
  if (threadIdx.x == 0) {
    buckets.starts[count] = buckets.length;
    buckets.route = is_bare ? GP_BARE_BUCKETS : GP_STABLE_BUCKETS;
  }
  __syncthreads();
  plan_bucket_passes(plan, in_children);
}

// The first launch of a long sort of numbers.
template <class Tuning, class Request>
GP_INLINE void bucket_plan(const Request &request, const gp_plan &plan) {
  const i64 length = request.length.get();
  if (length <= plan.radix.capacity) return;
  const u32 shares = shares_of<Tuning>(length);
  gp_buckets &buckets = *plan.radix.buckets;
  Phases phases(plan.workspace);
  phases.run(1, [&](u32) { propose_buckets<Tuning>(request, plan); });
  phases.wait();
  phases.run(buckets.proposed ? shares : 0, [&](u32 k) {
    clear_statuses<Tuning>(plan, length, {k, shares});
    count_in_buckets<Tuning>(request, buckets, {k, shares});
  });
  if (phases.finish() && buckets.proposed) lay_out_buckets<Tuning>(plan);
}

} // namespace gpuprim
