// The first step of topk: a shortlist that holds the k best keys, from one read of them all.
//
// 1. One block guesses a threshold from a sample.
// 2. Each block reads a piece of the keys, and notes in a bit for each whether it is admitted.
// 3. If those are neither too few nor too many, the blocks write them out in order. If not, which
//    is rare, all begins again with another sample.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/common/threshold.hpp>
#include <gpuprim/grid/phases.cuh>
#include <gpuprim/tile/radix_select.cuh>
#include <gpuprim/tile/span.cuh>
#include <gpuprim/tile/totals.cuh>

namespace gpuprim {

template <class Tuning, class Request> class Shortlist {
public:
  using Key = ItemOf<decltype(Request::keys)>;
  using Rank = RankOf<Request>;

  // A barrier must follow.
  GP_INLINE Shortlist(const Request &request, const gp_shortlist_plan &plan)
      : request(request), plan(plan) {
    if (threadIdx.x > 0) return;
    length = request.length.get();
    tiles = u32(divide_up<i64>(length, i64(gridDim.x) * tile_items));
  }

  GP_INLINE void guess(u32 seed) const {
    constexpr int samples = GP_SHORTLIST_SAMPLES, rows = samples / Tuning::threads;
    Threshold<Rank> found{~Rank(0), length};
    if (length > request.capacity) {
      const auto offset_of = [&](int k) { return sample_offset(k, samples, length, seed); };
      Rank ranks[rows];
      const int thread = fresh_thread_index();
#pragma unroll
      for (int row = 0; row < rows; row++)
        ranks[row] = rank_of(request, request.keys.get(offset_of(row * Tuning::threads + thread)));
      const int wanted = lesser(samples_wanted(request.wanted.get(), length), samples);
      const auto [rank, last] = radix_select<Tuning::threads, sizeof(Key)>(ranks, wanted);
      found = {rank, last < samples ? offset_of(last) : length};
    }
    if (threadIdx.x == 0) *static_cast<Threshold<Rank> *>(plan.threshold) = found;
  }

  GP_INLINE void mark(u32 piece) const {
    const auto threshold = *static_cast<const Threshold<Rank> *>(plan.threshold);
    i64 count = 0, first = first_of(piece) + warp_index() * stretch;
#pragma unroll 1
    for (u32 left = tiles; left > 0 && first < length; left--, first += tile_items) {
      const u32 marks = marks_of_stretch(first, threshold);
      plan.marks[first / warp_lanes + lane_index()] = marks;
      count += count_ones(marks);
    }
    count = block_total<Tuning::threads>(count, Plus{});
    if (threadIdx.x == 0) plan.counts[piece] = count;
  }

  // Gives whether the threshold was good.
  GP_INLINE bool write(u32 piece) const {
    Counts<2> counts{}; // in all pieces, and in the earlier ones
#pragma unroll 1
    for (u32 other = threadIdx.x; other < gridDim.x; other += Tuning::threads)
      counts.of[0] += plan.counts[other], counts.of[1] += other < piece ? plan.counts[other] : 0;
    counts = block_total<Tuning::threads>(counts, AddCounts{});
    const i64 all = counts.of[0], begin = counts.of[1];
    if (all < request.wanted.get() || all > request.capacity) return false;
    if (piece == 0 && threadIdx.x == 0) request.count.set(all);
    const i64 end = begin + plan.counts[piece];
    write_offsets(first_of(piece), begin, end);
    write_keys(begin, end);
    return true;
  }

private:
  // A thread has a word of marks in each tile, and a warp's words cover a stretch.
  static constexpr int stretch = warp_lanes * warp_lanes, tile_items = Tuning::threads * warp_lanes;
  const Request &request;
  const gp_shortlist_plan &plan;
  // In shared memory, which spares registers.
  i64 &length = shared().first;
  u32 &tiles = shared().second; // in a piece

  static GP_INLINE Pair<i64, u32> &shared() {
    __shared__ Pair<i64, u32> sizes;
    return sizes;
  }

  GP_INLINE i64 first_of(u32 piece) const { return i64(piece) * tiles * tile_items; }

  // Each lane gets a word of marks, for 32 neighbouring keys.
  GP_INLINE u32 marks_of_stretch(i64 first, const Threshold<Rank> &threshold) const {
    const int last_tie = int(lesser<i64>(greater<i64>(threshold.offset - first, -1), stretch));
    if constexpr (is_plain_buffer<decltype(request.keys)> && sizeof(Key) <= 2)
      if (first + stretch + 16 <= length) return marks_by_vectors(first, threshold.rank, last_tie);
    const int items = int(lesser<i64>(length - first, stretch));
    u32 marks = 0;
#pragma unroll 1
    for (int at = 0; at < items; at += Tuning::items_per_thread * warp_lanes) {
      const int mine = at + lane_index();
      Key keys[Tuning::items_per_thread];
      load_vector(request.keys, first + mine, keys, Striped{items - 1 - mine});
      GP_FOR_ITEMS(row) {
        const Rank rank = rank_of(request, keys[row]);
        const bool wins_tie = row * warp_lanes <= last_tie - mine;
        const u32 votes = __ballot_sync(all_lanes, (rank < threshold.rank) |
                                                       ((rank == threshold.rank) & wins_tie));
        if (lane_index() - at / warp_lanes == row) marks = votes;
      }
    }
    return marks & among_first(items);
  }

  // The same for narrow keys, of which a lane loads its own 32. The loads read up to 16 keys past
  // them.
  GP_INLINE u32 marks_by_vectors(i64 first, Rank limit, int last_tie) const {
    Key keys[warp_lanes];
    load_vector(request.keys, first + lane_index() * warp_lanes, keys, Unaligned{});
    u32 better = 0, tied = 0;
#pragma unroll
    for (int k = 0; k < warp_lanes; k++) {
      const Rank rank = rank_of(request, keys[k]);
      if (rank < limit) better |= 1U << k;
      if (rank == limit) tied |= 1U << k;
    }
    return better | (tied & among_first(last_tie + 1));
  }

  // The bits of the lane's word that are for a stretch's first `count` keys.
  static GP_INLINE u32 among_first(int count) {
    const int mine = count - lane_index() * warp_lanes;
    return mine >= warp_lanes ? ~0U : mine > 0 ? (1U << mine) - 1 : 0;
  }

  // Lists the keys that are marked from `first` on, at the places from `next` to `end`. Barriers.
  GP_INLINE void write_offsets(i64 first, i64 next, i64 end) const {
    __shared__ int in_tile;
    const auto marks_from = [&](i64 at) {
      return at + threadIdx.x * warp_lanes < length ? plan.marks[at / warp_lanes + threadIdx.x] : 0;
    };
#pragma unroll 1
    for (u32 coming = marks_from(first); next < end; first += tile_items, next += in_tile) {
      const u32 marks = coming;
      coming = marks_from(first + tile_items);
      const int before = block_exclusive_sum<Tuning::threads>(count_ones(marks));
      if (threadIdx.x == Tuning::threads - 1) in_tile = before + count_ones(marks);
      // A warp lists a word's keys together, since in sorted keys the marks lie side by side.
      for (u32 left = __ballot_sync(all_lanes, marks); left; left &= left - 1) {
        const int owner = trailing_zeros(left), place = shuffle(before, owner);
        if (const u32 bits = shuffle(marks, owner); bits >> lane_index() & 1)
          request.offsets.set(next + place + count_ones(bits & lanes_before()),
                              first + warp_index() * stretch + owner * warp_lanes + lane_index());
      }
      __syncthreads();
    }
  }

  GP_INLINE void write_keys(i64 begin, i64 end) const {
    constexpr int rows = lesser(+Tuning::items_per_thread, 8), turn = rows * Tuning::threads;
#pragma unroll 1
    for (i64 at = begin + threadIdx.x; at < end; at += turn) {
      const Spaced<Tuning::threads> layout{int(lesser<i64>(end - 1 - at, turn))};
      ItemOf<decltype(request.offsets)> offsets[rows];
      Key keys[rows];
      load_vector(request.offsets, at, offsets, layout);
#pragma unroll
      for (int row = 0; row < rows; row++) keys[row] = request.keys.get(offsets[row]);
      store_vector(request.keys_out, at, keys, layout);
    }
  }
};

template <class Tuning, class Request>
GP_INLINE void shortlist(const Request &request, const gp_plan &plan) {
  const Shortlist<Tuning, Request> list(request, plan.shortlist);
  Phases phases(plan.workspace);
  int attempt = 0;
  do {
    phases.run(1, [&](u32) { list.guess(u32(request.seed) + attempt * GP_SHORTLIST_SAMPLES); });
    phases.run(gridDim.x, [&](u32 piece) { list.mark(piece); });
    phases.run(gridDim.x, [&](u32 piece) {
      if (!list.write(piece)) phases.raise(attempt);
    });
  } while (phases.is_raised(attempt) && ++attempt < GP_PHASE_FLAGS);
  // Only keys that change as they are read fail so often.
  if (attempt == GP_PHASE_FLAGS && is_first_thread()) {
    request.count.set(0);
    request.length.report(GP_BAD_ORDER);
  }
  phases.finish();
}

} // namespace gpuprim
