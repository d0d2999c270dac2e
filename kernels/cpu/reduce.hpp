// The ordered reduction: each task totals one stretch, and the caller totals the totals.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/cpu/fold.hpp>

namespace gpuprim {

template <class Request> void reduce(const Request &request, const gp_cpu_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  const i64 length = request.length.get();
  const i64 share = greater<i64>(divide_up<i64>(length, GP_CPU_MAX_PIECES), GP_CPU_CHUNK);
  const Buffer<T> partials{static_cast<T *>(plan.scratch[0])};
  for_chunks(plan, length, share, [&](i64 chunk, i64 begin, i64 end) {
    partials.set(chunk, fold(request.in, begin, end, request.op));
  });

  Maybe<T> result = init_of(request);
  if (length > 0)
    result.append(fold(partials, 0, divide_up(length, share), request.op), request.op);
  deliver(result, plan.answer, request.out);
}

} // namespace gpuprim
