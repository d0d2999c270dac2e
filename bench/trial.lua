-- gpuprim's side of one cell.
local gp = require "gpuprim"
local bandwidth = require "bench.bandwidth"
local cells = require "bench.cells"
local data = require "bench.data"
local jobs = require "bench.jobs"
local timing = require "bench.timing"

local Trial = {}
Trial.__index = Trial

local trial = {}

--- Makes no buffers yet.
function trial.new(text)
  local cell = cells.parse(text)
  local job = jobs[cell.job]
  return setmetatable({ cell = cell, job = job, descriptions = job.data(cell) }, Trial)
end

function Trial:make_data()
  self.values = data.make(self.descriptions)
  return self
end

--- One call, whose outputs are then ready to be checked.
function Trial:call()
  local answer = self.job.call(self.values)
  if answer then self.values.answer[1] = answer end
  gp.sync()
  return self
end

--- How many calls in a row make a sample. A count, and not its bound, says whether they are short.
function Trial:calls() return timing.calls(self.cell.live or self.cell.n) end

function Trial:microseconds()
  local call, values = self.job.call, self.values
  if gp.device().kind == "cuda" then bandwidth.await_steady() end
  return timing.median(gp.time, self:calls(), function() call(values) end)
end

--- An iterator over the outputs to be checked: their names and descriptions.
function Trial:outputs()
  local checked = {}
  for name, description in pairs(self.descriptions) do
    checked[name] = description.is_output and not description.unchecked and description or nil
  end
  return pairs(checked)
end

return trial
