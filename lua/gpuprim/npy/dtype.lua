-- NumPy's descriptions of items, to and from gpuprim's types.
local gp = require "gpuprim.core"
local errors = require "gpuprim.errors"
local internal = require "gpuprim.internal"

local dtype = {}

local MAX_ITEM_BYTES, PIECE_BYTES = 1024, 2 ^ 22
local CODES = {
  bool = "b1", i8 = "i1", i16 = "i2", i32 = "i4", i64 = "i8", u8 = "u1", u16 = "u2", u32 = "u4",
  u64 = "u8", f16 = "f2", f32 = "f4", f64 = "f8",
}
local UNSUPPORTED = {
  c = "complex numbers", f = "long doubles", O = "Python objects", S = "byte strings",
  U = "text", V = "raw bytes",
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

---@param layout gpuprim.Layout
---@return integer
function dtype.items_a_piece(layout)
  return math.ceil(PIECE_BYTES / math.max(layout.size, layout.type.size))
end

---Dates and durations are counts of their unit.
---@param descr string
---@return gpuprim.Layout
local function read_number(descr)
  local order, code = descr:match "^([<>|=]?)(.*)"
  local type = TYPES[code] or (code:find "^[mM]8$" or code:find "^[mM]8%[%w+%]$") and gp.i64
  if not type then
    errors.refuse("it holds %s (%s), for which gpuprim has no type; convert them with astype, \z
      or leave them out with the option fields",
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

---@alias gpuprim.FileField { name: string, element: any, count: number, is_array: boolean }

---@param descr any a list of fields
---@return gpuprim.FileField[]
local function read_fields(descr)
  local fields = {}
  for k, entry in ipairs(type(descr) == "table" and descr or { descr }) do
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
    fields[k] = { name = name, element = element, count = count, is_array = is_array }
  end
  return fields
end

---Of a field that is left out, and so need have no type of ours.
---@param field gpuprim.FileField
---@return number
local function size_of(field)
  local size = 0.0
  if type(field.element) == "string" then
    local letter, digits = field.element:match "^[<>|=]?([biufcmMSUV])([0-9]+)"
    if not digits or #digits >= 15 then
      errors.refuse("the field %s holds %s, whose size is unknown", errors.quote(field.name),
        field.element:find "^|?O" and UNSUPPORTED.O or errors.quote(field.element))
    end
    size = tonumber(digits) * (letter == "U" and 4.0 or 1.0)
  else
    for _, inner in ipairs(read_fields(field.element)) do
      size = size + size_of(inner)
    end
  end
  return dtype.count { field.count, size }
end

---@param value any
---@return integer count 0 unless it is a table
local function count_keys(value)
  local count = 0
  for _ in pairs(type(value) == "table" and value or {}) do
    count = count + 1
  end
  return count
end

---@param picks any the option `fields`
---@param fields gpuprim.FileField[]
---@return table<string, string> names the new one of each field that is picked
local function read_picks(picks, fields)
  local known, is_known, names = {}, {}, {}
  for _, field in ipairs(fields) do
    known[#known + 1], is_known[field.name] = field.name ~= "" and field.name or nil, true
  end
  for k = 1, math.max(count_keys(picks), 1) do -- so a hole, or a key that is no position, gives nil
    local pick = type(picks) == "table" and picks[k] ---@type any
    local is_renamed = count_keys(pick) == 2
    local name, new_name = is_renamed and pick[1] or pick, is_renamed and pick.as or pick
    if type(name) ~= "string" or type(new_name) ~= "string" then
      errors.refuse 'fields must be a list of names, as in { "id", { "long", as = "lon" } }'
    elseif name == "" or not is_known[name] then
      errors.refuse("it has no field %s; it has %s", errors.quote(name), errors.list(known))
    elseif names[name] then
      errors.refuse("the field %s is picked twice", errors.quote(name))
    end
    names[name] = new_name
  end
  return names
end

---@param name string
local function check_name(name)
  if name:find "[^ -~]" or not pcall(gp.struct, "Record", { { name, "u8" } }) then
    errors.refuse("the field name %s is no identifier, or is a keyword; rename it, as in fields = \z
      { { \"long\", as = \"lon\" } }", errors.quote(name))
  end
end

---@param descr any a header's
---@param picks? any the option `fields`
---@return gpuprim.Layout
function dtype.read(descr, picks)
  if type(descr) == "string" and picks ~= nil then
    errors.refuse "its items are no records, so there are no fields to pick"
  elseif type(descr) == "string" then
    return read_number(descr)
  end
  local all, fields, parts, size = read_fields(descr), {}, {}, 0.0
  local names = picks ~= nil and read_picks(picks, all)
  for _, field in ipairs(all) do
    local is_gap = field.name == "" and type(field.element) == "string" and field.element:find "^|V"
    if is_gap or names and not names[field.name] then
      size = size + size_of(field)
    elseif field.count < 1 or field.count > MAX_ITEM_BYTES then
      errors.refuse("the field %s must have from 1 to 1,024 elements, the limit on item size",
        errors.quote(field.name))
    else
      local name, layout = names and names[field.name] or field.name, dtype.read(field.element)
      check_name(name)
      fields[#fields + 1] = { name, layout.type, field.is_array and field.count or nil }
      parts[#parts + 1] = { layout = layout, offset = size }
      size = size + field.count * layout.size
    end
  end
  return { type = names and gp.struct("Record", fields) or declare(fields, parts, size),
    size = size,
    parts = parts }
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
