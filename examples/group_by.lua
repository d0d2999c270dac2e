-- SELECT server, count(*), avg(latency), quantiles(latency) FROM requests GROUP BY server
local gp = require "gpuprim"

local REQUESTS, QUANTILES = 200000, { 0.5, 0.9, 0.99 }

local server = gp.random("u32", REQUESTS, 1):map "x % 8 + 1"
local latency = gp.map({ server = server, luck = gp.random("f64", REQUESTS, 2) },
  "-1000.0 * server * log(1 - luck)", "i32") -- microseconds

local keys, values = server:sort_by_key(latency)
local servers, sizes = keys:run_lengths()
local groups = { offsets = keys:run_offsets() }
local means, columns = values:mean(groups), {}
for k, q in ipairs(QUANTILES) do
  columns[k] = values:quantile(q, groups)
end

print "server requests     mean   median      90%      99%"
for row, name in ipairs(servers:totable()) do
  print(("%6d %8d %8.1f %8.0f %8.0f %8.0f"):format(name, sizes[row], means[row],
    columns[1][row], columns[2][row], columns[3][row]))
end

-- The same in plain Lua.
local plain, latencies = {}, latency:totable()
for k, name in ipairs(server:totable()) do
  plain[name] = plain[name] or { total = 0 }
  plain[name].total = plain[name].total + latencies[k]
  table.insert(plain[name], latencies[k])
end
assert(#servers == #plain, "wrong number of groups")
for row, group in ipairs(plain) do
  table.sort(group)
  assert(sizes[row] == #group and means[row] == group.total / #group, "wrong mean")
  for k, q in ipairs(QUANTILES) do
    local below, found = math.floor(q * (#group - 1)) + 1, columns[k][row]
    assert(group[below] <= found and found <= group[below + 1], "wrong quantile")
  end
end
