-- Reads what Lua 5.4's string.dump writes.
local bytecode = {}

---@class gpuprim.translate.Prototype
---@field file string
---@field parameters integer
---@field is_vararg boolean
---@field registers integer
---@field words integer[] the instructions, from 1
---@field lines integer[] of each; empty if the chunk was stripped
---@field constants table<integer, any> from 0, as are the next two
---@field upvalues table<integer, { is_register: boolean, index: integer, name: string? }>
---@field children table<integer, gpuprim.translate.Prototype>
---@field locals { name: string, first: integer, last: integer }[]
---@field instructions gpuprim.translate.Instruction[] once control.analyse has seen it
---@field shared table<integer, boolean> likewise: the registers that inner functions capture

local Reader = {}
Reader.__index = Reader

function Reader:take(format)
  local value
  value, self.at = string.unpack(format, self.bytes, self.at)
  return value
end

function Reader:count()
  local count = 0
  repeat
    local byte = self:take "B"
    count = count << 7 | byte & 0x7f
  until byte >= 0x80
  return count
end

function Reader:text()
  local size = self:count()
  return size > 0 and self:take("c" .. size - 1) or nil
end

function Reader:list(first, read)
  local list = {}
  for k = first, first + self:count() - 1 do
    list[k] = read(self)
  end
  return list
end

local NIL, FALSE, TRUE, INTEGER, FLOAT = 0, 1, 17, 3, 19

function Reader:constant()
  local tag = self:take "B"
  if tag == INTEGER or tag == FLOAT then
    return self:take(tag == INTEGER and "j" or "n")
  elseif tag == FALSE or tag == TRUE then
    return tag == TRUE
  end
  return tag ~= NIL and self:text() or nil
end

function Reader:upvalue()
  local upvalue = { is_register = self:take "B" == 1, index = self:take "B" }
  self:take "B" -- whether it is constant
  return upvalue
end

function Reader:variable()
  return { name = self:text(), first = self:count() + 1, last = self:count() }
end

-- Each line is a small step from the one before, or is listed apart.
function Reader:lines(line)
  local lines = self:list(1, function() return self:take "b" end)
  local listed = {}
  for _ = 1, self:count() do
    local pc = self:count() + 1
    listed[pc] = self:count()
  end
  for pc, step in ipairs(lines) do
    line = listed[pc] or line + step
    lines[pc] = line
  end
  return lines
end

-- As Lua's own messages name a chunk.
local function file_of(chunk_name)
  if chunk_name:find "^[@=]" then
    return #chunk_name > 60 and "..." .. chunk_name:sub(-56) or chunk_name:sub(2)
  end
  local start = chunk_name:match "^[^\n]*":sub(1, 45)
  return ('[string "%s%s"]'):format(start, #start < #chunk_name and "..." or "")
end

function Reader:prototype(outer_file)
  local chunk_name = self:text()
  local prototype = { file = chunk_name and file_of(chunk_name) or outer_file }
  local first_line = self:count()
  self:count() -- the last line
  prototype.parameters = self:take "B"
  prototype.is_vararg = self:take "B" ~= 0
  prototype.registers = self:take "B"
  prototype.words = self:list(1, function() return self:take "I4" end)
  prototype.constants = self:list(0, self.constant)
  prototype.upvalues = self:list(0, self.upvalue)
  prototype.children = self:list(0, function() return self:prototype(prototype.file) end)
  prototype.lines = self:lines(first_line)
  prototype.locals = self:list(1, self.variable)
  for k = 0, self:count() - 1 do
    prototype.upvalues[k].name = self:text()
  end
  return prototype
end

local HEADER = "\27Lua\x54\0\x19\x93\r\n\x1a\n\4\8\8"

---@param bytes string
---@return gpuprim.translate.Prototype
function bytecode.read(bytes)
  assert(bytes:sub(1, #HEADER) == HEADER, "this is not Lua 5.4 with its usual 64-bit numbers")
  local past_samples = #HEADER + 8 + 8 + 2 -- an integer, a float, and the number of upvalues
  return setmetatable({ bytes = bytes, at = past_samples }, Reader):prototype "?"
end

---The name of the local that a register holds at an instruction, if it is known.
---@param prototype gpuprim.translate.Prototype
---@return string?
function bytecode.local_name(prototype, register, pc)
  for _, variable in ipairs(prototype.locals) do
    if variable.first <= pc and pc <= variable.last then
      if register == 0 then
        return variable.name:match "^[^(].*"
      end
      register = register - 1
    end
  end
  return nil
end

return bytecode
