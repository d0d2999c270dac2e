-- Makes what the machine wrote fit to read: drops what is not used, and folds temporaries into
-- expressions. Expressions have no effects, so they may move down to their use.
local expressions = require "gpuprim.translate.expressions"

local tidy = {}

local LONGEST_FOLDED = 72

---Calls `visit` for each statement, and those inside it, in order.
function tidy.walk(list, visit)
  for _, statement in ipairs(list) do
    visit(statement)
    tidy.walk(statement.body or {}, visit)
    tidy.walk(statement.otherwise or {}, visit)
  end
end

---Drops the statements that `is_kept` refuses, and opens up groups.
function tidy.filter(list, is_kept, kept)
  kept = kept or {}
  for _, statement in ipairs(list) do
    if statement.kind == "group" then
      tidy.filter(statement.body, is_kept, kept)
    elseif is_kept(statement) then
      statement.body = statement.body and tidy.filter(statement.body, is_kept)
      statement.otherwise = statement.otherwise and tidy.filter(statement.otherwise, is_kept)
      kept[#kept + 1] = statement
    end
  end
  return kept
end

---The variables that a statement reads, one at a time.
function tidy.reads(statement) return (statement.text or ""):gmatch "%$%d+" end

-- How often each variable is read by statements that matter.
local function count_uses(code)
  local setters, needed, uses = {}, {}, {}
  tidy.walk(code, function(statement)
    if statement.variable then
      setters[statement.variable] = setters[statement.variable] or {}
      table.insert(setters[statement.variable], statement)
    else
      table.insert(needed, statement)
    end
  end)
  for _, statement in ipairs(needed) do
    for variable in tidy.reads(statement) do
      uses[variable] = (uses[variable] or 0) + 1
      local more = uses[variable] == 1 and setters[variable] or {}
      table.move(more, 1, #more, #needed + 1, needed)
    end
  end
  return uses
end

local function forget(waiting, is_stale)
  for variable, definition in pairs(waiting) do
    waiting[variable] = not is_stale(definition) and definition or nil
  end
end

local function always() return true end

-- `waiting` holds the definitions that would still give the same if they stood here.
local function fold(list, waiting, may_fold)
  for _, statement in ipairs(list) do
    statement.text = statement.text and expressions.substituted(statement.text, function(variable)
      local definition = waiting[variable]
      if definition then
        definition.is_folded, waiting[variable] = true, nil
        return definition.text
      end
    end)
    local kind = statement.kind
    if kind == "define" and may_fold(statement) then
      waiting[statement.variable] = statement
    elseif kind == "assign" then
      local mention = "%" .. statement.variable .. "%f[%D]"
      forget(waiting, function(definition) return definition.text:find(mention) end)
    elseif kind == "store" or kind == "call" or kind == "label" or kind == "loop" then
      forget(waiting, always)
    end
    fold(statement.body or {}, waiting, may_fold)
    fold(statement.otherwise or {}, waiting, may_fold)
  end
  for _, statement in ipairs(list) do
    if statement.kind == "define" then
      waiting[statement.variable] = nil
    end
  end
end

---@param variables table<string, table>
---@return gpuprim.translate.Statement[]
function tidy.expressions(code, variables)
  local uses = count_uses(code)
  code = tidy.filter(code, function(statement)
    return not statement.variable or uses[statement.variable]
  end)
  fold(code, {}, function(definition)
    return uses[definition.variable] == 1 and not variables[definition.variable].name
      and #definition.text <= LONGEST_FOLDED
  end)
  return tidy.filter(code, function(statement) return not statement.is_folded end)
end

return tidy
