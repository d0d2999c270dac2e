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

} // namespace gpuprim
