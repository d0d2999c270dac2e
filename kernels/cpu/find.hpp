// The first item that passes. A task stops once another has found an item before its own.
#pragma once

#include <gpuprim/common/find.hpp>
#include <gpuprim/cpu/tasks.hpp>

namespace gpuprim {

template <class Request> void find(const Request &request, const gp_cpu_plan &plan) {
  constexpr i64 group = 256; // with no exit from its loop, the compiler can vectorise that
  u64 best = ~0ULL;
  for_chunks(plan, request.length.get(), GP_CPU_CHUNK, [&](i64, i64 begin, i64 end) {
    GP_LOCAL(in);
    GP_LOCAL(passes);
    for (; begin < end && u64(begin) < __atomic_load_n(&best, __ATOMIC_RELAXED); begin += group) {
      const i64 last = lesser(begin + group, end);
      int passing = 0;
      for (i64 i = begin; i < last; i++) passing |= passes(in.get(i), i);
      for (i64 i = begin; passing && i < last; i++)
        if (passes(in.get(i), i))
          return void(atomic_update(&best, [&](u64 old) { return lesser(old, u64(i)); }));
    }
  });
  answer_find(request, best, plan.answer);
}

} // namespace gpuprim
