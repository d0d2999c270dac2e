-- The rival on the CPU. A job's `numpy` runs in Python, on files that hold the job's data.
local gp = require "gpuprim"
local data = require "bench.data"
local host = require "bench.host"

local numpy = {}

local python = host.output "python3 -c 'import numpy' 2>&1" and "python3" or "/usr/bin/python3"

function numpy.name()
  return "NumPy " .. host.output(python .. " -c 'import numpy; print(numpy.__version__)'")
end

--- The job's source for this cell, or nil if NumPy has no way.
function numpy.source(trial)
  local source = trial.job.numpy
  if type(source) == "function" then return source(trial.cell) end
  return source
end

--- Checks a trial that has been called once, and gives the rival's time in microseconds.
function numpy.measure(trial)
  local folder = host.scratch .. "/numpy"
  assert(os.execute(host.command("rm -rf %s && mkdir %s", folder, folder)))
  for name, value in pairs(data.make(trial.descriptions, trial.values)) do
    local given = trial.descriptions[name]
    if given.is_number then
      gp.buffer(value.type, { value.value }):save(("%s/%s.number.npy"):format(folder, name))
    elseif not given.source then
      value:save(("%s/%s.given.npy"):format(folder, name))
    end
  end
  for name, description in trial:outputs() do
    data.written(trial.descriptions, trial.values, name)
      :save(("%s/%s.%s.npy"):format(folder, name, description.inexact and "inexact" or "exact"))
  end
  host.write(folder .. "/source", numpy.source(trial))
  local command = host.command(" %s %s", host.source .. "/rivals/numpy_rival.py", folder)
  return tonumber(host.output(python .. command)) or error("the results differ", 0)
end

return numpy
