// The first item that passes.
#pragma once

#include <gpuprim/common/find.hpp>
#include <gpuprim/cpu/first.hpp>

namespace gpuprim {

template <class Request> void find(const Request &request, const gp_cpu_plan &plan) {
  const auto passes = [&](i64 i) { return request.passes(request.in.get(i), i); };
  answer_find(request, first_passing(plan, request.length.get(), passes), plan.answer);
}

} // namespace gpuprim
