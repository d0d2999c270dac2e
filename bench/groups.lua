-- The rows of each group. A row has a `name`, the ratio that it `must` reach, and `measure`, which
-- fills in `ours`, `theirs` and `rival`, or raises.
local gp = require "gpuprim"
local bandwidth = require "bench.bandwidth"
local cells = require "bench.cells"
local cub = require "bench.rivals.cub"
local data = require "bench.data"
local host = require "bench.host"
local numpy = require "bench.rivals.numpy"
local targets = require "bench.targets"
local trial = require "bench.trial"

local groups = {
  names = { "sweep", "large", "cliffs", "sorts", "arrays", "calls", "first", "memory", "streams",
    "cpu" },
}

local function cell_row(target, rival)
  local function measure(row)
    gp.use(rival == cub and "cuda" or "cpu")
    local ours = trial.new(target.cell):make_data():call()
    local bytes = data.traffic(ours.descriptions, ours.values)
    row.rival, row.theirs = rival.name(), rival.measure(ours) + (target.allowance or 0)
    row.ours = ours:microseconds()
    row.share = rival == cub and bytes / row.ours / bandwidth.usual() or nil
    if target.allowance then
      row.rival = ("%s + %d µs"):format(row.rival, target.allowance)
    elseif target.against == "copy" then
      row.rival, row.theirs = "copy", bytes / bandwidth.usual()
    elseif target.against then
      row.rival = target.against
      row.theirs = trial.new(target.against):make_data():call():microseconds()
    end
  end
  return { name = target.cell, must = target.must, measure = measure, checked_by = rival }
end

local function cell_rows(list, rival)
  local rows = {}
  for k, target in ipairs(list) do
    rows[k] = cell_row(target, rival)
  end
  return rows
end

function groups.cells(options)
  local list = {}
  for k, text in ipairs(options.cells) do
    list[k] = { cell = text }
  end
  return cell_rows(list, gp.device().kind == "cuda" and cub or numpy)
end

function groups.sweep(options)
  local list, sweep = {}, targets.sweep
  for k, text in ipairs(cells.sweep(options.seed, options.rounds, 26)) do
    local is_large = cells.parse(text).n >= sweep.large_items
    list[k] = { cell = text, must = is_large and sweep.large or sweep.small }
  end
  return cell_rows(list, cub)
end

for _, name in ipairs { "large", "cliffs", "sorts", "arrays", "calls" } do
  groups[name] = function() return cell_rows(targets[name], cub) end
end

function groups.cpu(options)
  local list = { table.unpack(targets.cpu) }
  for _, text in ipairs(cells.sweep(options.seed, (options.rounds + 1) // 2, 22)) do
    if numpy.source(trial.new(text)) then table.insert(list, { cell = text }) end
  end
  return cell_rows(list, numpy)
end

local function budget_row(name, unit, measure)
  return { name = name, must = 1, rival = "budget", unit = unit, measure = measure }
end

-- The numbers that a task of child.lua prints. NVRTC keeps a cache of its own, which would hide a
-- cold compile.
local function cold(...)
  local output = assert(host.output("CUDA_CACHE_DISABLE=1 " .. host.child(...)), "it failed")
  local first, second = output:match "(%S+)%s*(%S*)"
  return tonumber(first), tonumber(second)
end

function groups.first()
  local rows = {}
  for k, text in ipairs(data.names(targets.first)) do
    for _, pass in ipairs { { "", targets.first[text] }, { ", from disk", targets.from_disk } } do
      table.insert(rows, budget_row(text .. pass[1], nil, function(row)
        row.ours, row.theirs = cold("first_call", text, host.scratch .. "/" .. k), 1e6 * pass[2]
      end))
    end
  end
  for _, target in ipairs(targets.first_tasks) do
    table.insert(rows, budget_row(target.name, nil, function(row)
      local ours, other = cold(table.unpack(target.task))
      row.ours, row.theirs = ours, 1e6 * (target.seconds or 0) + (target.times or 0) * (other or 0)
    end))
  end
  return rows
end

function groups.memory()
  local rows = {}
  for k, text in ipairs(data.names(targets.memory)) do
    rows[k] = budget_row(text, "MB", function(row)
      gp.trim()
      local peak, input = assert(host.output(host.child("memory", text))):match "(%S+)%s+(%S+)"
      row.ours, row.theirs = tonumber(peak), targets.memory[text] * tonumber(input) + 16
    end)
  end
  return rows
end

function groups.streams() return require "bench.streams" end

return groups
