// The first index that passes a test.
#pragma once

#include <gpuprim/cpu/tasks.hpp>

namespace gpuprim {

// Gives `end` if there is none.
template <class Test> i64 first_passing(i64 begin, i64 end, Test test) {
  constexpr i64 group = 256; // with no exit from its loop, the compiler can vectorise that
  for (; begin < end; begin += group) {
    const i64 last = lesser(begin + group, end);
    int passing = 0;
    for (i64 i = begin; i < last; i++) passing |= test(i);
    for (i64 i = begin; passing && i < last; i++)
      if (test(i)) return i;
  }
  return end;
}

// On all threads. Gives all ones if there is none. A chunk after one that has passed is skipped.
template <class Test> u64 first_passing(const gp_cpu_plan &plan, i64 length, Test test) {
  u64 best = ~0ULL;
  for_chunks(plan, length, GP_CPU_CHUNK, [&](i64, i64 begin, i64 end) {
    if (u64(begin) > __atomic_load_n(&best, __ATOMIC_RELAXED)) return;
    const i64 found = first_passing(begin, end, test);
    if (found < end) atomic_update(&best, [&](u64 old) { return lesser(old, u64(found)); });
  });
  return best;
}

} // namespace gpuprim
