-- Operators that several jobs use.
local data = require "bench.data"
local types = require "bench.types"

local operators = {}

local ADD_STRUCTS = [[
  a.key = a.key < b.key ? b.key : a.key;
  for (int k = 0; k < %d; k++) a.rest[k] += b.rest[k];
  return a;]]

--- Adds numbers; of structs, adds the `rest` and keeps the greater key.
function operators.add(type)
  return data.operator(type, "a b", type,
    types.is_struct(type) and ADD_STRUCTS:format(types.rest(type)) or "return a + b;")
end

function operators.less(type) return data.operator(type, "a b", "bool", "return a$ < b$;") end

function operators.equal(type) return data.operator(type, "a b", "bool", "return a$ == b$;") end

--- What a job passes as `less` or `equal`: numbers need neither.
function operators.for_structs(x, source) return x.type.fields and source or nil end

--- A job's `numpy`, where NumPy has no way with structs.
function operators.numbers_only(source)
  return function(cell) return not types.is_struct(cell.type) and source or nil end
end

return operators
