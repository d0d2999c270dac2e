-- Runs a function in a process of its own, where it may crash, fork or exit. The function takes
-- its upvalues along: modules are loaded afresh, and other values are copied.
local child = require "spec.support.child"
local machines = require "spec.faults.support.machines"

local scenario = {}

-- A scenario that takes longer than this has hung.
local DEADLINE_SECONDS = 900

local function module_name(value)
  for name, module in pairs(package.loaded) do
    if rawequal(module, value) and name ~= "gpuprim.core" then
      return name
    end
  end
  return nil
end

-- An expression that gives `value` in the other process.
local function expression(value)
  local parts = {}
  if type(value) == "function" then
    for index = 1, debug.getinfo(value, "u").nups do
      local name, upvalue = debug.getupvalue(value, index)
      parts[index] = name == "_ENV" and "_G" or expression(upvalue)
    end
    return ("closure(%q, { %s })"):format(string.dump(value), table.concat(parts, ", "))
  elseif type(value) ~= "table" and type(value) ~= "string" and rawget(_G, "jit") then
    return type(value) == "number" and ("tonumber '%.17g'"):format(value) or tostring(value)
  elseif type(value) ~= "table" then
    return ("%q"):format(value)
  elseif module_name(value) then
    return ("(require %q)"):format(module_name(value))
  end
  for key, item in pairs(value) do
    parts[#parts + 1] = ("[%s] = %s"):format(expression(key), expression(item))
  end
  return "{ " .. table.concat(parts, ", ") .. " }"
end

local PROLOGUE = [[
package.cpath = %q .. package.cpath
require "spec.support.lua54.init"
local function closure(code, upvalues)
  local loaded = assert(load(code))
  for index = 1, debug.getinfo(loaded, "u").nups do
    debug.setupvalue(loaded, index, upvalues[index])
  end
  return loaded
end
]]

local function script(body)
  -- The first folder holds the module as linked with host/, the second sim/control.so.
  local cpath = ("%s/faults/?.so;%s/?.so;"):format(machines.build, machines.build)
  return PROLOGUE:format(cpath) .. expression(body) .. "()"
end

--- Gives `{ ok, status, output }`. `before` is shell text to run first, such as a `ulimit`.
function scenario.attempt(variables, body, before)
  before = ("%s timeout %d"):format(before and before .. ";" or "", DEADLINE_SECONDS)
  return child.run(script(body), { env = variables, before = before })
end

--- The scenario must end well, and nothing may print: not gpuprim, and not the stand-in, which
--- prints whenever it refuses a call.
function scenario.run(variables, body, before)
  local result = scenario.attempt(variables, body, before)
  if not result.ok or result.output ~= "" then
    error(("the scenario ended with status %d:\n%s"):format(result.status, result.output), 2)
  end
end

--- For scenarios in which the stand-in is meant to refuse something. Gives the output.
function scenario.run_aloud(variables, body, before)
  local result = scenario.attempt(variables, body, before)
  if not result.ok then
    error(("the scenario ended with status %d:\n%s"):format(result.status, result.output), 2)
  end
  return result.output
end

return scenario
