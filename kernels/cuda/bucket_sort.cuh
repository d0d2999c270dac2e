// The sort of many keys without values. Two passes deal them into buckets, in whatever order they
// come, and a third sorts each bucket on chip.
#pragma once

#include <gpuprim/buckets.cuh>
#include <gpuprim/merge_tile.cuh>

namespace gpuprim {

// Deals a tile's keys into at most GP_RADIX heaps, and appends each heap at its cursor.
template <class Tuning, class Key, class HeapOf>
GP_INLINE void deal_tile(const Key *from, int count, HeapOf heap_of, u32 *cursors, Key *to) {
  __shared__ u32 places[GP_RADIX], shifts[GP_RADIX];
  Key *dealt = &ptx::dynamic_shared<Key>();
  const auto has = [&](int row) { return row * Tuning::threads < count - int(threadIdx.x); };
  Key keys[Tuning::rows];
  GP_FOR_ROWS(row) keys[row] = has(row) ? from[row * Tuning::threads + threadIdx.x] : Key{};
  if (threadIdx.x < GP_RADIX) places[threadIdx.x] = 0;
  __syncthreads();

  u32 slots[Tuning::rows]; // the heap, above the place in it
  GP_FOR_ROWS(row) {
    const u32 heap = heap_of(keys[row]);
    if (has(row)) slots[row] = heap << 16 | atomicAdd(places + heap, 1U);
  }
  __syncthreads();
  const bool speaks = threadIdx.x < GP_RADIX;
  const u32 size = speaks ? places[threadIdx.x] : 0;
  const u32 reserved = size ? atomicAdd(cursors + threadIdx.x, size) : 0;
  const u32 start = sum_of_lower_digits<GP_RADIX>(size);
  if (speaks) places[threadIdx.x] = start;
  __syncthreads();

  GP_FOR_ROWS(row) {
    if (has(row)) dealt[places[slots[row] >> 16] + u16(slots[row])] = keys[row];
  }
  if (speaks) shifts[threadIdx.x] = reserved - start;
  __syncthreads();
#pragma unroll 4
  for (int place = threadIdx.x; place < count; place += Tuning::threads)
    to[shifts[heap_of(dealt[place])] + place] = dealt[place];
}

// Deals all keys to their parents, or the second time each parent's to its children.
template <class Tuning, class Request>
GP_INLINE void bucket_deal(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  constexpr u32 capacity = Tuning::threads * Tuning::rows;
  static_assert(Tuning::threads >= GP_RADIX && capacity * sizeof(Key) <= Tuning::shared_bytes);
  gp_buckets &buckets = *plan.radix.buckets;
  if (!buckets.accepted) return;
  const BucketMap<Key> bucket_of(buckets, request.descending);
  const bool is_first = !plan.radix.again;
  Key *const spare = static_cast<Key *>(plan.radix.spare_keys);
  const u32 child_bits = buckets.child_bits, count = buckets.parents << child_bits;
  const u32 groups = is_first ? 1 : buckets.parents, group_buckets = count / groups;
  const u32 shift = is_first ? child_bits : 0, mask = is_first ? ~0U : group_buckets - 1;
  // Groups differ in size, so a task may have no tile, or several.
  const u32 shares = buckets.starts[count] / groups / (capacity - capacity / 8) + 1;

  for (u32 task = blockIdx.x; task < groups * shares; task += gridDim.x) {
    const u32 first_bucket = task / shares * group_buckets;
    const u32 end = buckets.starts[first_bucket + group_buckets];
    for (u32 at = buckets.starts[first_bucket] + task % shares * capacity; at < end;
         at += shares * capacity)
      deal_tile<Tuning>((is_first ? request.keys.data : spare) + at, lesser(end - at, +capacity),
                        [&](Key key) { return bucket_of(key) >> shift & mask; },
                        is_first ? buckets.parent_cursors : buckets.cursors + first_bucket,
                        is_first ? spare : request.keys_out.data);
  }
}

// Batcher's merge exchange, as a list of the pairs to put in order.
template <int count> struct SortingNetwork {
  int size = 0, lower[count * count / 2] = {}, upper[count * count / 2] = {};

  constexpr SortingNetwork() {
    int top = 1;
    while (2 * top < count) top *= 2;
    for (int bit = top; bit > 0; bit /= 2) {
      add(bit, bit, 0);
      for (int span = top; span > bit; span /= 2) add(span - bit, bit, bit);
    }
  }

  constexpr void add(int distance, int bit, int wanted) {
    for (int k = 0; k + distance < count; k++)
      if ((k & bit) == wanted) lower[size] = k, upper[size++] = k + distance;
  }
};

template <class Tuning, class Key> GP_INLINE void sort_window(Key *window) {
  constexpr SortingNetwork<Tuning::rows> network;
  Key keys[Tuning::rows];
  GP_FOR_ROWS(row) keys[row] = window[row];
#pragma unroll
  for (int k = 0; k < network.size; k++) {
    const Key a = keys[network.lower[k]], b = keys[network.upper[k]];
    keys[network.lower[k]] = b < a ? b : a;
    keys[network.upper[k]] = b < a ? a : b;
  }
  GP_FOR_ROWS(row) window[row] = keys[row];
}

// Puts the keys nearly in order in `sorted`, by dealing them into about a bin each. Barriers.
template <class Tuning, class Key>
GP_INLINE void deal_to_bins(const Key *from, int count, Key *sorted) {
  constexpr int own_bins = 8;
  __shared__ Packets<4 * own_bins> counters[Tuning::threads];
  const Buffer<u32> places{reinterpret_cast<u32 *>(counters)};
  const auto has = [&](int row) { return row * Tuning::threads < count - int(threadIdx.x); };
  Key keys[Tuning::rows];
  GP_FOR_ROWS(row) keys[row] = from[lesser<int>(row * Tuning::threads + threadIdx.x, count - 1)];
  counters[threadIdx.x] = {};
  const Bounds<Key> bounds = bounds_of<Tuning>(keys);
  const Scale<Key, own_bins * Tuning::threads> bin_of(bounds);

  u32 slots[Tuning::rows]; // the bin, above the place in it
  GP_FOR_ROWS(row) {
    const u32 bin = bin_of(keys[row]);
    if (has(row)) slots[row] = bin << 16 | atomicAdd(places.data + bin, 1U);
  }
  __syncthreads();
  u32 sizes[own_bins], total = 0;
  read_run(places, threadIdx.x * own_bins, sizes);
#pragma unroll
  for (int k = 0; k < own_bins; k++) total += sizes[k], sizes[k] = total - sizes[k];
  const u32 start = sum_of_lower_digits<Tuning::threads>(total);
#pragma unroll
  for (int k = 0; k < own_bins; k++) sizes[k] += start;
  write_run(places, threadIdx.x * own_bins, sizes);
  __syncthreads();

  GP_FOR_ROWS(row) {
    if (has(row)) sorted[places.get(slots[row] >> 16) + u16(slots[row])] = keys[row];
  }
  if (threadIdx.x < Tuning::rows)
    sorted[count + threadIdx.x] = bounds.high; // fills the last window
  __syncthreads();
}

// Threads sort windows that overlap by turns, which soon mends small bins. Gives whether the keys
// are in order. Barriers.
template <class Tuning, class Key> GP_INLINE bool mend_bins(Key *keys, int count) {
#pragma unroll 1
  for (int turn = 0; turn < 6; turn++) {
    const int first = threadIdx.x * Tuning::rows + turn % 2 * (Tuning::rows / 2);
    if (first < count) sort_window<Tuning>(keys + first);
    __syncthreads();
    if (turn > 0 && !__syncthreads_or(0 < first && first < count && keys[first] < keys[first - 1]))
      return true;
  }
  return false;
}

template <class Tuning, class Request>
GP_INLINE void bucket_finish(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  const gp_buckets &buckets = *plan.radix.buckets;
  if (!buckets.accepted) return;
  for (u32 bucket = blockIdx.x; bucket < buckets.parents << buckets.child_bits;
       bucket += gridDim.x) {
    Key *const home = request.keys_out.data + buckets.starts[bucket];
    const int count = buckets.starts[bucket + 1] - buckets.starts[bucket];
    if (count < 2) continue;
    MergeTile<Tuning, Key> tile(count);
    deal_to_bins<Tuning>(home, count, tile.items());
    if (!mend_bins<Tuning>(tile.items(), count)) tile.sort([](Key a, Key b) { return a < b; });
#pragma unroll 4
    for (int k = threadIdx.x; k < count; k += Tuning::threads)
      home[k] = tile.items()[request.descending ? count - 1 - k : k];
  }
}

} // namespace gpuprim
