-- Turns the opcodes of Lua 5.4 and 5.5 into a few operations, with one form of inputs and outputs.
local instructions = {}

---A register, a constant or an upvalue.
---@alias gpuprim.translate.Operand integer|{ constant: any }|{ upvalue: integer }

---@class gpuprim.translate.Instruction
---@field op string
---@field inputs gpuprim.translate.Operand[]
---@field takes_rest? boolean its inputs go on with all that the instruction before it gave
---@field to? integer the first register that it writes
---@field count? integer how many it writes; none, if it gives all that it has to the next
---@field jump? integer where it may go
---@field ends? boolean it never goes on to the next
---@field [string] any what one operation needs, and what control.analyse adds

local NAMES = [[
  MOVE LOADI LOADF LOADK LOADKX LOADFALSE LFALSESKIP LOADTRUE LOADNIL GETUPVAL SETUPVAL GETTABUP
  GETTABLE GETI GETFIELD SETTABUP SETTABLE SETI SETFIELD NEWTABLE SELF ADDI ADDK SUBK MULK MODK POWK
  DIVK IDIVK BANDK BORK BXORK SHRI SHLI ADD SUB MUL MOD POW DIV IDIV BAND BOR BXOR SHL SHR MMBIN
  MMBINI MMBINK UNM BNOT NOT LEN CONCAT CLOSE TBC JMP EQ LT LE EQK EQI LTI LEI GTI GEI TEST TESTSET
  CALL TAILCALL RETURN RETURN0 RETURN1 FORLOOP FORPREP TFORPREP TFORCALL TFORLOOP SETLIST CLOSURE
  VARARG VARARGPREP EXTRAARG]]

local OPCODES = { [0x54] = {}, [0x55] = {} }
for version, names in pairs { [0x54] = NAMES,
  [0x55] = NAMES:gsub("SHRI SHLI", "SHLI SHRI"):gsub("VARARGPREP", "GETVARG ERRNNIL %0") } do
  for name in names:gmatch "%S+" do
    table.insert(OPCODES[version], name)
  end
end

local function fields_of(prototype, pc)
  local word = prototype.words[pc]
  local w = { prototype = prototype, pc = pc, is_55 = prototype.version == 0x55, Ax = word >> 7 }
  w.name, w.vB, w.vC = OPCODES[prototype.version][(word & 0x7f) + 1], word >> 16 & 63, word >> 22
  w.A, w.k, w.B, w.C = word >> 7 & 255, word >> 15 & 1 == 1, word >> 16 & 255, word >> 24
  w.Bx, w.sBx, w.sB, w.sC, w.sJ = word >> 15, (word >> 15) - 65535, w.B - 127, w.C - 127,
    w.Ax - 0xffffff
  return w
end

local function following(w) return fields_of(w.prototype, w.pc + 1) end
local function constant(value) return { constant = value } end
local function K(w, index) return constant(w.prototype.constants[index]) end
local function RK(w) return w.k and K(w, w.C) or w.C end

local function gives(w, op, ...) return { op = op, to = w.A, count = 1, inputs = { ... } } end
local function does(op, ...) return { op = op, inputs = { ... } } end

local function with(instruction, more)
  for key, value in pairs(more) do
    instruction[key] = value
  end
  return instruction
end

-- Takes `count` registers from `first`; if that is -1, up to the open results that came before.
local function spread(w, op, first, count)
  local instruction = { op = op, inputs = {}, takes_rest = count < 0 }
  for register = first, (count < 0 and fields_of(w.prototype, w.pc - 1).A or first + count) - 1 do
    table.insert(instruction.inputs, register)
  end
  return instruction
end

-- The JMP that follows a test is folded into it.
local function branches(w, instruction)
  return with(instruction, { when = w.k, jump = w.pc + 2 + following(w).sJ, skips = true })
end

local decode = {}

function decode.MOVE(w) return gives(w, "move", w.B) end
function decode.LOADI(w) return gives(w, "move", constant(w.sBx)) end
function decode.LOADF(w) return gives(w, "move", constant(w.sBx + 0.0)) end
function decode.LOADK(w) return gives(w, "move", K(w, w.Bx)) end
function decode.LOADKX(w) return gives(w, "move", K(w, following(w).Ax)) end
function decode.LOADFALSE(w) return gives(w, "move", constant(false)) end
function decode.LFALSESKIP(w) return with(decode.LOADFALSE(w), { jump = w.pc + 2, ends = true }) end
function decode.LOADTRUE(w) return gives(w, "move", constant(true)) end
function decode.LOADNIL(w) return with(gives(w, "move"), { count = w.B + 1 }) end
function decode.GETUPVAL(w) return gives(w, "move", { upvalue = w.B }) end
function decode.SETUPVAL(w) return with(does("set_upvalue", w.A), { upvalue = w.B }) end

function decode.GETTABUP(w) return gives(w, "index", { upvalue = w.B }, K(w, w.C)) end
function decode.GETTABLE(w) return gives(w, "index", w.B, w.C) end
function decode.GETI(w) return gives(w, "index", w.B, constant(w.C)) end
function decode.GETFIELD(w) return gives(w, "index", w.B, K(w, w.C)) end
function decode.SELF(w)
  return with(gives(w, "method", w.B, w.is_55 and K(w, w.C) or RK(w)), { count = 2 })
end
function decode.SETTABUP(w) return does("assign", { upvalue = w.A }, K(w, w.B), RK(w)) end
function decode.SETTABLE(w) return does("assign", w.A, w.B, RK(w)) end
function decode.SETI(w) return does("assign", w.A, constant(w.B), RK(w)) end
function decode.SETFIELD(w) return does("assign", w.A, K(w, w.B), RK(w)) end
function decode.NEWTABLE(w) return gives(w, "table") end
function decode.SETLIST(w)
  local count = w.is_55 and w.vB or w.B
  local before = (w.is_55 and w.vC or w.C) + (w.k and following(w).Ax << (w.is_55 and 10 or 8) or 0)
  return with(spread(w, "list", w.A, count > 0 and count + 1 or -1), { before = before })
end

local function binary(w, operator, a, b)
  return with(gives(w, "binary", a, b), { operator = operator })
end
for name, operator in pairs { ADD = "+", SUB = "-", MUL = "*", MOD = "%", POW = "^", DIV = "/",
  IDIV = "//", BAND = "&", BOR = "|", BXOR = "~", SHL = "<<", SHR = ">>" } do
  decode[name] = function(w) return binary(w, operator, w.B, w.C) end
  decode[name .. "K"] = function(w) return binary(w, operator, w.B, K(w, w.C)) end
end
function decode.ADDI(w) return binary(w, "+", w.B, constant(w.sC)) end
function decode.SHRI(w)
  return binary(w, w.sC < 0 and "<<" or ">>", w.B, constant(math.abs(w.sC)))
end
function decode.SHLI(w) return binary(w, "<<", constant(w.sC), w.B) end
function decode.UNM(w) return gives(w, "negate", w.B) end
function decode.BNOT(w) return binary(w, "~", w.B, constant(-1)) end
function decode.NOT(w) return gives(w, "deny", w.B) end
function decode.LEN(w) return gives(w, "length", w.B) end
function decode.CONCAT(w)
  return with(spread(w, "concatenate", w.A, w.B), { to = w.A, count = 1 })
end

local function compare(w, operator, a, b)
  return branches(w, with(does("compare", a, b), { operator = operator }))
end
local function immediate(w) return constant(w.C == 1 and w.sB + 0.0 or w.sB) end
for name, operator in pairs { EQ = "==", LT = "<", LE = "<=" } do
  decode[name] = function(w) return compare(w, operator, w.A, w.B) end
  decode[name .. "I"] = function(w) return compare(w, operator, w.A, immediate(w)) end
end
function decode.EQK(w) return compare(w, "==", w.A, K(w, w.B)) end
function decode.GTI(w) return compare(w, "<", immediate(w), w.A) end
function decode.GEI(w) return compare(w, "<=", immediate(w), w.A) end
function decode.TEST(w) return branches(w, does("test", w.A)) end
function decode.TESTSET(w) return branches(w, with(does("test", w.B), { keeps = w.A })) end
function decode.JMP(w) return with(does "move", { jump = w.pc + 1 + w.sJ, ends = true }) end

local function results(w) return { to = w.A, count = w.C > 0 and w.C - 1 or nil } end
local function returns(w, count) return with(spread(w, "finish", w.A, count), { ends = true }) end
function decode.CALL(w) return with(spread(w, "call", w.A, w.B > 0 and w.B or -1), results(w)) end
function decode.TAILCALL(w)
  return with(spread(w, "tail_call", w.A, w.B > 0 and w.B or -1), { ends = true })
end
function decode.RETURN(w) return returns(w, w.B - 1) end
function decode.RETURN0(w) return returns(w, 0) end
function decode.RETURN1(w) return returns(w, 1) end

-- In Lua 5.5 `...` may have a name, and is then a table in the register after the parameters.
function decode.VARARGPREP(w)
  return w.is_55 and with(does "pack_varargs", { to = w.prototype.parameters, count = 1 })
end
decode.GETVARG = decode.GETTABLE
function decode.VARARG(w)
  return with(does("vararg", w.is_55 and w.k and w.B or nil), results(w))
end

function decode.CLOSURE(w)
  return with(gives(w, "closure"), { child = w.prototype.children[w.Bx] })
end
function decode.CLOSE(w) return with(does "close", { first = w.A }) end
function decode.TBC() return does "to_be_closed" end

-- Both kinds of `for` become a head that starts each turn or leaves, and a jump back to it. In
-- Lua 5.5, the loop's first variable takes the register of the head's last input.
function decode.FORPREP(w)
  return with(spread(w, "numeric_for", w.A, 3),
    { to = w.A + (w.is_55 and 2 or 3), count = 1, jump = w.pc + w.Bx + 2 })
end
function decode.TFORPREP(w)
  local call = fields_of(w.prototype, w.pc + w.Bx + 1)
  return with(spread(w, "generic_for", w.A, 4),
    { to = w.A + (w.is_55 and 3 or 4), count = call.C, jump = call.pc + 2 })
end
function decode.FORLOOP(w) return with(does "move", { jump = w.pc - w.Bx, ends = true }) end
decode.TFORLOOP = decode.FORLOOP

---The opcodes that have no decoder serve metamethods, or an instruction next to them.
---@param prototype gpuprim.translate.Prototype
---@return gpuprim.translate.Instruction[]
function instructions.of(prototype)
  local list = {}
  for pc = 1, #prototype.words do
    local w = fields_of(prototype, pc)
    local is_folded = pc > 1 and list[pc - 1].skips
    list[pc] = not is_folded and decode[w.name] and decode[w.name](w) or does "move"
  end
  return list
end

return instructions
