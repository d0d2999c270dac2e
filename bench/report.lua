-- See bench/report. A row in a later file replaces the same row in an earlier one.
local chart = require "bench.chart"
local host = require "bench.host"
local jobs = require "bench.jobs"
local results = require "bench.results"

local function read_rows(paths)
  local rows, place_of = {}, {}
  for _, path in ipairs(paths) do
    for line in io.lines(path) do
      local row = results.from_tsv(line)
      assert(not row.problem, ("%s failed: %s"):format(row.name, row.problem))
      local key = row.group .. row.name
      place_of[key] = place_of[key] or #rows + 1
      rows[place_of[key]] = row
    end
  end
  return rows
end

local function print_line(cells) print("| " .. table.concat(cells, " | ") .. " |") end

local function ratio_of(row)
  return results.number(results.ratio(row)) .. (results.missed(row) and " †" or "")
end

local function by_job(rows)
  return results.partition(rows, function(row) return jobs[row.name:match "^%S+"].about end)
end

local function print_sweep(rows)
  print "| Job | Mean | Worst | In the cell |\n|---|--:|--:|---|"
  local labels, rows_of = by_job(rows)
  rows_of["**All**"] = rows
  table.insert(labels, "**All**")
  for _, label in ipairs(labels) do
    local mean, worst = results.summary(rows_of[label])
    print_line { label, results.number(mean), ratio_of(worst), ("`%s`"):format(worst.name) }
  end
end

local function print_list(rows)
  print "| Cell | Against | Its figure | gpuprim | Ratio |\n|---|---|--:|--:|--:|"
  for _, row in ipairs(rows) do
    print_line { ("`%s`"):format(row.name), row.rival, results.amount(row, row.theirs),
      results.amount(row, row.ours), ratio_of(row) }
  end
end

local svg = arg[1] == "--svg" and table.remove(arg, 1) and table.remove(arg, 1)
local groups, rows_of = results.partition(read_rows(arg), function(row) return row.group end)
for _, group in ipairs(groups) do
  print(("\n### %s\n"):format(group))
  local print_table = (group == "sweep" or group == "cpu") and print_sweep or print_list
  print_table(rows_of[group])
end
if svg then
  local rows = assert(rows_of.sweep, "there is no sweep to draw")
  local title = ("gpuprim's speed, as a multiple of %s's"):format(rows[1].rival)
  host.write(svg, chart(title, by_job(rows)))
end
