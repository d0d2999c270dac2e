local gp = require "gpuprim"
local data = require "bench.data"
local operators = require "bench.jobs.operators"
local types = require "bench.types"

local WIDENED = { u8 = "u64", i16 = "i64", u32 = "u64" }
-- Whole numbers below these, or floats below 1.
local TOPS = { u8 = 256, i16 = 30000, i32 = 1000000 }

local function samples(cell)
  local top = TOPS[cell.type] or 1
  local source = cell.crowded and "f64 u = uniform<f32>(1, i); return u * u * u * u * top;"
    or "uniform<f32>(1, i) * f64(top)"
  return data.formula(cell.type, cell.n, { source, top = top }), top
end

-- CUB counts faster in 32 bits, so its counts are widened only to be checked.
local WIDEN_COUNTS = [[
  if (is_checking) for_each_index(out_size, [=] __device__(i64 k) { out[k] = counts[k]; });]]

return {
  { name = "sum", about = "`sum`", types = types.numbers,
    data = function(cell)
      return { x = data.items(cell),
        out = data.output(WIDENED[cell.type] or cell.type, 1, { inexact = true }) }
    end,
    call = function(d) d.x:sum { out = d.out } end,
    cub = "CUB(DeviceReduce::Sum, x, out, n);",
    numpy = "out[0] = x.sum(dtype=out.dtype)" },

  { name = "reduce", about = "`reduce` by an operator", types = types.all,
    data = function(cell)
      return { x = data.items(cell), add = operators.add(cell.type),
        out = data.output(cell.type, 1, { inexact = true }) }
    end,
    call = function(d) d.x:reduce(d.add, { out = d.out }) end,
    cub = "CUB(DeviceReduce::Reduce, x, out, n, add, T{});",
    numpy = operators.numbers_only "out[0] = np.add.reduce(x, dtype=x.dtype)" },

  { name = "dot", about = "a sum of products, through `zip` and `map`", types = { "f32", "f64" },
    data = function(cell)
      return { a = data.items(cell), b = data.items(cell, { seed = 10 }),
        out = data.output(cell.type, 1, { inexact = true }) }
    end,
    call = function(d)
      gp.zip { a = d.a, b = d.b }:map("x.a * x.b", d.out.type):sum { out = d.out }
    end,
    cub = [[
      CUB(DeviceReduce::TransformReduce, thrust::counting_iterator<Size>(0), out, n,
          cuda::std::plus<>{}, [=] __host__ __device__(Size i) -> T { return a[i] * b[i]; },
          T{});]],
    numpy = "out[0] = (a * b).sum()" },

  { name = "argmin", about = "`argmin`, read on the host", types = types.numbers,
    data = function(cell) return { x = data.items(cell), answer = data.output("i64", 1) } end,
    call = function(d) return (d.x:argmin { base = 0 }) end,
    cub = [[
      T *least = scratch.array<T>(1);
      CUB(DeviceReduce::ArgMin, x, least, answer, x_size);
      read_back(answer);]],
    numpy = "answer[0] = x.argmin()" },

  { name = "find", about = "`find`, read on the host", types = types.numbers,
    draws = { place = { 0.01, 0.3, 0.9 } },
    data = function(cell)
      local at = math.floor(cell.n * cell.place)
      return { x = data.formula(cell.type, cell.n, { "i < at ? i % 100 : 100", at = at }),
        passes = data.operator(cell.type, "x", "bool", "return x > 99;"),
        answer = data.output("i64", 1) }
    end,
    call = function(d) return (d.x:find(d.passes, { base = 0 })) end,
    cub = "CUB(DeviceFind::FindIf, x, answer, passes, n); read_back(answer);",
    numpy = "answer[0] = (x > 99).argmax()" },

  { name = "histogram", about = "`histogram` in equal bins",
    types = { "u8", "i16", "i32", "f32", "f64" },
    draws = { bins = { 16, 256, 256, 4096, 65536 }, crowded = { false, false, true } },
    data = function(cell)
      local x, top = samples(cell)
      local bins = cell.type == "u8" and math.min(cell.bins, 256) or cell.bins
      return { x = x, top = data.number(TOPS[cell.type] and "i32" or cell.type, top),
        out = data.output("i64", bins) }
    end,
    call = function(d) d.x:histogram { bins = #d.out, range = { 0, d.top.value }, out = d.out } end,
    cub = [[
      u32 *counts = scratch.array<u32>(out_size);
      CUB(DeviceHistogram::HistogramEven, x, counts, int(out_size) + 1, top * 0, top, n);]]
      .. WIDEN_COUNTS,
    numpy = [[
      bins = x * out.size if x.dtype.kind == "f" else x.astype(np.int64) * out.size // top
      out[:] = np.bincount(bins.astype(np.intp, copy=False), minlength=out.size)]] },

  { name = "histogram_edges", about = "`histogram` between edges", types = { "i32", "f32", "f64" },
    draws = { bins = { 10, 100, 1000 } },
    data = function(cell)
      local x, top = samples(cell)
      return { x = x, out = data.output("i64", cell.bins),
        edges = data.formula(cell.type, cell.bins + 1,
          { "f64(i) * i / (bins * bins) * top", bins = cell.bins, top = top }) }
    end,
    call = function(d) d.x:histogram { edges = d.edges, out = d.out } end,
    cub = [[
      u32 *counts = scratch.array<u32>(out_size);
      CUB(DeviceHistogram::HistogramRange, x, counts, int(edges_size), edges, n);]] .. WIDEN_COUNTS,
    numpy = "out[:] = np.histogram(x, edges)[0]" },
}
