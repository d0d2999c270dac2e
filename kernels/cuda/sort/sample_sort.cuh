// The sample sort, for up to a few million items, by number or with `less`. It has three launches.
//
// 1. `rank_samples`: a random sample is sorted, and every sixteenth of it becomes a splitter.
// 2. `split_tiles`: each item walks a tree of the splitters to its bucket. Each tile is written,
//    bucket by bucket, to its own place in the spare buffer, so nothing has to be counted first.
// 3. `sort_buckets`: a block collects a bucket's piece of each tile, and sorts them on chip.
//
// Ties between keys go to the lower offset. So all items differ, buckets come out even whatever the
// keys are, and the sort is stable. Each call draws a new sample, which its replays share.
#pragma once

#include <gpuprim/common/sampling.hpp>
#include <gpuprim/sort/tile_sort.cuh>
#include <gpuprim/tile/radix.cuh>
#include <gpuprim/tile/ranking.cuh>

namespace gpuprim {

// A tile is as long as the mean bucket may be, so there are no more tiles than buckets.
GP_INLINE u32 count_buckets(u32 length, const gp_plan &plan) {
  return gp_sample_buckets(length, plan.sample.tile_items);
}

// Every block loads all the samples, and finds the places of a few.
template <class Tuning, class Request>
GP_INLINE void rank_samples(const Request &request, const gp_plan &plan) {
  using Rank = typename Sorting<Request>::Rank;
  const Sorting<Request> sorting{request};
  const u32 length = u32(request.length.get());
  const int samples = int(count_buckets(length, plan)) * GP_SAMPLES_A_BUCKET;
  const Neighbours few = share_to_rank(samples);
  if (is_first_thread()) *plan.sample.disordered = 0;
  if (length == 0 || few.first >= few.second) return;
  const auto offset_of = [&](int k) { return sample_offset(k, samples, length, plan.sample.seed); };
  Rank *const ranks = &ptx::dynamic_shared<Rank>();
  for_loaded<Tuning>(
      samples, [&](int k) { return sorting.rank_at(offset_of(k)); },
      [&](int k, const Rank &rank) { ranks[k] = rank; });
  find_places<Tuning>(
      ranks, few,
      [&](int) {
        return Neighbours{0, samples};
      },
      [&](const Rank &a, const Rank &b) { return sorting.before(a, b); },
      [&](int k, int place) {
        if (place % GP_SAMPLES_A_BUCKET == 0)
          plan.sample.splitters[place / GP_SAMPLES_A_BUCKET] = u32(offset_of(k));
      });
}

// Node 1 of the tree is its root, and node k has the children 2k and 2k + 1.
template <class Tuning, class Request>
GP_INLINE void split_tiles(const Request &request, const gp_plan &plan) {
  using By = Sorting<Request>;
  using Item = typename By::Item;
  constexpr int most_levels = Tuning::threads == 512 ? 9 : 8;
  static_assert(Tuning::threads == 1 << most_levels);
  using Tile = RadixTile<Tuning, Item, u8, false, most_levels>;
  struct alignas(8) Splitter {
    typename By::Rank rank;
    u32 offset;
  };
  struct Shared {
    typename Tile::Shared tile;
    Splitter tree[Tuning::threads];
  };
  static_assert(sizeof(Shared) <= Tuning::shared_bytes);
  Shared &shared = ptx::dynamic_shared<Shared>();
  const By sorting{request};
  const u32 length = u32(request.length.get()), first = blockIdx.x * Tile::capacity;
  if (first >= length) return;
  const u32 buckets = count_buckets(length, plan), node = threadIdx.x;
  const int count = int(lesser<u32>(length - first, Tile::capacity));

  Tile tile(count, shared.tile);
  tile.for_items([&](Item &item, u8 &, int place) {
    item = sorting.in().get(first + lesser(place, count - 1));
  });
  if (0 < node && node < buckets) {
    const int level = 31 - leading_zeros(node);
    const u32 index = (2 * node + 1) * (buckets >> (level + 1)) - buckets;
    // A faulty `less` may have left a splitter unwritten. Any item will do.
    const u32 offset = lesser(plan.sample.splitters[index], length - 1);
    shared.tree[node] = {sorting.rank_at(offset), offset};
  }
  __syncthreads();

  u32 nodes[Tuning::items_per_thread];
  GP_FOR_ITEMS(row) nodes[row] = 1;
#pragma unroll 1
  while (nodes[0] < buckets) {
    GP_FOR_ITEMS(row) {
      const Splitter splitter = shared.tree[nodes[row]];
      const auto &rank = sorting.rank(tile.key_at(row));
      const bool is_later = first + tile.place_of(row) >= splitter.offset;
      nodes[row] = 2 * nodes[row] + (is_later != sorting.before(is_later ? rank : splitter.rank,
                                                                is_later ? splitter.rank : rank));
    }
  }
  tile.find_digits([&](int row) { return nodes[row] - buckets; });
  const u32 size = tile.count_digits(), start = tile.arrange(size);
  u16 *const pieces = plan.sample.pieces + threadIdx.x * gridDim.x + blockIdx.x;
  if (threadIdx.x < buckets) pieces[0] = u16(start);
  if (threadIdx.x == buckets - 1) pieces[gridDim.x] = u16(count);
  __syncthreads();
#pragma unroll 4
  for (int place = threadIdx.x; place < count; place += Tuning::threads)
    By::spare(plan).set(first + place, shared.tile.keys[place]);
}

// A bucket as it lies in the spare buffer: a piece in each tile.
template <class Tuning> class Pieces {
public:
  u32 before, size; // the items of all earlier buckets, and its own

  // Barriers.
  GP_INLINE Pieces(const gp_plan &plan, u32 bucket, u32 length, u32 bound)
      : tiles(divide_up(length, plan.sample.tile_items)) {
    const u32 pitch = divide_up(bound, plan.sample.tile_items), tile = threadIdx.x;
    const u16 *const starts = plan.sample.pieces + bucket * pitch + tile;
    const u32 start = tile < tiles ? starts[0] : 0, own = tile < tiles ? starts[pitch] - start : 0;
    const u64 both = u64(start) << 32 | own, earlier = block_exclusive_sum<Tuning::threads>(both);
    __shared__ u64 total;
    ends()[tile] = u32(earlier) + own;
    shifts()[tile] = tile * plan.sample.tile_items + start - u32(earlier);
    if (tile == Tuning::threads - 1) total = earlier + both;
    __syncthreads();
    before = u32(total >> 32), size = u32(total);
  }

  // Fills a tile with the bucket's items from `first` on.
  template <class Tile, class Home>
  GP_INLINE void collect(const Tile &tile, u32 first, const Home &spare) const {
    constexpr int at_once = lesser(+Tuning::items_per_thread, 4);
#pragma unroll 1
    for (int place = threadIdx.x; place < tile.size(); place += at_once * Tuning::threads) {
      const auto item_of = [&](int k) {
        return first + lesser(place + k * Tuning::threads, tile.size() - 1);
      };
      u32 pieces[at_once] = {};
      partition_points(pieces, tiles - 1, [&](int k, u32 at) { return ends()[at] <= item_of(k); });
      typename Home::Item items[at_once];
#pragma unroll
      for (int k = 0; k < at_once; k++) items[k] = spare.get(shifts()[pieces[k]] + item_of(k));
#pragma unroll
      for (int k = 0; k < at_once; k++)
        if (place + k * Tuning::threads < tile.size())
          tile.set(place + k * Tuning::threads, items[k]);
    }
  }

private:
  u32 tiles;

  static GP_INLINE u32 *ends() {
    __shared__ u32 words[Tuning::threads];
    return words;
  }
  // From a place in the bucket to one in the spare buffer.
  static GP_INLINE u32 *shifts() {
    __shared__ u32 words[Tuning::threads];
    return words;
  }
};

// One bucket in thousands outgrows the tile, by bad luck in the sample.
//
// A faulty `less` can put most of the items in one bucket, and the turns would then take quadratic
// time. So they stop once any block has seen a fault; the first has moved every item to the output.
template <class Tuning, class Request>
GP_INLINE void sort_buckets(const Request &request, const gp_plan &plan) {
  const Sorting<Request> sorting{request};
  const u32 length = u32(request.length.get());
  if (is_first_thread()) count_sort(request, GP_SORTED_BY_sample_sort);
  if (blockIdx.x >= count_buckets(length, plan)) return;
  const Pieces<Tuning> bucket(plan, blockIdx.x, length, u32(request.length.bound));
  if (bucket.size == 0) return;
  OddEvenTiles<Tuning> at{};
#pragma unroll 1
  do {
    if constexpr (!Sorting<Request>::by_number)
      if (at.turn > 0 && __syncthreads_or(ptx::load<ptx::relaxed>(plan.sample.disordered))) return;
    auto tile = empty_tile<Tuning>(sorting, at.count(bucket.size));
    const u32 first = bucket.before + at.first;
    if (at.turn == 0) {
      bucket.collect(tile, at.first, sorting.spare(plan));
    } else {
#pragma unroll 1
      for (int k = threadIdx.x; k < tile.size(); k += Tuning::threads)
        tile.set(k, sorting.out().get(first + k));
    }
    __syncthreads();
    if (!sort_tile(sorting, tile, sorting.out(), first) && threadIdx.x == 0)
      ptx::store<ptx::relaxed>(plan.sample.disordered, 1U);
    __syncthreads();
  } while (at.advance(bucket.size));
}

} // namespace gpuprim
