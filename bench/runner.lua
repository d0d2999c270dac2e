-- Runs tasks in other processes. A task is a program and a job for it, NAME:N. The answer is a line
-- of fields with tabs between: the job, the measured value, a fingerprint of the result, and from
-- our side perhaps its tolerance, the bytes moved and the number of launches.
local host = require "bench.host"
local programs = require "bench.programs"

local runner = {}

local function key_of(task) return task.program .. "\t" .. task.job end

local function parse(line)
  local fields = {}
  for field in (line .. "\t"):gmatch "(.-)\t" do
    fields[#fields + 1] = field
  end
  return {
    line = line,
    job = fields[1],
    value = tonumber(fields[2]),
    fingerprint = fields[3],
    tolerance = tonumber(fields[4]),
    bytes = tonumber(fields[5]),
    launches = tonumber(fields[6]),
  }
end

--- Gives the jobs to one process, and returns how many are settled: those that it answered, and the
--- one that it failed at.
local function run_process(command, jobs, settle)
  local pipe = assert(io.popen(("%s %s 2>&1"):format(command, table.concat(jobs, " "))))
  local answered, messages = 0, {}
  for line in pipe:lines() do
    local result = parse(line)
    if result.job == jobs[answered + 1] then
      answered = answered + 1
      settle(result)
    else
      messages[#messages + 1] = line
    end
  end
  local _, how, status = pipe:close()
  if answered == #jobs then return answered end
  messages[#messages + 1] = ("(%s %d)"):format(how, status)
  settle { job = jobs[answered + 1], error = table.concat(messages, "\n") }
  return answered + 1
end

-- A GPU fault lasts as long as its process, so the jobs after a failure go to a new one.
local function run_program(program, jobs, settle)
  local command = programs.command(program)
  local first = 1
  while command and first <= #jobs do
    local last = programs.needs_fresh_process[program] and first or #jobs
    first = first + run_process(command, { table.unpack(jobs, first, last) }, settle)
  end
end

--- The distinct jobs of the tasks, by program; and the programs in order.
local function jobs_by_program(tasks, known)
  local jobs, order, seen = {}, {}, {}
  for _, task in ipairs(tasks) do
    if not (known[key_of(task)] or seen[key_of(task)]) then
      seen[key_of(task)] = true
      if not jobs[task.program] then
        jobs[task.program], order[#order + 1] = {}, task.program
      end
      table.insert(jobs[task.program], task.job)
    end
  end
  return jobs, order
end

local function load_results(path)
  local results = {}
  for program, line in (path and host.read(path) or ""):gmatch "([^\t\n]+)\t([^\n]+)" do
    local result = parse(line)
    results[key_of { program = program, job = result.job }] = result
  end
  return results
end

--- Returns a function that gives a task's result, running the tasks as far as it must: nil if its
--- program cannot run here. Without a task, it runs them all. Results are kept in `saved`, a path.
function runner.start(tasks, saved)
  local results = load_results(saved)
  local jobs, order = jobs_by_program(tasks, results)
  local finished = false
  local advance = coroutine.wrap(function()
    for _, program in ipairs(order) do
      run_program(program, jobs[program], function(result)
        results[key_of { program = program, job = result.job }] = result
        if saved and not result.error then
          host.write(saved, ("%s\t%s\n"):format(program, result.line), "a")
        end
        coroutine.yield()
      end)
    end
    finished = true
  end)
  return function(task)
    while not (finished or task and results[key_of(task)]) do
      advance()
    end
    return task and results[key_of(task)]
  end
end

--- Runs one program's tasks in a mode of measure.lua that only prepares for them. A failure is left
--- for the real run to report.
function runner.prepare(tasks, program, mode, processes)
  local jobs = jobs_by_program(tasks, {})[program]
  if not jobs then return end
  local share = (#jobs - 1) // processes + 1
  host.output(("echo %s | xargs -n %d -P %d %s 2>&1"):format(
    table.concat(jobs, " "), share, processes, programs.command(mode)))
end

return runner
