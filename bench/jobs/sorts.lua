local data = require "bench.data"
local operators = require "bench.jobs.operators"
local types = require "bench.types"

local DRAWS = {
  shape = { "uniform", "uniform", "uniform", "cells", "few", "zipf", "normal", "binades", "sorted",
    "nearly_sorted" },
}

local function sorting(cell)
  return { x = data.items(cell), out = data.output(cell.type, cell.n) }
end

local STABLE_ORDER = [[order = np.argsort(key(x), kind="stable"); ]]

return {
  { name = "sort", about = "`sort` of numbers", types = types.numbers, draws = DRAWS,
    data = sorting,
    call = function(d) d.x:sort { out = d.out } end,
    cub = "CUB(DeviceRadixSort::SortKeys, x, out, n);",
    numpy = [[out = np.sort(x, kind="stable" if x.itemsize < 2 else None)]] },

  { name = "sort_counted", about = "`sort` of a few live items in a large buffer",
    data = function(cell)
      local d = sorting(cell)
      d.count = data.formula("i32", 1, { "live", live = cell.live })
      return d
    end,
    call = function(d) d.x:first(d.count):sort { out = d.out } end,
    cub = [[
      i32 live = 0;
      check(cudaMemcpy(&live, count, sizeof live, cudaMemcpyDeviceToHost));
      CUB(DeviceRadixSort::SortKeys, x, out, live);]] },

  { name = "sort_pairs", about = "`sort_by_key`", types = types.numbers, draws = DRAWS,
    data = function(cell)
      local d = sorting(cell)
      d.values, d.values_out = data.formula("u32", cell.n, "~i"), data.output("u32", cell.n)
      return d
    end,
    call = function(d) d.x:sort_by_key(d.values, { out = { d.out, d.values_out } }) end,
    cub = "CUB(DeviceRadixSort::SortPairs, x, out, values, values_out, n);",
    numpy = STABLE_ORDER .. "out, values_out = x[order], values[order]" },

  { name = "argsort", about = "`argsort`", types = types.numbers, draws = DRAWS,
    data = function(cell) return { x = data.items(cell), out = data.output("i32", cell.n) } end,
    call = function(d) d.x:argsort { base = 0, out = d.out } end,
    cub = [[
      T *keys = scratch.array<T>(n);
      i32 *offsets = scratch.array<i32>(n);
      for_each_index(n, [=] __device__(Size i) { offsets[i] = i32(i); });
      CUB(DeviceRadixSort::SortPairs, x, keys, offsets, out, n);]],
    numpy = STABLE_ORDER .. "out = order" },

  { name = "sort_structs", about = "`sort` of structs by a field", types = types.structs,
    draws = DRAWS, data = sorting,
    call = function(d) d.x:sort { by = "key", out = d.out } end,
    cub = [[
      f32 *keys = scratch.array<f32>(n), *sorted = scratch.array<f32>(n);
      u32 *offsets = scratch.array<u32>(n), *order = scratch.array<u32>(n);
      for_each_index(n, [=] __device__(Size i) { keys[i] = x[i].key, offsets[i] = u32(i); });
      CUB(DeviceRadixSort::SortPairs, keys, sorted, offsets, order, n);
      for_each_index(n, [=] __device__(Size i) { out[i] = x[order[i] ]; });]],
    numpy = STABLE_ORDER .. "out = x[order]" },

  { name = "sort_fields", about = "`argsort` by two columns",
    data = function(cell)
      return { city = data.formula(cell.type, cell.n, "uniform<u32>(1, i) % 50000"),
        year = data.formula(cell.type, cell.n, "1900 + uniform<u32>(2, i) % 130"),
        out = data.output("i32", cell.n) }
    end,
    call = function(d) d.city:argsort { by = { d.city, d.year }, base = 0, out = d.out } end,
    cub = [[
      u64 *keys = scratch.array<u64>(n), *sorted = scratch.array<u64>(n);
      i32 *offsets = scratch.array<i32>(n);
      for_each_index(n, [=] __device__(Size i) {
        keys[i] = u64(city[i]) << 32 | year[i], offsets[i] = i32(i);
      });
      CUB(DeviceRadixSort::SortPairs, keys, sorted, offsets, out, n);]] },

  { name = "sort_less", about = "`sort` with `less`", types = types.all, draws = DRAWS,
    data = function(cell)
      local d = sorting(cell)
      d.less = operators.less(cell.type)
      return d
    end,
    call = function(d) d.x:sort { less = d.less, out = d.out } end,
    cub = "CUB(DeviceMergeSort::StableSortKeysCopy, x, out, n, less);",
    numpy = STABLE_ORDER .. "out = x[order]" },

  -- DeviceTopK leaves its results in no order, and may pick any of equal keys. So they are sorted
  -- afterwards, which is not timed if the cell is `unsorted`, and only the keys are checked.
  { name = "topk", about = "`topk`", types = types.numbers,
    draws = { k = { 1, 10, 100, 1000, 50000 }, shape = { "uniform", "normal", "zipf", "sorted" } },
    data = function(cell)
      local k = math.min(cell.k, cell.n // 2)
      return { x = data.items(cell), out = data.output(cell.type, k),
        positions = data.output("i32", k, { unchecked = true }),
        sorts = data.number("bool", not cell.unsorted) }
    end,
    call = function(d) d.x:topk(#d.out, { out = { d.out, d.positions } }) end,
    cub = [[
      namespace execution = cuda::execution;
      T *best = scratch.array<T>(out_size);
      i32 *offsets = scratch.array<i32>(out_size);
      CUB(DeviceTopK::MaxPairs, x, best, thrust::counting_iterator<i32>(0), offsets, n,
          Size(out_size), cuda::std::execution::env{execution::require(
              execution::determinism::not_guaranteed, execution::output_ordering::unsorted)});
      if (is_checking || (sorts && out_size > 1))
        CUB(DeviceRadixSort::SortPairsDescending, best, out, offsets, positions, int(out_size));]],
    numpy = "out = np.sort(x[np.argpartition(x, -out.size)[-out.size:] ])[::-1]" },
}
