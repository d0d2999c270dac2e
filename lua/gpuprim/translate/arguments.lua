-- The arguments that a function gets in each role.
local arithmetic = require "gpuprim.translate.arithmetic"
local items = require "gpuprim.translate.items"
local stores = require "gpuprim.translate.stores"
local values = require "gpuprim.translate.values"

local function from_one(machine, name)
  return values.bounded(machine:define(values.INTEGER, "%s + 1", name), 1, 2 ^ 48)
end

local function builtin(name, translate)
  return values.fixed { kind = "C function", builtin = { name = name, translate = translate } }
end

local function emit(role)
  return builtin("emit", function(machine, arguments)
    if #arguments ~= 1 then
      machine:refuse "emit takes one item; call it once for each"
    end
    local code = stores.code(machine, arguments[1], role.result,
      role.is_strict and "strict" or "converted", "the emitted value")
    machine:emit { kind = "store", text = ("emit(%s)"):format(code) }
  end)
end

local function at(role)
  return builtin("at", function(machine, arguments)
    if #arguments > 3 then
      machine:refuse "at takes up to three distances"
    end
    local distances = {}
    for k, argument in ipairs(arguments) do
      local what = ("bad argument #%d to 'at'"):format(k)
      local number = argument.kinds == values.NIL and values.constant(0)
        or arithmetic.number(machine, argument, what .. " (number expected, got %s)")
      distances[k] = arithmetic.integer(machine, number,
        what .. " (number has no integer representation)").code
    end
    return items.load(machine, ("at(%s)"):format(table.concat(distances, ", ")), role.operand, true)
  end)
end

---@param role gpuprim.translate.Role
---@return gpuprim.translate.Value[]
return function(machine, role)
  local function operand(name)
    return items.load(machine, name, role.operand, not role.operand.fields)
  end
  local signature = role.signature
  if signature == "binary" then
    return { operand "a", operand "b" }
  end
  local position = from_one(machine, "i")
  machine.own_position = (signature == "statements" or signature == "cells") and position.code
  if signature == "cells" then
    return { position, from_one(machine, "ix"), from_one(machine, "iy"), from_one(machine, "iz") }
  elseif signature == "stencil" then
    return { at(role), position }
  elseif signature == "statements" then
    return { position }
  end
  return { operand "x", position, signature == "emitting" and emit(role) or nil }
end
