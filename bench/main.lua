-- Chooses rows, has both sides measured, and prints each row as it is settled. See bench/run.
local gp = require "gpuprim"
local display = require "bench.display"
local fingerprint = require "bench.fingerprint"
local host = require "bench.host"
local plan = require "bench.plan"
local programs = require "bench.programs"
local results = require "bench.results"
local runner = require "bench.runner"
local targets = require "bench.targets"

local function refuse(message)
  io.stderr:write("bench/run: ", message, " (see --help)\n")
  os.exit(2)
end

local function next_argument() return table.remove(arg, 1) end

local function value_of(option) return next_argument() or refuse(option .. " needs a value") end

local function count_of(option)
  local n = math.tointeger(tonumber(value_of(option)))
  return n and n > 0 and n <= 1 << 30 and n or refuse(option .. " takes a number from 1 to 2^30")
end

local function parse_arguments()
  local options = { groups = {}, patterns = {}, sizes = {} }
  local is_group = {}
  for _, group in ipairs(plan.groups) do
    is_group[group] = true
  end
  for word in next_argument do
    if word == "--size" then
      local n = count_of(word)
      table.insert(options.sizes, n < 31 and 1 << n or n)
      options.groups.sized = true
    elseif word == "--must" then
      options.must = true
    elseif word == "--warm" then
      options.warm = count_of(word)
    elseif word == "--tsv" or word == "--rival-results" or word == "--prepare" then
      options[word:sub(3)] = value_of(word)
    elseif word:find "^%-" then
      refuse("unknown option " .. word)
    elseif is_group[word] then
      options.groups[word] = true
    else
      table.insert(options.patterns, word)
    end
  end
  return options
end

local function choose_rows(options)
  local rows = {}
  for _, group in ipairs { "sized", table.unpack(plan.groups) } do
    local by_default = programs.arch or group == "cpu"
    if options.groups[group] or not next(options.groups) and by_default then
      local chosen = plan.rows(group, options.patterns, options.sizes)
      table.move(chosen, 1, #chosen, #rows + 1, rows)
    end
  end
  return #rows > 0 and rows or refuse "no case matches"
end

--- Starts the two sides. The rivals finish first, so that neither disturbs the other.
local function start(rows, options)
  local their_tasks, our_tasks = {}, {}
  for _, row in ipairs(rows) do
    for _, task in ipairs { row.reference, row.their_task } do
      table.insert(task.is_ours and our_tasks or their_tasks, task)
    end
    if row.our_task.program == "time" then table.insert(their_tasks, plan.copy_task) end
    table.insert(our_tasks, row.our_task)
  end
  local their_result = runner.start(their_tasks, options["rival-results"])
  their_result()
  runner.prepare(our_tasks, "cold", "save_inputs", 1)
  if options.warm then runner.prepare(our_tasks, "time", "compile", options.warm) end
  return their_result, runner.start(our_tasks)
end

--- Fills in a row's figures and `check`, and returns what went wrong, if anything.
local function settle(row, their_result, our_result)
  local function result_of(task) return (task.is_ours and our_result or their_result)(task) end
  local ours, reference = our_result(row.our_task), result_of(row.reference)
  local theirs = row.their_task and result_of(row.their_task) or {}
  local copy = row.our_task.program == "time" and their_result(plan.copy_task) or {}
  row.ours, row.theirs, row.launches = ours.value, row.theirs or theirs.value, ours.launches
  if ours.value and copy.value then
    row.share = (ours.bytes / ours.value) / (plan.copy_bytes / copy.value)
  end

  local their_error = theirs.error or reference and reference.error
  if ours.error or their_error then
    row.check = "FAILED"
    return ours.error or "the rival: " .. their_error
  elseif not reference then
    row.check = "unchecked"
  elseif fingerprint.agree(ours.fingerprint, reference.fingerprint, ours.tolerance) then
    row.check = "ok"
  else
    row.check = "WRONG"
    return ("ours   %s\ntheirs %s"):format(ours.fingerprint, reference.fingerprint)
  end
end

--- The ratio of the two sides' geometric means is the geometric mean of the ratios.
local function geometric_mean(rows)
  local theirs, ours, complete = 0, 0, true
  for _, row in ipairs(rows) do
    complete = complete and results.ratio(row)
    if complete then
      theirs, ours = theirs + math.log(row.theirs), ours + math.log(row.ours)
    end
  end
  -- The target is for the whole set of cases, not for a filtered few.
  local target = #rows == #targets.large and targets.small_mean or {}
  return {
    group = rows[1].group, name = "geometric_mean", items = rows[1].items, rival = "CUB",
    unit = "us", must = target.must, goal = target.goal,
    theirs = complete and math.exp(theirs / #rows) or nil,
    ours = complete and math.exp(ours / #rows) or nil,
  }
end

local function main(options)
  if options.prepare then
    programs.arch = options.prepare
    return programs.command "cub" ~= nil
  end
  local device = gp.device()
  programs.arch = device.kind == "cuda" and device.arch or nil
  print(("%s: %s"):format(device.name, device.model))
  if not programs.arch then print "No GPU is in use, so CUB cannot run." end

  local rows = choose_rows(options)
  local their_result, our_result = start(rows, options)
  local wrong, missed = 0, 0
  if options.tsv then host.write(options.tsv, results.tsv_header) end

  local function record(row, problem)
    row.device = row.group == "cpu" and "CPU" or device.model
    display.finish_row(row, problem)
    if options.tsv then host.write(options.tsv, results.to_tsv(row), "a") end
    wrong, missed = wrong + (problem and 1 or 0), missed + (results.missed(row) and 1 or 0)
  end

  local groups, rows_of = results.partition(rows, "group")
  for _, group in ipairs(groups) do
    local sizes, rows_at = results.partition(rows_of[group], "items")
    display.start_group(group, sizes)
    for _, row in ipairs(rows_of[group]) do
      display.start_row(row)
      record(row, settle(row, their_result, our_result))
    end
    for _, n in ipairs(results.by_size[group] and sizes or {}) do
      local mean = geometric_mean(rows_at[n])
      display.start_row(mean)
      record(mean)
    end
  end
  our_result()
  print(("\n%d measured, %d wrong or failed, %d under their Must (!)"):format(#rows, wrong, missed))
  return wrong == 0 and not (options.must and missed > 0)
end

os.exit(main(parse_arguments()))
