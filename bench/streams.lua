-- The cases about graphs, flows and uploads, in the form of cases.lua. Most come in pairs that must
-- give the same results.
local gp = require "gpuprim"

local cases = {}

--- Eleven primitives, each of which feeds a later one or the result.
function cases.frame_of_calls(n, make)
  local x = make("random_u32", n)
  local function items() return gp.buffer("u32", n) end
  local function one() return gp.buffer("i64", 1) end
  local cells, chosen, sorted = items(), items(), items()
  local distinct, gaps, sums = items(), items(), items()
  local chosen_count, distinct_count, total, widest, odd = one(), one(), one(), one(), one()
  local starts, bins = gp.buffer("i64", 64), gp.buffer("i64", 64)
  local function call()
    x:map("x % 1024"):copy { out = cells }
    local kept = cells:select("x % 3 != 0", { out = chosen, count = chosen_count })
    local ordered = kept:sort { out = sorted }
    local keys = ordered:unique { out = distinct, count = distinct_count }
    keys:adjacent_difference({ out = gaps }):max { out = widest }
    ordered:scan({ out = sums }):sum { out = total }
    keys:count("x % 2 == 1", { out = odd })
    ordered:lower_bound(gp.range(0, 1023, 16), { out = starts })
    kept:histogram { bins = 64, range = { 0, 1024 }, out = bins }
  end
  return { reads = { x }, writes = { total, widest, odd, starts, bins }, call = call }
end

local function recorded(plain)
  return function(n, make)
    local case = plain(n, make)
    local graph = gp.record(case.call)
    case.call = function() graph:launch() end
    return case
  end
end

cases.frame_as_graph = recorded(cases.frame_of_calls)

-- Neither of these fills a GPU. The first takes about ten times as long as the second.

local function iterate(x, out)
  local hash = "u32 h = x; for (i32 k = 0; k < rounds; k++) h = (h ^ h >> 15) * 69069; return h;"
  x:map({ hash, rounds = gp.i32(1 << 12) }):copy { out = out }
end

local function sort(x, out) x:sort { out = out } end

local function four_tasks(run, work)
  return function(n, make)
    local x, inputs, outputs = make("random_u32", 4 * n), {}, {}
    for k = 1, 4 do
      inputs[k], outputs[k] = x:slice((k - 1) * n + 1, k * n):copy(), gp.buffer("u32", n)
    end
    return { reads = inputs, writes = outputs, call = function() run(work, inputs, outputs) end }
  end
end

local function on_one_stream(work, inputs, outputs)
  for k, x in ipairs(inputs) do
    work(x, outputs[k])
  end
end

local function in_a_flow(work, inputs, outputs)
  local flow = gp.flow()
  for k, x in ipairs(inputs) do
    flow:task { flow:data(x):read(), flow:data(outputs[k]):write(), work }
  end
  flow:finish()
end

cases.four_loops_on_one_stream = four_tasks(on_one_stream, iterate)
cases.four_loops_in_a_flow = four_tasks(in_a_flow, iterate)
cases.four_sorts_on_one_stream = four_tasks(on_one_stream, sort)
cases.four_sorts_in_a_flow = four_tasks(in_a_flow, sort)
cases.four_sorts_in_a_graph = recorded(cases.four_sorts_on_one_stream)
cases.four_sorts_in_a_recorded_flow = recorded(cases.four_sorts_in_a_flow)

function cases.upload_u32(n, make)
  local bytes, out = make("random_u32", n):bytes(), gp.buffer("u32", n)
  return { reads = {}, writes = { out }, call = function() out:set(bytes) end }
end

return cases
