// Evaluating a transposed view, in tiles that fit the cache.
#pragma once

#include <gpuprim/cpu/tasks.hpp>

namespace gpuprim {

template <class Request> void transpose(const Request &request, const gp_cpu_plan &plan) {
  const i64 width = request.in.grid.width.value, height = request.length.get() / width;
  const i64 rows = lesser<i64>(greater<i64>(height, 1), GP_CPU_CHUNK / lesser<i64>(width, 64));
  const i64 columns = GP_CPU_CHUNK / rows, across = divide_up(width, columns);
  parallel(plan, across * divide_up(height, rows), [&](i64 tile) {
    GP_LOCAL(in);
    GP_LOCAL(out);
    const i64 left = tile % across * columns, top = tile / across * rows;
    for (i64 y = top; y < lesser(top + rows, height); y++)
      for (i64 x = left; x < lesser(left + columns, width); x++)
        out.set(y * width + x, in.base.get(x * height + y));
  });
}

} // namespace gpuprim
