-- What `tostring` gives for buffers, views, types and typed values.
local align = require "gpuprim.columns"
local errors = require "gpuprim.errors"
local internal = require "gpuprim.internal"

local show = {}

local EDGE = 4 -- items, elements, fields or columns shown at each end of a long list
local DIGITS = { f16 = 4, bf16 = 3, f32 = 7, f64 = 14 }

---@param count integer
---@return boolean
local function is_long(count)
  return count > 2 * EDGE + 2
end

---@generic T
---@param count integer
---@param describe fun(position: integer): T
---@param gap? T stands for those that are left out
---@return T[]
local function abridged(count, describe, gap)
  local parts = {}
  for position = 1, is_long(count) and EDGE or count do
    parts[position] = describe(position)
  end
  if is_long(count) then
    parts[#parts + 1] = gap or "..."
    for position = count - EDGE + 1, count do
      parts[#parts + 1] = describe(position)
    end
  end
  return parts
end

---@param type gpuprim.Type
---@param from string|gpuprim.Value
---@param offset integer
---@param count? integer of an array's elements
---@return string
local function text_at(type, from, offset, count)
  local fields = type.fields
  if count then
    return "[" .. table.concat(abridged(count, function(k)
      return text_at(type, from, offset + (k - 1) * type.size)
    end), " ") .. "]"
  elseif fields then
    return "{ " .. table.concat(abridged(#fields, function(k)
      local field = fields[k]
      local field_type = field[2] --[[@as gpuprim.Type]]
      return field[1] .. " = " .. text_at(field_type, from, offset + field.offset, field[3])
    end), ", ") .. " }"
  end
  local value, digits = internal.number_at(type, from, offset), DIGITS[type.name]
  if not digits or value ~= value then
    return digits and "nan" or value
  end
  return (("%." .. digits .. "g"):format(value):gsub(",", ".")) -- whatever the locale
end

---A column for each field, with those of inner structs spread out.
---@param type gpuprim.Type
---@param prefix string
---@param offset integer
---@param columns table[]
---@return { name: string, type: gpuprim.Type, offset: integer, count: integer? }[]
local function list_columns(type, prefix, offset, columns)
  for _, field in ipairs(type.fields) do
    local name, field_type, at = prefix .. field[1], field[2], offset + field.offset
    ---@cast field_type gpuprim.Type
    if field_type.fields and not field[3] then
      list_columns(field_type, name .. ".", at, columns)
    else
      columns[#columns + 1] = { name = name, type = field_type, offset = at, count = field[3] }
    end
  end
  return columns
end

---@param type gpuprim.Type
---@param length integer
---@param bytes_of fun(position: integer): string
---@return string
local function struct_table(type, length, bytes_of)
  local columns = list_columns(type, "", 0, {})
  local function row(label, describe)
    local cells = abridged(#columns, function(k) return describe(columns[k]) end)
    table.insert(cells, 1, label)
    return cells
  end
  local rows = abridged(length, function(position)
    local bytes = bytes_of(position)
    return row(("%d"):format(position), function(column)
      return text_at(column.type, bytes, column.offset, column.count)
    end)
  end, { "..." })
  table.insert(rows, 1, row("", function(column) return column.name end))
  return "  " .. table.concat(align(rows, ">"), "\n  ")
end

---Only the items that are shown are computed.
---@param x gpuprim.View
---@return string
local function described(x)
  local kind, type, length = getmetatable(x).kind_of(x), x.type, #x
  local heading = ("%s %s[%d] on %s"):format(kind, type.name, length, x.device.name)
  if length == 0 or kind == "write-only view" then
    return heading
  end
  local skipped = is_long(length) and length - 2 * EDGE or 0
  local shown = skipped == 0 and x:bytes() or x:slice(1, EDGE):bytes() .. x:slice(-EDGE):bytes()
  local function bytes_of(position)
    local place = position > EDGE and position - skipped or position
    return shown:sub((place - 1) * type.size + 1, place * type.size)
  end
  if type.fields then
    return heading .. ":\n" .. struct_table(type, length, bytes_of)
  end
  return heading .. ": " .. table.concat(abridged(length, function(position)
    return text_at(type, bytes_of(position), 0)
  end), " ")
end

---A freed buffer says so, but any other error is raised: it may be the only word of an async error.
---@param x gpuprim.View
---@return string
function show.view(x)
  local alive = pcall(getmetatable(x).kind_of, x)
  return alive and errors.run("tostring", described, x) or "freed buffer"
end

---@param type gpuprim.Type
---@return string
function show.type(type)
  local fields = type.fields
  if not fields then
    return type.name
  end
  local parts = abridged(#fields, function(k)
    local name, field_type, count = fields[k][1], fields[k][2], fields[k][3]
    ---@cast field_type gpuprim.Type
    return ("%s: %s%s"):format(name, field_type.name, count and ("[%d]"):format(count) or "")
  end)
  return ("struct %s { %s } of %d bytes"):format(type.name, table.concat(parts, ", "), type.size)
end

---@param typed gpuprim.Value
---@return string
function show.typed_value(typed)
  local type = typed.type
  return (type.fields and "%s %s" or "%s(%s)"):format(type.name, text_at(type, typed, 0))
end

return show
