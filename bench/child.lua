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
