// Repeating each offset as often as its count. Each task takes an equal piece of the path.
#pragma once

#include <gpuprim/common/expansion.hpp>
#include <gpuprim/cpu/tasks.hpp>

namespace gpuprim {

template <class Request> void expand(const Request &request, const gp_cpu_plan &plan) {
  const ExpansionPath<Request> path(request);
  const i64 pieces = divide_up<i64>(path.first_step(path.groups), GP_CPU_CHUNK);
  parallel(plan, pieces, [&](i64 piece) {
    path.for_groups(piece, pieces, SerialSearch{}, [&](i64 group, i64 begin, i64 end) {
      const i64 first = path.first_item(group);
      const i64 last_owner = lesser<i64>((group + 1) * GP_EXPAND_GROUP, path.length) - 1;
      for (i64 owner = group * GP_EXPAND_GROUP, at = 0; owner <= last_owner && at < end; owner++) {
        const i64 next = at + request.counts.get(owner);
        for (i64 k = greater(at, begin); k < lesser(next, end); k++)
          path.write(first + k, owner, k - at);
        at = next;
      }
    });
  });
}

} // namespace gpuprim
