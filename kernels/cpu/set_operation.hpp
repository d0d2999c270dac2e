// Union, intersection and the differences. Each task takes an equal piece of the balanced path.
#pragma once

#include <gpuprim/common/balanced_path.hpp>
#include <gpuprim/cpu/tasks.hpp>

namespace gpuprim {

// An item of a piece: its offset among those of `a`, or this plus that among those of `b`.
constexpr int of_later = 1 << 15;
static_assert(GP_CPU_CHUNK < of_later);

// Lists the items that the operation keeps, and gives how many they are.
template <class Request>
int walk_sets(const Request &request, Split<i64> first, Split<int> sizes, u16 *kept) {
  GP_LOCAL(in);
  GP_LOCAL(later);
  const int keeps = int(request.keeps);
  int a = 0, b = 0, count = 0;
  while (a < sizes.a && b < sizes.b) {
    const SetStep step(true, in.get(first.a + a), true, later.get(first.b + b), request.less);
    const int takes_a = int(unpredictable(step.takes_a)),
              takes_b = int(unpredictable(step.takes_b));
    if (takes_a + takes_b == 0) return request.length.report(GP_BAD_ORDER), 0;
    kept[count] = u16(a * takes_a + (of_later + b) * (1 - takes_a));
    count += SetStep::is_kept(keeps, takes_a, takes_b), a += takes_a, b += takes_b;
  }
  while (keeps & GP_ONLY_IN_A && a < sizes.a) kept[count++] = u16(a++);
  while (keeps & GP_ONLY_IN_B && b < sizes.b) kept[count++] = u16(of_later + b++);
  return count;
}

template <class Request> void set_operation(const Request &request, const gp_cpu_plan &plan) {
  RunningTotal<i64> running({0, true});
  for_chunks(plan, request.length.get(), GP_CPU_CHUNK, [&](i64 chunk, i64 begin, i64 end) {
    const Split<i64> first = split_inputs(request, begin, SerialSearch{}),
                     last = split_inputs(request, end, SerialSearch{});
    const Split<int> sizes{int(last.a - first.a), int(last.b - first.b)};
    u16 kept[GP_CPU_CHUNK + 1]; // one more, since no pair is parted
    int count = 0;
    if (last.a < first.a || last.b < first.b)
      request.length.report(GP_BAD_ORDER);
    else if (may_keep_any(int(request.keeps), sizes.a, sizes.b))
      count = walk_sets(request, first, sizes, kept);
    const i64 before = running.add(plan, chunk, count, [](i64 a, i64 b) { return a + b; }).value;
    GP_LOCAL(in);
    GP_LOCAL(later);
    GP_LOCAL(out);
    for (int k = 0; k < count; k++) {
      const int from_b = kept[k] / of_later, at = kept[k] % of_later;
      // To spare a branch, the input that is not chosen is read too: at its first item, if any.
      ItemOf<decltype(request.in)> both[2] = {};
      if (sizes.a > 0) both[0] = in.get(first.a + at * (1 - from_b));
      if (sizes.b > 0) both[1] = later.get(first.b + at * from_b);
      out.set(before + k, both[from_b]);
    }
  });
  request.count.set(running.total().value);
}

} // namespace gpuprim
