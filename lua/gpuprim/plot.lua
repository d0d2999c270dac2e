-- gp.plot: a histogram as text. The device does the counting, so any length is quick.
local gp = require "gpuprim.core" --[[@as gpuprim]]
local align = require "gpuprim.columns"
local errors = require "gpuprim.errors"
local picture = require "gpuprim.picture"

local MOST_BINS, LONGEST_BAR = 20, 40
local FINEST = 1e-13 -- of a bin against its bounds, so that those differ in print
local BLOCK = 1e14 -- integers of a few of these are exact as floats, and in print

local Survey = gp.struct("Survey", {
  { "least", "f64" }, { "greatest", "f64" }, { "below", "i64" }, { "above", "i64" },
  { "nans", "i64" },
})
local SURVEY_ONE = [[
  bool is_finite = isfinite(x);
  f64 far = INFINITY;
  return { is_finite ? x : far, is_finite ? x : -far, x == -far, x == far, x != x };]]
local SURVEY_BOTH = [[
  { min(a.least, b.least), max(a.greatest, b.greatest), a.below + b.below, a.above + b.above,
    a.nans + b.nans }]]

---@param value number
---@param blocks? number how many of BLOCK to add to it; unless 0, of the value's sign
---@return string
local function text(value, blocks)
  if blocks and blocks ~= 0 then
    local size = math.abs(value)
    return ("%s%.0f%014.0f"):format(blocks < 0 and "-" or "",
      math.abs(blocks) + math.floor(size / BLOCK), size % BLOCK)
  end
  return (("%.15g"):format(value):gsub(",", "."))
end

---Edges at the multiples of `digit * 10^power` around the items, unless there would be too many.
---@param least number
---@param greatest number
---@param digit integer
---@param power integer
---@return number[]?
local function edges_by(least, greatest, digit, power)
  -- Read as text, an edge is the number nearest to the one that is printed.
  local function edge(k) return tonumber(("%.0fe%d"):format(k * digit, power)) + 0.0 end
  local first = math.floor(least / edge(1)) + 1
  while edge(first) > least do
    first = first - 1
  end
  local edges = { edge(first) }
  for k = 1, MOST_BINS do
    edges[k + 1] = edge(first + k)
    if edges[k + 1] > greatest then
      return edges
    end
  end
  return nil
end

---@param least number
---@param greatest number
---@param finest number
---@return number[]
local function round_edges(least, greatest, finest)
  local width = math.max(greatest / MOST_BINS - least / MOST_BINS, finest)
  local power = math.floor(math.log(width, 10))
  while true do
    for _, digit in ipairs { 1, 2, 5 } do
      local edges = edges_by(least, greatest, digit, power)
      if edges then
        return edges
      end
    end
    power = power + 1
  end
end

---@param type gpuprim.Type
---@param low number
---@param high number
---@param blocks number
---@return string
local function label(type, low, high, blocks)
  if type == gp.bool then
    return tostring(low == 1)
  end
  local is_one_integer = high - low == 1 and not type.name:find "f"
  return is_one_integer and text(low, blocks)
    or ("[%s, %s)"):format(text(low, blocks), text(high, blocks))
end

---@param x gpuprim.View
---@return table
local function survey_of(x)
  return x:map("x", "f64"):map(SURVEY_ONE, Survey):reduce(SURVEY_BOTH)
end

---The items as they are counted.
---@param x gpuprim.View
---@return gpuprim.View
local function counted(x)
  return x.type.name:find "f" and x:map("isinf(x) ? NAN : x", "f64")
    or x.type.size < 8 and x:map("x", "f64") or x
end

---Has the histogram's kernels compile beside the survey's, for as long as the result is kept.
---@param x gpuprim.View
---@return gpuprim.Graph
local function compile_ahead(x)
  local edges = gp.buffer("f64", 2, { device = x.device })
  return gp.record(function() counted(x):histogram { edges = edges } end, { background = true })
end

---Large integers that lie close together are counted from a round number, a little nearer to zero.
---@param survey table
---@return number blocks
local function origin_of(survey)
  local nearest = survey.least > 0 and survey.least or survey.greatest
  if math.abs(nearest) < 4 * BLOCK or survey.greatest - survey.least >= BLOCK then
    return 0
  end
  return (math.floor(math.abs(nearest) / BLOCK) - 1) * (nearest < 0 and -1 or 1)
end

---@param x gpuprim.View
---@param blocks number
---@return gpuprim.View
local function from_origin(x, blocks)
  return x:map { "x - origin", origin = x.type(blocks * BLOCK) }
end

---@param x gpuprim.View
---@param survey table
---@param blocks number
---@return { [1]: string, [2]: integer }[] labels and counts
local function count_finite(x, survey, blocks)
  local least, greatest, is_float = survey.least, survey.greatest, x.type.name:find "f"
  local size = math.max(-least, greatest)
  if size >= 2 ^ 53 and not is_float then -- the least item may have been rounded up onto an edge
    least = least - size * 2 ^ -52
  end
  local edges = round_edges(least, greatest, is_float and math.max(FINEST * size, 1e-300) or 1)
  local bounds = gp.buffer("f64", edges, { device = x.device })
  local counts = counted(x):histogram { edges = bounds }:totable()
  local bins = {}
  for k, count in ipairs(counts) do
    if count > 0 or bins[1] and k < #counts then
      bins[#bins + 1] = { label(x.type, edges[k], edges[k + 1], blocks), count }
    end
  end
  return bins
end

---@param x gpuprim.View
---@return { [1]: string, [2]: integer }[] labels and counts
local function count_bins(x)
  local can_record, ahead = pcall(compile_ahead, x) -- if not, the survey says what is wrong
  local survey, bins = survey_of(x), {}
  local blocks = x.type.name:find "f" and 0 or origin_of(survey)
  if blocks ~= 0 then
    x = from_origin(x, blocks)
    survey = survey_of(x)
  end
  local function add_if_any(name, count)
    bins[#bins + 1] = count > 0 and { name, count } or nil
  end
  add_if_any("-inf", survey.below)
  if survey.least == survey.greatest and x.type ~= gp.bool then
    add_if_any(text(survey.least, blocks), #x - survey.below - survey.above - survey.nans)
  elseif survey.least <= survey.greatest then
    for _, bin in ipairs(count_finite(x, survey, blocks)) do
      bins[#bins + 1] = bin
    end
  end
  add_if_any("inf", survey.above)
  add_if_any("nan", survey.nans)
  if can_record then
    ahead:free()
  end
  return bins
end

---@param x gpuprim.View
---@param width any
---@return string
local function draw_grid(x, width)
  local is_wide = (x.type == gp.i64 or x.type == gp.u64) and #x > 0
  local blocks = is_wide and origin_of(survey_of(x)) or 0
  if blocks == 0 then
    return picture(x, width)
  end
  return picture(from_origin(x, blocks), width,
    function(mean) return text(math.floor(mean + 0.5), blocks) end)
end

---@param x gpuprim.View
---@param options? gpuprim.PlotOptions
---@param extra nil
---@return string
local function draw(x, options, extra)
  errors.check_readable(x)
  if x.type.fields then
    errors.refuse("items of type %s are no numbers; pick a field, as in x:field \"%s\"",
      x.type.name, x.type.fields[1][1])
  elseif extra ~= nil then
    errors.refuse("the last argument, %s, is one too many", errors.describe(extra))
  end
  local width = errors.check_options(options, { "width" }).width
  if width ~= nil then
    return draw_grid(x, width)
  end
  local bins, tallest = #x > 0 and count_bins(x) or {}, 0
  for _, bin in ipairs(bins) do
    tallest = math.max(tallest, bin[2])
  end
  local rows = {}
  for k, bin in ipairs(bins) do
    local bar = math.max(math.floor(LONGEST_BAR * bin[2] / tallest + 0.5), math.min(bin[2], 1))
    rows[k] = { "", bin[1], ("%d"):format(bin[2]), ("#"):rep(bar) }
  end
  local lines = align(rows, ">>><")
  table.insert(lines, 1, ("%s[%d]"):format(x.type.name, #x))
  return table.concat(lines, "\n")
end

return {
  ---@param x gpuprim.View
  ---@param options? gpuprim.PlotOptions
  ---@param extra nil
  ---@return string
  plot = function(x, options, extra) return (errors.run("plot", draw, x, options, extra)) end,
}
