// Compactions: the items that are kept, and the totals of runs of equal keys.
#pragma once

#include <gpuprim/cpu/scan.hpp>

namespace gpuprim {

struct Kept {
  u16 offsets[GP_CPU_COMPACTION_CHUNK];
  int count = 0;

  // Testing is a loop of its own, which the compiler can vectorise. Then eight answers at a time
  // are passed over, if all are no. With `keeps_first`, the first item is not tested.
  template <class Test> Kept(i64 begin, i64 end, Test test, bool keeps_first = false) {
    const int items = int(end - begin);
    u8 passes[GP_CPU_COMPACTION_CHUNK + 8];
    passes[0] = true;
    for (int k = keeps_first; k < items; k++) passes[k] = test(begin + k);
    for (int k = 0; k < 8; k++) passes[items + k] = 0;
    int found = 0;
    for (int first = 0; first < items; first += 8) {
      if (from_bytes<u64>(passes + first) == 0) continue;
      for (int k = first; k < first + 8; k++) {
        offsets[found] = u16(k);
        found += passes[k];
      }
    }
    count = found;
  }
};

// Past the first item. Loops that start there have no branch, and can be vectorised.
template <class View, class Equal> bool is_head(const View &keys, const Equal &equal, i64 i) {
  return !equal(keys.get(i - 1), keys.get(i));
}

template <class Request> void compact(const Request &request, const gp_cpu_plan &plan) {
  constexpr int parts = Request::parts;
  RunningTotal<Counts<parts>> running({{}, true});
  for_chunks(plan, request.length.get(), GP_CPU_COMPACTION_CHUNK,
             [&](i64 chunk, i64 begin, i64 end) {
               GP_LOCAL(in);
               u8 chosen[GP_CPU_COMPACTION_CHUNK];
               Counts<parts> counts{};
               const bool opens = Request::predicates == 0 && begin == 0;
               chosen[0] = 0, counts.of[0] = opens;
               for (i64 i = begin + opens; i < end; i++) {
                 int part = 0;
                 if constexpr (Request::predicates == 0)
                   part = !is_head(in, request.equal, i);
                 else
                   part = part_of(request, in.get(i), i);
                 chosen[i - begin] = u8(part);
                 for (int k = 0; k < parts; k++) counts.of[k] += part == k;
               }
               const Counts<parts> before = running.add(plan, chunk, counts, AddCounts{}).value;
               for_parts(request, [&](int part, const auto &out, const Counter &) {
                 const Kept kept(begin, end, [&](i64 i) { return chosen[i - begin] == part; });
                 for (int k = 0; k < kept.count; k++)
                   out.set(before.of[part] + k, in.get(begin + kept.offsets[k]));
               });
             });
  for_parts(request, [&](int part, const auto &, const Counter &count) {
    count.set(running.total().value.of[part]);
  });
}

// Each head writes its key, and the total of the run that it ends.
template <class Request> void reduce_runs(const Request &request, const gp_cpu_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  RunningTotal<RunTotal<T, i64>> running;
  for_chunks(
      plan, request.length.get(), GP_CPU_COMPACTION_CHUNK, [&](i64 chunk, i64 begin, i64 end) {
        const Kept heads(
            begin, end, [&](i64 i) { return is_head(request.keys, request.equal, i); }, begin == 0);
        const i64 last_head = heads.count ? begin + heads.offsets[heads.count - 1] : -1;
        const auto before =
            running.add(plan, chunk, {heads.count, open_total(request, begin, last_head, end)},
                        Restarting<decltype(request.op)>{request.op});
        Maybe<T> total{before.value.open, before.present};
        i64 from = begin, run = before.value.heads;
        for (int k = 0; k < heads.count; k++, run++) {
          const i64 head = begin + heads.offsets[k];
          if (from < head) total.append(fold(request.in, from, head, request.op), request.op);
          if (run > 0) request.out.set(run - 1, total.value);
          request.keys_out.set(run, request.keys.get(head));
          total = init_of(request);
          from = head;
        }
      });
  const auto [all, has_items] = running.total();
  if (has_items) request.out.set(all.heads - 1, all.open);
  request.count.set(all.heads);
}

} // namespace gpuprim
