-- A call as text, with all that must be the same on every rank: its name, types and options.
local errors = require "gpuprim.errors"

local signature = {}

-- These hold something for each item of a rank's own part, or apply to one item at a time.
local OWN_ARGUMENT = { count = 2, exchange = 2 }
local OWN_OPTION = { weights = true }

---@param value any
---@return boolean
function signature.is_view(value) return errors.describe(value) == "a gpuprim buffer" end

---@param item_type gpuprim.Type
---@return string
local function describe_type(item_type)
  local fields = {}
  for k, field in ipairs(item_type.fields or {}) do
    fields[k] = ("%s: %s%s at %d"):format(field[1],
      describe_type(field[2] --[[@as gpuprim.Type]]),
      field[3] and ("[%d]"):format(field[3]) or "", field.offset)
  end
  return (#fields == 0 or item_type.component) and item_type.name
    or ("%s { %s } of %d bytes"):format(item_type.name, table.concat(fields, ", "), item_type.size)
end

local function describe(value, seen)
  if signature.is_view(value) then
    return describe_type(value.type)
  elseif type(value) == "number" then
    return value % 1 == 0 and math.abs(value) < 2 ^ 63 and ("%d"):format(value)
      or ("%.17g"):format(value)
  elseif type(value) == "string" then
    return ("%q"):format(value)
  elseif type(value) == "function" or type(value) == "thread" or seen[value] then
    return errors.describe(value) -- as its address differs between ranks
  elseif type(value) ~= "table" then
    return (tostring(value):gsub("0x%x+", ""))
  end
  seen[value] = true
  local listed, named = {}, {}
  for k, entry in ipairs(value) do
    listed[k] = describe(entry, seen)
  end
  for key, entry in pairs(value) do
    if type(key) == "string" then
      local is_view = signature.is_view(entry)
      local length = is_view and (key == "edges" or key == "offsets") and ("[%d]"):format(#entry)
      named[#named + 1] = OWN_OPTION[key] and not is_view and key
        or key .. " = " .. describe(entry, seen) .. (length or "")
    end
  end
  seen[value] = nil
  table.sort(named)
  listed[#listed + 1] = named[1] and table.concat(named, ", ")
  return "{ " .. table.concat(listed, ", ") .. " }"
end

---@param name string
---@param ... any the call's arguments
---@return string
function signature.of(name, ...)
  local parts = {}
  for k = 1, select("#", ...) do
    local argument = select(k, ...)
    local is_options = type(argument) == "table" and argument[1] == nil
    local is_shared = is_options or k ~= OWN_ARGUMENT[name]
    if argument ~= nil and is_shared and not (is_options and next(argument) == nil) then
      parts[#parts + 1] = describe(argument, {})
    end
  end
  return ("%s(%s)"):format(name, table.concat(parts, ", "))
end

return signature
