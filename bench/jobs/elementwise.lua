local gp = require "gpuprim"
local data = require "bench.data"
local operators = require "bench.jobs.operators"
local types = require "bench.types"

local function two_inputs(cell)
  return { a = data.items(cell), b = data.items(cell, { seed = 10 }),
    out = data.output(cell.type, cell.n) }
end

local TRANSFORM = [[
  CUB(DeviceTransform::Transform, cuda::std::make_tuple(a, b), out, n,
      [] __host__ __device__(T p, T q) -> T { return 2 * p + q; });]]
local MULTIPLY_ADD = "np.multiply(a, 2, out=out); out += b"

local function as_lua_function(d)
  local a, b, out = d.a, d.b, d.out
  gp.each(#a, function(k) out[k] = 2 * a[k] + b[k] end)
end

local STENCIL = [[
  const i64 x = i % 1024, n = a.size;
  out[i] = x == 0 || x == 1023 || i < 1024 || i >= n - 1024
    ? a[i] : (a[i - 1] + a[i + 1] + a[i - 1024] + a[i + 1024]) / 4;]]

return {
  { name = "map", about = "`2 * a + b` as a view", types = types.numbers, data = two_inputs,
    call = function(d)
      gp.zip { a = d.a, b = d.b }:map("2 * x.a + x.b", d.out.type):copy { out = d.out }
    end,
    cub = TRANSFORM, numpy = MULTIPLY_ADD },

  { name = "each", about = "`2 * a + b` by `each`", types = types.numbers, data = two_inputs,
    call = function(d)
      gp.each(#d.a, { "out[i] = 2 * a[i] + b[i];", a = d.a, b = d.b, out = d.out })
    end,
    cub = TRANSFORM, numpy = MULTIPLY_ADD },

  { name = "each_lua", about = "`2 * a + b` by a Lua function", data = two_inputs,
    call = as_lua_function, cub = TRANSFORM, numpy = MULTIPLY_ADD },

  { name = "stencil", about = "a four-point stencil by `each`", types = { "f32", "f64" },
    data = function(cell) return { a = data.items(cell), out = data.output(cell.type, cell.n) } end,
    call = function(d) gp.each(#d.a, { STENCIL, a = d.a, out = d.out }) end,
    cub = [[
      for_each_index(n, [=] __device__(Size i) {
        const Size x = i % 1024;
        out[i] = x == 0 || x == 1023 || i < 1024 || i >= n - 1024
          ? a[i] : (a[i - 1] + a[i + 1] + a[i - 1024] + a[i + 1024]) / 4;
      });]],
    numpy = [[
      out[1024:-1024] = (a[1023:-1025] + a[1025:-1023] + a[:-2048] + a[2048:]) / 4
      for edge in np.s_[:1024], np.s_[-1024:], np.s_[::1024], np.s_[1023::1024]:
          out[edge] = a[edge] ]] },

  { name = "update", about = "change structs in place by `each`", types = types.structs,
    data = function(cell) return { x = data.updated(data.items(cell)) } end,
    call = function(d)
      gp.each(#d.x, { "x[i].key *= -1; for (u32 &word : x[i].rest) word += 3;", x = d.x })
    end,
    cub = {
      [[for_each_index(n, [=] __device__(Size i) {
          x[i].key *= -1;
          for (u32 &word : x[i].rest) word += 3;
        });]],
      [[CUB(DeviceTransform::Transform, x, x, n, [] __host__ __device__(T item) -> T {
          item.key *= -1;
          for (u32 &word : item.rest) word += 3;
          return item;
        });]],
    },
    numpy = [[x["key"] *= -1; x["rest"] += 3]] },

  { name = "gather", about = "gather from random or nearby places", types = types.all,
    draws = { reach = { 64, 1 << 30 } },
    data = function(cell)
      return { x = data.items(cell), out = data.output(cell.type, cell.n),
        at = data.formula("i32", cell.n,
          { "(i + uniform<u32>(3, i) % reach) % n", reach = cell.reach, n = cell.n }) }
    end,
    call = function(d) d.x:gather(d.at, { base = 0 }):copy { out = d.out } end,
    cub = "for_each_index(n, [=] __device__(Size i) { out[i] = x[at[i]]; });",
    numpy = [[np.take(x, at, out=out, mode="clip")]] },

  { name = "differences", about = "`adjacent_difference`", types = types.numbers,
    data = function(cell) return { x = data.items(cell), out = data.output(cell.type, cell.n) } end,
    call = function(d) d.x:adjacent_difference { out = d.out } end,
    cub = "CUB(DeviceAdjacentDifference::SubtractLeftCopy, x, out, n, cuda::std::minus<T>{});",
    numpy = operators.numbers_only "out[0] = x[0]; np.subtract(x[1:], x[:-1], out=out[1:])" },

  { name = "copy", about = "copy a buffer",
    data = function(cell) return { x = data.items(cell), out = data.output(cell.type, cell.n) } end,
    call = function(d) d.x:copy { out = d.out } end,
    cub = "check(cudaMemcpyAsync(out, x, x_size * sizeof(T), cudaMemcpyDeviceToDevice));",
    numpy = "out[:] = x" },
}
