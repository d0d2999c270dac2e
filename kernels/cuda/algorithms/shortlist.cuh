// The first step of topk: a shortlist that holds the k best keys, from one read of them all.
//
// 1. One block guesses a threshold from a sample.
// 2. Each warp reads a piece of the keys, and notes in a bit for each whether it is admitted.
// 3. If those are neither too few nor too many, the warps write them out in order. If not, which is
//    rare, all begins again with another sample.
#pragma once

#include <gpuprim/common/threshold.hpp>
#include <gpuprim/grid/phases.cuh>
#include <gpuprim/tile/radix_select.cuh>
#include <gpuprim/tile/span.cuh>
#include <gpuprim/tile/totals.cuh>

namespace gpuprim {

template <class Tuning, class Request> class Shortlist {
public:
  using Rank = RankOf<Request>;

  // A barrier must follow.
  GP_INLINE Shortlist(const Request &request, const gp_shortlist_plan &plan)
      : request(request), plan(plan) {
    if (threadIdx.x > 0) return;
    length = request.length.get();
    stretches = u32(divide_up<i64>(length, i64(pieces()) * stretch));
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
      const auto [rank, last] =
          radix_select<Tuning::threads, sizeof(ItemOf<decltype(request.keys)>)>(ranks, wanted);
      found = {rank, last < samples ? offset_of(last) : length};
    }
    if (threadIdx.x == 0) *static_cast<Threshold<Rank> *>(plan.threshold) = found;
  }

  GP_INLINE void mark(u32 task) const {
    const auto threshold = *static_cast<const Threshold<Rank> *>(plan.threshold);
    i64 count = 0;
    for_stretches(task, [&](i64 first, int items) {
      const int last_tie = int(lesser<i64>(greater<i64>(threshold.offset - first, -1), stretch));
      u32 marks = 0;
#pragma unroll 1
      for (int at = 0; at < items; at += Tuning::items_per_thread * warp_lanes) {
        const int mine = at + lane_index();
        const Striped layout{items - 1 - mine};
        ItemOf<decltype(request.keys)> keys[Tuning::items_per_thread];
        load_vector(request.keys, first + mine, keys, layout);
        GP_FOR_ITEMS(row) {
          const Rank rank = rank_of(request, keys[row]);
          const bool wins_tie = row * warp_lanes <= last_tie - mine;
          const u32 votes = __ballot_sync(all_lanes, (rank < threshold.rank) |
                                                         ((rank == threshold.rank) & wins_tie));
          if (lane_index() - at / warp_lanes == row) marks = votes;
        }
      }
      const int present = items - lane_index() * warp_lanes;
      if (present < warp_lanes) marks &= present > 0 ? (1U << present) - 1 : 0;
      plan.marks[first / warp_lanes + lane_index()] = marks;
      count += count_ones(marks);
    });
    count = warp_reduce(count, Plus{});
    if (lane_index() == 0) plan.counts[piece_of(task)] = count;
  }

  // Gives whether the threshold was good.
  GP_INLINE bool write(u32 task) const {
    i64 all = 0, earlier = 0;
#pragma unroll 4
    for (u32 piece = threadIdx.x; piece < pieces(); piece += Tuning::threads) {
      all += plan.counts[piece];
      earlier += piece < task * warps ? plan.counts[piece] : 0;
    }
    all = block_total<Tuning::threads>(all, Plus{});
    if (all < request.wanted.get() || all > request.capacity) return false;
    if (task == 0 && threadIdx.x == 0) request.count.set(all);

    const i64 of_warp = lane_index() < warp_index() ? plan.counts[task * warps + lane_index()] : 0;
    i64 next =
        block_total<Tuning::threads>(earlier, Plus{}) + shuffle(warp_reduce(of_warp, Plus{}), 0);
    __shared__ i64 begin, end; // of the block's part of the list
    if (threadIdx.x == 0) begin = next;
    for_stretches(task, [&](i64 first, int) {
      u32 marks = plan.marks[first / warp_lanes + lane_index()];
      const int through = warp_scan(count_ones(marks), Plus{});
      for (i64 at = next + through - count_ones(marks); marks; marks &= marks - 1)
        request.offsets.set(at++, first + lane_index() * warp_lanes + trailing_zeros(marks));
      next += shuffle(through, warp_lanes - 1);
    });
    if (threadIdx.x == Tuning::threads - 1) end = next;
    __syncthreads();
    // The whole block copies the keys, since in sorted ones a single warp may have found them all.
    constexpr int rows = lesser(+Tuning::items_per_thread, 4);
#pragma unroll 1
    for (i64 at = begin + threadIdx.x; at < end; at += rows * Tuning::threads) {
      const Spaced<Tuning::threads> layout{int(lesser<i64>(end - 1 - at, rows * Tuning::threads))};
      ItemOf<decltype(request.offsets)> offsets[rows];
      ItemOf<decltype(request.keys)> keys[rows];
      load_vector(request.offsets, at, offsets, layout);
#pragma unroll
      for (int row = 0; row < rows; row++) keys[row] = request.keys.get(offsets[row]);
      store_vector(request.keys_out, at, keys, layout);
    }
    return true;
  }

private:
  // A stretch has a word of marks for each lane.
  static constexpr int warps = Span<Tuning>::warps, stretch = warp_lanes * warp_lanes;
  const Request &request;
  const gp_shortlist_plan &plan;
  // In shared memory, which spares registers.
  i64 &length = shared().first;
  u32 &stretches = shared().second; // in a piece

  static GP_INLINE Pair<i64, u32> &shared() {
    __shared__ Pair<i64, u32> sizes;
    return sizes;
  }

  static GP_INLINE u32 pieces() { return gridDim.x * warps; }
  static GP_INLINE u32 piece_of(u32 task) { return task * warps + warp_index(); }

  template <class Visit> GP_INLINE void for_stretches(u32 task, Visit visit) const {
    i64 first = i64(piece_of(task)) * stretches * stretch;
#pragma unroll 1
    for (u32 left = stretches; left > 0 && first < length; left--, first += stretch)
      visit(first, int(lesser<i64>(length - first, stretch)));
  }
};

template <class Tuning, class Request>
GP_INLINE void shortlist(const Request &request, const gp_plan &plan) {
  const Shortlist<Tuning, Request> list(request, plan.shortlist);
  Phases phases(plan.workspace);
  int attempt = 0;
  do {
    phases.run(1, [&](u32) { list.guess(u32(request.seed) + attempt * GP_SHORTLIST_SAMPLES); });
    phases.run(gridDim.x, [&](u32 task) { list.mark(task); });
    phases.run(gridDim.x, [&](u32 task) {
      if (!list.write(task)) phases.raise(attempt);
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
