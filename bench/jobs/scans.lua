local data = require "bench.data"
local operators = require "bench.jobs.operators"
local types = require "bench.types"

local WIDENED = { u8 = "u32", i16 = "i32" }

return {
  { name = "running_sum", about = "`scan`, by sum", types = types.numbers,
    data = function(cell)
      return { x = data.items(cell),
        out = data.output(WIDENED[cell.type] or cell.type, cell.n, { inexact = true }) }
    end,
    call = function(d) d.x:scan { out = d.out } end,
    cub = [[
      using Total = std::remove_pointer_t<decltype(+out)>;
      if constexpr (sizeof(Total) == sizeof(T))
        CUB(DeviceScan::InclusiveSum, x, out, n);
      else
        CUB(DeviceScan::InclusiveScanInit, x, out, cuda::std::plus<>{}, Total{}, n);]],
    numpy = [[
      is_exact = is_checking and x.dtype.kind == "f"
      np.cumsum(x, dtype="f8" if is_exact else out.dtype, out=out)]] },

  { name = "scan", about = "`scan` by an operator", types = types.all,
    data = function(cell)
      return { x = data.items(cell), add = operators.add(cell.type),
        out = data.output(cell.type, cell.n, { inexact = true }) }
    end,
    call = function(d) d.x:scan(d.add, { out = d.out }) end,
    cub = "CUB(DeviceScan::InclusiveScan, x, out, add, n);" },

  { name = "scan_by_key", about = "`scan_by_key`", types = types.all,
    draws = { run = { 2, 10, 300, 100000 } },
    data = function(cell)
      return { keys = data.items(cell, { type = "u32" }), add = operators.add(cell.type),
        x = data.items(cell, { shape = "uniform" }),
        out = data.output(cell.type, cell.n, { inexact = true }) }
    end,
    call = function(d) d.keys:scan_by_key(d.x, d.add, { out = d.out }) end,
    cub = "CUB(DeviceScan::InclusiveScanByKey, keys, x, out, add, n);",
    numpy = operators.numbers_only "out[:] = scan_from(x, run_starts(keys))" },
}
