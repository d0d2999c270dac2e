// Whether the keys can be scattered to buckets that a block can sort, and where those begin. A
// sample proposes the buckets (bucket_sample.cuh), and an exact count confirms them. Keys that
// either declines are left as they were, for Onesweep.
#pragma once

#include <gpuprim/grid/phases.cuh>
#include <gpuprim/sort/bucket_sample.cuh>
#include <gpuprim/sort/onesweep_plan.cuh>

namespace gpuprim {

// Twins are equal keys with different bits: two zeros, or two NaNs. Bare buckets would swap them.
static GP_RARE void look_for_twin(gp_buckets &buckets, bool is_nan, u64 bits) {
  u64 *const slot = buckets.first_twins + is_nan;
  u64 first = ptx::load<ptx::relaxed>(slot);
  if (first == no_twin) first = atomicCAS(slot, no_twin, bits);
  if (first != no_twin && first != bits) ptx::store<ptx::relaxed>(&buckets.has_twins, 1U);
}

template <class Request> GP_INLINE bool uses_witnesses(const gp_buckets &buckets) {
  return has_stable_buckets<Request> && buckets.has_witnesses;
}

// Keys that equal their bucket's witness have a second set of counters.
template <class Tuning, class Request>
GP_INLINE void count_in_buckets(const Request &request, gp_buckets &buckets, Share share) {
  using Key = ItemOf<decltype(request.keys)>;
  const bool has_witnesses = uses_witnesses<Request>(buckets);
  const u32 count = count_of(buckets), all = has_witnesses ? 2 * count : count;
  [[maybe_unused]] const bool may_be_bare = buckets.proposed == GP_BARE_BUCKETS;
  u32 *const counters = clear_counters<Tuning>(all);
  auto *const witnesses = reinterpret_cast<OrderedBits<Key> *>(counters + all);
#pragma unroll 1
  for (u32 k = threadIdx.x; k < all - count; k += Tuning::threads)
    witnesses[k] = witnesses_of<Key>(buckets)[k];
  BucketMap<Key>::template stage<Tuning>(buckets);
  const BucketMap<Key> bucket_of;
  for_items<Tuning>(request.keys, buckets.length, request.aligned, share, [&](Key key) {
    const u32 bucket = bucket_of(key);
    const bool is_witness = has_witnesses && witnesses[bucket] == bits_of(key);
    atomicAdd(counters + bucket + (is_witness ? count : 0), 1U);
    if constexpr (is_float<Key> && !Request::has_values)
      if (!(key < 0 || key > 0) && may_be_bare) look_for_twin(buckets, is_nan(key), bits_of(key));
  });
  __syncthreads();
  // One 64-bit atomic adds to two totals.
#pragma unroll 1
  for (u32 k = threadIdx.x; k < all / 2; k += Tuning::threads)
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

// One block turns the counts into where each bucket starts, unless they are too full. Each warp
// takes a stretch of the buckets.
template <class Tuning, class Request> GP_INLINE void lay_out_buckets(const gp_plan &plan) {
  gp_buckets &buckets = *plan.radix.buckets;
  const u32 count = count_of(buckets), last_child = (1U << buckets.child_bits) - 1;
  const u32 rows = divide_up<u32>(count, Tuning::threads);
  const u32 first = warp_index() * rows * warp_lanes + lane_index();
  const u32 end = lesser(first + rows * warp_lanes, count);
  u32 *const sizes = &ptx::dynamic_shared<u32>();
  __shared__ u32 in_children[GP_RADIX];
  if (threadIdx.x < GP_RADIX) in_children[threadIdx.x] = 0;
  u32 total = 0, fullest = 0; // of the buckets that need sorting
#pragma unroll 1
  for (u32 k = first; k < end; k += warp_lanes) copy_async(sizes + k, buckets.cursors + k);
  await_copies();
#pragma unroll 1
  for (u32 k = first; k < end; k += warp_lanes) {
    const u32 others = sizes[k];
    if (uses_witnesses<Request>(buckets)) sizes[k] += buckets.cursors[count + k];
    total += sizes[k], fullest = greater(fullest, others ? sizes[k] : 0);
  }
  const bool is_bare = buckets.proposed == GP_BARE_BUCKETS && !buckets.has_twins;
  const u32 capacity = is_bare ? plan.radix.bare_capacity : plan.radix.capacity;
  if (__syncthreads_or(fullest > (is_bare ? 1 : 2) * capacity)) return;
  // A stable bucket may outgrow a tile, but it then takes several times as long. So only a few
  // threads may have met one.
  if (__syncthreads_count(fullest > capacity) > Tuning::threads / 8) return;

  u32 start = shuffle(block_exclusive_sum<Tuning::threads>(total), 0);
#pragma unroll 1
  for (u32 k = first; k < first + rows * warp_lanes; k += warp_lanes) {
    const u32 size = k < end ? sizes[k] : 0, through = start + warp_scan(size, Plus{});
    if (k < end) {
      buckets.starts[k] = through - size;
      if (is_bare) buckets.cursors[k] = through - size;
      if ((k & last_child) == 0) buckets.parent_cursors[k >> buckets.child_bits] = through - size;
      if (has_stable_buckets<Request>) atomicAdd(in_children + (k & last_child), size);
    }
    start = shuffle(through, warp_lanes - 1);
  }
  if (threadIdx.x == 0) {
    buckets.starts[count] = buckets.length;
    buckets.route = is_bare ? GP_BARE_BUCKETS : GP_STABLE_BUCKETS;
  }
  __syncthreads();
  if constexpr (has_stable_buckets<Request>) plan_bucket_passes(plan, in_children);
}

// The first launch of a long sort of numbers.
template <class Tuning, class Request>
GP_INLINE void bucket_plan(const Request &request, const gp_plan &plan) {
  const i64 length = request.length.get();
  if (length <= plan.radix.capacity) return;
  const u32 shares = shares_of<Tuning>(length);
  gp_buckets &buckets = *plan.radix.buckets;
  Phases phases(plan.workspace);
  phases.run(1, [&](u32) {
    const gp_bucket_route proposed = propose_buckets<Tuning>(request, plan, u32(length));
    if (threadIdx.x == 0) buckets.proposed = proposed, buckets.route = GP_NO_BUCKETS;
  });
  // The other blocks would be idle meanwhile.
  if constexpr (has_stable_buckets<Request>)
    clear_statuses<Tuning>(plan, length, Share::of_block());
  phases.wait();
  phases.run(buckets.proposed ? shares : 0, [&](u32 k) {
    count_in_buckets<Tuning>(request, buckets, {k, shares});
  });
  if (phases.finish() && buckets.proposed) lay_out_buckets<Tuning, Request>(plan);
}

} // namespace gpuprim
