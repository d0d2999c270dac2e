local data = require "bench.data"
local operators = require "bench.jobs.operators"
local types = require "bench.types"

local DRAWS = {
  length = { 4, 20, 100, 300, 1000, 4096, 30000, 1000000 },
  layout = { "regular", "ragged", "skewed" },
}

local SORT = [[
  CUB(DeviceSegmented%s, x, out, int(x_size), int(offsets_size - 1), offsets, offsets + 1);]]
local SORT_PAIRS = [[
  CUB(DeviceSegmented%s, x, out, values, values_out, int(x_size), int(offsets_size - 1), offsets,
      offsets + 1);]]

local function sorting(cell)
  return { x = data.items(cell), offsets = data.offsets(cell),
    out = data.output(cell.type, cell.n) }
end

return {
  { name = "segmented_reduce", about = "`segmented_reduce`", types = types.all, draws = DRAWS,
    data = function(cell)
      local offsets, count = data.offsets(cell)
      return { x = data.items(cell), offsets = offsets, add = operators.add(cell.type),
        out = data.output(cell.type, count, { inexact = true }) }
    end,
    call = function(d)
      d.zero = d.zero or d.out[1]
      d.x:segmented_reduce(d.offsets, d.add, { out = d.out, init = d.zero })
    end,
    cub = "CUB(DeviceSegmentedReduce::Reduce, x, out, out_size, offsets, offsets + 1, add, T{});",
    numpy = operators.numbers_only [[
      np.add.reduceat(x, offsets[:-1], out=out)
      out[offsets[:-1] == offsets[1:] ] = 0]] },

  { name = "segmented_scan", about = "`segmented_scan`", types = types.all, draws = DRAWS,
    data = function(cell)
      return { x = data.items(cell), offsets = data.offsets(cell), add = operators.add(cell.type),
        out = data.output(cell.type, cell.n, { inexact = true }) }
    end,
    call = function(d) d.x:segmented_scan(d.offsets, d.add, { out = d.out }) end,
    cub = [[
      CUB(DeviceSegmentedScan::InclusiveSegmentedScan, x, out, offsets, offsets + 1,
          offsets_size - 1, add);]],
    numpy = operators.numbers_only "out[:] = scan_from(x, offsets[:-1])" },

  { name = "segmented_sort", about = "`segmented_sort`", types = types.numbers, draws = DRAWS,
    data = sorting,
    call = function(d) d.x:segmented_sort(d.offsets, { out = d.out }) end,
    cub = { SORT:format "Sort::StableSortKeys", SORT:format "RadixSort::SortKeys" },
    numpy = function(cell)
      if (cell.layout or "regular") == "regular" and cell.n % cell.length == 0 then
        return "out = np.sort(x.reshape(offsets.size - 1, -1)).ravel()"
      end
      return cell.length < 1000 and "out = x[np.lexsort((x, segment_of(offsets)))]" or [[
        for first, end in zip(offsets[:-1], offsets[1:]):
            out[first:end] = np.sort(x[first:end])]]
    end },

  { name = "segmented_sort_pairs", about = "`segmented_sort` with values",
    types = { "u32", "f32", "i64" }, draws = DRAWS,
    data = function(cell)
      local d = sorting(cell)
      d.values, d.values_out = data.formula("u32", cell.n, "i"), data.output("u32", cell.n)
      return d
    end,
    call = function(d)
      d.x:segmented_sort(d.offsets, { values = d.values, out = { d.out, d.values_out } })
    end,
    cub = { SORT_PAIRS:format "Sort::StableSortPairs", SORT_PAIRS:format "RadixSort::SortPairs" },
    numpy = [[
      order = np.lexsort((x, segment_of(offsets)))
      out, values_out = x[order], values[order] ]] },
}
