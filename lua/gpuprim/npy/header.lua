-- What comes before the items of a .npy file.
local dtype = require "gpuprim.npy.dtype"
local errors = require "gpuprim.errors"
local read_literal = require "gpuprim.npy.literal"

local header = {}

local MAGIC = "\147NUMPY"
local LENGTH_BYTES = { ["\1\0"] = 2, ["\2\0"] = 4, ["\3\0"] = 4 } -- by version
local MAX_BYTES, MAX_LENGTH, ALIGNMENT = 2 ^ 20, 2 ^ 48, 64

---@param length number
local function check_size(length)
  if length > MAX_BYTES then
    errors.refuse("a header of %.0f bytes is past the limit of 1 MiB", length)
  end
end

---@param read fun(count: integer): string
---@return string
local function read_text(read)
  local magic = read(#MAGIC)
  if magic ~= MAGIC then
    errors.refuse "it is no .npy file; make one with numpy.save"
  end
  local version, length = read(2), 0
  local width = LENGTH_BYTES[version]
    or errors.refuse("it is of version %d.%d; only 1.0, 2.0 and 3.0 are known", version:byte(1, 2))
  for _, byte in ipairs { read(width):reverse():byte(1, -1) } do
    length = 256 * length + byte
  end
  check_size(length)
  return read(length)
end

---@class (private) gpuprim.Header
---@field descr any
---@field shape integer[]
---@field length integer
---@field is_fortran boolean and that is not the same as C's order

---@param read fun(count: integer): string gives that many bytes, or raises
---@return gpuprim.Header
function header.read(read)
  local facts, keys = read_literal(read_text(read)), 0
  for _ in pairs(type(facts) == "table" and facts or {}) do
    keys = keys + 1
  end
  if keys ~= 3 or not facts.descr or not facts.shape or type(facts.fortran_order) ~= "boolean" then
    errors.refuse "its header is damaged: it must have just descr, fortran_order and shape"
  end
  local length, shape, is_fortran = dtype.count(facts.shape), {}, false
  if length > MAX_LENGTH then
    errors.refuse "its shape is past the limit on length, of 2^48 items"
  end
  for k, extent in ipairs(facts.shape) do
    shape[k] = math.floor(extent)
    is_fortran = is_fortran or facts.fortran_order and extent > 1 and extent < length
  end
  return { descr = facts.descr, shape = shape, length = math.floor(length),
    is_fortran = is_fortran }
end

---@param descr string
---@param shape integer[]
---@return string
function header.write(descr, shape)
  local sizes = {}
  for k, size in ipairs(shape) do
    sizes[k] = ("%d"):format(size)
  end
  local text = ("{'descr': %s, 'fortran_order': False, 'shape': (%s%s), }"):format(descr,
    table.concat(sizes, ", "), #sizes == 1 and "," or "")
  local version = #text + ALIGNMENT < 2 ^ 16 and "\1\0" or "\2\0"
  local width = LENGTH_BYTES[version]
  text = text .. (" "):rep(-(#MAGIC + #version + width + #text + 1) % ALIGNMENT) .. "\n"
  check_size(#text)
  local start = MAGIC .. version
  for k = 0, width - 1 do
    start = start .. string.char(math.floor(#text / 256 ^ k) % 256)
  end
  return start .. text
end

return header
