-- A cell is a job with its settings. As text: "select f32 2^20 share=0.5 skip=1".
local jobs = require "bench.jobs"
local random = require "spec.support.random"
local types = require "bench.types"

local cells = {}

local function parse_value(text)
  local power = text:match "^2%^(%d+)$"
  if text == "true" then return true end
  return power and 1 << tonumber(power) or tonumber(text) or text
end

local function value_text(value)
  local is_power = math.type(value) == "integer" and value >= 1024 and value & (value - 1) == 0
  return is_power and ("2^%.0f"):format(math.log(value, 2)) or tostring(value)
end

function cells.parse(text)
  local job, type, n = text:match "^(%S+) (%S+) (%S+)"
  assert(jobs[job], ("'%s' does not start with a job, a type and a length"):format(text))
  local cell = { job = job, type = type, n = parse_value(n) }
  for name, value in text:gmatch "(%S+)=(%S+)" do
    cell[name] = parse_value(value)
  end
  return cell
end

function cells.text(cell)
  local words = {}
  for name, value in pairs(cell) do
    if value and name ~= "job" and name ~= "type" and name ~= "n" then
      table.insert(words, name .. "=" .. value_text(value))
    end
  end
  table.sort(words)
  return table.concat({ cell.job, cell.type, value_text(cell.n), table.unpack(words) }, " ")
end

local MOST_BYTES = 1 << 31

local function draw(job, rng, power)
  local cell = { job = job.name, type = rng:pick(job.types) }
  cell.n = rng:float() < 0.3 and 1 << math.floor(power + 0.5) or math.floor(2 ^ power)
  cell.n = math.min(cell.n, MOST_BYTES // types.get(cell.type).size)
  cell.skip = rng:pick { false, false, false, false, 1, 3 }
  local names = {}
  for name in pairs(job.draws or {}) do
    table.insert(names, name)
  end
  table.sort(names)
  for _, name in ipairs(names) do
    cell[name] = rng:pick(job.draws[name])
  end
  return cell
end

--- The texts of `rounds` cells for each job. Their lengths are spread from 2^12 to 2^`top`.
function cells.sweep(seed, rounds, top)
  local rng, drawn = random.new(seed), {}
  for _, job in ipairs(jobs) do
    for round = 1, job.types and rounds or 0 do
      local power = 12 + (top - 12) * (round - rng:float()) / rounds
      table.insert(drawn, cells.text(draw(job, rng, power)))
    end
  end
  return drawn
end

return cells
