-- Putting C++ expressions together as text. Every binary operator has a space on each side.
local expressions = {}

-- The text, with all that is in brackets blotted out.
local function outline(text)
  local function blot(part) return ("_"):rep(#part) end
  return (text:gsub("%b()", blot):gsub("%b[]", blot))
end

---Safe as an operand of anything.
function expressions.grouped(text)
  return outline(text):find " " and "(" .. text .. ")" or text
end

---@param operator "&&"|"||"
---@param parts string[]
function expressions.joined(operator, parts)
  local operands = {}
  for k, part in ipairs(parts) do
    local shape = outline(part)
    local binds_less = shape:find "%?" or shape:find(operator == "&&" and "||" or "&&")
    operands[k] = binds_less and "(" .. part .. ")" or part
  end
  return table.concat(operands, " " .. operator .. " ")
end

---@param condition string
---@return string
function expressions.denied(condition)
  local shape = outline(condition)
  local operator = shape:match " (||) " or shape:match " (&&) "
  if not shape:find " " then
    local inner = condition:match "^!(%b())$"
    return inner and inner:sub(2, -2) or condition:match "^!(.*)" or "!" .. condition
  elseif operator and not shape:find "%?" then
    local parts = {}
    for first, last in (shape .. " " .. operator .. " "):gmatch("().-() " .. operator .. " ") do
      parts[#parts + 1] = expressions.denied(condition:sub(first, last - 1))
    end
    return expressions.joined(operator == "||" and "&&" or "||", parts)
  end
  local at, sign = shape:match "^%S+ ()([=!])= %S+$"
  if at then
    return condition:sub(1, at - 1) .. (sign == "=" and "!" or "=") .. condition:sub(at + 1)
  end
  return "!(" .. condition .. ")"
end

---`condition ? yes : no`, or something shorter.
function expressions.chosen(condition, yes, no)
  if yes == "false" or no == "true" then
    condition, yes, no = expressions.denied(condition), no, yes
  end
  if yes == "true" then
    return no == "false" and condition or expressions.joined("||", { condition, no })
  elseif no == "false" then
    return expressions.joined("&&", { condition, yes })
  end
  local function operand(text) return outline(text):find "%?" and "(" .. text .. ")" or text end
  return ("%s ? %s : %s"):format(operand(condition), operand(yes), no)
end

---Replaces each variable for which `text_of` gives an expression.
---@param text_of fun(variable: string): string?
function expressions.substituted(text, text_of)
  return (text:gsub("()(%$%d+)()", function(first, variable, after)
    local replacement = text_of(variable)
    local before = text:sub(math.max(first - 2, 1), first - 1)
    local stands_alone = (first == 1 or before:find "[({]$" or before == ", " or before == "= "
      and text:sub(first - 3, first - 3) == " ") and text:sub(after, after):find "^[,)}]?$"
    return replacement and (stands_alone and replacement or expressions.grouped(replacement))
  end))
end

return expressions
