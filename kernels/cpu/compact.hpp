// Compactions: the items that are kept, and the totals of runs of equal keys.
#pragma once

#include <gpuprim/cpu/scan.hpp>

namespace gpuprim {

struct Kept {
  u16 offsets[GP_CPU_COMPACTION_CHUNK];
  int count = 0;

  template <class Test> Kept(i64 begin, i64 end, Test test) {
    int found = 0;
    for (i64 i = begin; i < end; i++) {
      offsets[found] = u16(i - begin);
      found += test(i);
    }
    count = found;
  }
};

template <class View, class Equal> bool is_head(const View &keys, const Equal &equal, i64 i) {
  return i == 0 || !equal(keys.get(i - 1), keys.get(i));
}

template <class Request> void compact(const Request &request, const gp_cpu_plan &plan) {
  constexpr int parts = Request::parts;
  Maybe<Counts<parts>> running{{}, true};
  for_chunks(
      plan, request.length.get(), GP_CPU_COMPACTION_CHUNK, [&](i64 chunk, i64 begin, i64 end) {
        GP_LOCAL(in);
        u8 chosen[GP_CPU_COMPACTION_CHUNK];
        Counts<parts> counts{};
        for (i64 i = begin; i < end; i++) {
          int part = 0;
          if constexpr (Request::predicates == 0)
            part = !is_head(in, request.equal, i);
          else
            part = part_of(request, in.get(i), i);
          chosen[i - begin] = u8(part);
          for (int k = 0; k < parts; k++) counts.of[k] += part == k;
        }
        const Counts<parts> before = take_prefix(plan, chunk, running, counts, AddCounts{}).value;
        for_parts(request, [&](int part, const auto &out, const Counter &) {
          const Kept kept(begin, end, [&](i64 i) { return chosen[i - begin] == part; });
          for (int k = 0; k < kept.count; k++)
            out.set(before.of[part] + k, in.get(begin + kept.offsets[k]));
        });
      });
  for_parts(request, [&](int part, const auto &, const Counter &count) {
    count.set(running.value.of[part]);
  });
}

// Each head writes its key, and the total of the run that it ends.
template <class Request> void reduce_runs(const Request &request, const gp_cpu_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  Maybe<RunTotal<T, i64>> running{};
  for_chunks(
      plan, request.length.get(), GP_CPU_COMPACTION_CHUNK, [&](i64 chunk, i64 begin, i64 end) {
        const Kept heads(begin, end,
                         [&](i64 i) { return is_head(request.keys, request.equal, i); });
        const i64 last_head = heads.count ? begin + heads.offsets[heads.count - 1] : -1;
        const auto before = take_prefix(plan, chunk, running,
                                        {heads.count, open_total(request, begin, last_head, end)},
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
  if (running.present) request.out.set(running.value.heads - 1, running.value.open);
  request.count.set(running.value.heads);
}

} // namespace gpuprim
