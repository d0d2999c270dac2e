// Evaluating a view into another, a tile a block.
#pragma once

#include <gpuprim/tile/words.cuh>

namespace gpuprim {

template <class Tuning, class Request>
GP_INLINE void copy(const Request &request, const gp_plan &) {
  const i64 length = request.length.get();
  for (i64 tile = blockIdx.x; tile < Span<Tuning>::tiles(length); tile += gridDim.x) {
    const Span<Tuning> span(tile, length, request.aligned);
    if constexpr (Tuning::shared_bytes > 0)
      span.template move_striped<Coalesced<WarpScratch<Tuning>>>(request.in, span.first,
                                                                 request.out, span.first);
    else
      span.move(request.in, span.first, request.out, span.first);
  }
}

} // namespace gpuprim
