-- Measured rows: how they are judged, written in words, and kept as tab-separated values.
local results = {}

local columns = {
  "group", "name", "items", "rival", "unit", "theirs", "ours", "must", "goal", "share", "launches",
  "check", "device",
}

--- Groups that are shown with one line a case and one column a size.
results.by_size = { frame = true, uneven = true }

function results.ratio(row) return row.theirs and row.ours and row.theirs / row.ours end

function results.missed(row)
  local ratio = results.ratio(row)
  return ratio and row.must and ratio < row.must
end

--- Three or more significant digits, with commas between thousands.
function results.number(value)
  if not value or value == math.huge then return "-" end
  if value < 99.95 then return (value < 9.995 and "%.2f" or "%.1f"):format(value) end
  return (("%.0f"):format(value):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", ""))
end

function results.size(n)
  return n & (n - 1) == 0 and ("2^%.0f"):format(math.log(n, 2)) or results.number(n)
end

function results.target(value) return value and ("%.3g"):format(value) or "-" end

function results.percent(share) return share and ("%.0f%%"):format(100 * share) or "-" end

--- The distinct values of a field, in order, and the rows that have each.
function results.partition(rows, field)
  local values, rows_with = {}, {}
  for _, row in ipairs(rows) do
    local value = row[field]
    if not rows_with[value] then
      values[#values + 1], rows_with[value] = value, {}
    end
    table.insert(rows_with[value], row)
  end
  return values, rows_with
end

results.tsv_header = table.concat(columns, "\t") .. "\n"

function results.to_tsv(row)
  local cells = {}
  for k, column in ipairs(columns) do
    local value = row[column]
    cells[k] = math.type(value) == "float" and ("%.7g"):format(value) or value or ""
  end
  return table.concat(cells, "\t") .. "\n"
end

function results.from_tsv(line)
  local row, next_cell = {}, (line .. "\t"):gmatch "(.-)\t"
  for _, column in ipairs(columns) do
    local cell = next_cell()
    row[column] = tonumber(cell) or cell ~= "" and cell or nil
  end
  return row
end

return results
