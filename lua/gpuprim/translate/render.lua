-- Statements as the text of an operator. Files and lines stay out of it, so that moving a function
-- compiles nothing: messages go to the device as a parameter.
local expressions = require "gpuprim.translate.expressions"
local structure = require "gpuprim.translate.structure"
local tidy = require "gpuprim.translate.tidy"

-- Numbers the statements, and notes where each variable is last read and each label first sought.
local function survey(list, facts)
  for _, statement in ipairs(list) do
    facts.count = facts.count + 1
    statement.place = facts.count
    for variable in tidy.reads(statement) do
      facts.last_read[variable] = facts.count
    end
    if statement.kind == "goto" then
      facts.first_jump[statement.label] = facts.first_jump[statement.label] or facts.count
    elseif statement.kind == "label" then
      table.insert(facts.labels, statement)
    end
    survey(statement.body or {}, facts)
    survey(statement.otherwise or {}, facts)
  end
  facts.scope_end[list] = facts.count
  return facts
end

-- C++ lets no jump pass a declaration.
local function can_declare_in_place(definition, scope_end, facts)
  for _, label in ipairs(facts.labels) do
    if definition.place < label.place and label.place <= scope_end
      and (facts.first_jump[label.label] or math.huge) < definition.place then
      return false
    end
  end
  return (facts.last_read[definition.variable] or 0) <= scope_end
end

local Writer = {}
Writer.__index = Writer

-- The number keeps a name apart from keywords, macros, and others of its kind.
function Writer:name(key, wanted)
  if not self.names[key] then
    local stem = (wanted or "t"):sub(1, 32):lower():gsub("[^a-z0-9]+", "_"):match "^[_0-9]*(.-)_*$"
    stem = (stem == "" or stem == "gp" or stem:find "^gp_") and "t" .. stem or stem
    self.stems[stem] = (self.stems[stem] or 0) + 1
    self.names[key] = ("%s_%d"):format(stem, self.stems[stem])
    local variable = self.variables[key]
    if variable and variable.capture then
      table.insert(self.parameters,
        { name = self.names[key], capture = variable.capture, is_written = variable.is_written })
    end
  end
  return self.names[key]
end

function Writer:spelt(depth, pattern, ...)
  return ("  "):rep(depth) .. pattern:format(...):gsub("%$%d+", function(variable)
    return self:name(variable, self.variables[variable].name)
  end)
end

function Writer:line(...) table.insert(self.lines, self:spelt(...)) end

function Writer:declare_at_top(variable)
  if not self.declared[variable] then
    self.declared[variable] = true
    table.insert(self.declarations,
      self:spelt(self.top_depth, "%s %s{};", self.variables[variable].type, variable))
  end
end

function Writer:message(text)
  if not self.message_numbers[text] then
    self.message_numbers[text] = #self.messages
    table.insert(self.messages, (text:gsub("\0", " ")))
  end
  return self.message_numbers[text]
end

-- `scope` has the list that holds the statement, and the labels that `break` and `continue` reach.
local writers = {}

function writers.assign(writer, statement, depth)
  writer:declare_at_top(statement.variable)
  writer:line(depth, "%s = %s;", statement.variable, statement.text)
end

function writers.define(writer, statement, depth, scope)
  if not can_declare_in_place(statement, writer.facts.scope_end[scope.list], writer.facts) then
    return writers.assign(writer, statement, depth)
  end
  writer:line(depth, "const %s %s = %s;", writer.variables[statement.variable].type,
    statement.variable, statement.text)
end

function writers.store(writer, statement, depth) writer:line(depth, "%s;", statement.text) end

function writers.call(writer, statement, depth)
  writer:declare_at_top(statement.result)
  writer:line(depth, "%s = %s;", statement.result, statement.text)
  if statement.helper.may_leave then
    writer:line(depth, "if (!%s.is_sound) %s", statement.result, writer.leave)
  end
end

writers["return"] = function(writer, statement, depth)
  writer:line(depth, "%s", statement.text and "return " .. statement.text .. ";" or writer.leave)
end

function writers.raise(writer, statement, depth)
  writer:line(depth, "error(%d%s); /* %s */", writer:message(statement.message),
    statement.text == "" and "" or ", " .. statement.text,
    statement.reason:gsub("[\1\2]", "N"):gsub("[^][A-Za-z0-9 '#%%()/;,._-]", " "):sub(1, 80))
  writer:line(depth, "%s", writer.leave)
end

function writers.step(writer, statement, depth)
  writer.counts_steps = true
  writer:line(depth, "if (steps.are_due() && steps.run_out(error)) {")
  writer:line(depth + 1, "steps.give_up(error, %d);", writer:message(statement.message))
  writer:line(depth + 1, "%s", writer.leave)
  writer:line(depth, "}")
end

local function jump_text(writer, label, scope)
  return scope.breaks[label] and "break;" or scope.continues[label] and "continue;"
    or ("goto %s;"):format(writer:name(label, "join"))
end

writers["goto"] = function(writer, statement, depth, scope)
  writer:line(depth, "%s", jump_text(writer, statement.label, scope))
end

function writers.label(writer, statement, depth)
  if writer.names[statement.label] then
    writer:line(math.max(depth - 1, 0), "%s:;", writer.names[statement.label])
  end
end

writers["if"] = function(writer, statement, depth, scope, after)
  local first = statement.body[1]
  if #statement.body == 1 and first.kind == "goto" and not statement.otherwise then
    return writer:line(depth, "if (%s) %s", statement.text, jump_text(writer, first.label, scope))
  end
  local opening = "if (%s) {"
  repeat
    writer:line(depth, opening, statement.text)
    writer:block(statement.body, depth + 1, scope, after)
    local rest = statement.otherwise
    opening = "} else if (%s) {"
    statement = rest and #rest == 1 and rest[1].kind == "if" and rest[1]
    if rest and not statement then
      writer:line(depth, "} else {")
      writer:block(rest, depth + 1, scope, after)
    end
  until not statement
  writer:line(depth, "}")
end

function writers.loop(writer, statement, depth, _, after)
  local body, first = statement.body, statement.body[1]
  local last = body[#body]
  local continues = last and last.kind == "label" and { [last.label] = true } or {}
  local exit = not statement.text and first.kind == "if" and not first.otherwise and first.body[1]
  if exit and exit.kind == "goto" and after[exit.label] then
    writer:line(depth, "while (%s) {", expressions.denied(table.remove(body, 1).text))
  else
    writer:line(depth, "for (%s) {", statement.text or ";;")
  end
  writer:block(body, depth + 1, { breaks = after, continues = continues }, {})
  writer:line(depth, "}")
end

function Writer:block(list, depth, outer, follow)
  local scope = { list = list, breaks = outer.breaks, continues = outer.continues }
  for k, statement in ipairs(list) do
    writers[statement.kind](self, statement, depth, scope,
      statement.body and structure.labels_after(list, k, follow))
  end
end

-- Of the operator or a helper: its declarations, and then its statements.
function Writer:body(code, depth, leave)
  self.facts = survey(code,
    { count = 0, last_read = {}, first_jump = {}, labels = {}, scope_end = {} })
  self.declarations, self.lines, self.top_depth, self.leave = self.lines, {}, depth, leave
  self:block(code, depth, { breaks = {}, continues = {} }, {})
  self.lines = table.move(self.lines, 1, #self.lines, #self.declarations + 1, self.declarations)
end

-- In instructions. A GPU's compiler would inline even a far larger one at each call.
local LARGEST_INLINED_HELPER = 100

---@param helper gpuprim.translate.Helper
function Writer:helper(helper)
  local members, parameters = {}, {}
  for k, type in ipairs(helper.result_types) do
    members[k] = ("%s r%d; "):format(type, k)
  end
  for k, variable in ipairs(helper.parameters) do
    parameters[k] = ("const %s %s"):format(self.variables[variable].type, variable)
  end
  self:line(0, "struct %s { bool is_sound; %s};", helper.struct, table.concat(members))
  self:line(0, "const auto %s = [&](%s) %s-> %s {", helper.name, table.concat(parameters, ", "),
    helper.size > LARGEST_INLINED_HELPER and "GP_OUTLINE " or "", helper.struct)
  self:body(helper.code, 1, "return {};")
  self:line(0, "};")
end

---@param helpers gpuprim.translate.Helper[] each after those that it calls
---@param result? gpuprim.Type
---@return string source
---@return table[] parameters
---@return string[] messages
return function(code, helpers, variables, result)
  local writer = setmetatable({ variables = variables, lines = {}, declared = {}, names = {},
    stems = {}, parameters = {}, messages = {}, message_numbers = {} }, Writer)
  for _, helper in ipairs(helpers) do
    writer:helper(helper)
  end
  writer:body(code, 0, result and "return {};" or "return;")
  return (writer.counts_steps and "lua::Steps steps;\n" or "") .. table.concat(writer.lines, "\n"),
    writer.parameters, writer.messages
end
