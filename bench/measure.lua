-- measure.lua MODE NAME:N...: our side of the benchmark. Like the rivals, it answers each job with
-- a line, and exits at the first that fails. See runner.lua for the line's fields.
local gp = require "gpuprim"
local system = require "system"
local cases = require "bench.cases"
local fingerprint = require "bench.fingerprint"
local host = require "bench.host"
local inputs = require "bench.inputs"

setmetatable(cases, { __index = require "bench.streams" })

local function median_of(sample)
  sample()
  sample()
  local values = {}
  for k = 1, 11 do
    values[k] = sample()
  end
  table.sort(values)
  return values[6]
end

local function wall_time(work)
  local start = system.monotime()
  work()
  return system.monotime() - start
end

local function microseconds_a_call(timer, calls, call)
  local function in_a_row()
    for _ = 1, calls do
      call()
    end
  end
  return 1e6 * median_of(function() return timer(in_a_row) end) / calls
end

--- The fingerprint of what a case wrote, its tolerance, and the bytes that it had to move.
local function outcome(case)
  local summarize = case.tolerance and fingerprint.approximate or fingerprint.exact
  local parts, bytes = {}, 0
  for k, out in ipairs(case.writes) do
    local filled = case.count and out:slice(1, case.count[1]) or out
    parts[k], bytes = summarize(filled), bytes + #filled * filled.type.size
  end
  for _, x in ipairs(case.reads) do
    bytes = bytes + #x * x.type.size
  end
  return table.concat(parts, " "), case.tolerance or "", bytes
end

-- Each mode returns the fields of its answer.
local modes = {}

function modes.time(name, n)
  local case = cases[name](n, inputs.generate)
  system.sleep(n / 4e9) -- as the rival does, for memory that the last case freed
  local time = microseconds_a_call(gp.time, n <= 1 << 20 and 20 or 1, case.call)
  local before = gp.stats().launches
  case.call()
  local launches = gp.stats().launches - before
  local summary, tolerance, bytes = outcome(case)
  return time, summary, tolerance, bytes, launches
end

function modes.time_on_two_cores(name, n)
  gp.configure { threads = 2 }
  gp.use "cpu"
  return modes.time(name, n)
end

function modes.table_sort(_, n)
  gp.use "cpu"
  local items = inputs.generate("random_u32", n):totable()
  local time = 1e6 * wall_time(function() table.sort(items) end)
  return time, fingerprint.exact(gp.buffer("u32", items))
end

--- What queueing the work costs the host. Ten calls leave room in the driver's queue.
function modes.host_time(name, n)
  local case = cases[name](n, inputs.generate)
  local function from_idle(work)
    gp.sync()
    return wall_time(work)
  end
  return microseconds_a_call(from_idle, 10, case.call), (outcome(case))
end

function modes.time_until_done(name, n)
  local case = cases[name](n, inputs.generate)
  local time = microseconds_a_call(wall_time, 1, function()
    case.call()
    gp.sync()
  end)
  return time, (outcome(case))
end

function modes.read_sum(_, n)
  local x = inputs.generate("random_u32", n)
  return microseconds_a_call(wall_time, 200, function() x:sum() end), x:sum() & 0xffffffff
end

-- Peaks and first calls are seen once a process, so these modes are given one job each.

function modes.peak_memory(name, n)
  local case = cases[name](n, inputs.generate)
  local before = gp.stats().bytes_live
  case.call()
  gp.sync()
  return (gp.stats().bytes_peak - before) / 1e6, outcome(case)
end

local function first_call(name, n, cached)
  gp.configure { cache_dir = ("%s/cache-%s"):format(host.scratch, name) }
  local case = cases[name](n, inputs.load)
  gp.sync()
  local time = 1e6 * wall_time(function()
    case.call()
    gp.sync()
  end)
  local compiles = gp.stats().compiles
  assert((compiles == 0) == cached, ("the first call compiled %d kernels"):format(compiles))
  return time, (outcome(case))
end

function modes.cold(name, n) return first_call(name, n, false) end

function modes.cached(name, n) return first_call(name, n, true) end

-- These two prepare for the others.

function modes.save_inputs(name, n) cases[name](n, inputs.save) end

function modes.compile(name, n)
  local case = cases[name](n, inputs.generate)
  case.call()
  outcome(case)
end

for _, job in ipairs { table.unpack(arg, 2) } do
  local name, n = job:match "^(.+):(%d+)$"
  local ok, problem = pcall(function() print(job, modes[arg[1]](name, tonumber(n))) end)
  if not ok then
    print(problem)
    os.exit(1)
  end
  io.flush()
  collectgarbage()
end
