// A block holds all the items in shared memory, and finds the places that a few neighbours among
// them would have in a stable sort. Other blocks do the same for theirs, and none waits for
// another.
//
// 1. The few are sorted: each counts those of the few that go before it.
// 2. Every other item finds, by a binary search, the gap between them into which it falls.
// 3. An item's place is its rank among the few, plus the others in the gaps up to there.
//
// A faulty order may give two items one place, but never a place outside their segment.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/common/search.hpp>
#include <gpuprim/plan.h>
#include <gpuprim/tile/span.cuh>
#include <gpuprim/tile/totals.cuh>

namespace gpuprim {

// The items from `first` up to `second`.
using Neighbours = Pair<int, int>;

// This block's few, of `length` items. It may have none.
GP_INLINE Neighbours share_to_rank(int length) {
  const int share = divide_up(length, int(gridDim.x)), first = int(blockIdx.x) * share;
  return {first, lesser(first + share, length)};
}

// Calls `use(k, load(k))` for each k below `count`, with several of a thread's loads in flight.
template <class Tuning, class Load, class Use>
GP_INLINE void for_loaded(int count, Load load, Use use) {
#pragma unroll 1
  for (int k = threadIdx.x; k < count; k += Tuning::items_per_thread * Tuning::threads) {
    decltype(load(0)) loaded[Tuning::items_per_thread];
    GP_FOR_ITEMS(row) loaded[row] = load(lesser(k + row * Tuning::threads, count - 1));
    GP_FOR_ITEMS(row) {
      if (k + row * Tuning::threads < count) use(k + row * Tuning::threads, loaded[row]);
    }
  }
}

// Adds each of the `others` to its gap. `is_behind(other, rank)` is asked only of these `ranks`.
template <class Tuning, class T, class Test>
GP_INLINE void count_in_gaps(const T *items, Neighbours others, Neighbours ranks, int *gaps,
                             Test is_behind) {
  constexpr int at_once = lesser(+Tuning::items_per_thread, 4);
#pragma unroll 1
  for (int k = others.first + threadIdx.x; k < others.second; k += at_once * Tuning::threads) {
    T other[at_once];
    int gap[at_once];
#pragma unroll
    for (int row = 0; row < at_once; row++) {
      other[row] = items[lesser(k + row * Tuning::threads, others.second - 1)];
      gap[row] = ranks.first;
    }
    partition_points(gap, ranks.second - ranks.first,
                     [&](int row, int rank) { return is_behind(other[row], rank); });
#pragma unroll
    for (int row = 0; row < at_once; row++)
      if (k + row * Tuning::threads < others.second) atomicAdd(gaps + gap[row], 1);
  }
}

// Calls `tell(i, place)` once for each of the `few`, of which there is at least one. Item i stays
// within `segment_of(i)`. Barriers, the first before any item is read.
template <class Tuning, class T, class SegmentOf, class Less, class Tell>
GP_INLINE void find_places(const T *items, Neighbours few, SegmentOf segment_of, const Less &less,
                           Tell tell) {
  // A crew of lanes shares the counting for one of the few.
  constexpr int most = GP_RANKED_BY_A_BLOCK, crew = Tuning::threads / most;
  __shared__ T sorted[most];
  __shared__ int owners[most], gaps[most + 1];
  __shared__ Neighbours first_segment, last_segment; // only these two reach outside the few
  const int i = few.first + threadIdx.x / crew, part = threadIdx.x % crew;
  const bool is_captain = i < few.second && part == 0;
  const Neighbours segment = segment_of(lesser(i, few.second - 1));
  if (threadIdx.x < most) owners[threadIdx.x] = few.first + threadIdx.x;
  if (threadIdx.x <= most) gaps[threadIdx.x] = 0;
  if (is_captain && i == few.first) first_segment = segment;
  if (is_captain && i == few.second - 1) last_segment = segment;
  __syncthreads();

  const int low = greater(segment.first, few.first), high = lesser(segment.second, few.second);
  int rank = 0;
  if (i < few.second) {
    const T item = items[i];
#pragma unroll 2
    for (int k = low + part; k < i; k += crew) rank += !less(item, items[k]);
#pragma unroll 2
    for (int k = i + 1 + part; k < high; k += crew) rank += less(items[k], item);
  }
  rank = warp_reduce<crew>(rank, Plus{}, warp_lanes) + low - few.first;
  if (is_captain) atomicExch(owners + rank, i);
  __syncthreads();
  if (is_captain) sorted[i - few.first] = items[owners[i - few.first]];
  __syncthreads();

  // Of equal items, the earlier goes first.
  count_in_gaps<Tuning>(items, {first_segment.first, few.first},
                        {0, lesser(first_segment.second, few.second) - few.first}, gaps,
                        [&](const T &earlier, int at) { return less(sorted[at], earlier); });
  count_in_gaps<Tuning>(items, {few.second, last_segment.second},
                        {greater(last_segment.first - few.first, 0), few.second - few.first}, gaps,
                        [&](const T &later, int at) { return !less(later, sorted[at]); });
  __syncthreads();
  const int in_gap = threadIdx.x < most ? gaps[threadIdx.x] : 0;
  const int through = block_exclusive_sum<most>(in_gap) + in_gap;
  if (threadIdx.x < most) gaps[threadIdx.x] = through;
  __syncthreads();
  if (is_captain) tell(i, first_segment.first + rank + gaps[rank]);
}

} // namespace gpuprim
