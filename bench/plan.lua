-- Turns the targets into rows to be measured. A row names its tasks: `our_task`, then `their_task`
-- or a fixed budget `theirs`, and `reference`, whose result ours must agree with.
local programs = require "bench.programs"
local targets = require "bench.targets"

local plan = {
  groups = {
    "large", "awkward", "fusion", "frame", "uneven", "latency", "memory", "streams", "functions",
    "cpu",
  },
}

local function task(program, name, n)
  return { program = program, job = ("%s:%d"):format(name, n) }
end

--- The yardstick for bandwidth.
plan.copy_task = task("cub", "copy_u32", targets.large_items)
plan.copy_bytes = 2 * 4 * targets.large_items

local function with(row, changes)
  for key, value in pairs(changes) do
    row[key] = value
  end
  return row
end

--- A row that times a target's case against CUB's. The other kinds of row are changes to it.
local function against_cub(target, n)
  local name = target[1]
  local cub = task("cub", target.like or name, n)
  return {
    name = name, items = n, unit = "us", rival = "CUB", must = target[2], goal = target[3],
    our_task = task("time", name, n), their_task = cub, reference = cub,
  }
end

local function against_budget(target, n, changes)
  local row = with(against_cub(target, n), { rival = "budget", must = 1 })
  row.their_task = nil
  return with(row, changes)
end

--- A row whose rival is another of our cases, measured in the same way and in the same process.
local function against_ourselves(target, n, mode, rival, rival_case)
  local theirs = with(task(mode, rival_case, n), { is_ours = true })
  return with(against_cub(target, n), {
    rival = rival, our_task = task(mode, target[1], n), their_task = theirs, reference = theirs,
  })
end

local function add_at_sizes(add, list, sizes)
  for _, target in ipairs(list) do
    for _, n in ipairs(sizes) do
      local row = against_cub(target, math.min(n, target.items or n))
      add(n < targets.large_items and with(row, targets.small_case) or row)
    end
  end
end

local groups = {}

function groups.large(add) add_at_sizes(add, targets.large, { targets.large_items }) end

function groups.awkward(add) add_at_sizes(add, targets.awkward, { targets.large_items }) end

function groups.frame(add) add_at_sizes(add, targets.large, targets.frame_sizes) end

function groups.uneven(add) add_at_sizes(add, targets.large, targets.uneven_sizes) end

function groups.sized(add, sizes)
  add_at_sizes(add, targets.large, sizes)
  add_at_sizes(add, targets.awkward, sizes)
  add_at_sizes(add, { { targets.fusion[1] }, { "copy_u32" } }, sizes)
end

function groups.fusion(add)
  local row = against_cub(targets.fusion, targets.large_items)
  add(with(row, { rival = "copy", their_task = plan.copy_task }))
end

function groups.latency(add)
  local sum = targets.sum_read
  add(with(against_cub(sum, sum.items), { our_task = task("read_sum", sum[1], sum.items) }))

  local n, budget = targets.first_call_items, targets.cached_call_microseconds
  for _, target in ipairs(targets.first_call) do
    -- The cold call fills the cache for the other, so a filter takes both or neither.
    local name = "first_call_" .. target[1]
    add(with(against_cub(target, n), {
      name = name,
      rival = "NVRTC",
      our_task = task("cold", target[1], n),
      their_task = task("nvrtc", "block_scan", programs.sm()),
    }))
    add(against_budget(target, n, {
      name = "from_disk_" .. target[1],
      follows = name,
      our_task = task("cached", target[1], n),
      theirs = budget.must,
      goal = budget.must / budget.goal,
    }))
  end
end

function groups.memory(add)
  local n = targets.large_items
  for _, target in ipairs(targets.memory) do
    add(against_budget(target, n, {
      unit = "MB",
      our_task = task("peak_memory", target[1], n),
      theirs = target.copies * target.item_bytes * n / 1e6 + target.megabytes,
    }))
  end
end

function groups.streams(add)
  local frame = targets.recorded_frame
  local row = against_ourselves(frame, frame.items, "host_time", "calls", "frame_of_calls")
  add(row)
  add(against_budget(frame, frame.items, {
    our_task = row.our_task, reference = row.reference, theirs = frame.microseconds,
  }))
  for _, target in ipairs(targets.flows) do
    add(against_ourselves(target, target.items, "time_until_done", "one stream", target.like))
  end
  local name, n = targets.upload[1], targets.upload.items
  local pageable = task("pageable", name, n)
  add(with(against_cub(targets.upload, n), {
    rival = "cudaMemcpy",
    our_task = task("time_until_done", name, n),
    their_task = pageable,
    reference = pageable,
  }))
end

function groups.functions(add)
  local n = targets.large_items
  for _, target in ipairs(targets.functions) do
    add(with(against_ourselves(target, n, "time", "source", target.source), {
      must = 1 / targets.function_slowdown, goal = 1, reference = task("cub", target.like, n),
    }))
  end
end

function groups.cpu(add)
  for _, target in ipairs(targets.cpu) do
    local program = target.rival == "table.sort" and "table_sort" or "cpu"
    local rival = task(program, target.rival, target.items)
    if target.rival ~= "vqsort" or programs.has_vqsort() then
      add(with(against_cub(target, target.items), {
        rival = target.rival,
        our_task = task("time_on_two_cores", target[1], target.items),
        their_task = rival,
        reference = rival,
      }))
    end
  end
end

local function matches(name, patterns)
  for _, pattern in ipairs(patterns) do
    if name:find(pattern) then return true end
  end
  return #patterns == 0
end

--- The group's rows whose names match one of the patterns. `sizes` is for the group "sized".
function plan.rows(group, patterns, sizes)
  local rows = {}
  groups[group](function(row)
    row.group = group
    if matches(row.follows or row.name, patterns) then rows[#rows + 1] = row end
  end, sizes)
  return rows
end

return plan
