-- x:plot { width }: a grid as shades of text. The device shrinks it, so any size is quick.
local gp = require "gpuprim.core" --[[@as gpuprim]]
local errors = require "gpuprim.errors"

local SHADES = " .:-=+*#%@"
local MOST_COLUMNS, MOST_LINES = 78, 36

-- The mean of the finite cells of block x, or NaN if it has none.
local SHRINK = [[
  const i64 left = x % columns * across, top = x / columns * down;
  const i64 right = min(left + across, width), bottom = min(top + down, cells.size / width);
  f64 mean = 0, count = 0;
  for (i64 row = top; row < bottom; row++)
    for (i64 column = left; column < right; column++) {
      const f64 cell = cells[row * width + column];
      if (isfinite(cell)) count++, mean += cell / count - mean / count;
    }
  return count ? mean : NAN;]]

---With as many digits as tell the two apart.
---@param least number
---@param greatest number
---@return string, string
local function texts(least, greatest)
  local digits = 4
  local function text(value)
    return (("%." .. digits .. "g"):format(value):gsub(",", ".")) -- whatever the locale
  end
  while least < greatest and text(least) == text(greatest) do
    digits = digits + 1
  end
  return text(least), text(greatest)
end

---Where `value` lies between the two, from 0 to 1.
---@param value number
---@param least number
---@param greatest number
---@return number
local function share_of(value, least, greatest)
  local scale = greatest - least < math.huge and 1 or 0.5 -- halving always would lose denormals
  return least < greatest and (scale * value - scale * least) / (scale * greatest - scale * least)
    or 0
end

---@param x gpuprim.View
---@param width any
---@param restore? fun(item: number): string labels an item that has been moved towards zero
---@return string
return function(x, width, restore)
  local length = #x
  width = errors.check_whole(width, "width", 1)
  if width > 2 ^ 48 then
    errors.refuse "width is past the limit on length, of 2^48 items"
  elseif length % width ~= 0 then
    errors.refuse("%d items are no whole number of rows of %.0f", length, width)
  end
  local height = math.floor(length / width)
  local title = ("%s[%.0f by %d]"):format(x.type.name, width, height)
  if length == 0 then
    return title
  end

  -- A character is about twice as high as it is wide: it takes two rows, or a cell takes two.
  local is_small = 2 * width <= MOST_COLUMNS and height <= MOST_LINES
  local across = math.ceil(width / MOST_COLUMNS)
  local down = is_small and 1 or math.max(math.ceil(height / MOST_LINES), math.min(2 * across,
    math.ceil(height / 8)))
  across = math.max(across, math.min(math.floor(down / 2), math.ceil(width / 16)))
  local columns, rows = math.ceil(width / across), math.ceil(height / down)
  local means = gp.range(0, columns * rows - 1):map({ SHRINK, cells = x, width = width,
    columns = columns, across = across, down = down }, "f64"):totable()

  local least, greatest = math.huge, -math.huge
  for _, mean in ipairs(means) do
    least, greatest = mean < least and mean or least, mean > greatest and mean or greatest
  end
  local from, to = texts(least, greatest)
  if restore then
    from, to = restore(least), restore(greatest)
  end
  local lines = { least > greatest and title
    or ("%s, from %s (%q) to %s (%q)"):format(title, from, " ", to, "@") }
  for row = 1, rows do
    local shades = {}
    for column = 1, columns do
      local mean = means[(row - 1) * columns + column]
      local share = share_of(mean, least, greatest)
      local shade = mean == mean and math.min(math.floor(share * #SHADES), #SHADES - 1) + 1
      shades[column] = (shade and SHADES:sub(shade, shade) or "?"):rep(is_small and 2 or 1)
    end
    lines[row + 1] = "|" .. table.concat(shades) .. "|"
  end
  return table.concat(lines, "\n")
end
