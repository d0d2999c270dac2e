-- Draws rows as an SVG bar chart of their ratios, on a logarithmic axis with parity as its base.
local results = require "bench.results"

local width, left, right, top, line_height = 780, 260, 50, 62, 20
local faster, slower, ink = "#2a7ab9", "#d9822b", "#24292f"

return function(all_rows)
  local rows, low, high = {}, -1, 1
  for _, row in ipairs(all_rows) do
    if row.check == "ok" then
      rows[#rows + 1] = row
      local octaves = math.log(results.ratio(row), 2)
      low, high = math.min(low, math.floor(octaves)), math.max(high, math.ceil(octaves))
    end
  end
  local bottom = top + #rows * line_height
  local function x_of(ratio)
    return left + (width - left - right) * (math.log(ratio, 2) - low) / (high - low)
  end

  local parts = {}
  local function add(format, ...) parts[#parts + 1] = format:format(...) end
  local function text(x, y, anchor, content)
    add('<text x="%.1f" y="%d" text-anchor="%s">%s</text>', x, y, anchor, content)
  end
  local function box(x, y, length, height, color)
    add('<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>', x, y, length, height, color)
  end

  add('<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d"', width, bottom + 12)
  add('  fill="%s" font-family="sans-serif" font-size="13">', ink)
  box(0, 0, width, bottom + 12, "white")
  text(width / 2, 24, "middle", ("CUB's time over gpuprim's, on %s"):format(all_rows[1].device))
  for octave = low, high do
    box(x_of(2 ^ octave) - 0.5, top - 6, 1, bottom - top + 6, octave == 0 and ink or "#dddddd")
    local label = (octave < 0 and "1/%d" or "%d×"):format(1 << math.abs(octave))
    text(x_of(2 ^ octave), top - 12, "middle", label)
  end
  for k, row in ipairs(rows) do
    local ratio, y = results.ratio(row), top + (k - 1) * line_height
    local from, to = x_of(math.min(ratio, 1)), x_of(math.max(ratio, 1))
    text(left - 10, y + 14, "end", row.name)
    box(from, y + 3, to - from, line_height - 6, ratio >= 1 and faster or slower)
    text(to + 5, y + 14, "start", results.number(ratio))
  end
  add "</svg>\n"
  return table.concat(parts, "\n")
end
