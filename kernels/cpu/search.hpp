// Binary searches for many needles, a few side by side so that their cache misses overlap.
#pragma once

#include <gpuprim/common/search.hpp>
#include <gpuprim/cpu/tasks.hpp>

namespace gpuprim {

template <class Request> void search(const Request &request, const gp_cpu_plan &plan) {
  constexpr int width = 16, group = 16 * width;
  for_chunks(plan, request.length.get(), GP_CPU_EACH_CHUNK, [&](i64, i64 begin, i64 end) {
    GP_LOCAL(sorted);
    for (i64 first = begin; first < end; first += group) {
      // A group's needles all go between its least and its greatest: close, if they are sorted.
      const i64 last = lesser(first + group, end) - 1;
      auto least = request.needles.get(first), greatest = least;
      for (i64 i = first + 1; i <= last; i++) {
        const auto needle = request.needles.get(i);
        if (request.less(needle, least)) least = needle;
        if (request.less(greatest, needle)) greatest = needle;
      }
      i64 low = place_of(request, least, SerialSearch{});
      i64 count = place_of(request, greatest, SerialSearch{}) - low;
      // Searches of the whole all take their first steps through the same cache lines.
      if (count > request.sorted_length.get() / 2) low = 0, count = request.sorted_length.get();

      for (i64 i = first; i <= last; i += width) {
        const Spaced<1> layout{int(last - i)};
        decltype(least) needles[width];
        load_vector(request.needles, i, needles, layout);
        i64 at[width];
        for (i64 &place : at) place = low;
        partition_points(at, count, [&](int k, i64 index) {
          return unpredictable(is_before_needle(request, sorted.get(index), needles[k]));
        });
        for (i64 &place : at) place += request.origin;
        store_vector(request.out, i, at, layout);
      }
    }
  });
}

} // namespace gpuprim
