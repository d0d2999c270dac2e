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
    const i64 left = tile % across * columns, right = lesser(left + columns, width);
    const i64 top = tile / across * rows, bottom = lesser(top + rows, height);
    // No store can change these copies, so they stay in registers.
    const i64 out_step = width, in_step = height;
    const auto move = [&](i64 x, i64 y) {
      out.set(y * out_step + x, in.base.get(x * in_step + y));
    };
    if (out_step < 8) { // rows so short would be all loop
      for (i64 x = left; x < right; x++)
        for (i64 y = top; y < bottom; y++) move(x, y);
    } else {
      for (i64 y = top; y < bottom; y++)
        for (i64 x = left; x < right; x++) move(x, y);
    }
  });
}

} // namespace gpuprim
