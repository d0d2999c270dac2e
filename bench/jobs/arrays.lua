local gp = require "gpuprim"
local data = require "bench.data"
local types = require "bench.types"

local FLOATS, WIDTH = { "f32", "f64" }, 4096

local function two_inputs(cell)
  return { a = data.items(cell), b = data.items(cell, { seed = 10 }),
    out = data.output(cell.type, cell.n) }
end

local function whole_rows(cell)
  local n = cell.n // WIDTH * WIDTH
  return { a = data.items(cell, { n = n }), out = data.output(cell.type, n),
    width = data.number("i64", WIDTH) }
end

local function total_of(type)
  return function(cell)
    return { x = data.items(cell), out = data.output(type or cell.type, 1, { inexact = true }) }
  end
end

-- Each gives the count of item i, and how many items it takes to make about n results.
local COUNTS = {
  ones = { "1", 1 },
  small = { "i % 2 ? 4 - uniform<u32>(1, i - 1) % 5 : uniform<u32>(1, i) % 5", 2 },
  sparse = { "i % 100 == 7", 1 },
  large = { "1000", 1000 },
  one_huge = { "i == 999 ? n / 2 : i % 2", 1 },
}

local function set_job(name, algorithm, numpy)
  return { name = name, about = ("`%s`"):format(name), types = { "u32", "i64" },
    data = function(cell)
      local function side(seed)
        return data.formula(cell.type, cell.n // 2,
          { "2 * i + uniform<u32>(seed, i) % 2", seed = seed })
      end
      return { a = side(1), b = side(2), count = data.output("i64", 1),
        out = data.output(cell.type, cell.n, { filled = "count" }) }
    end,
    call = function(d) gp[name](d.a, d.b, { out = d.out, count = d.count }) end,
    cub = ([[
      FromScratch memory{scratch};
      const i64 length =
        thrust::%s(thrust::cuda::par_nosync(memory), a, a + a_size, b, b + b_size, out) - out;
      if (is_checking) for_each_index(1, [=] __device__(int) { count[0] = length; });]])
      :format(algorithm),
    numpy = ("out = np.%s; count[0] = out.size"):format(numpy) }
end

return {
  { name = "add", about = "`a + b`", types = types.numbers, data = two_inputs,
    call = function(d)
      d.out:free()
      d.out = d.a + d.b
    end,
    cub = [[
      CUB(DeviceTransform::Transform, cuda::std::make_tuple(a, b), out, n,
          [] __host__ __device__(T p, T q) -> T { return p + q; });]],
    numpy = "out = a + b" },

  { name = "concat", about = "a copy of a `concat`", types = types.all,
    data = function(cell)
      return { a = data.items(cell, { n = cell.n // 3 }), out = data.output(cell.type, cell.n),
        b = data.items(cell, { n = cell.n - cell.n // 3, seed = 10 }) }
    end,
    call = function(d) gp.concat { d.a, d.b }:copy { out = d.out } end,
    cub = [[
      check(cudaMemcpyAsync(out, a, a_size * sizeof(T), cudaMemcpyDeviceToDevice));
      check(cudaMemcpyAsync(out + a_size, b, b_size * sizeof(T), cudaMemcpyDeviceToDevice));]],
    numpy = "np.concatenate((a, b), out=out)" },

  { name = "grid_stencil", about = "a four-point `stencil`", types = FLOATS, data = whole_rows,
    call = function(d)
      d.a:stencil("(at(-1) + at(1) + at(0, -1) + at(0, 1)) / 4", { width = WIDTH })
        :copy { out = d.out }
    end,
    cub = [[
      const int w = width, cells = a_size;
      for_each_index(cells, [=] __device__(int i) {
        const int x = i % w;
        out[i] = (a[i - (x > 0)] + a[i + (x < w - 1)] + a[i < w ? i : i - w]
                  + a[i + w < cells ? i + w : i]) / 4;
      });]],
    numpy = [[
      g = np.pad(a.reshape(-1, width), 1, "edge")
      out = ((g[1:-1, :-2] + g[1:-1, 2:] + g[:-2, 1:-1] + g[2:, 1:-1]) / 4).ravel()]] },

  { name = "transpose", about = "a copy of a `transpose`", types = types.numbers, data = whole_rows,
    call = function(d) d.a:transpose(WIDTH):copy { out = d.out } end,
    cub = [[
      const int w = width, h = a_size / width;
      for_each_index(int(a_size), [=] __device__(int i) { out[i] = a[i % h * w + i / h]; });]],
    numpy = "out.reshape(width, -1)[:] = a.reshape(-1, width).T" },

  { name = "dot_call", about = "`dot`", types = FLOATS,
    data = function(cell)
      return { a = data.items(cell), b = data.items(cell, { seed = 10 }),
        out = data.output(cell.type, 1, { inexact = true }) }
    end,
    call = function(d) d.a:dot(d.b, { out = d.out }) end,
    cub = [[
      CUB(DeviceReduce::TransformReduce, thrust::counting_iterator<Size>(0), out, n,
          cuda::std::plus<T>{},
          [=] __host__ __device__(Size i) -> T { return a[i] * b[i]; }, T{});]],
    numpy = "out[0] = (a * b).sum()" },

  { name = "mean", about = "`mean`", types = FLOATS, data = total_of "f64",
    call = function(d) d.x:mean { out = d.out } end,
    cub = [[
      CUB(DeviceReduce::Reduce, x, out, n, cuda::std::plus<f64>{}, 0.0);
      for_each_index(1, [=] __device__(int) { out[0] /= n; });]],
    numpy = [[out[0] = x.mean(dtype="f8")]] },

  { name = "variance", about = "`variance`", types = FLOATS, data = total_of "f64",
    call = function(d) d.x:variance { out = d.out } end,
    cub = [[
      f64 *const sum = scratch.array<f64>(1);
      CUB(DeviceReduce::Reduce, x, sum, n, cuda::std::plus<f64>{}, 0.0);
      const f64 share = 1.0 / n;
      CUB(DeviceReduce::TransformReduce, x, out, n, cuda::std::plus<f64>{},
          [=] __host__ __device__(T p) -> f64 {
            return (p - *sum * share) * (p - *sum * share) * share;
          }, 0.0);]],
    numpy = [[out[0] = x.var(dtype="f8")]] },

  { name = "expand", about = "`expand`", types = { "i32" },
    draws = { counts = { "ones", "small", "sparse", "large", "one_huge" } },
    data = function(cell)
      local source, each = table.unpack(COUNTS[cell.counts or "small"])
      return { counts = data.formula(cell.type, cell.n // each // 2 * 2,
          { "(void)n; return " .. source .. ";", n = cell.n }),
        out = data.output("i64", cell.n, { filled = "count" }), count = data.output("i64", 1) }
    end,
    call = function(d) gp.expand(d.counts, { out = d.out, count = d.count, base = 0 }) end,
    cub = [[
      i32 *const ends = scratch.array<i32>(counts_size);
      const int owners = counts_size;
      CUB(DeviceScan::InclusiveSum, counts, ends, owners);
      for_each_index(int(out_size), [=] __device__(int k) {
        if (k == 0) count[0] = ends[owners - 1];
        if (k >= ends[owners - 1]) return;
        int low = 0;
        for (int high = owners; low < high;) {
          const int middle = low + (high - low) / 2;
          if (ends[middle] <= k) low = middle + 1; else high = middle;
        }
        out[k] = low;
      });]],
    numpy = "out = np.repeat(np.arange(counts.size), counts); count[0] = out.size" },

  set_job("union", "set_union", "union1d(a, b)"),
  set_job("intersection", "set_intersection", "intersect1d(a, b, assume_unique=True)"),
  set_job("difference", "set_difference", "setdiff1d(a, b, assume_unique=True)"),
  set_job("symmetric_difference", "set_symmetric_difference", "setxor1d(a, b, assume_unique=True)"),

  -- No rival is exact. These two only check the results, and stay out of the sweep.
  { name = "exact_sum", about = "an exact `sum`", data = total_of(),
    call = function(d) d.x:sum { exact = true, out = d.out } end,
    cub = "CUB(DeviceReduce::Reduce, x, out, n, cuda::std::plus<f64>{}, 0.0);",
    numpy = [[out[0] = x.sum(dtype="f8")]] },

  { name = "exact_scan", about = "an exact `scan`",
    data = function(cell)
      return { x = data.items(cell), out = data.output(cell.type, cell.n, { inexact = true }) }
    end,
    call = function(d) d.x:scan { exact = true, out = d.out } end,
    cub = "CUB(DeviceScan::InclusiveScanInit, x, out, cuda::std::plus<f64>{}, 0.0, n);",
    numpy = [[out = np.cumsum(x, dtype="f8")]] },
}
