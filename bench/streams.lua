-- What graphs and flows save, against the same calls made one by one on one stream.
local gp = require "gpuprim"
local timing = require "bench.timing"

--- Eleven primitives, each of which feeds a later one or the result.
local function frame(n)
  local x = gp.random("u32", n):copy()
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
  return { writes = { total, widest, odd, starts, bins }, call = call }
end

local function recorded(plain)
  return function(n)
    local case = plain(n)
    local graph = gp.record(case.call)
    case.call = function() graph:launch() end
    return case
  end
end

-- Neither of these fills a GPU. The first takes about ten times as long as the second.

local function iterate(x, out)
  local hash = "u32 h = x; for (i32 k = 0; k < rounds; k++) h = (h ^ h >> 15) * 69069; return h;"
  x:map({ hash, rounds = gp.i32(1 << 16) }):copy { out = out }
end

local function sort(x, out) x:sort { out = out } end

local function four_tasks(run, work)
  return function(n)
    local x, inputs, outputs = gp.random("u32", 4 * n), {}, {}
    for k = 1, 4 do
      inputs[k], outputs[k] = x:slice((k - 1) * n + 1, k * n):copy(), gp.buffer("u32", n)
    end
    return { writes = outputs, call = function() run(work, inputs, outputs) end }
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

--- What queueing the work costs the host. Ten calls leave room in the driver's queue.
local function host_time(call)
  return timing.median(function(work)
    gp.sync()
    return timing.wall(work)
  end, 10, call)
end

local function time_until_done(call)
  return timing.median(timing.wall, 1, function()
    call()
    gp.sync()
  end)
end

local function row(name, must, timer, n, ours, theirs)
  local function measure(result)
    local a, b = ours(n), theirs(n)
    result.ours, result.theirs = timer(a.call), timer(b.call)
    for k, out in ipairs(a.writes) do
      assert(out:bytes() == b.writes[k]:bytes(), "the results differ")
    end
  end
  return { name = name, must = must, rival = "plain calls", measure = measure }
end

local function flow_row(name, must, n, work, wrap)
  wrap = wrap or function(case) return case end
  return row(name, must, time_until_done, n, wrap(four_tasks(in_a_flow, work)),
    wrap(four_tasks(on_one_stream, work)))
end

return {
  row("the host's time for a recorded frame", 5, host_time, 1 << 14, recorded(frame), frame),
  flow_row("four long loops in a flow", 2, 1 << 12, iterate),
  flow_row("four sorts in a flow", nil, 1 << 16, sort),
  flow_row("four sorts in a flow, both recorded", nil, 1 << 16, sort, recorded),
}
