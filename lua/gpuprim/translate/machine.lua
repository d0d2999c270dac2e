-- The translator runs a function on values that it knows only in part, and takes every path. This
-- is what it runs on: the state of the present path, and the statements written so far.
local expressions = require "gpuprim.translate.expressions"
local merge = require "gpuprim.translate.merge"
local refusal = require "gpuprim.translate.refusal"
local values = require "gpuprim.translate.values"

---@class gpuprim.translate.Statement
---@field kind string one that render.lua writes; or "refuse", or a "group" that is filled later
---@field text? string its expression
---@field body? gpuprim.translate.Statement[]
---@field [string] any

---@class gpuprim.translate.State
---@field slots table<integer, gpuprim.translate.Value> the registers of all the calls under way
---@field heap table<integer, gpuprim.translate.Record>

---@class gpuprim.translate.Machine
---@field state gpuprim.translate.State nil where no path leads
---@field code gpuprim.translate.Statement[] the list that is being written
---@field edges { target: table, state: table, body: table }[] jumps that have yet to arrive
---@field variables table<string, table> by their `$3`
---@field [string] any
local Machine = {}
Machine.__index = Machine

---@param way { has_helpers: boolean, follows_rows: boolean } see helpers.lua and rows.lua
---@return gpuprim.translate.Machine
function Machine.new(way)
  local machine = { code = {}, edges = {}, variables = {}, strings = {}, numbers = {}, serial = 0,
    spent = 0, expanded = 0, spent_on = {} }
  machine.helpers = way.has_helpers and {} or nil -- by signature
  machine.references = way.follows_rows and {} or nil -- by object
  machine.state = { slots = {}, heap = {} }
  return setmetatable(machine, Machine)
end

function Machine:next_serial()
  self.serial = self.serial + 1
  return self.serial
end

function Machine:emit(statement)
  table.insert(self.code, statement)
  return statement
end

function Machine:variable(type, name)
  local variable = "$" .. self:next_serial()
  self.variables[variable] = { type = type, name = name }
  return variable
end

---A value that is worked out here, by `pattern:format(...)`.
---@return gpuprim.translate.Value
function Machine:define(kinds, pattern, ...)
  local variable = self:variable(values.type_of(kinds))
  self:emit { kind = "define", variable = variable, text = pattern:format(...) }
  return { kinds = kinds, code = variable }
end

---@return gpuprim.translate.Value
function Machine:constant(constant)
  if type(constant) ~= "string" then
    return values.constant(constant)
  end
  self.strings[constant] = self.strings[constant] or self:next_serial()
  local code = ("lua::Value(lua::string, %d)"):format(self.strings[constant])
  return { kinds = values.STRING, code = code, constant = constant }
end

---@param condition string|boolean
function Machine:boolean(condition)
  if type(condition) == "boolean" then
    return values.constant(condition)
  end
  return self:define(values.BOOLEAN, "%s", condition)
end

---Begins with the file and line that are being translated.
function Machine:placed(message)
  local prototype, pc = self.frame.prototype, self.frame.pc
  return ("%s:%s: %s"):format(prototype.file, prototype.lines[pc] or "?", message)
end

function Machine:end_path()
  self.state = nil
  error(self) -- for `attempt` to catch
end

---Calls `action`, which may end the path.
function Machine:attempt(action, ...)
  local finished, problem = pcall(action, ...)
  if not finished and problem ~= self then
    error(problem, 0)
  end
end

---Ends the path at a construct that has no translation. That is an error only if it stays in the
---code: a loop is translated again until its types settle, and they may then allow it.
function Machine:refuse(pattern, ...)
  self:emit { kind = "refuse", message = self:placed(pattern:format(...)) }
  self:end_path()
end

---Ends the translation at once.
function Machine:give_up(kind, message) refusal.raise(kind, self:placed(message)) end

---Ends the path as Lua's `error` would. "\1" and "\2" in the message stand for the numbers `...`.
function Machine:raise(message, ...)
  self:emit { kind = "raise", message = self:placed(message), reason = message,
    text = table.concat({ ... }, ", ") }
  self:end_path()
end

---Calls `action` on a path of its own, taken if `condition` holds. It must jump or end that path.
---@param condition string|boolean
function Machine:branch(condition, action, ...)
  if condition == true then
    action(...)
    self:end_path()
  elseif condition then
    local code, state = self.code, self.state
    self.code = self:emit { kind = "if", text = condition, body = {} }.body
    self.state = merge.copy(state)
    self:attempt(action, ...)
    self.code, self.state = code, state
  end
end

---@param condition string|boolean
function Machine:branch_unless(condition, action, ...)
  local opposite = type(condition) == "string" and expressions.denied(condition) or not condition
  self:branch(opposite, action, ...)
end

function Machine:raise_unless(condition, message, ...)
  self:branch_unless(condition, self.raise, self, message, ...)
end

---Raises unless the value is of one of `kinds`. "%s" in the message is the kind that it is of.
---@return gpuprim.translate.Value
function Machine:expect(value, kinds, message)
  if value.kinds & ~kinds ~= 0 then
    message = message:gsub("%%s", values.name_of(value.kinds & ~kinds))
    self:raise_unless(values.is(value, kinds),
      value.called and ("%s (%s)"):format(message, value.called) or message)
  end
  return values.narrow(value, kinds)
end

---@param target table any table, which also serves as the label
function Machine:jump(target)
  local body = self:emit { kind = "group", body = {} }.body
  table.insert(self.edges, { target = target, state = self.state, body = body })
  self.state = nil
end

---Takes the jumps to `target` out of those that are waiting.
function Machine:take_edges(target)
  local taken, waiting = {}, {}
  for _, edge in ipairs(self.edges) do
    table.insert(edge.target == target and taken or waiting, edge)
  end
  self.edges = waiting
  return taken
end

---Joins the present path, if there is one, with those that have jumped to `target`.
function Machine:arrive(target)
  if self.state then
    self:jump(target)
  end
  local edges = self:take_edges(target)
  if #edges > 0 then
    local label = {}
    self.state = merge.paths(self, edges, label)
    self:emit { kind = "label", label = label }
  end
end

---Calls `action` to change the state, where `condition` holds.
function Machine:when(condition, action)
  local after = {}
  self:branch(condition, function()
    action()
    self:jump(after)
  end)
  self:arrive(after)
end

return Machine
