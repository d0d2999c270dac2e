// Repeating each offset as often as its count.
//
// 1. The counts are added up, a group at a time.
// 2. Each task takes an equal piece of a path, as those of the segmented reduction do. It has a
//    step for each count of a group, and then one for each of the group's items.
#pragma once

#include <gpuprim/common/expansion.hpp>
#include <gpuprim/cpu/tasks.hpp>

namespace gpuprim {

// Writes where each group's items end, and gives the last of those.
template <class Request>
i64 add_up_groups(const Request &request, const gp_cpu_plan &plan, i64 *ends) {
  const SaturatingSum<i64> add;
  RunningTotal<i64> running({0, true});
  for_chunks(plan, request.length.get(), GP_CPU_CHUNK, [&](i64 chunk, i64 begin, i64 end) {
    GP_LOCAL(counts);
    i64 total = 0, group = begin / GP_CPU_EXPAND_GROUP;
    for (i64 first = begin; first < end; first += GP_CPU_EXPAND_GROUP) {
      for (i64 i = first; i < lesser<i64>(first + GP_CPU_EXPAND_GROUP, end); i++) {
        const auto count = counts.get(i);
        if (!is_good_repeat(count)) request.length.report(GP_BAD_REPEATS, i64(count));
        total += repeats_or_none(count);
      }
      ends[group++] = total = add(total, 0);
    }
    const i64 before = running.add(plan, chunk, total, add).value;
    while (group-- > begin / GP_CPU_EXPAND_GROUP) ends[group] = add(before, ends[group]);
  });
  return running.total().value;
}

template <class Request> void expand(const Request &request, const gp_cpu_plan &plan) {
  constexpr i64 size = GP_CPU_EXPAND_GROUP;
  i64 *const ends = static_cast<i64 *>(plan.scratch[0]);
  request.count.set(add_up_groups(request, plan, ends));

  const i64 length = request.length.get(), groups = divide_up(length, size);
  const auto first_item = [&](i64 k) { return k > 0 ? lesser(ends[k - 1], request.capacity) : 0; };
  const auto first_step = [&](i64 k) { return first_item(k) + k * size; };
  for_chunks(plan, first_step(groups), GP_CPU_CHUNK, [&](i64, i64 from, i64 to) {
    i64 group = partition_point<i64>(0, groups, [&](i64 k) { return first_step(k + 1) <= from; });
    for (; first_step(group) < to; group++) {
      const i64 counts_so_far = (group + 1) * size;
      const i64 begin = from - counts_so_far,
                end = lesser(to - counts_so_far, first_item(group + 1));
      for (i64 owner = group * size, at = first_item(group); at < end && owner < length; owner++) {
        const i64 next = at + repeats_or_none(request.counts.get(owner));
        for (i64 i = greater(at, begin); i < lesser(next, end); i++)
          write_repeat(request, i, owner, i - at);
        at = next;
      }
    }
  });
}

} // namespace gpuprim
