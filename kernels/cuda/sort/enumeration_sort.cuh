// The enumeration sort, or rank sort, for a few thousand items with `less`.
//
// 1. Every block loads all the items. For a few of them, it counts those that go before.
// 2. The block that finishes last moves each item to the place that its count names.
//
// That is far more work than merging, but every multiprocessor shares it, and no step waits for
// another.
#pragma once

#include <gpuprim/common/segments.hpp>
#include <gpuprim/grid/tickets.cuh>
#include <gpuprim/tile/span.cuh>

namespace gpuprim {

// The items among which item `i` is to find its place. A barrier.
template <class Tuning, class Request>
GP_INLINE Pair<int, int> peers_of(const Request &request, int i, int length) {
  if constexpr (Request::segmented) {
    const auto &segments = request.segments;
    const i64 count = segments.count();
    if (__syncthreads_or(i64(segments.longest_of(threadIdx.x, count + 1, Tuning::threads)) < 0))
      return {i, i + 1};
    const i64 segment = partition_point<i64>(0, count, [&](i64 k) { return segments.end(k) <= i; });
    if (segment == count || i < segments.begin(segment)) return {i, i + 1};
    return {int(segments.begin(segment)), int(segments.end(segment))};
  } else {
    __syncthreads();
    return {0, length};
  }
}

template <class Tuning, class Request>
GP_INLINE void rank_items(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  // A crew of lanes shares the counting for one item.
  constexpr int crew = Tuning::threads / GP_ENUMERATED_BY_A_BLOCK, nobody = -1;
  constexpr int capacity = Tuning::threads * Tuning::items_per_thread;
  struct Shared {
    T items[capacity];
    int owners[capacity];
  };
  static_assert(sizeof(Shared) <= Tuning::shared_bytes);
  T *const items = ptx::dynamic_shared<Shared>().items;
  int *const owners = ptx::dynamic_shared<Shared>().owners;
  const int length = int(request.length.get());
  // All of a thread's loads are in flight together.
  const auto for_own = [&](auto load, auto use) {
    decltype(load(0)) loaded[Tuning::items_per_thread] = {};
    const int mine = threadIdx.x;
    GP_FOR_ITEMS(row) {
      if (row * Tuning::threads < length - mine) loaded[row] = load(row * Tuning::threads + mine);
    }
    GP_FOR_ITEMS(row) {
      if (row * Tuning::threads < length - mine) use(row * Tuning::threads + mine, loaded[row]);
    }
  };
  for_own([&](int k) { return request.in.get(k); },
          [&](int k, const T &item) { items[k] = item, owners[k] = nobody; });

  const int i = blockIdx.x * GP_ENUMERATED_BY_A_BLOCK + threadIdx.x / crew,
            part = threadIdx.x % crew;
  const auto [begin, end] = peers_of<Tuning>(request, i, length);
  int before = 0;
  if (i < length) {
    const T item = items[i];
#pragma unroll 8
    for (int k = begin + part; k < i; k += crew) before += !request.less(item, items[k]);
#pragma unroll 8
    for (int k = i + 1 + part; k < end; k += crew) before += request.less(items[k], item);
  }
  before = warp_reduce<crew>(before, Plus{}, warp_lanes);
  int *const places = static_cast<int *>(plan.spare);
  if (i < length && part == 0) places[i] = begin + before;
  if (!is_last_block(plan.workspace)) return;

  if (threadIdx.x == 0) count_sort(request, GP_SORTED_BY_enumeration);
  bool clash = false; // two items claim one place, so `less` is no strict weak order
  for_own([&](int k) { return places[k]; },
          [&](int k, int place) { clash |= atomicExch(owners + place, k) != nobody; });
  clash = __syncthreads_or(clash);
  if (clash && threadIdx.x == 0) request.length.report(GP_BAD_ORDER);
  for (int k = threadIdx.x; k < length; k += Tuning::threads)
    request.out.set(k, items[clash ? k : owners[k]]);
}

} // namespace gpuprim
