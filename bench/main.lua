-- Chooses rows, measures them, and prints each as it is settled. See bench/run.
local gp = require "gpuprim"
local cub = require "bench.rivals.cub"
local groups = require "bench.groups"
local host = require "bench.host"
local results = require "bench.results"
local targets = require "bench.targets"
local trial = require "bench.trial"

local function refuse(message)
  io.stderr:write("bench/run: ", message, " (see --help)\n")
  os.exit(2)
end

local function next_argument() return table.remove(arg, 1) end

local function value_of(option) return next_argument() or refuse(option .. " needs a value") end

local function parse_arguments()
  local options = { groups = {}, patterns = {}, cells = {}, seed = 1, rounds = 8 }
  for word in next_argument do
    if word == "--seed" or word == "--rounds" then
      options[word:sub(3)] = math.tointeger(value_of(word)) or refuse(word .. " takes an integer")
    elseif word == "--cell" then
      table.insert(options.cells, value_of(word))
    elseif word == "--must" then
      options.must = true
    elseif word == "--tsv" then
      options.tsv = value_of(word)
    elseif word:find "^%-" then
      refuse("unknown option " .. word)
    else
      table.insert(type(groups[word]) == "function" and options.groups or options.patterns, word)
    end
  end
  if #options.cells > 0 then table.insert(options.groups, "cells") end
  if #options.groups == 0 then
    options.groups = gp.device().kind == "cuda" and groups.names or { "cpu" }
  end
  return options
end

local function choose_rows(options)
  local rows = {}
  for _, group in ipairs(options.groups) do
    if gp.device().kind ~= "cuda" and group ~= "cpu" and group ~= "cells" then
      refuse(("the group %s needs a GPU"):format(group))
    end
    for _, row in ipairs(groups[group](options)) do
      local is_wanted = #options.patterns == 0 or group == "cells"
      for _, pattern in ipairs(options.patterns) do
        is_wanted = is_wanted or row.name:find(pattern)
      end
      row.group = group
      if is_wanted then table.insert(rows, row) end
    end
  end
  return #rows > 0 and rows or refuse "no row matches"
end

--- Builds the rivals and compiles our kernels, on all processors, before anything is timed.
local function prepare(rows)
  local trials, shares, commands = {}, {}, {}
  local processes = math.min(tonumber(host.output "nproc"), 16)
  for _, row in ipairs(rows) do
    if row.checked_by == cub then
      table.insert(trials, trial.new(row.name))
      local k = #trials % processes + 1
      shares[k] = shares[k] or {}
      table.insert(shares[k], row.name)
    end
  end
  for _, share in pairs(shares) do
    table.insert(commands, host.child("compile", table.unpack(share)))
  end
  if #trials > 0 then cub.prepare(trials) end
  host.in_parallel(commands)
end

local function show(row)
  if row.problem then return print(("%-58s FAILED: %s"):format(row.name, row.problem)) end
  print(("%-58s %10s %10s %6s%s%s"):format(row.name, results.amount(row, row.theirs),
    results.amount(row, row.ours), results.number(results.ratio(row)),
    results.missed(row) and " !" or "  ", row.share and ("%4.0f%%"):format(100 * row.share) or ""))
  io.flush()
end

local function measure(row)
  local ok, problem = pcall(row.measure, row)
  row.problem = not ok and tostring(problem) or nil
  collectgarbage()
  if gp.stats().bytes_pooled > gp.device().memory / 2 then gp.trim() end
end

local options = parse_arguments()
local rows, wrong, missed = choose_rows(options), 0, 0
print(("%s, seed %d"):format(gp.device().model, options.seed))
prepare(rows)
if options.tsv then host.write(options.tsv, "") end

local names, rows_of = results.partition(rows, function(row) return row.group end)
for _, group in ipairs(names) do
  print(("\n%-58s %9s %9s %6s  %5s"):format(group, "rival", "gpuprim", "ratio", "copy"))
  for _, row in ipairs(rows_of[group]) do
    measure(row)
    show(row)
    if options.tsv then host.write(options.tsv, results.to_tsv(row), "a") end
    wrong, missed = wrong + (row.problem and 1 or 0), missed + (results.missed(row) and 1 or 0)
  end
  local mean = results.summary(rows_of[group])
  local is_low = group == "sweep" and #options.patterns == 0 and mean < targets.sweep.mean
  missed = missed + (is_low and 1 or 0)
  print(("%-58s %26.2f%s"):format("mean", mean, is_low and " !" or ""))
end
print(("\n%d measured, %d wrong or failed, %d under their target (!)"):format(#rows, wrong, missed))
os.exit(wrong == 0 and not (options.must and missed > 0))
