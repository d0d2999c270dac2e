-- The types of items. A struct named "s48" has 48 bytes: an f32 `key`, and an array `rest` of u32.
local gp = require "gpuprim"

local types = {
  numbers = { "u8", "i16", "u32", "f32", "i64", "f64" },
  structs = { "s12", "s16", "s24", "s32", "s48", "s64", "s128" },
}
types.all = { "u8", "i16", "u32", "f32", "i64", "f64", "s12", "s16", "s32", "s48", "s128" }

function types.is_struct(name) return name:find "^s%d" ~= nil end

function types.is_float(name) return name:find "^f" ~= nil end

--- The length of a struct's `rest`.
function types.rest(name) return tonumber(name:sub(2)) // 4 - 1 end

function types.get(name)
  if not types.is_struct(name) then return gp[name] end
  return gp.struct(name, { { "key", "f32" }, { "rest", "u32", types.rest(name) } })
end

--- The type by which items are compared.
function types.key(name) return types.is_struct(name) and "f32" or name end

--- `source`, with "a$" standing for the key of the item `a`.
function types.keyed(name, source)
  return (source:gsub("%$", types.is_struct(name) and ".key" or ""))
end

--- The key that `share` of uniform keys are below.
function types.quantile(name, share)
  if types.is_float(types.key(name)) then return share end
  return math.floor((share - (name:find "^i" and 0.5 or 0)) * 2.0 ^ (8 * gp[name].size))
end

return types
