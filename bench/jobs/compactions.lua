local data = require "bench.data"
local operators = require "bench.jobs.operators"
local types = require "bench.types"

local SHARES, RUNS = { 0.01, 0.1, 0.5, 0.7, 0.99 }, { 1, 4, 30, 300, 10000 }

local function filled(type, cell) return data.output(type, cell.n, { filled = "count" }) end

local function selecting(cell)
  return { x = data.items(cell), out = filled(cell.type, cell), count = data.output("i64", 1),
    limit = data.number(types.key(cell.type), types.quantile(cell.type, cell.share)),
    passes = data.operator(cell.type, "x", "bool", "return x$ < limit;") }
end

local function by_key(cell)
  return { keys = data.items(cell, { type = "u32" }), x = data.items(cell, { shape = "uniform" }),
    keys_out = filled("u32", cell), out = filled(cell.type, cell), count = data.output("i64", 1) }
end

return {
  { name = "select", about = "`select` by a predicate", types = types.all,
    draws = { share = SHARES }, data = selecting,
    call = function(d)
      d.x:select({ d.passes, limit = d.limit }, { out = d.out, count = d.count })
    end,
    cub = "CUB(DeviceSelect::If, x, out, count, x_size, passes);",
    numpy = "out = np.compress(key(x) < limit, x); count[0] = out.size" },

  { name = "select_flagged", about = "`select` by flags", types = types.all,
    draws = { share = SHARES },
    data = function(cell)
      return { x = data.items(cell), out = filled(cell.type, cell), count = data.output("i64", 1),
        flags = data.formula("bool", cell.n, { "uniform<f32>(4, i) < share", share = cell.share }) }
    end,
    call = function(d) d.x:select(d.flags, { out = d.out, count = d.count }) end,
    cub = "CUB(DeviceSelect::Flagged, x, flags, out, count, x_size);",
    numpy = "out = np.compress(flags, x); count[0] = out.size" },

  -- CUB leaves the rest in reverse at the end of `out`, which is less than we are asked for.
  { name = "partition", about = "`partition`", types = types.all, draws = { share = SHARES },
    data = function(cell)
      local d = selecting(cell)
      d.rest = data.output(cell.type, cell.n, { filled = "rest_count" })
      d.rest_count = data.output("i64", 1)
      return d
    end,
    call = function(d)
      d.x:partition({ d.passes, limit = d.limit },
        { out = { d.out, d.rest }, count = { d.count, d.rest_count } })
    end,
    cub = [[
      CUB(DevicePartition::If, x, out, count, n, passes);
      if (is_checking)
        for_each_index(n, [=] __device__(Size k) {
          *rest_count = n - *count;
          rest[k] = out[n - 1 - k];
        });]],
    numpy = [[
      passed = key(x) < limit
      out, rest = np.compress(passed, x), np.compress(~passed, x)
      count[0], rest_count[0] = out.size, rest.size]] },

  { name = "unique", about = "`unique`", types = types.all, draws = { run = RUNS },
    data = function(cell)
      return { x = data.items(cell), equal = operators.equal(cell.type),
        out = filled(cell.type, cell), count = data.output("i64", 1) }
    end,
    call = function(d)
      d.x:unique { equal = operators.for_structs(d.x, d.equal), out = d.out, count = d.count }
    end,
    cub = "CUB(DeviceSelect::Unique, x, out, count, x_size);",
    numpy = "out = x[run_starts(key(x))]; count[0] = out.size" },

  { name = "unique_by_key", about = "`unique_by_key`", types = types.all, draws = { run = RUNS },
    data = by_key,
    call = function(d)
      d.keys:unique_by_key(d.x, { out = { d.keys_out, d.out }, count = d.count })
    end,
    cub = "CUB(DeviceSelect::UniqueByKey, keys, x, keys_out, out, count, n);",
    numpy = "at = run_starts(keys); keys_out, out, count[0] = keys[at], x[at], at.size" },

  { name = "run_lengths", about = "`run_lengths`", types = types.numbers, draws = { run = RUNS },
    data = function(cell)
      return { x = data.items(cell), out = filled(cell.type, cell), lengths = filled("i32", cell),
        count = data.output("i64", 1) }
    end,
    call = function(d) d.x:run_lengths { out = { d.out, d.lengths }, count = d.count } end,
    cub = "CUB(DeviceRunLengthEncode::Encode, x, out, lengths, count, n);",
    numpy = [[
      at = run_starts(x)
      out, lengths, count[0] = x[at], np.diff(at, append=x.size), at.size]] },

  { name = "reduce_by_key", about = "`reduce_by_key`", types = types.all, draws = { run = RUNS },
    data = function(cell)
      local d = by_key(cell)
      d.add, d.out.inexact = operators.add(cell.type), types.is_float(cell.type)
      return d
    end,
    call = function(d)
      d.keys:reduce_by_key(d.x, d.add, { out = { d.keys_out, d.out }, count = d.count })
    end,
    cub = "CUB(DeviceReduce::ReduceByKey, keys, keys_out, x, out, count, add, n);",
    numpy = operators.numbers_only [[
      at = run_starts(keys)
      keys_out, out, count[0] = keys[at], np.add.reduceat(x, at, dtype=x.dtype), at.size]] },
}
