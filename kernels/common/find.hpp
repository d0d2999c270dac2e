// What a search for the first item that passes tells the host.
#pragma once

#include <gpuprim/common/buffer.hpp>
#include <gpuprim/common/runs.hpp>

namespace gpuprim {

// `offset` is past the end if nothing was found. A large item is left for the host to fetch.
template <class Request>
GP_INLINE void answer_find(const Request &request, u64 offset, u64 *answer) {
  using T = ItemOf<decltype(request.in)>;
  using Found = Pair<u64, Either<sizeof(T) <= GP_LARGEST_FOUND_ITEM, T, u8>>;
  Maybe<Found> found{{offset, {}}, offset < u64(request.length.get())};
  if constexpr (sizeof(T) <= GP_LARGEST_FOUND_ITEM)
    if (found.present) found.value.second = request.in.get(i64(offset));
  send_answer(found, answer);
}

} // namespace gpuprim
