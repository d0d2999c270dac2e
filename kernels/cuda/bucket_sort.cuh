// The sort of many keys without values. Two passes deal them into buckets, in whatever order they
// come, and a third sorts each bucket on chip.
#pragma once

#include <gpuprim/buckets.cuh>
#include <gpuprim/heaps.cuh>
#include <gpuprim/merge_tile.cuh>

namespace gpuprim {

// Deals a tile's keys into at most GP_RADIX heaps, and appends each heap at its cursor.
template <class Tuning, class Key, class HeapOf>
GP_INLINE void deal_tile(const Key *from, int count, HeapOf heap_of, u32 *cursors, Key *to) {
  __shared__ u32 shifts[GP_RADIX]; // from a place in the tile to one in the output
  Key *dealt = &ptx::dynamic_shared<Key>();
  Heaps<Tuning, Key, GP_RADIX> heaps(from, count);
  __syncthreads();
  const u32 size = heaps.count([&](int row) { return heap_of(heaps.keys[row]); });
  const u32 reserved = size ? atomicAdd(cursors + threadIdx.x, size) : 0;
  const u32 start = heaps.deal(size, dealt);
  if (size) shifts[threadIdx.x] = reserved - start;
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
  const BucketMap<Key> bucket_of(buckets);
  const bool is_first = !plan.radix.again;
  Key *const spare = static_cast<Key *>(plan.radix.spare_keys);
  const u32 count = buckets.parents << buckets.child_bits;
  const u32 groups = is_first ? 1 : buckets.parents, parts = is_first ? buckets.parents : count;
  // Groups differ in size, so a task may have no tile, or several.
  const u32 shares = buckets.length / groups / (capacity - capacity / 8) + 1;

  for (u32 task = blockIdx.x; task < groups * shares; task += gridDim.x) {
    const u32 first = task / shares << buckets.child_bits;
    const auto [begin, end] = place_of_buckets(request, buckets, first, count / groups);
    for (u32 at = begin + task % shares * capacity; at < end; at += shares * capacity)
      deal_tile<Tuning>((is_first ? request.keys.data : spare) + at, lesser(end - at, +capacity),
                        [&](Key key) { return bucket_of(key, parts) - first; },
                        is_first ? buckets.parent_cursors : buckets.cursors + first,
                        is_first ? spare : request.keys_out.data);
  }
}

template <class Tuning> constexpr int window_keys = lesser(+Tuning::rows, 15);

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

template <int count, class Key> GP_INLINE void sort_window(Key *window) {
  constexpr SortingNetwork<count> network;
  Key keys[count];
#pragma unroll
  for (int k = 0; k < count; k++) keys[k] = window[k];
#pragma unroll
  for (int k = 0; k < network.size; k++) {
    Key &a = keys[network.lower[k]], &b = keys[network.upper[k]];
    const Bounds<Key> both = Enclose{}(Bounds<Key>{a, b}, {b, a});
    a = both.low, b = both.high;
  }
#pragma unroll
  for (int k = 0; k < count; k++) window[k] = keys[k];
}

// Puts the keys nearly in order in `sorted`, by dealing them into about a bin each. Only the speed
// of what follows depends on how nearly. Barriers.
template <class Tuning, class Key>
GP_INLINE void deal_to_bins(const Key *from, int count, Key *sorted) {
  constexpr int bins = Tuning::threads * 8;
  const Key origin = from[0];
  Heaps<Tuning, Key, bins> heaps(from, count, last_key<Key>());
  Bounds<f32> bounds{};
  heaps.for_rows([&](int row) {
    const f32 away = distance(origin, heaps.keys[row]);
    heaps.notes[row] = from_bytes<u32>(&away);
    if (heaps.has(row)) bounds = Enclose{}(bounds, {away, away});
  });
  bounds = enclose_block<Tuning>(bounds);

  const f32 factor = (bins - 3) / (bounds.high - bounds.low);
  const f32 first = 0x1p23F + 1 - bounds.low * factor;
  const u32 total = heaps.count([&](int row) {
    const f32 rounded = GP_BUILTIN(fmaf)(from_bytes<f32>(heaps.notes + row), factor, first);
    return from_bytes<u32>(&rounded) & (bins - 1);
  });
  // The last window runs past the keys.
  if (threadIdx.x < window_keys<Tuning>) sorted[count + threadIdx.x] = last_key<Key>();
  heaps.deal(total, sorted);
  __syncthreads();
}

// Threads sort windows that overlap by turns, which soon mends small bins. Gives whether the keys
// are in order. Barriers.
template <class Tuning, class Key> GP_INLINE bool mend_bins(Key *keys, int count) {
  constexpr int window = window_keys<Tuning>, stride = Tuning::threads * window;
#pragma unroll 1
  for (int turn = 0; turn < 6; turn++) {
    const int mine = threadIdx.x * window + turn % 2 * (window / 2);
#pragma unroll 1
    for (int first = mine; first < count; first += stride) sort_window<window>(keys + first);
    __syncthreads();
    if (turn == 0) continue;
    bool falls = false;
#pragma unroll 1
    for (int first = mine; first < count; first += stride)
      falls |= first > 0 && keys[first] < keys[first - 1];
    if (!__syncthreads_or(falls)) return true;
  }
  return false;
}

template <class Tuning, class Request>
GP_INLINE void bucket_finish(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  const gp_buckets &buckets = *plan.radix.buckets;
  if (!buckets.accepted || blockIdx.x >= buckets.parents << buckets.child_bits) return;
  if (is_first_thread()) count_sort(request, GP_SORTED_BY_buckets);
  const auto [begin, end] = place_of_buckets(request, buckets, blockIdx.x, 1);
  Key *const home = request.keys_out.data + begin;
  const int count = end - begin;
  if (count < 2) return;
  MergeTile<Tuning, Key> tile(count);
  deal_to_bins<Tuning>(home, count, tile.items());
  if (!mend_bins<Tuning>(tile.items(), count)) tile.sort([](Key a, Key b) { return a < b; });
#pragma unroll 4
  for (int k = threadIdx.x; k < count; k += Tuning::threads)
    home[k] = tile.items()[request.descending ? count - 1 - k : k];
}

} // namespace gpuprim
