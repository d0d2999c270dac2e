-- Shows plain tables at the prompt, where Lua would give only their addresses.
local WIDTH, MOST_ITEMS, MOST_KEYS, MOST_DEPTH, LONGEST_STRING = 80, 20, 50, 4, 200

---@param value any
---@return boolean
local function is_plain_table(value)
  local metatable = getmetatable(value)
  return type(value) == "table" and not (type(metatable) == "table" and metatable.__tostring)
end

---@param value table
---@return any[] keys all but those of its array part, in order
local function other_keys(value)
  local keys, length = {}, #value
  for key in next, value do
    if type(key) ~= "number" or key < 1 or key > length or key % 1 ~= 0 then
      keys[#keys + 1] = key
    end
  end
  table.sort(keys, function(a, b)
    if type(a) ~= type(b) then
      return type(a) < type(b)
    end
    return type(a) == "number" and a < b or type(a) ~= "number" and tostring(a) < tostring(b)
  end)
  return keys
end

---@param value any
---@param depth integer
---@return string
local function inner(value, depth)
  if type(value) == "string" then
    local quoted = ("%q"):format(value:sub(1, LONGEST_STRING)):gsub("\n", "n")
    return #value > LONGEST_STRING and quoted .. "..." or quoted
  elseif not is_plain_table(value) then
    return tostring(value)
  elseif depth == MOST_DEPTH then
    return "{ ... }"
  end
  local parts, keys = {}, other_keys(value)
  for k = 1, math.min(#value, MOST_ITEMS) do
    parts[k] = inner(value[k], depth + 1)
  end
  parts[#parts + 1] = #value > MOST_ITEMS and ("... %d more"):format(#value - MOST_ITEMS) or nil
  for k = 1, math.min(#keys, MOST_KEYS) do
    local key = keys[k]
    local name = type(key) == "string" and key:match "^[%a_][%w_]*$"
      or "[" .. inner(key, MOST_DEPTH) .. "]"
    parts[#parts + 1] = name .. " = " .. inner(value[key], depth + 1)
  end
  parts[#parts + 1] = #keys > MOST_KEYS and ("... %d more"):format(#keys - MOST_KEYS) or nil

  local line = #parts == 0 and "{}" or "{ " .. table.concat(parts, ", ") .. " }"
  local is_number_list = #keys == 0 and type(value[1]) == "number"
  if is_number_list or #line + 2 * depth <= WIDTH and not line:find "\n" then
    return line
  end
  return "{\n  " .. table.concat(parts, ",\n"):gsub("\n", "\n  ") .. "\n}"
end

---@param value any
---@return string
return function(value)
  return is_plain_table(value) and inner(value, 0) or tostring(value)
end
