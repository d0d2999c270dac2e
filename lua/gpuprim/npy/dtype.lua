-- NumPy's descriptions of items, to and from gpuprim's types.
local gp = require "gpuprim.core"
local errors = require "gpuprim.errors"
local internal = require "gpuprim.internal"

local dtype = {}

local MAX_ITEM_BYTES = 1024
local CODES = {
  bool = "b1", i8 = "i1", i16 = "i2", i32 = "i4", i64 = "i8", u8 = "u1", u16 = "u2", u32 = "u4",
  u64 = "u8", f16 = "f2", f32 = "f4", f64 = "f8",
}
local UNSUPPORTED = {
  c = "complex numbers", f = "long doubles", m = "time spans", M = "dates", O = "Python objects",
  S = "byte strings", U = "text", V = "raw bytes",
}

local TYPES = {}
for name, code in pairs(CODES) do
  TYPES[code] = gp[name]
end

---How the items of a type lie in a file.
---@class (private) gpuprim.Layout
---@field type gpuprim.Type
---@field size number of an item in the file
---@field is_swapped? boolean
---@field parts? { layout: gpuprim.Layout, offset: number }[] one for each field

---How many items a shape holds.
---@param shape any
---@return number
function dtype.count(shape)
  local is_sound, count = type(shape) == "table", 1.0
  for key, extent in pairs(is_sound and shape or {}) do
    is_sound = is_sound and type(key) == "number" and type(extent) == "number"
    count = is_sound and count > 0 and extent > 0 and count * extent or 0.0
  end
  if not is_sound then
    errors.refuse "its header is damaged: a shape is no list of lengths"
  end
  return count
end

---@param descr string
---@return gpuprim.Layout
local function read_number(descr)
  local order, code = descr:match "^([<>|=]?)(.*)"
  local type = TYPES[code]
  if not type then
    errors.refuse("it holds %s (%s), for which gpuprim has no type; convert them with astype",
      UNSUPPORTED[(code .. "["):match "^(.)[0-9]*%["] or "unknown items", errors.quote(descr))
  end
  local is_swapped = order:find "[<>]" and order ~= internal.byte_order
  return { type = type, size = type.size, is_swapped = is_swapped }
end

---The file's offsets are kept if C could have them. NumPy's own default packs fields too tightly.
---@param fields gpuprim.Field[]
---@param parts { layout: gpuprim.Layout, offset: number }[]
---@param size number
---@return gpuprim.Type
local function declare(fields, parts, size)
  local packed = gp.struct("Record", fields)
  local fits = size <= MAX_ITEM_BYTES and size % packed.align == 0
  for k, part in ipairs(parts) do
    local type = part.layout.type
    fits = fits and part.offset % type.align == 0 and part.layout.size == type.size
    fields[k].offset = part.offset --[[@as integer]]
  end
  return fits and gp.struct("Record", fields, { size = size }) or packed
end

---A field's type may be a (type, shape) itself. In a list of fields, the second starts with a name.
---@param descr any
---@return boolean
local function is_subarray(descr)
  local shape = type(descr) == "table" and #descr == 2 and descr[2]
  return type(shape) == "table" and (shape[1] == nil or type(shape[1]) == "number")
end

---@param descr any a header's
---@return gpuprim.Layout
function dtype.read(descr)
  if type(descr) == "string" then
    return read_number(descr)
  end
  local fields, parts, size = {}, {}, 0.0
  for _, entry in ipairs(type(descr) == "table" and descr or { descr }) do
    local name = type(entry) == "table" and #entry <= 3 and entry[2] and entry[1] ---@type any
    name = type(name) == "table" and name[2] or name -- after a title
    if type(name) ~= "string" then
      errors.refuse "its header is damaged: a field is no (name, type) or (name, type, shape)"
    end
    local shape = entry[3] == nil and {} or entry[3]
    local element, count, is_array = entry[2], dtype.count(shape), #shape > 0
    while is_subarray(element) do
      count, is_array = dtype.count { count, dtype.count(element[2]) },
        is_array or #element[2] > 0
      element = element[1]
    end
    local gap = name == "" and type(entry[2]) == "string" and entry[2]:match "^|V([0-9]+)$"
    if gap and #gap < 15 and not is_array then
      size = size + tonumber(gap)
    elseif name:find "[^ -~]" then
      errors.refuse("the field name %s is no identifier; rename it", errors.quote(name))
    elseif count < 1 or count > MAX_ITEM_BYTES then
      errors.refuse("the field %s must have from 1 to 1,024 elements, the limit on item size",
        errors.quote(name))
    else
      local layout = dtype.read(element)
      fields[#fields + 1] = { name, layout.type, is_array and count or nil }
      parts[#parts + 1] = { layout = layout, offset = size }
      size = size + count * layout.size
    end
  end
  return { type = declare(fields, parts, size), size = size, parts = parts }
end

---@param layout gpuprim.Layout
---@param from number
---@param to integer
---@param sources number[]
local function place(layout, from, to, sources)
  local type = layout.type
  for k = 1, type.size do
    local source = from + (layout.is_swapped and type.size + 1 - k or k)
    sources[to + k] = layout.parts and 0 or type == gp.bool and -source or source
  end
  for k, field in ipairs(type.fields or {}) do
    local part = layout.parts[k]
    for element = 0, (field[3] or 1) - 1 do
      place(part.layout, from + part.offset + element * part.layout.size,
        to + field.offset + element * part.layout.type.size, sources)
    end
  end
end

---A function from whole items of the file to items of the type. It puts bytes in this machine's
---order, zeroes padding, and makes every true bool 1.
---@param layout gpuprim.Layout
---@return fun(bytes: string): string
function dtype.converter(layout)
  local sources = {}
  place(layout, 0, 0, sources)
  local is_same = layout.size == #sources
  for k, source in ipairs(sources) do
    is_same = is_same and source == k
  end
  return function(bytes)
    return is_same and bytes or internal.rearrange(bytes, layout.size, sources)
  end
end

---@param type gpuprim.Type
---@return string descr as Python writes it
function dtype.write(type)
  if not type.fields then
    local code = CODES[type.name]
      or errors.refuse("NumPy has no %s; convert with copy { type = \"f32\" }", type.name)
    return ("'%s%s'"):format(type.size == 1 and "|" or internal.byte_order, code)
  end
  local entries, size = {}, 0
  local function pad_to(offset)
    entries[#entries + 1] = offset > size and ("('', '|V%d')"):format(offset - size) or nil
  end
  for _, field in ipairs(type.fields) do
    local field_type = field[2] --[[@as gpuprim.Type]]
    pad_to(field.offset)
    entries[#entries + 1] = ("('%s', %s%s)"):format(field[1], dtype.write(field_type),
      field[3] and (", (%d,)"):format(field[3]) or "")
    size = field.offset + (field[3] or 1) * field_type.size
  end
  pad_to(type.size)
  return "[" .. table.concat(entries, ", ") .. "]"
end

return dtype
