local gp = require "gpuprim"
local data = require "bench.data"
local operators = require "bench.jobs.operators"
local types = require "bench.types"

local function merging(cell)
  local first = math.max(math.floor(cell.n * (cell.share or 0.5)), 1)
  return { a = data.items(cell, { shape = "sorted", n = first }),
    b = data.items(cell, { shape = "sorted", n = cell.n - first, seed = 10 }),
    less = operators.less(cell.type), out = data.output(cell.type, cell.n) }, first
end

local function searching(shape)
  return function(cell)
    return { sorted = data.items(cell, { shape = "sorted", n = cell.among or cell.n }),
      needles = data.items(cell, { shape = shape, seed = 10 }), less = operators.less(cell.type),
      out = data.output("i32", cell.n) }
  end
end

local function search(d)
  d.sorted:lower_bound(d.needles,
    { less = operators.for_structs(d.sorted, d.less), base = 0, out = d.out })
end

local SEARCH = "CUB(DeviceFind::%s, sorted, Size(sorted_size), needles, n, out, less);"
local SEARCHSORTED = "out = np.searchsorted(key(sorted), key(needles))"
local SEARCHED = { "u32", "f32", "i64", "f64", "s16" }

return {
  { name = "merge", about = "`merge`", types = types.all, draws = { share = { 0.5, 0.5, 0.02 } },
    data = merging,
    call = function(d)
      d.a:merge(d.b, { less = operators.for_structs(d.a, d.less), out = d.out })
    end,
    cub = "CUB(DeviceMerge::MergeKeys, a, a_size, b, b_size, out, less);",
    numpy = [[both = np.concatenate((a, b)); out = both[np.argsort(key(both), kind="stable")] ]] },

  { name = "merge_by_key", about = "`merge_by_key`", types = types.numbers,
    draws = { share = { 0.5, 0.5, 0.02 } },
    data = function(cell)
      local d, first = merging(cell)
      d.a_values = data.formula("u32", first, "i")
      d.b_values = data.formula("u32", cell.n - first, "~i")
      d.values = data.output("u32", cell.n)
      return d
    end,
    call = function(d)
      gp.merge_by_key(d.a, d.a_values, d.b, d.b_values, { out = { d.out, d.values } })
    end,
    cub = [[
      CUB(DeviceMerge::MergePairs, a, a_values, a_size, b, b_values, b_size, out, values, less);]],
    numpy = [[
      both = np.concatenate((a, b))
      order = np.argsort(both, kind="stable")
      out, values = both[order], np.concatenate((a_values, b_values))[order] ]] },

  { name = "search", about = "`lower_bound` of random needles", types = SEARCHED,
    draws = { among = { 100, 5000, 1000000, 30000000 } },
    data = searching "uniform", call = search,
    cub = SEARCH:format "LowerBound", numpy = SEARCHSORTED },

  { name = "search_sorted", about = "`lower_bound` of sorted needles", types = SEARCHED,
    draws = { among = { 5000, 1000000, 30000000 } },
    data = searching "sorted", call = search,
    cub = { SEARCH:format "LowerBound", SEARCH:format "LowerBoundSortedValues" },
    numpy = SEARCHSORTED },
}
