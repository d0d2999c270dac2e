-- x:save. Items pass through the host a piece at a time, and nothing is compiled for a buffer.
local dtype = require "gpuprim.npy.dtype"
local errors = require "gpuprim.errors"
local header = require "gpuprim.npy.header"
local internal = require "gpuprim.internal"
local read_literal = require "gpuprim.npy.literal"

local MOST_DIMENSIONS = 32 -- that every NumPy reads

---@param shape any
---@param length integer
---@return integer[]
local function check_shape(shape, length)
  if type(shape) ~= "table" or #shape > MOST_DIMENSIONS or #shape == 0 and next(shape) then
    errors.refuse "shape must be a list of up to 32 sizes, as in { height, width }"
  end
  local sizes = {}
  for k = 1, #shape do
    sizes[k] = errors.check_whole(shape[k], "each size of shape", 0)
    if sizes[k] > 2 ^ 48 then
      errors.refuse "a size of shape is past the limit on length, of 2^48 items"
    end
  end
  if dtype.count(sizes) ~= length then
    errors.refuse("the shape holds %.0f items, but there are %d", dtype.count(sizes), length)
  end
  return sizes
end

---@param x gpuprim.View
---@param path string
---@param options? gpuprim.SaveOptions
---@param extra nil
local function write_items(x, path, options, extra)
  errors.check_readable(x)
  errors.check_path(path, extra)
  local shape = errors.check_options(options, { "shape" }).shape
  local descr, length = dtype.write(x.type), #x
  shape = shape == nil and { length } or check_shape(shape, length)
  local start = header.write(descr, shape) ---@type string?
  local layout = dtype.read(read_literal(descr))
  local clear_padding, step, written = dtype.converter(layout), dtype.items_a_piece(layout), 0
  local problem = internal.replace_file(path, function()
    local piece, first = start, written + 1
    start = nil
    if not piece and first <= length then
      written = math.min(written + step, length)
      piece = clear_padding(x:slice(first, written):bytes())
    end
    return piece
  end)
  if problem then
    errors.refuse("%s: %s", path, problem)
  end
end

return {
  ---@param x gpuprim.View
  ---@param path string
  ---@param options? gpuprim.SaveOptions
  ---@param extra nil
  save = function(x, path, options, extra)
    errors.run("save", write_items, x, path, options, extra)
  end,
}
