// Guessing, from a sample, a threshold that a few more than the k best keys reach.
#pragma once

#include <gpuprim/common/buffer.hpp>
#include <gpuprim/common/order.hpp>
#include <gpuprim/common/sampling.hpp>

namespace gpuprim {

// Offsets break ties, so even equal keys can be cut anywhere.
template <class Rank> struct Threshold {
  Rank rank;
  i64 offset;

  GP_INLINE bool admits(Rank other, i64 at) const {
    return (other < rank) | ((other == rank) & (at <= offset));
  }
};

template <class Request> using RankOf = OrderedBits<ItemOf<decltype(Request::keys)>>;

template <class Request, class Key>
GP_INLINE RankOf<Request> rank_of(const Request &request, Key key) {
  return ordered_bits(key) ^ RankOf<Request>(request.flip);
}

// How many samples should reach the threshold, for too few keys to do so once in a thousand times.
// gp_topk allows for as many when it sets the capacity.
GP_INLINE int samples_wanted(i64 wanted, i64 length) {
  const f32 expected = f32(wanted) * GP_SHORTLIST_SAMPLES / f32(length);
  return int(expected + 3.2F * GP_BUILTIN(sqrtf)(expected)) + 2;
}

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

} // namespace gpuprim
