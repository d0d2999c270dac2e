// Work in which no item depends on another.
#pragma once

#include <gpuprim/common/user.hpp>
#include <gpuprim/cpu/parts.hpp>
#include <gpuprim/cpu/tasks.hpp>

namespace gpuprim {

template <class Request> void copy(const Request &request, const gp_cpu_plan &plan) {
  for_chunks(plan, request.length.get(), GP_CPU_CHUNK, [&](i64, i64 begin, i64 end) {
    GP_LOCAL(in);
    GP_LOCAL(out);
    for_parts_of(in, begin, end, [&](auto item_at, i64 from, i64 to) {
      for (i64 i = from; i < to; i++) out.set(i, item_at(i));
    });
  });
}

// If the statements use only their own items, no check is left, and the compiler can vectorise.
template <class Op, class... Parameters>
#ifdef __clang__
[[gnu::flatten]] // GCC's would inline every helper beneath as well
#endif
GP_INLINE bool
try_statements(const Op &op, i64 begin, i64 end, Parameters &&...parameters) {
  if (!(parameters.has_own_items(end) && ...)) return false;
  for (i64 i = begin; i < end; i++) op.gp_run(i, parameters.at(i)...);
  return true;
}

template <class Request> void each(const Request &request, const gp_cpu_plan &plan) {
  const i64 length = request.length.get();
  // Small chunks balance slow statements. Once there are hundreds, larger ones cost less to take.
  const i64 chunk = GP_CPU_EACH_CHUNK * lesser<i64>(length / GP_CPU_EACH_CHUNK / 256 + 1, 16);
  for_chunks(plan, length, chunk, [&](i64, i64 begin, i64 end) {
    GP_LOCAL(op);
    if constexpr (Request::has_own_items) {
      const auto run = [&](const auto &...parameters) {
        return try_statements(op, begin, end, Hoisted(parameters)...);
      };
      if (op.gp_with_parameters(run)) return;
    }
    for (i64 i = begin; i < end; i++) op(i);
  });
}

} // namespace gpuprim
