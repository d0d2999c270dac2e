-- SELECT server, count(*), avg(latency), quantiles(latency) FROM requests GROUP BY server
local gp = require "gpuprim"

local REQUESTS, QUANTILES = 200000, { 0.5, 0.9, 0.99 }

local server = gp.random("u32", REQUESTS, 1):map "x % 8 + 1"
local latency = gp.zip({ server = server, luck = gp.random("f64", REQUESTS, 2) })
  :map("-1000.0 * x.server * log(1 - x.luck)", "i32"):copy() -- microseconds

local keys, values = server:sort_by_key(latency)
local servers, totals = keys:reduce_by_key(values, "sum", { type = "i64" })
local _, sizes = keys:run_lengths()

local offsets = gp.buffer("i64", #sizes + 1)
sizes:scan { out = offsets:slice(2) }
local ranked = values:segmented_sort(offsets)

local function quantile(q)
  local places = sizes:map { "offsets[i] + i64(q * (x - 1)) + 1", offsets = offsets, q = q }
  return ranked:gather(places):totable()
end
local columns = { quantile(QUANTILES[1]), quantile(QUANTILES[2]), quantile(QUANTILES[3]) }

print "server requests     mean   median      90%      99%"
for row, name in ipairs(servers:totable()) do
  print(("%6d %8d %8.1f %8d %8d %8d"):format(name, sizes[row], totals[row] / sizes[row],
    columns[1][row], columns[2][row], columns[3][row]))
end

-- The same in plain Lua.
local groups, latencies = {}, latency:totable()
for k, name in ipairs(server:totable()) do
  groups[name] = groups[name] or { total = 0 }
  groups[name].total = groups[name].total + latencies[k]
  table.insert(groups[name], latencies[k])
end
assert(#servers == #groups, "wrong number of groups")
for row, group in ipairs(groups) do
  table.sort(group)
  assert(servers[row] == row and sizes[row] == #group and totals[row] == group.total, "wrong total")
  for k, q in ipairs(QUANTILES) do
    assert(columns[k][row] == group[math.floor(q * (#group - 1)) + 1], "wrong quantile")
  end
end
