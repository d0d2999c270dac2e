// The comparison sort: chunks are sorted, and then merged in pairs. Segments only narrow each merge
// to the one that crosses its middle.
#pragma once

#include <gpuprim/cpu/merge.hpp>
#include <gpuprim/cpu/segmented.hpp>

namespace gpuprim {

template <class From, class To>
void copy_items(const From &from, const To &to, i64 begin, i64 end) {
  for (i64 i = begin; i < end; i++) to.set(i, from.get(i));
}

// Sorts the items from `begin` up to `end` into the same places of `to`, on this thread.
template <class Request, class Items>
void sort_stretch(const Request &request, i64 begin, i64 end, Items to, Items spare) {
  constexpr i64 shortest_run = 4;
  int levels = 0;
  while (shortest_run << levels < end - begin) levels++;
  const Items homes[2] = {to, spare};
  auto *items = homes[levels % 2].data;
  for (i64 i = begin; i < end; i++) {
    const auto item = request.in.get(i);
    i64 at = i;
    for (; (at - begin) % shortest_run > 0 && request.less(item, items[at - 1]); at--)
      items[at] = items[at - 1];
    items[at] = item;
  }
  // Each level would only copy runs that are in order already, as those of last frame's sort may
  // be.
  i64 ordered = begin + shortest_run;
  while (levels > 3 && ordered < end && !request.less(items[ordered], items[ordered - 1]))
    ordered += shortest_run;
  if (ordered >= end) levels %= 2; // one level brings them to `to`
  for (i64 run = shortest_run; levels > 0; run *= 2, levels--) {
    const auto run_at = [&](i64 at) {
      return Stretch<Items>{homes[levels % 2], lesser(at, end), lesser(at + run, end)};
    };
    for (i64 at = begin; at < end; at += 2 * run)
      merge_stretches(run_at(at), run_at(at + run), homes[(levels - 1) % 2], at, request.less);
  }
}

template <class Request> Cut cut_at(const Request &request, i64 place) {
  if constexpr (Request::segmented)
    return request.segments.cut_at(place, 0, request.segments.count());
  else
    return {0, request.length.get(), 0};
}

// Sorts each segment between two places, or as much of it as lies there, and copies the rest.
template <class Request, class Items>
void sort_segments(const Request &request, i64 begin, i64 end, Items to, Items spare) {
  if constexpr (Request::segmented) {
    const auto &segments = request.segments;
    for (i64 segment = greater<i64>(cut_at(request, begin).next - 1, 0);
         segment < segments.count() && segments.begin(segment) < end; segment++) {
      const i64 first = greater(segments.begin(segment), begin);
      copy_items(request.in, to, begin, first);
      begin = greater(lesser(segments.end(segment), end), first);
      sort_stretch(request, first, begin, to, spare);
    }
    copy_items(request.in, to, begin, end);
  } else {
    sort_stretch(request, begin, end, to, spare);
  }
}

template <class Request> void merge_sort(const Request &request, const gp_cpu_plan &plan) {
  using Items = Buffer<ItemOf<decltype(request.in)>>;
  const i64 length = request.length.get();
  const Items homes[2] = {{request.out.data},
                          {static_cast<ItemOf<decltype(request.in)> *>(plan.scratch[0])}};
  i64 longest = length;
  if constexpr (Request::segmented) longest = longest_segment(request, plan);
  // If all segments are short, a task takes those that start in its chunk, and none is merged.
  const bool is_whole = Request::segmented && longest <= GP_CPU_CHUNK;
  count_sort(request, GP_SORTED_BY_cpu_merge);
  int rounds = 0;
  while (!is_whole && i64(GP_CPU_CHUNK) << rounds < length) rounds++;

  for_chunks(plan, length, GP_CPU_CHUNK, [&](i64, i64 begin, i64 end) {
    if (longest < 0) return copy_items(request.in, homes[0], begin, end);
    if (is_whole) begin = cut_at(request, begin).end, end = cut_at(request, end).end;
    sort_segments(request, begin, end, homes[rounds % 2], homes[1 - rounds % 2]);
  });

  for (i64 run = GP_CPU_CHUNK; rounds > 0; run *= 2, rounds--) {
    const Items &from = homes[rounds % 2], &to = homes[1 - rounds % 2];
    i64 split = 0;
    for_chunks(plan, length, GP_CPU_CHUNK, [&](i64 chunk, i64 begin, i64 end) {
      const i64 middle = lesser(begin - begin % (2 * run) + run, length);
      const Cut cut = cut_at(request, middle);
      const Stretch<Items> a{from, greater(cut.begin, begin - begin % (2 * run)), middle};
      const Stretch<Items> b{from, middle, lesser(cut.end, middle + run)};
      const i64 first = lesser(greater(begin, a.begin), b.end);
      const i64 last = lesser(greater(end, a.begin), b.end);
      merge_chunk(plan, chunk, split, a, b, first - a.begin, last - first, to, first, request.less);
      copy_items(from, to, begin, lesser(first, end));
      copy_items(from, to, greater(last, begin), end);
    });
  }
}

} // namespace gpuprim
