-- What `tostring` gives for buffers, views and typed values.
local show = {}

local EDGE_ITEMS = 4 -- shown at each end of a long buffer or array
local DIGITS = { f16 = 4, bf16 = 3, f32 = 7, f64 = 14 }

---@param count integer
---@param describe fun(position: integer): string
---@return string
local function abridged(count, describe)
  local parts = {}
  local is_long = count > 2 * EDGE_ITEMS + 2
  for position = 1, is_long and EDGE_ITEMS or count do
    parts[position] = describe(position)
  end
  if is_long then
    parts[#parts + 1] = "..."
    for position = count - EDGE_ITEMS + 1, count do
      parts[#parts + 1] = describe(position)
    end
  end
  return table.concat(parts, " ")
end

---@param type gpuprim.Type
---@param value any
---@return string
local function item(type, value)
  local fields = type.fields
  if not fields then
    local digits = DIGITS[type.name]
    local text = digits and ("%." .. digits .. "g"):format(value) or tostring(value)
    return (text:gsub(",", ".")) -- whatever the locale
  end
  local parts = {}
  for k, field in ipairs(fields) do
    local name, field_type, count = field[1], field[2], field[3]
    local text = count and "[" .. abridged(count, function(position)
      return item(field_type, value[name][position])
    end) .. "]" or item(field_type, value[name])
    parts[k] = name .. " = " .. text
  end
  return "{ " .. table.concat(parts, ", ") .. " }"
end

---@param x gpuprim.View
---@return string
local function described(x)
  local kind, type, length = getmetatable(x).kind_of(x), x.type, #x
  local heading = ("%s %s[%d] on %s"):format(kind, type.name, length, x.device.name)
  if length == 0 or kind == "write-only view" then
    return heading
  end
  return heading .. ": " .. abridged(length, function(position)
    return item(type, x[position])
  end)
end

---A freed buffer says so, but any other error is raised: it may be the only word of a mistake.
---@param x gpuprim.View
---@return string
function show.view(x)
  local alive = pcall(getmetatable(x).kind_of, x)
  return alive and described(x) or "freed buffer"
end

---@param typed gpuprim.Value
---@return string
function show.typed_value(typed)
  return ("%s(%s)"):format(typed.type.name, item(typed.type, typed.value))
end

return show
