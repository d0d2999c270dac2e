-- Writes seeded Lua functions of `(n, y, p, i)`: an integer, a float, a struct and a position. They
-- always end, use only exact arithmetic, and now and then raise. functions_oracle_spec.lua
-- supplies the upvalues and globals that they name.
local arrays = require "spec.support.arrays"
local random = require "spec.support.random"

local programs = {}

-- In a pattern, $class stands for an expression of that class, and @class for a variable of it.
-- A `number` may be an integer on one path and a float on another; an `any` also nil or a boolean.
-- A `maybe` is a table or nil.
local LEAVES = {
  integer = { "@integer", "@integer", "@integer", "n", "i", "0", "1", "-1", "2", "3", "-7", "10",
    "63", "64", "-128", "1000003", "0x7fffffff", "(1 << 53) + 1", "math.maxinteger",
    "math.mininteger", "p.small", "p.wide", "p.inner.count", "count", "config.offset", "#lut",
    "#p.row", "SHIFT" },
  float = { "@float", "@float", "@float", "y", "0.0", "-0.0", "0.5", "-2.0", "3.0", "0.1", "1e300",
    "2 ^ 53", "2 ^ 63", "-2 ^ 63", "5e-324", "math.huge", "0 / 0", "math.pi", "p.single", "p.half",
    "p.row[2]", "scale", "config.inner.rate" },
  number = { "@number", "@number", "@table.u", "@table.v", "@table[1]", "$integer", "$float" },
  boolean = { "@boolean", "true", "false", "p.flag", "enabled", "n > 0", "i % 2 == 0" },
  any = { "@any", "@any", "nil", "$boolean", "$number", "@table.w", "config.missing" },
  table = { "@table", "@table", "{ u = n, v = y, 1, 2.5, i }" },
  maybe = { "@maybe", "@table.link", "nil", "$table" },
}

local BRANCHES = {
  integer = { "$integer + $integer", "$integer - $integer", "$integer * $integer", "-$integer",
    "$integer // $divisor", "$integer % $divisor", "$integer // $integer", "$integer % $integer",
    "$integer & $integer", "$integer | $integer", "$integer ~ $integer", "~$integer",
    "$integer << $shift", "$integer >> $shift", "$integer << $integer", "$whole & $integer",
    "$boolean and $integer or $integer", "math.abs($integer)", "math.fmod($integer, $divisor)",
    "math.min($integer, $integer)", "math.max($integer, $integer, $integer)",
    "math.tointeger($number) or $integer", "lut[$integer % #lut + 1]", "lut[$integer % 12]",
    "p.parts[$integer % 2 + 1].count", "bodies[$integer % 3 + 1].inner.count",
    "gcd($small, $small)" },
  float = { "$float + $number", "$number - $float", "$float * $number", "$number / $number",
    "$float // $number", "$number % $float", "$float % $divisor", "-$float", "$number ^ 2",
    "2 ^ $shift", "math.sqrt($number)", "math.abs($float)", "math.fmod($float, $number)",
    "$boolean and $float or $float", "p.row[$integer % 3 + 1]", "math.deg($number)",
    "math.rad($number)", "second(math.modf($number))", "bodies[2].row[$integer % 3 + 1]" },
  number = { "$number + $number", "$number - $number", "$number * $number", "$number // $number",
    "$number % $number", "-$number", "$boolean and $integer or $float", "math.floor($number)",
    "math.ceil($float)", "math.modf($number)", "math.abs($number)", "math.min($number, $number)",
    "math.max($number, $number)", "math.fmod($number, $divisor)",
    "clamp($number, $number, $number)",
    "sum($number, $number, $number)", "@table[$integer % 3 + 1]",
    "weights[$integer % #weights + 1]",
    "as_number($any)", "$table.u", "config:scaled($number)", "($any and $number) or $number",
    "math.max(table.unpack($table))", "grid[$integer % 2 + 1][$integer % 3 + 1]",
    "deep($number, $table)", "$any + 1", "($maybe or @table).v", "$integer", "$float" },
  boolean = { "$number < $number", "$number <= $number", "$number > $number", "$number >= $number",
    "$number == $number", "$integer < $float", "$float <= $integer", "$integer == $float",
    "$integer ~= $integer", "$any == $any", "$any ~= nil", "$any == false", "not $any",
    "$boolean and $boolean", "$boolean or $boolean", "not $boolean", "$number > 3",
    "$number <= 2.0",
    "math.ult($integer, $integer)", 'math.type($any) == "integer"', 'type($any) ~= "number"',
    '(($boolean and "up" or "down") == mode)' },
  any = { "$any and $any", "$any or $any", "$boolean and $number", "@table[$small]",
    "math.tointeger($number)", "find(p.row, $number)", "$number" },
  table = { "$boolean and $table or $table", "{ u = $number, v = $number, $number, $number, 0 }",
    "blend($table, $table)", "$maybe or $table" },
  maybe = { "$boolean and $maybe or nil", "$maybe and $table" },
  divisor = { "3", "-3", "8", "-1", "$integer | 1" },
  shift = { "1", "-3", "32", "$integer % 140 - 70" },
  small = { "$integer % 5", "$integer % 7 - 3", "2" },
  whole = { "$integer % 1000 * 1.0", "math.floor($number)" },
  bound = { "$small", "$small", "$small / 2", "math.floor($small / 2)" },
}

-- $block is a list of statements, $turn one inside a loop, and +class declares a variable, which
-- what follows on later lines can use.
local STATEMENTS = {
  "local +integer = $integer", "local +float = $float", "local +number = $number",
  "local +boolean = $boolean", "local +any = $any", "local +table = $table",
  "@integer = $integer", "@float = $float", "@number = $number", "@boolean = $boolean",
  "@any = $any", "@table = $table", "@number = @number + $number",
  "@integer = @integer * 3 + $integer",
  "@number, @number = @number, @number", "@integer, @number = divide($integer, $divisor)",
  "@table.u = $number", "@table.w = $any", "@table[$integer % 3 + 1] = $number",
  "p.row[$integer % 3 + 1] = $float", "p.inner.count = $integer",
  "@maybe = $maybe", "@maybe = { u = $number, v = $number, 1, 2, 3 }", "@table.link = $maybe",
  "@table, @table = @table, @table", "@table.v = @table.u + 1",
  "grid[$integer % 2 + 1][$integer % 3 + 1] = $number", "grid[$small][2] = $number",
  "p.parts[$integer % 2 + 1].count = $integer",
}

local COMPOUNDS = {
  "if $boolean then\n$block\nend", "if $any then\n$block\nelse\n$block\nend",
  "if $boolean then\n$block\nelseif $boolean then\n$block\nelse\n$block\nend",
  "if $boolean then\nreturn $any\nend", "if $integer % 16 == 5 then\nerror 'unlucky'\nend",
  "for +integer = $small, $small do\n$turn\nend", "for +integer = 1, 3 do\n$turn\nend",
  "for +number = $bound, $bound, $bound do\n$turn\nend",
  "for +float = 1.0, -1, -0.75 do\n$turn\nend",
  "for +integer = math.maxinteger - 2, math.huge do\n$turn\nend",
  "for +integer = math.mininteger + 4, -1e300, -3 do\n$turn\nend",
  "for +integer, +float in ipairs(p.row) do\n$turn\nend",
  "for _, +number in ipairs(@table) do\n$turn\nend",
  "for _, +number in ipairs(weights) do\n$turn\nend",
  "for _, row in ipairs(grid) do\nrow[$integer % 3 + 1] = row[1] + $number\n$turn\nend",
  "local left = 4\nwhile left > 0 and $boolean do\nleft = left - 1\n$turn\nend",
  "local left = 3\nrepeat\nleft = left - 1\n$turn\nuntil left == 0 or $boolean",
  "local function bump(by)\n@number = @number + by\nreturn $number\nend\n\z
    @number = bump(bump($small))",
}

local Writer = {}
Writer.__index = Writer

function Writer:variable(class)
  local fitting = {}
  for _, variable in ipairs(self.scope) do
    fitting[#fitting + 1] = variable.class == class and variable.name or nil
  end
  return self.draw:pick(fitting)
end

function Writer:expression(class, depth)
  local is_leaf = LEAVES[class] and self.draw:integer(0, 3) <= depth
  return "(" .. self:fill(self.draw:pick((is_leaf and LEAVES or BRANCHES)[class]), depth + 1) .. ")"
end

function Writer:block(count, loop_label)
  local outer_label, declared = self.loop_label, #self.scope
  self.loop_label, self.nesting = loop_label or outer_label, self.nesting + 1
  local statements = arrays.build(count, function()
    local odds = self.draw:integer(1, 12)
    if odds <= 2 and self.loop_label then
      local leave = odds == 1 and "break" or "goto " .. self.loop_label
      return self:fill("if $boolean then\n" .. leave .. "\nend", 0)
    elseif odds <= 12 - 3 * self.nesting then
      local before = #self.scope
      local compound = self:fill(self.draw:pick(COMPOUNDS), 1)
      self.scope = arrays.slice(self.scope, 1, before)
      return "do\n" .. compound .. "\nend"
    end
    return self:fill(self.draw:pick(STATEMENTS), 0)
  end)
  self.loop_label, self.nesting = outer_label, self.nesting - 1
  self.scope = arrays.slice(self.scope, 1, declared)
  return table.concat(statements, "\n")
end

-- Lua 5.5 lets nothing be assigned to the first variable of a `for`, which is among the latest two.
function Writer:copy_of_counter()
  local names = self.scope[#self.scope - 1].name .. ", " .. self.scope[#self.scope].name
  return _VERSION == "Lua 5.5" and ("local %s = %s\n"):format(names, names) or ""
end

function Writer:fill(pattern, depth)
  return (pattern:gsub("[^\n]+", function(line)
    local fresh = {}
    line = line:gsub("([$@+])(%l+)", function(sign, class)
      self.serial = self.serial + 1
      if sign == "+" then
        table.insert(fresh, { class = class, name = class .. self.serial })
        return fresh[#fresh].name
      elseif sign == "@" then
        return self:variable(class)
      elseif class == "turn" then
        local label = "continue" .. self.serial
        return ("do\n%s%s\nend\n::%s::"):format(self:copy_of_counter(),
          self:block(self.draw:integer(1, 3), label), label)
      end
      return class == "block" and self:block(self.draw:integer(1, 2))
        or self:expression(class, depth)
    end)
    self.scope = arrays.join(self.scope, fresh)
    return line
  end))
end

local FRAME = [[
function(n, y, p, i)
local +integer, +float, +number, +boolean, +any, +maybe = n % 100, y, i, p.flag, nil
local +table, +table = { u = 1, v = y, n, i, 0.5 }, { u = y, v = 2, 3, 4, n }
local grid = { { 1, y, n }, { i, 0.5, 2 } }
BODY
if i % 8 == 7 then return grid[1][i % 3 + 1] - grid[2][n % 3 + 1] end
if i % 4 == 0 then return $any end
if i % 4 == 1 then return @integer ~ $integer end
return @number + @table.u + (@maybe or @table.link or @table).v + $number
end]]

--- The text of one function. Each statement has its own line, so that errors can be placed.
function programs.write(seed)
  local writer = setmetatable({ draw = random.new(seed), scope = {}, serial = 0, nesting = 0 },
    Writer)
  local before, after = FRAME:match "(.*)BODY(.*)"
  return writer:fill(before, 0) .. writer:block(writer.draw:integer(2, 6)) .. writer:fill(after, 0)
end

return programs
