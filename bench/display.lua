-- The table on the terminal. A row is named before it is measured, so a hang shows where it is.
local results = require "bench.results"

local display = {}

local columns = "%10s  %-11s %10s %10s %-2s %6s%1s %5s %5s %8s  %s\n"
local cell = " |%8s %7s %5s%1s"

local sizes -- of the current group, if it has a column for each
local problems = {} -- held back until their line is complete

local function write(format, ...)
  io.write(format:format(...))
  io.flush()
end

function display.start_group(group, group_sizes)
  sizes = results.by_size[group] and group_sizes
  write("\n%-32s", sizes and group .. ": CUB us, ours, ratio" or group)
  if not sizes then
    return write(columns, "items", "rival", "theirs", "ours", "", "ratio", "", "must", "copy",
      "launches", "check")
  end
  for _, n in ipairs(sizes) do
    write(" |%22s ", results.size(n))
  end
  write "\n"
end

function display.start_row(row)
  if not sizes or row.items == sizes[1] then write("%-32s", row.name) end
end

function display.finish_row(row, problem)
  local theirs, ours = results.number(row.theirs), results.number(row.ours)
  local ratio, flag = results.number(results.ratio(row)), results.missed(row) and "!" or ""
  if sizes then
    write(cell, theirs, ours, problem and row.check:sub(1, 5) or ratio, flag)
  else
    write(columns, results.size(row.items), row.rival:gsub("inclusive_", ""), theirs, ours,
      row.unit, ratio, flag, results.target(row.must), results.percent(row.share),
      row.launches or "-", row.check)
  end
  problems[#problems + 1] = problem and ("at %s: %s"):format(results.size(row.items), problem)
  if sizes then
    if row.items ~= sizes[#sizes] then return end
    write "\n"
  end
  for _, text in ipairs(problems) do
    write("    %s\n", text:sub(1, 1000):gsub("\n", "\n    "))
  end
  problems = {}
end

return display
