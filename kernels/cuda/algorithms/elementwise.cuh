// Element-wise work, in which no item depends on another: `copy` evaluates a view into a buffer, a
// tile a block, and `each` runs statements for each index.
#pragma once

#include <gpuprim/plan.h>
#include <gpuprim/tile/span.cuh>

namespace gpuprim {

template <class Tuning, class Request>
GP_INLINE void copy(const Request &request, const gp_plan &) {
  const i64 length = request.length.get();
  for (i64 tile = blockIdx.x; tile < Span<Tuning>::tiles(length); tile += gridDim.x) {
    const Span<Tuning> span(tile, length, request.aligned);
    span.move(request.in, span.first, request.out, span.first);
  }
}

template <class Tuning, class Request>
GP_INLINE void each(const Request &request, const gp_plan &) {
  const i64 length = request.length.get(), threads = i64(gridDim.x) * Tuning::threads;
#pragma unroll 1
  for (i64 i = i64(blockIdx.x) * Tuning::threads + threadIdx.x; i < length; i += threads)
    request.op(i);
}

} // namespace gpuprim
