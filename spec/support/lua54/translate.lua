-- Lua 5.4 source as LuaJIT source, line for line. What LuaJIT lacks becomes a call to library.lua,
-- the global LUA54.
local library = require "spec.support.lua54.library"

local function set_of(words)
  local set = {}
  for word in words:gmatch "%S+" do
    set[word] = true
  end
  return set
end

local KEYWORDS = set_of [[and break do else elseif end for goto if in local not or repeat return
  then until while]]
local UNARY, BLOCK_ENDS = set_of "not - # ~", set_of "end else elseif until"
local CLOSERS = { ["("] = ")", ["{"] = "}", ["["] = "]", ["function"] = "end" }
local BLOCKS = { ["do"] = "end", ["if"] = "end", ["repeat"] = "until", ["["] = "]" }

local PRECEDENCE, UNARY_PRECEDENCE = {}, 11
for level, operators in ipairs { "or", "and", "< > <= >= ~= ==", "|", "~", "&", "<< >>", "..",
  "+ -", "* / // %", "", "^" } do
  for operator in pairs(set_of(operators)) do
    PRECEDENCE[operator] = level
  end
end

local TOKENS = { "^<close>", "^<const>", "^[%a_][%w_]*", "^0[xX][%x.]+[pP][+-]?%d+",
  "^%.?%d[%d.]*[eE][+-]?%d+", "^%.?%d[%w.]*", "^%.%.%.?", "^[<>~=]=", "^<<", "^>>", "^//", "^." }

local function long_bracket_end(source, at)
  local level = source:match("^%[(=*)%[", at)
  return level and select(2, source:find("]" .. level .. "]", at, true))
end

local function token_end(source, at)
  local quote = source:match("^['\"]", at)
  if quote then
    repeat
      at = at + (source:sub(at, at) == "\\" and 2 or 1)
    until source:sub(at, at) == quote
    return at
  end
  local last = long_bracket_end(source, at)
  for _, pattern in ipairs(TOKENS) do
    last = last or select(2, source:find(pattern, at))
  end
  return last
end

-- Each token, and the space and comments before it. The last token is empty.
local function lex(source)
  local tokens, spaces, from = {}, {}, 1
  repeat
    local at = source:match("^%s*()", from)
    while source:find("^%-%-", at) do
      local last = long_bracket_end(source, at + 2) or select(2, source:find("[^\n]*", at))
      at = source:match("^%s*()", last + 1)
    end
    local last = token_end(source, at) or #source
    spaces[#spaces + 1], tokens[#tokens + 1] = source:sub(from, at - 1), source:sub(at, last)
    from = last + 1
  until tokens[#tokens] == ""
  return tokens, spaces
end

local tokens, spaces, position, sequence

local function peek(ahead)
  return tokens[position + (ahead or 0)]
end

local function take(replacement)
  position = position + 1
  return spaces[position - 1] .. (replacement or tokens[position - 1])
end

local function is_string(token)
  return token:find "^['\"]" or token:find "^%[=*%["
end

local function starts_expression(token)
  return UNARY[token] or is_string(token) or token:find "^[({]" or token:find "^%.?%d"
    or token == "..." or token:find "^[%a_]" and not KEYWORDS[token]
end

local function atom()
  local token = peek()
  local closer, provided = CLOSERS[token], library[token]
  if closer then
    return take() .. sequence(closer) .. take()
  elseif (token:find "^%d+$" or token:find "^0[xX]%x+$") and tonumber(token) >= 2 ^ 53 then
    return take(token .. "LL")
  elseif type(provided) == "table" and peek(1) == "." and provided[peek(2)]
    or type(provided) == "function" and peek(1) ~= "=" then
    return take("LUA54." .. token)
  end
  return take()
end

local function operand()
  local text = atom()
  while true do
    if peek() == "." or peek() == ":" then
      text = text .. take() .. take()
    elseif peek():find "^[({[]" or is_string(peek()) then
      text = text .. atom()
    else
      return text
    end
  end
end

local function expression(limit)
  local text
  if peek() == "~" then
    text = take "LUA54['~'](-1, " .. expression(UNARY_PRECEDENCE) .. ")"
  else
    text = UNARY[peek()] and take() .. expression(UNARY_PRECEDENCE) or operand()
  end
  while (PRECEDENCE[peek()] or 0) > limit do
    local operator = peek()
    if library[operator] then
      text = (" LUA54[%q](%s%s%s)"):format(operator, text, take ",",
        expression(PRECEDENCE[operator]))
    else
      text = text .. take() .. expression(PRECEDENCE[operator])
    end
  end
  return text
end

-- The rest of the block becomes a function, so it may return but not break.
local CLOSING = "%s; local LEFT = LUA54['<close>'](%s, function() do %s end return LUA54 end) "
  .. "if LEFT then return LUA54.table.unpack(LEFT, 1, LEFT.n) end"

local function closing()
  local name = peek(-1)
  local declaration = take "" .. take() .. expression(0)
  return CLOSING:format(declaration, name, sequence())
end

-- All up to `closer`, or without one up to the end of the block.
function sequence(closer)
  local parts = {}
  while peek() ~= closer and peek() ~= "" and (closer or not BLOCK_ENDS[peek()]) do
    local token = peek()
    parts[#parts + 1] = BLOCKS[token] and take() .. sequence(BLOCKS[token]) .. take()
      or token == "<close>" and closing()
      or starts_expression(token) and expression(0)
      or take(token == "<const>" and "" or token)
  end
  return table.concat(parts)
end

return function(source)
  tokens, spaces = lex(source)
  position = 1
  return sequence ""
end
