-- Reads the Python literal in a .npy header. Lists and tuples become arrays, and dictionaries
-- tables. Numbers become floats, so that no product of them can wrap.
local errors = require "gpuprim.errors"

local MAX_DEPTH = 100 -- structs nest 32 deep, at two brackets each
local CLOSERS = { ["("] = ")", ["["] = "]", ["{"] = "}" }
local WORDS = { True = true, False = false }

---@class (private) gpuprim.LiteralReader
---@field text string
---@field at integer
local Reader = {}
Reader.__index = Reader

---Passes white space and `pattern`, if that is next, and gives its capture.
---@param pattern string
---@return string?
function Reader:take(pattern)
  self.at = self.text:find("[^ \t\r\n]", self.at) or #self.text + 1
  local capture, after = self.text:match("^" .. pattern .. "()", self.at)
  self.at = after or self.at
  return capture
end

---@param wanted string
function Reader:refuse(wanted)
  errors.refuse("its header is damaged: expected %s at byte %d of it, not %s", wanted, self.at,
    self.at > #self.text and "the end" or errors.quote(self.text:sub(self.at, self.at + 11)))
end

---Escapes are left as they are, since no name that has one can be used.
---@param quote string
---@return string
function Reader:string(quote)
  local first = self.at
  repeat
    local stop = self.text:find("[\\" .. quote .. "]", self.at)
    if not stop then
      self:refuse "a closing quote"
    end
    local is_escape = self.text:sub(stop or 0, stop) == "\\"
    self.at = stop + (is_escape and 2 or 1)
  until not is_escape
  return self.text:sub(first, self.at - 2)
end

---@param closer string
---@param depth integer
---@return table
function Reader:container(closer, depth)
  local entries, closing = {}, "(%" .. closer .. ")"
  while not self:take(closing) do
    local key = #entries + 1 ---@type any
    if closer == "}" then
      key = self:value(depth)
      if type(key) ~= "string" or entries[key] ~= nil or not self:take "(:)" then
        self:refuse "a new key and ':'"
      end
    end
    entries[key] = self:value(depth)
    if not self:take "(,)" then
      if not self:take(closing) then
        self:refuse("',' or '" .. closer .. "'")
      end
      break
    end
  end
  return entries
end

---@param depth integer
---@return any
function Reader:value(depth)
  local opener = self:take "([([{])"
  if opener then
    if depth > MAX_DEPTH then
      errors.refuse "its header nests too deeply; the limit on struct depth is 32"
    end
    return self:container(CLOSERS[opener], depth + 1)
  end
  local quote = self:take "u?(['\"])" -- u'' and 1L are Python 2's
  if quote then
    return self:string(quote)
  end
  local digits = self:take "([0-9]+)L?"
  if digits then
    return #digits > 18 and math.huge or tonumber(digits) + 0.0
  end
  local word = self:take "(True)" or self:take "(False)" or self:refuse "a value"
  return WORDS[word]
end

---@param text string
---@return any
return function(text)
  local reader = setmetatable({ text = text, at = 1 }, Reader)
  local value = reader:value(0)
  if reader:take "(.)" then
    reader.at = reader.at - 1
    reader:refuse "the end"
  end
  return value
end
