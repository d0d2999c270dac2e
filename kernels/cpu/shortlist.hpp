// The first step of topk: the keys that reach a threshold, which is guessed from a sample.
#pragma once

#include <gpuprim/common/threshold.hpp>
#include <gpuprim/cpu/compact.hpp>

namespace gpuprim {

// A bisection: of the ranks, and then of the offsets. `admitted(threshold)` counts the samples.
template <class Rank, class Count>
GP_INLINE Threshold<Rank> find_threshold(int wanted, i64 length, Count admitted) {
  Threshold<Rank> threshold{~Rank(0), length};
  for (Rank bit = Rank(1) << (8 * sizeof(Rank) - 1); bit; bit >>= 1) {
    const int count = admitted(Threshold<Rank>{threshold.rank - bit, length});
    if (count >= wanted) threshold.rank -= bit;
    if (count == wanted) return threshold;
  }
  for (int shift = 63 - leading_zeros(u64(length)); shift >= 0; shift--) {
    const i64 bit = i64(1) << shift;
    const int count = admitted(Threshold<Rank>{threshold.rank, threshold.offset - bit});
    if (count >= wanted) threshold.offset -= bit;
    if (count == wanted) break;
  }
  return threshold;
}

template <class Request> auto guess_threshold(const Request &request, i64 length, u32 seed) {
  using Rank = RankOf<Request>;
  if (length <= request.capacity) return Threshold<Rank>{~Rank(0), length};
  i64 offsets[GP_SHORTLIST_SAMPLES];
  Rank ranks[GP_SHORTLIST_SAMPLES];
  for (int k = 0; k < GP_SHORTLIST_SAMPLES; k++) {
    offsets[k] = sample_offset(k, GP_SHORTLIST_SAMPLES, length, seed);
    ranks[k] = rank_of(request, request.keys.get(offsets[k]));
  }
  const int wanted = samples_wanted(request.wanted.get(), length);
  return find_threshold<Rank>(wanted, length, [&](const Threshold<Rank> &threshold) {
    int count = 0;
    if (threshold.offset == length)
      for (const Rank rank : ranks) count += rank <= threshold.rank;
    else
      for (int k = 0; k < GP_SHORTLIST_SAMPLES; k++)
        count += threshold.admits(ranks[k], offsets[k]);
    return count;
  });
}

// Gives how many keys reach the threshold, and writes as many as there is room for.
template <class Request, class Rank>
i64 admit(const Request &request, const gp_cpu_plan &plan, i64 length, Threshold<Rank> threshold) {
  RunningTotal<Counts<1>> running({{}, true});
  for_chunks(plan, length, GP_CPU_COMPACTION_CHUNK, [&](i64 chunk, i64 begin, i64 end) {
    GP_LOCAL(keys);
    const Kept kept(begin, end,
                    [&](i64 i) { return threshold.admits(rank_of(request, keys.get(i)), i); });
    const i64 first = running.add(plan, chunk, {{kept.count}}, AddCounts{}).value.of[0];
    for (int k = 0; k < lesser<i64>(kept.count, request.capacity - first); k++) {
      request.offsets.set(first + k, begin + kept.offsets[k]);
      request.keys_out.set(first + k, keys.get(begin + kept.offsets[k]));
    }
  });
  return running.total().value.of[0];
}

template <class Request> void shortlist(const Request &request, const gp_cpu_plan &plan) {
  const i64 length = request.length.get();
  for (u32 seed = u32(request.seed);; seed += GP_SHORTLIST_SAMPLES) {
    const i64 count = admit(request, plan, length, guess_threshold(request, length, seed));
    if (request.wanted.get() <= count && count <= request.capacity) return request.count.set(count);
  }
}

} // namespace gpuprim
