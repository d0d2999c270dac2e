-- Translates Lua functions to operator source. plugin/bind/functions.c loads this on first use, and
-- only in Lua 5.4 and 5.5, whose syntax these files need.
--
--   bytecode, instructions, control   read a function, and find its loops and live registers
--   execute, frames, loops            run it on the machine, which writes statements as it goes
--   helpers                           functions that are called too often to translate in place
--   values, merge                     what is known of a value, and where paths meet
--   arithmetic, tables, library       what Lua's operators and functions mean
--   rows                              writing to a table that is picked out of another
--   items, stores, outside            how items, results and captures become values, and back
--   tidy, structure, render           make the statements readable, and then text
--   arguments                         what a function is given in each role
--   operator, refusal                 all that in turn, and how it gives up
--   bodies, captures                  when a translation can serve again
local bodies = require "gpuprim.translate.bodies"
local captures = require "gpuprim.translate.captures"
local library = require "gpuprim.translate.library"
local make_plan = require "gpuprim.translate.operator"
local refusal = require "gpuprim.translate.refusal"

local MOST_PLANS = 64 -- of one body

local match

local function remembered(plans, closure, signature, operand, result, is_strict)
  for k = #plans, 1, -1 do
    local plan, role = plans[k], plans[k].role
    local found = role.operand == operand and role.result == result and role.signature == signature
      and role.is_strict == is_strict and match(plan.captures, closure)
    if found then
      return plan, found
    end
  end
end

-- A function of the library stands for the Lua function that passes it the operands.
local function wrapped(builtin, signature)
  return signature == "binary" and function(a, b) return builtin(a, b) end
    or function(x) return builtin(x) end
end

-- Gives a plan and the values of its captures, or a kind of error and a message.
local function translate(closure, signature, operand, result, is_strict)
  closure = library[closure] and wrapped(closure, signature) or closure
  local body = bodies.of(closure)
  if not body then
    return "compile", "a function that is written in C cannot be translated"
  end
  local plan, found = remembered(body.plans, closure, signature, operand, result, is_strict)
  if plan then
    return plan, found
  end
  local role = { signature = signature, operand = operand, result = result, is_strict = is_strict }
  local is_made, made, made_found = pcall(make_plan, closure, body, role)
  if not is_made then
    return refusal.read(made)
  end
  table.insert(body.plans, made)
  if #body.plans > MOST_PLANS then
    table.remove(body.plans, 1)
  end
  return made, made_found
end

---@param readers table the functions of plugin/bind/captures.c, which call those added here
return function(readers)
  bodies.read_with(readers)
  captures.read_with(readers)
  match = readers.match
  readers.translate, readers.builtins = translate, library
  readers.body_of, readers.mentions_of = bodies.of, captures.mentions_of
  return readers
end
