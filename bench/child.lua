-- child.lua TASK CELL...: what needs a process of its own.
local gp = require "gpuprim"
local data = require "bench.data"
local timing = require "bench.timing"
local trial = require "bench.trial"

local tasks = {}

--- Fills the disk cache. Whatever goes wrong will do so again when it is measured.
function tasks.compile(...)
  for _, text in ipairs { ... } do
    pcall(function() trial.new(text):make_data():call() end)
    collectgarbage()
    gp.trim()
  end
end

--- Prints the microseconds that a first call takes, with the cache in `folder`.
function tasks.first_call(text, folder)
  -- Its inputs are made on the CPU, so that this call is the first to use NVRTC.
  local gpu, first = gp.device().name, trial.new(text)
  gp.use "cpu"
  first:make_data()
  gp.use(gpu)
  for name, given in pairs(first.descriptions) do
    if not given.source and not given.is_number then
      first.values[name] = first.values[name]:copy { device = gpu }
    end
  end
  gp.sync()
  gp.configure { cache_dir = folder }
  print(1e6 * timing.wall(function() first:call() end))
end

--- Prints the microseconds of a first `plot`.
function tasks.first_plot()
  local x = gp.random("f32", 1 << 24, 1):copy { device = "cpu" }:copy { device = gp.device().name }
  gp.sync()
  gp.configure { cache_dir = false }
  print(1e6 * timing.wall(function() x:plot() end))
end

--- Prints the processor's microseconds for a first sum of twelve sines.
function tasks.first_sines()
  local x, terms = gp.buffer("f32", 1 << 20), {}
  for k = 1, 12 do
    terms[k] = ("sin(%d * x)"):format(k)
  end
  gp.configure { cache_dir = false }
  local start = os.clock()
  x:map(table.concat(terms, " + ")):sum()
  print(1e6 * (os.clock() - start))
end

--- Prints the microseconds of a first call through helpers five deep, each calling the last four
--- times, on the CPU: in Lua, and then in C++.
function tasks.first_helpers()
  local in_lua, in_cpp = function(v) return v * 3 + 1 end, { "h5(x)" }
  in_cpp[2] = "i64 h0(i64 v) { return v * 3 + 1; }"
  for depth = 1, 5 do
    local last = in_lua
    in_lua = function(v) return last(v) + last(v + 1) - last(v + 2) * last(v + 3) end
    in_cpp[depth + 2] = ("i64 h%d(i64 v) { return @(v) + @(v + 1) - @(v + 2) * @(v + 3); }")
      :format(depth):gsub("@", "h" .. depth - 1)
  end
  gp.use "cpu"
  gp.configure { cache_dir = false }
  local x, items = gp.buffer("i64", { 1, 2, 3 }), {}
  for k, op in ipairs { in_lua, in_cpp } do
    print(1e6 * timing.wall(function() items[k] = x:map(op):bytes() end))
  end
  assert(items[1] == items[2], "the results differ")
end

--- Prints the microseconds of the longest frame while an edited one is recorded and compiled in the
--- background, up to its first launch; and then those of the usual frame.
function tasks.longest_frame(device)
  gp.use(device)
  gp.configure { cache_dir = false }
  local x = gp.random("f32", 1 << 16, 1):copy()
  local function record(step)
    return gp.record(function()
      x:map(step):copy { out = x }
      x:argsort { descending = true }
      x:map(step):sum { out = gp.empty("f32", 1) }
    end, { background = true })
  end
  local graph, edited, longest, usual = record "1 - x", nil, 0, {}
  local function frame(edits)
    edited = edits and record "1 - x * x" or edited
    if edited and edited:ready() then
      graph, edited = edited, nil
    end
    graph:launch()
    gp.sync()
  end
  for k = 1, 101 do
    usual[k] = timing.wall(frame)
  end
  repeat
    longest = math.max(longest, timing.wall(function() frame(longest == 0) end))
  until not edited
  table.sort(usual)
  print(1e6 * longest, 1e6 * usual[51])
end

--- Prints the megabytes that a call takes beyond its data, and those of the data that it reads.
function tasks.memory(text)
  local measured, inputs = trial.new(text):make_data(), {}
  local before = gp.stats().bytes_live
  measured:call()
  for name, given in pairs(measured.descriptions) do
    inputs[name] = not given.is_output and given or nil
  end
  print((gp.stats().bytes_peak - before) / 1e6, data.traffic(inputs, measured.values) / 1e6)
end

tasks[arg[1]](table.unpack(arg, 2))
