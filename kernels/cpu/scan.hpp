// The scan. A task totals its chunk, learns what came before, and reads it again from the cache.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/cpu/fold.hpp>

namespace gpuprim {

// The total of a chunk since its last head, where `last_head` is before `begin` if it has none.
template <class Request>
auto open_total(const Request &request, i64 begin, i64 last_head, i64 end) {
  const auto total = fold(request.in, greater(begin, last_head), end, request.op);
  return last_head < begin ? total : init_of(request).then(total, request.op);
}

template <class Request>
void scan_stretch(const Request &request, i64 begin, i64 end,
                  Maybe<ItemOf<decltype(Request::in)>> before) {
  GP_LOCAL(in);
  GP_LOCAL(out);
  GP_LOCAL(op);
  // Totalling from `begin`, and not from `before`, keeps small floats from vanishing.
  auto own = in.get(begin);
  if constexpr (Request::exclusive) out.set(begin, before.value);
  for (i64 i = begin + 1; i < end; i++) {
    const auto item = in.get(i);
    out.set(Request::exclusive ? i : i - 1, before.then(own, op));
    own = op(own, item);
  }
  if constexpr (!Request::exclusive) out.set(end - 1, before.then(own, op));
}

template <class Request> void scan(const Request &request, const gp_cpu_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  if constexpr (Request::segmented) {
    Maybe<RunTotal<T, bool>> running{};
    for_chunks(plan, request.length.get(), GP_CPU_CHUNK, [&](i64 chunk, i64 begin, i64 end) {
      bool marks[GP_CPU_CHUNK];
      if constexpr (Request::heads_mark)
        request.heads.mark(begin, int(end - begin), marks, 0, 1, [] {});
      else
        for (i64 i = begin; i < end; i++) marks[i - begin] = request.heads.get(i);
      const auto is_head = [&](i64 i) { return marks[i - begin]; };
      i64 last_head = end - 1;
      while (last_head >= begin && !is_head(last_head)) last_head--;
      const auto before = take_prefix(
          plan, chunk, running, {last_head >= begin, open_total(request, begin, last_head, end)},
          Restarting<decltype(request.op)>{request.op});
      for (i64 from = begin, to = 0; from < end; from = to) {
        for (to = from + 1; to < end && !is_head(to);) to++;
        const bool continues = from == begin && !is_head(from);
        scan_stretch(request, from, to,
                     continues ? Maybe<T>{before.value.open, true} : init_of(request));
      }
    });
  } else {
    Maybe<T> running = init_of(request);
    for_chunks(plan, request.length.get(), GP_CPU_CHUNK, [&](i64 chunk, i64 begin, i64 end) {
      const T total = fold(request.in, begin, end, request.op);
      scan_stretch(request, begin, end, take_prefix(plan, chunk, running, total, request.op));
    });
  }
}

} // namespace gpuprim
