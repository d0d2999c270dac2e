-- Draws a sweep as SVG: a line a job, with a dot for each cell's ratio and a bar to their mean. The
-- axis is logarithmic, and ratios beyond its ends stand on them.
local results = require "bench.results"

local WIDTH, LEFT, RIGHT, TOP, LINE = 820, 300, 30, 62, 18
local LOW, HIGH = -1, 3 -- in octaves
local FASTER, SLOWER, BAR, INK = "#2a7ab9", "#d9822b", "#c9def0", "#24292f"

local function x_of(ratio)
  local octaves = math.min(math.max(math.log(ratio, 2), LOW), HIGH)
  return LEFT + (WIDTH - LEFT - RIGHT) * (octaves - LOW) / (HIGH - LOW)
end

return function(title, labels, rows_of)
  local bottom, parts = TOP + #labels * LINE, {}
  local function add(format, ...) table.insert(parts, format:format(...)) end
  local function text(x, y, anchor, content)
    add('<text x="%.1f" y="%d" text-anchor="%s">%s</text>', x, y, anchor, content)
  end
  local function box(x, y, width, height, colour)
    add('<rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>', x, y, width, height, colour)
  end

  add('<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d"', WIDTH, bottom + 12)
  add('  fill="%s" font-family="sans-serif" font-size="13">', INK)
  box(0, 0, WIDTH, bottom + 12, "white")
  text(WIDTH / 2, 24, "middle", title)
  for octave = LOW, HIGH do
    box(x_of(2 ^ octave) - 0.5, TOP - 6, 1, bottom - TOP + 6, octave == 0 and INK or "#dddddd")
    text(x_of(2 ^ octave), TOP - 12, "middle", ("%g×"):format(2 ^ octave))
  end
  for k, label in ipairs(labels) do
    local y, mean = TOP + (k - 1) * LINE, results.summary(rows_of[label])
    local from, to = x_of(math.min(mean, 1)), x_of(math.max(mean, 1))
    text(LEFT - 12, y + 13, "end", (label:gsub("`", "")))
    box(from, y + 3, to - from, LINE - 6, BAR)
    for _, row in ipairs(rows_of[label]) do
      local ratio = results.ratio(row)
      add('<circle cx="%.1f" cy="%d" r="3" fill="%s"/>', x_of(ratio), y + LINE // 2,
        ratio >= 1 and FASTER or SLOWER)
    end
  end
  add "</svg>\n"
  return table.concat(parts, "\n")
end
