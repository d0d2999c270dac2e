// The bucket sort (bucket_sort.cuh) of keys whose order among equals cannot show: they have no
// values, and no two are equal with different bits. Atomics then hand out the places, which is
// quicker than ranking.
//
// 1. A pass scatters the keys to at most 256 parents, and another each parent's to its buckets.
// 2. A block sorts each bucket on chip: it scatters the keys to bins of about one key each, by
//    interpolation, and mends what is left with small sorting networks.
#pragma once

#include <gpuprim/sort/bucket_map.cuh>
#include <gpuprim/tile/bins.cuh>
#include <gpuprim/tile/merge.cuh>
#include <gpuprim/tile/prefetch.cuh>

namespace gpuprim {

// `to - from`, roughly. It wraps for integers that are over half their type's range apart.
template <class Key> GP_INLINE f32 distance(Key from, Key to) {
  if constexpr (is_float<Key>)
    return f32(to - from);
  else
    return f32(Either<sizeof(Key) == 8, i64, i32>(OrderedBits<Key>(to) - OrderedBits<Key>(from)));
}

// No key but NaN comes after it.
template <class Key> GP_INLINE Key last_key() {
  constexpr u32 infinity = 0x7f800000;
  if constexpr (is_float<Key>)
    return from_bytes<f32>(&infinity);
  else
    return highest<Key>;
}

// Scatters a tile's keys to at most GP_RADIX bins, and appends each bin at its cursor.
template <class Tuning, class Key, class BinOf>
GP_INLINE void scatter_tile(const Key *from, int count, BinOf bin_of, u32 *cursors, Key *to) {
  __shared__ u32 shifts[GP_RADIX]; // from a place in the tile to one in the output
  Key *scattered = &ptx::dynamic_shared<Key>();
  Bins<Tuning, Key, GP_RADIX> bins(from, count);
  __syncthreads();
  const u32 size = bins.count([&](int row) { return bin_of(bins.keys[row]); });
  const u32 reserved = size ? atomicAdd(cursors + threadIdx.x, size) : 0;
  const u32 start = bins.template scatter<true>(size, scattered);
  if (size) shifts[threadIdx.x] = reserved - start;
  __syncthreads();
#pragma unroll 4
  for (int place = threadIdx.x; place < count; place += Tuning::threads)
    to[shifts[bin_of(scattered[place])] + place] = scattered[place];
}

// At level 0, scatters all the keys to their parents in the spare buffer. At level 1, scatters each
// parent's to its buckets in the output.
template <class Tuning, class Request>
GP_INLINE void bare_scatter(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  constexpr u32 capacity = Tuning::threads * Tuning::items_per_thread;
  static_assert(Tuning::threads >= GP_RADIX && capacity * sizeof(Key) <= Tuning::shared_bytes);
  gp_buckets &buckets = *plan.radix.buckets;
  if (buckets.route != GP_BARE_BUCKETS) return;
  BucketMap<Key>::template stage<Tuning>(buckets);
  const BucketMap<Key> bucket_of;
  const bool is_first = plan.radix.scatter_level == 0;
  Key *const spare = static_cast<Key *>(plan.spare);
  const u32 count = count_of(buckets);
  // A group is the keys that are scattered together: all of them, or a parent's.
  const u32 groups = is_first ? 1 : buckets.parents, parts = is_first ? buckets.parents : count;
  // Each group gets the tasks that one a little above the mean size needs, at a tile each. A
  // smaller group leaves some idle, and in a larger one they take several tiles.
  const u32 shares = buckets.length / groups / (capacity - capacity / 8) + 1;

  for (u32 task = blockIdx.x; task < groups * shares; task += gridDim.x) {
    const u32 first = task / shares << buckets.child_bits;
    const u32 begin = buckets.starts[first], end = buckets.starts[first + count / groups];
    for (u32 at = begin + task % shares * capacity; at < end; at += shares * capacity)
      scatter_tile<Tuning>((is_first ? request.keys.data : spare) + at, lesser(end - at, +capacity),
                           [&](Key key) { return bucket_of.part_of(key, parts) - first; },
                           is_first ? buckets.parent_cursors : buckets.cursors + first,
                           is_first ? spare : request.keys_out.data);
  }
}

// The keys that a thread sorts in registers. An odd number keeps threads on different banks.
template <class Tuning> constexpr int window_keys = lesser(+Tuning::items_per_thread, 15);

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

// Puts the keys nearly in order in `sorted`, by scattering them to about a bin each. Rounding may
// put a key in any bin: only the speed of what follows depends on it. Barriers.
template <class Tuning, class Key>
GP_INLINE void scatter_to_bins(const Key *from, int count, Key *sorted) {
  constexpr int bin_count = Tuning::threads * 8;
  const Key origin = from[0]; // floats hold distances from it better than they hold the keys
  Bins<Tuning, Key, bin_count> bins(from, count, last_key<Key>());
  Bounds<f32> bounds{};
  bins.for_rows([&](int row) {
    const f32 away = distance(origin, bins.keys[row]);
    if (bins.has(row)) bounds = Enclose{}(bounds, {away, away});
  });
  bounds = block_total<Tuning::threads>(bounds, Enclose{});

  // Adding 2^23 leaves the bin in a float's low bits, which is quicker than converting it. A bin is
  // kept spare at each end for rounding, and the mask keeps any other result in range.
  const f32 factor = (bin_count - 3) / (bounds.high - bounds.low);
  const f32 first = 0x1p23F + 1 - bounds.low * factor;
  const Key again = from[0]; // read anew, so that the distances need not be kept
  const u32 total = bins.count([&](int row) {
    const f32 rounded = GP_BUILTIN(fmaf)(distance(again, bins.keys[row]), factor, first);
    return from_bytes<u32>(&rounded) & (bin_count - 1);
  });
  // The last window runs past the keys.
  if (threadIdx.x < window_keys<Tuning>) sorted[count + threadIdx.x] = last_key<Key>();
  bins.scatter(total, sorted);
  __syncthreads();
}

// Each thread sorts a window of neighbours, and every other turn the windows move by half their
// width. Two turns mend any bin of up to half a window. Gives whether the keys came to be in order
// within a few turns. Barriers.
template <class Tuning, class Key> GP_INLINE bool mend_bins(Key *keys, int count) {
  constexpr int window = window_keys<Tuning>, stride = Tuning::threads * window;
#pragma unroll 1
  for (int turn = 0; turn < 6; turn++) {
    const int mine = threadIdx.x * window + turn % 2 * (window / 2);
#pragma unroll 1
    for (int first = mine; first < count; first += stride) {
      // After two turns, a window's halves are each in order, and most of them meet in order too.
      const Key *const half = keys + first + window / 2 + turn % 2;
      if (turn < 2 || half[0] < half[-1]) sort_window<window>(keys + first);
    }
    __syncthreads();
    if (turn == 0) continue; // bins that lie across two windows cannot be mended yet
    bool falls = false;
#pragma unroll 1
    for (int first = mine; first < count; first += stride)
      falls |= first > 0 && keys[first] < keys[first - 1];
    if (!__syncthreads_or(falls)) return true;
  }
  return false;
}

// A block sorts a bucket where it lies. If its keys crowd into a few bins, or may hold NaN, a merge
// sort takes over. That is slow, so NaN's bucket comes first.
template <class Tuning, class Request>
GP_INLINE void bare_finish(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  const gp_buckets &buckets = *plan.radix.buckets;
  const u32 all = count_of(buckets);
  if (buckets.route != GP_BARE_BUCKETS || blockIdx.x >= all) return;
  if (is_first_thread()) count_sort(request, GP_SORTED_BY_bare_buckets);
  const auto bucket_of = [&](u32 block) { return request.descending ? block : all - 1 - block; };
  const u32 bucket = bucket_of(blockIdx.x);
  const u32 begin = buckets.starts[bucket], end = buckets.starts[bucket + 1];
  Key *const home = request.keys_out.data + begin;
  const int count = int(end - begin);
  if (count < 2) return;
  const bool is_last = request.descending ? begin == 0 : end == buckets.length;
  MergeTile<Tuning, Key> tile(count);
  bool is_sorted = false;
  if (is_float<Key> && is_last && buckets.first_twins[1] != no_twin) {
#pragma unroll 1
    for (int k = threadIdx.x; k < count; k += Tuning::threads) tile.set(k, home[k]);
    __syncthreads();
  } else {
    scatter_to_bins<Tuning>(home, count, tile.items());
    // For the block that will take this one's place.
    if (const u32 next = blockIdx.x + plan.radix.resident_blocks; next < all) {
      const u32 *const ends = buckets.starts + bucket_of(next);
      prefetch_stretch<Tuning>(request.keys_out.data + ends[0], ends[1] - ends[0]);
    }
    is_sorted = mend_bins<Tuning>(tile.items(), count);
  }
  if (!is_sorted) tile.sort([](Key a, Key b) { return precedes(a, b); });
#pragma unroll 4
  for (int k = threadIdx.x; k < count; k += Tuning::threads)
    home[k] = tile.items()[request.descending ? count - 1 - k : k];
}

} // namespace gpuprim
