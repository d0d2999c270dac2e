-- Turns jumps back into `if`, `else`, `&&`, `||` and `?:`. All of them lead forward, and any that
-- fits no pattern stays a `goto`.
local expressions = require "gpuprim.translate.expressions"
local tidy = require "gpuprim.translate.tidy"

local structure = {}

local DEEPEST, LONGEST_CHOICE = 24, 80

---The labels that control reaches, with nothing done, after the statement at `k`.
---@param follow table<table, true> the same for the end of the list
---@return table<table, true>
function structure.labels_after(list, k, follow)
  local labels = {}
  while list[k + 1] and list[k + 1].kind == "label" do
    k = k + 1
    labels[list[k].label] = true
  end
  for label in pairs(list[k + 1] and {} or follow) do
    labels[label] = true
  end
  return labels
end

local function is_entered_only_at_top(list)
  local outsiders = 0
  local inside = {}
  tidy.walk(list, function(statement)
    if statement.kind == "goto" then
      inside[statement.label] = (inside[statement.label] or 0) + 1
    elseif statement.kind == "label" then
      outsiders = outsiders + statement.label.jumps - (inside[statement.label] or 0)
    end
  end)
  return outsiders == 0
end

-- If the `if` at `k` ends in a jump over some statements, those become its `else`.
local function absorb_else(list, k, follow)
  local statement = list[k]
  local jump = not statement.otherwise and statement.body[#statement.body]
  if not jump or jump.kind ~= "goto" then
    return false
  end
  local last = k
  while list[last] and not structure.labels_after(list, last, follow)[jump.label] do
    last = last + 1
  end
  local skipped = table.move(list, k + 1, last, 1, {})
  if not list[last] or not is_entered_only_at_top(skipped) then
    return false
  end
  statement.otherwise = skipped
  table.move(list, last + 1, #list + #skipped, k + 1)
  return true
end

local function only(list, kind) return list and #list == 1 and list[1].kind == kind and list[1] end

local function simplify(statement, assignments)
  if #statement.body == 0 and statement.otherwise then
    statement.text = expressions.denied(statement.text)
    statement.body, statement.otherwise = statement.otherwise, nil
  elseif statement.otherwise and #statement.otherwise == 0 then
    statement.otherwise = nil
  end
  local inner = not statement.otherwise and only(statement.body, "if")
  local yes, no = only(statement.body, "assign"), only(statement.otherwise, "assign")
  if inner and not inner.otherwise then
    statement.text = expressions.joined("&&", { statement.text, inner.text })
    statement.body = inner.body
  elseif yes and no and yes.variable == no.variable and #yes.text + #no.text <= LONGEST_CHOICE then
    assignments[yes.variable] = assignments[yes.variable] - 1
    statement.kind, statement.variable = "assign", yes.variable
    statement.text = expressions.chosen(statement.text, yes.text, no.text)
    statement.body, statement.otherwise = nil, nil
    statement.is_choice, statement.is_carried = true, yes.is_carried
  end
end

local function shape(list, follow, depth, assignments)
  local k = 1
  while list[k] do
    local statement = list[k]
    while statement.kind == "if" do
      local after = structure.labels_after(list, k, follow)
      shape(statement.body, after, depth + 1, assignments)
      shape(statement.otherwise or {}, after, depth + 1, assignments)
      simplify(statement, assignments)
      if statement.kind ~= "if" or depth >= DEEPEST or not absorb_else(list, k, follow) then
        break
      end
    end
    if statement.kind == "loop" then
      shape(statement.body, {}, depth + 1, assignments)
    end
    local is_idle = statement.kind == "if" and #statement.body == 0 and not statement.otherwise
      or statement.kind == "label" and statement.label.jumps == 0
    if statement.kind == "goto" and structure.labels_after(list, k, follow)[statement.label] then
      statement.label.jumps, is_idle = statement.label.jumps - 1, true
    end
    if is_idle then
      table.remove(list, k)
    else
      k = k + 1
    end
  end
end

---Changes `code` in place.
function structure.restore(code)
  local assignments = {}
  tidy.walk(code, function(statement)
    if statement.kind == "label" then
      statement.label.jumps = 0
    end
  end)
  tidy.walk(code, function(statement)
    if statement.kind == "goto" then
      statement.label.jumps = statement.label.jumps + 1
    elseif statement.kind == "assign" then
      assignments[statement.variable] = (assignments[statement.variable] or 0) + 1
    end
  end)
  shape(code, {}, 0, assignments)
  tidy.walk(code, function(statement)
    if statement.is_choice and not statement.is_carried
      and assignments[statement.variable] == 1 then
      statement.kind = "define"
    end
  end)
end

return structure
