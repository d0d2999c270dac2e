// The scan. A task totals its chunk, learns what came before, and reads it again from the cache.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/cpu/segmented.hpp>

namespace gpuprim {

// The total of a chunk since its last head, where `last_head` is before `begin` if it has none.
template <class Request>
auto open_total(const Request &request, i64 begin, i64 last_head, i64 end) {
  const auto total = fold(request.in, greater(begin, last_head), end, request.op);
  return last_head < begin ? total : init_of(request).then(total, request.op);
}

template <class Request>
void scan_stretch(const Request &request, i64 begin, i64 end,
                  Maybe<ItemOf<decltype(Request::in)>> start) {
  using T = ItemOf<decltype(request.in)>;
  GP_LOCAL(in);
  GP_LOCAL(out);
  GP_LOCAL(op);
  // Totalling a short piece at a time keeps the error of a float sum small.
  constexpr i64 piece = is_integer<T> ? GP_CPU_CHUNK : 128;
  Maybe<T> pieces{};
  for (i64 first = begin; first < end; first += piece) {
    const Maybe<T> before = pieces.present ? Maybe<T>{start.then(pieces.value, op), true} : start;
    const i64 last = lesser(first + piece, end) - 1;
    T own = in.get(first);
    if constexpr (Request::exclusive) out.set(first, before.value);
    for (i64 i = first + 1; i <= last; i++) {
      const T item = in.get(i);
      out.set(Request::exclusive ? i : i - 1, before.then(own, op));
      own = op(own, item);
    }
    if constexpr (!Request::exclusive) out.set(last, before.then(own, op));
    pieces.append(own, op);
  }
}

// Marks the heads among a chunk's items, and narrows it to those that are in segments.
template <class Request> void find_heads(const Request &request, i64 &begin, i64 &end, u8 *heads) {
  if constexpr (Request::has_segments) {
    const auto &segments = request.segments;
    const Extent extent = segments.extent();
    const i64 first = lesser(greater(extent.first, begin), end);
    const i64 last = greater(lesser(extent.second, end), first);
    for (i64 i = begin; i < first; i++) request.original_out.set(i, request.original.get(i));
    for (i64 i = last; i < end; i++) request.original_out.set(i, request.original.get(i));
    begin = first, end = last;
    for (i64 i = begin; i < end; i++) heads[i - begin] = false;
    for (i64 segment = segments.cut_at(begin, 0, segments.count()).next;
         segment < segments.count() && segments.begin(segment) < end; segment++)
      heads[segments.begin(segment) - begin] = true;
  } else {
    const auto view = request.heads;
    if (begin == 0) heads[0] = true;
    for (i64 i = greater<i64>(begin, 1); i < end; i++) heads[i - begin] = view.get(i);
  }
}

template <class Request> void scan_between_heads(const Request &request, const gp_cpu_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  const Restarting<decltype(request.op)> restarting{request.op};
  RunningTotal<RunTotal<T, bool>> running;
  for_chunks(plan, request.length.get(), GP_CPU_CHUNK, [&](i64 chunk, i64 begin, i64 end) {
    u8 heads[GP_CPU_CHUNK];
    find_heads(request, begin, end, heads);
    if (begin == end) return running.pass(plan, chunk);
    i64 last_head = end - 1;
    while (last_head >= begin && !heads[last_head - begin]) last_head--;
    const auto before = running.add(
        plan, chunk, {last_head >= begin, open_total(request, begin, last_head, end)}, restarting);
    for (i64 from = begin, to = 0; from < end; from = to) {
      for (to = from + 1; to < end && !heads[to - begin];) to++;
      scan_stretch(request, from, to,
                   heads[from - begin] ? init_of(request) : Maybe<T>{before.value.open, true});
    }
  });
}

template <class Request> void scan(const Request &request, const gp_cpu_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  if constexpr (Request::has_segments)
    if (longest_segment(request, plan) < 0) return;
  if constexpr (Request::segmented) {
    scan_between_heads(request, plan);
  } else {
    RunningTotal<T> running{init_of(request)};
    for_chunks(plan, request.length.get(), GP_CPU_CHUNK, [&](i64 chunk, i64 begin, i64 end) {
      const T total = fold(request.in, begin, end, request.op);
      scan_stretch(request, begin, end, running.add(plan, chunk, total, request.op));
    });
  }
}

} // namespace gpuprim
