-- Measured rows: how they are judged, written in words, and kept as tab-separated values.
local targets = require "bench.targets"

local results = {}

local COLUMNS = { "group", "name", "rival", "unit", "theirs", "ours", "must", "share", "problem" }

function results.ratio(row) return not row.problem and row.theirs / row.ours or nil end

function results.missed(row) return row.must and (results.ratio(row) or math.huge) < row.must end

--- The geometric mean of the rows' capped ratios, and the row with the least.
function results.summary(rows)
  local sum, count, worst = 0, 0, nil
  for _, row in ipairs(rows) do
    local ratio = results.ratio(row)
    if ratio then
      sum, count = sum + math.log(math.min(ratio, targets.sweep.cap)), count + 1
      worst = worst and results.ratio(worst) <= ratio and worst or row
    end
  end
  return math.exp(sum / count), worst
end

--- Three or more significant digits, with commas between thousands.
function results.number(value)
  local text = (value < 10 and "%.2f" or value < 100 and "%.1f" or "%.0f"):format(value)
  return (text:gsub("(%d)(%d%d%d)$", "%1,%2"))
end

function results.amount(row, value)
  if row.unit then return results.number(value) .. " " .. row.unit end
  return value < 1e4 and results.number(value) .. " µs" or results.number(value / 1e3) .. " ms"
end

--- The values that `key` gives for the rows, in order, and the rows of each.
function results.partition(rows, key)
  local values, rows_of = {}, {}
  for _, row in ipairs(rows) do
    local value = key(row)
    if not rows_of[value] then
      table.insert(values, value)
      rows_of[value] = {}
    end
    table.insert(rows_of[value], row)
  end
  return values, rows_of
end

function results.to_tsv(row)
  local fields = {}
  for k, column in ipairs(COLUMNS) do
    fields[k] = tostring(row[column] or ""):gsub("%c", " ")
  end
  return table.concat(fields, "\t") .. "\n"
end

function results.from_tsv(line)
  local row, k = {}, 0
  for field in (line .. "\t"):gmatch "(.-)\t" do
    k = k + 1
    row[COLUMNS[k]] = tonumber(field) or field ~= "" and field or nil
  end
  return row
end

return results
