// The bucket sort, or distribution sort, of many numbers, perhaps with values.
//
// 1. A sample shapes a rising map from keys to buckets (bucket_sample.cuh), and a count confirms
//    that each bucket fits two tiles, or has only one distinct key (bucket_plan.cuh).
// 2. Two passes of Onesweep put the items in the order of their buckets (onesweep.cuh).
// 3. A block sorts each bucket on chip.
//
// So items are moved three times, however wide their keys are. All three steps are stable.
#pragma once

#include <gpuprim/sort/bucket_map.cuh>
#include <gpuprim/sort/tile_sort.cuh>
#include <gpuprim/tile/prefetch.cuh>

namespace gpuprim {

// With `is_short`, the input's `length` items are the only bucket.
template <class Tuning, class Request>
GP_INLINE void sort_each_bucket(const Request &request, const gp_plan &plan, bool is_short,
                                i64 length) {
  const ByNumber<Request> sorting{request};
  const gp_buckets *const buckets = plan.radix.buckets;
  const auto place_of = [&](int bucket) -> Bounds<u32> {
    if (bucket < 0) return {};
    if (is_short) return {0, u32(length)};
    const u32 begin = buckets->starts[bucket], end = buckets->starts[bucket + 1];
    const bool needs_sorting = buckets->cursors[bucket] > 0; // some keys are not its witness
    return {begin, needs_sorting ? end : begin};
  };
  const auto from = is_short ? sorting.in() : sorting.out();

  // Thread 0 keeps these in shared memory, which spares registers.
  __shared__ int bucket;
  __shared__ Bounds<u32> own;
  __shared__ OddEvenTiles<Tuning> at;
  if (threadIdx.x == 0) {
    // The last buckets were written last, so they may still be in the cache.
    bucket = (is_short ? 0 : int(count_of(*buckets)) - 1) - int(blockIdx.x);
    own = place_of(bucket), at = {};
  }
  __syncthreads();
#pragma unroll 1
  while (bucket >= 0) {
    const u32 size = own.high - own.low, first = own.low + at.first;
    auto tile = empty_tile<Tuning>(sorting, at.count(size));
    tile.start_load(from.keys, from.values, from.origin, first);
    const Bounds<u32> next = place_of(bucket - int(gridDim.x));
    prefetch_stretch<Tuning>(from.keys + next.low, next.high - next.low);
    if (Request::has_values) prefetch_stretch<Tuning>(from.values + next.low, next.high - next.low);
    OddEvenTiles<Tuning> later = at;
    const bool goes_on = later.advance(size);
    tile.await_load();
    if (threadIdx.x == 0 && goes_on) at = later;
    if (threadIdx.x == 0 && !goes_on) bucket -= int(gridDim.x), own = next, at = {};
    auto to = sorting.out();
    to.drops_keys = request.drops_keys && size == u32(tile.size()); // other turns read them
    if (size > 0) sort_tile(sorting, tile, to, first);
    __syncthreads();
  }
}

// The last step. An input that fits one tile needs no other: it is a bucket already.
template <class Tuning, class Request>
GP_INLINE void bucket_finish(const Request &request, const gp_plan &plan) {
  const i64 length = request.length.get();
  const bool is_short = length <= Tuning::threads * Tuning::items_per_thread;
  if (!is_short && route_of(plan) != GP_STABLE_BUCKETS) return;
  if (is_first_thread())
    count_sort(request, is_short ? GP_SORTED_BY_one_block : GP_SORTED_BY_buckets);
  if constexpr (sizeof(typename ByNumber<Request>::Key) > 2)
    sort_each_bucket<Tuning>(request, plan, is_short, length);
  else if (blockIdx.x == 0) // such keys never have buckets
    sort_by_digits<Tuning>(ByNumber<Request>{request}, 0, int(length));
}

} // namespace gpuprim
