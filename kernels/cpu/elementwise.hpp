// Work in which no item depends on another.
#pragma once

#include <gpuprim/common/user.hpp>
#include <gpuprim/cpu/tasks.hpp>

namespace gpuprim {

template <class Request> void copy(const Request &request, const gp_cpu_plan &plan) {
  for_chunks(plan, request.length.get(), GP_CPU_CHUNK, [&](i64, i64 begin, i64 end) {
    GP_LOCAL(in);
    GP_LOCAL(out);
    for (i64 i = begin; i < end; i++) out.set(i, in.get(i));
  });
}

template <class Request> void each(const Request &request, const gp_cpu_plan &plan) {
  for_chunks(plan, request.length.get(), GP_CPU_EACH_CHUNK, [&](i64, i64 begin, i64 end) {
    GP_LOCAL(op);
    if constexpr (Request::has_own_items) {
      // With no checks in it, the compiler can vectorise the loop.
      const auto run = [&](const auto &...parameters) {
        if (!(has_own_items(parameters, end) && ...)) return false;
        for (i64 i = begin; i < end; i++)
          op.gp_run(i, parameter_at(parameters, parameters.get(), i)...);
        return true;
      };
      if (op.gp_with_parameters(run)) return;
    }
    for (i64 i = begin; i < end; i++) op(i);
  });
}

} // namespace gpuprim
