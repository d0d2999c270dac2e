-- Reads what string.dump writes in Lua 5.4 and 5.5.
local bytecode = {}

---@class gpuprim.translate.Prototype
---@field version integer 0x54 or 0x55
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

-- For Lua 5.4.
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

function Reader:integer() return self:take "j" end
function Reader:align() return self end
function Reader:listed_line() return self:count(), self:count() end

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
    return tag == INTEGER and self:integer() or self:take "n"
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
    local pc, its_line = self:listed_line()
    listed[pc + 1] = its_line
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

function Reader:file(outer_file)
  local chunk_name = self:text()
  return chunk_name and file_of(chunk_name) or outer_file
end

function Reader:prototype(outer_file)
  local prototype = { version = self.version }
  prototype.file = self.version == 0x54 and self:file(outer_file) or nil
  local first_line = self:count()
  self:count() -- the last line
  prototype.parameters = self:take "B"
  prototype.is_vararg = self:take "B" & 3 ~= 0
  prototype.registers = self:take "B"
  prototype.words = self:list(1, function() return self:align():take "I4" end)
  prototype.constants = self:list(0, self.constant)
  prototype.upvalues = self:list(0, self.upvalue)
  prototype.children = self:list(0, function() return self:prototype(prototype.file) end)
  prototype.file = prototype.file or self:file "?"
  prototype.lines = self:lines(first_line)
  prototype.locals = self:list(1, self.variable)
  for k = 0, self:count() - 1 do
    prototype.upvalues[k].name = self:text()
  end
  return prototype
end

-- What differs in Lua 5.5.
local Reader55 = {}
Reader55.__index = Reader55

function Reader55:count()
  local count = 0
  repeat
    local byte = self:take "B"
    count = count << 7 | byte & 0x7f
  until byte < 0x80
  return count
end

-- A string is written once, and from then on is given by its number.
function Reader55:text()
  local size = self:count()
  if size == 0 then
    return self.texts[self:count()]
  end
  table.insert(self.texts, self:take("c" .. size):sub(1, -2))
  return self.texts[#self.texts]
end

-- The sign is in the lowest bit.
function Reader55:integer()
  local coded = self:count()
  return coded & 1 == 0 and coded >> 1 or ~(coded >> 1)
end

function Reader55:align()
  self.at = self.at + (1 - self.at) % 4
  return self
end

function Reader55:listed_line() return self:align():take "i4", self:take "i4" end

setmetatable(Reader55, Reader)

-- Each header goes on with the sizes of Lua's types, and samples of some of them.
local FORMATS = {
  [0x54] = { reader = Reader, rest = string.pack("BBBjn", 4, 8, 8, 0x5678, 370.5) },
  [0x55] = { reader = Reader55,
    rest = string.pack("Bi4BI4BjBn", 4, -0x5678, 4, 0x12345678, 8, -0x5678, 8, -370.5) },
}

---@param bytes string
---@return gpuprim.translate.Prototype
function bytecode.read(bytes)
  local version = bytes:byte(5)
  local format = FORMATS[version]
  local header = format and ("\27Lua%c\0\x19\x93\r\n\x1a\n"):format(version) .. format.rest
  assert(header and bytes:sub(1, #header) == header,
    "this is not Lua 5.4 or 5.5 with its usual 64-bit numbers")
  local reader = { bytes = bytes, version = version, texts = {} }
  reader.at = #header + 2 -- past the number of upvalues
  return setmetatable(reader, format.reader):prototype "?"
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
