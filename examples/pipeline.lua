-- Summarises a sensor's readings with a task flow. The tasks are written in order; the flow runs
-- those that do not depend on each other side by side, and moves data to the CPU where it must.
--
--   lua5.4 examples/pipeline.lua --dot | dot -Tsvg > flow.svg
local gp = require "gpuprim"

local N, BINS = 20000, 8

math.randomseed(1)
local readings, summary = {}, { 0, 0, 0 }
for k = 1, N do
  readings[k] = math.random(-20, 1100)
end

local flow = gp.flow()
local Raw, Summary = flow:data(readings, "i32"), flow:data(summary, "i64")
local Smooth, Sorted = flow:empty("i32", N), flow:empty("i32", N)
local Counts, Total = flow:empty("i64", BINS), flow:empty("i64", 1)

flow:task { name = "clamp", Raw:rw(), function(raw)
  raw:map("clamp(x, 0, 1023)"):copy { out = raw }
end }
flow:task { name = "smooth", Raw:read(), Smooth:write(), function(raw, smooth)
  raw:map({ "(x + raw[max(i - 1, 0)]) / 2", raw = raw }):copy { out = smooth }
end }
flow:task { name = "total", Raw:read(), Total:write(), function(raw, total)
  raw:sum { out = total }
end }
flow:task { name = "sort", Smooth:read(), Sorted:write(), function(smooth, sorted)
  smooth:sort { out = sorted }
end }
flow:task { name = "histogram", Smooth:read(), Counts:write(), function(smooth, counts)
  smooth:histogram { bins = BINS, range = { 0, 1024 }, out = counts }
end }
flow:task { name = "report", on = "cpu",
  Total:read(), Sorted:read(), Counts:read(), Summary:write(),
  function(total, sorted, counts, out)
    out:set { total[1], sorted[N / 2], counts[BINS] }
  end,
}
flow:finish() -- `readings` and `summary` now hold what the tasks wrote

if arg[1] == "--dot" then
  io.write(flow:dot())
else
  print(("%d readings on %s: total %d, median %d, and %d in the top bin")
    :format(N, gp.device().name, summary[1], summary[2], summary[3]))
end

-- The same in plain Lua.
math.randomseed(1)
local total, top, smooth = 0, 0, {}
for k = 1, N do
  assert(readings[k] == math.max(0, math.min(math.random(-20, 1100), 1023)), "wrong reading")
  smooth[k] = math.floor((readings[k] + readings[math.max(k - 1, 1)]) / 2)
  total, top = total + readings[k], top + (smooth[k] >= 1024 - 1024 / BINS and 1 or 0)
end
table.sort(smooth)
assert(summary[1] == total and summary[2] == smooth[N / 2] and summary[3] == top, "wrong summary")
