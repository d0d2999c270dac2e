-- gp.load and gp.save. Items pass through the host a piece at a time, and nothing is compiled.
local gp = require "gpuprim.core" --[[@as gpuprim]]
local dtype = require "gpuprim.npy.dtype"
local errors = require "gpuprim.errors"
local header = require "gpuprim.npy.header"
local internal = require "gpuprim.internal"
local read_literal = require "gpuprim.npy.literal"

local npy = {}

local PIECE_BYTES = 2 ^ 22

---@param layout gpuprim.Layout
---@return integer
local function items_a_piece(layout)
  return math.ceil(PIECE_BYTES / math.max(layout.size, layout.type.size))
end

---@param path any
---@param extra any
local function check_path(path, extra)
  if type(path) ~= "string" then
    errors.refuse("the path must be a string, not %s", errors.describe(path))
  elseif path:find("\0", 1, true) then
    errors.refuse "the path must not hold a zero byte"
  elseif extra ~= nil then
    errors.refuse("the last argument, %s, is one too many", errors.describe(extra))
  end
end

---@param file file*
---@param device gpuprim.Device
---@param made gpuprim.View[] takes the buffer, as soon as there is one
local function read_items(file, device, made)
  local function read(count)
    local bytes, problem = file:read(count)
    if count > 0 and #(bytes or "") < count then
      errors.refuse("%s", problem or "it is cut short, or no .npy file")
    end
    return bytes or ""
  end
  local layout, length = header.read(read)
  local start, size = file:seek(), file:seek "end"
  if not size or not file:seek("set", start) then
    errors.refuse "its size cannot be known; load from a file, not a pipe"
  elseif size - start ~= length * layout.size then
    errors.refuse("it is %s: its header promises %.0f bytes of items, and %.0f follow",
      size - start < length * layout.size and "cut short" or "more than one array",
      length * layout.size, size - start)
  end

  local x = gp.empty(layout.type, length, { device = device })
  made[1] = x
  local convert, step = dtype.converter(layout), items_a_piece(layout)
  for first = 1, length, step do
    local last = math.min(first + step - 1, length)
    x:slice(first, last):set(convert(read((last - first + 1) * layout.size)))
  end
end

---@param path string
---@param device gpuprim.Device
---@return gpuprim.View
local function read_file(path, device)
  local file, problem = io.open(path, "rb")
  if not file then
    errors.refuse("%s", tostring(problem):sub(#path + 3)) -- after the path
  end
  ---@cast file file*
  local made = {}
  local finished, failure = pcall(read_items, file, device, made)
  file:close()
  if not finished then
    if made[1] then
      made[1]:free()
    end
    error(failure, 0)
  end
  return made[1]
end

---@param path string
---@param options? gpuprim.DeviceOptions
---@param extra nil
---@return gpuprim.View
function npy.load(path, options, extra)
  errors.run("load", check_path, path, extra)
  local device = errors.run("load", gp.empty, "u8", 0, options).device
  return (errors.run("load: " .. path, read_file, path, device))
end

---@param x gpuprim.View
---@param path string
---@param extra nil
local function write_items(x, path, extra)
  errors.check_readable(x)
  check_path(path, extra)
  local descr, length = dtype.write(x.type), #x
  local start = header.write(descr, length) ---@type string?
  local layout = dtype.read(read_literal(descr))
  local clear_padding, step, written = dtype.converter(layout), items_a_piece(layout), 0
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

---@param x gpuprim.View
---@param path string
---@param extra nil
function npy.save(x, path, extra)
  errors.run("save", write_items, x, path, extra)
end

return npy
