-- Lays out rows of text as aligned columns.

---@param rows string[][]
---@param alignments string "<" or ">" for each column; the last serves for any others
---@param gap? string between columns; two spaces by default
---@return string[] lines
return function(rows, alignments, gap)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, #cell)
    end
  end
  for k, row in ipairs(rows) do
    local cells = {}
    for column, cell in ipairs(row) do
      local place, padding = math.min(column, #alignments), (" "):rep(widths[column] - #cell)
      cells[column] = alignments:sub(place, place) == ">" and padding .. cell or cell .. padding
    end
    lines[k] = table.concat(cells, gap or "  "):match "^(.*%S)" or ""
  end
  return lines
end
