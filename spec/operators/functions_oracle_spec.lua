-- The interpreter is the oracle: generated functions must give on the device what they give in Lua,
-- and raise where it raises. Many share one kernel, and each item says which it is for.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local programs = require "spec.support.programs"
local random = require "spec.support.random"

local FUNCTIONS_A_KERNEL, ITEMS_A_FUNCTION = 10, 96

local Part = gp.struct("Part", { { "count", "i32" } })
local Sample = gp.struct("Sample", { { "small", "u8" }, { "wide", "u64" }, { "single", "f32" },
  { "half", "f16" }, { "flag", "bool" }, { "row", "f64", 3 }, { "inner", Part },
  { "parts", Part, 2 } })
local Case = gp.struct("Case", { { "which", "i32" }, { "n", "i64" }, { "y", "f64" },
  { "p", Sample }, { "i", "i32" } })
local Outcome = gp.struct("Outcome", { { "kind", "u8" }, { "integer", "i64" }, { "real", "f64" } })

local PRELUDE = [[
local lut, bodies = ...
local count, scale, enabled, mode, weights = 5, 0.25, true, "up", { 2, -0.5, 7, 1e10 }
local config = setmetatable({ offset = -9, inner = { rate = 1.5 } }, { __index = {
  scaled = function(self, x) return x * self.offset end } })
local function gcd(a, b) while b ~= 0 do a, b = b, a % b end return a end
local function second(_, x) return x end
local function divide(a, b) return a // b, a % b end
local function as_number(x) return type(x) == "number" and x or x and 1 or 0.0 end
local function blend(a, b) return { u = a.u + b.v, v = b.u, a[3], b[2], a[1] } end
local function clamp(x, low, high)
  if x < low then return low elseif x > high then return high end
  return x
end
local function sum(...)
  local total = 0
  for _, x in ipairs { ... } do total = total + x end
  return total
end
local function find(list, least)
  for k = 1, #list do
    if list[k] >= least then return k end
  end
end
local function halves(x, t)
  return { u = x // 2, v = clamp(t.v, -9, 9) }, 7 // (t.u ~= 3 and 1 or 0)
end
local function deep(x, t)
  local a, k = halves(x, t)
  return halves(a.v + k, halves(a.u, a)).u + sum(a.u, halves(k, a).v) + gcd(k, 21)
end
local function outcome(x)
  local kind = math.type(x)
  return { kind = kind == "integer" and 1 or kind and 2 or x and 3 or x == false and 4 or 5,
    integer = kind == "integer" and x or 0, real = kind == "float" and x or 0.0 }
end
]]

-- Gives one function that hands each case to the text that it names.
local function dispatcher(texts, ...)
  local lines = { PRELUDE }
  for k, text in ipairs(texts) do
    table.insert(lines, ("local f%d = %s"):format(k, text))
  end
  table.insert(lines, "return function(c)\nlocal x")
  for k = 1, #texts do
    table.insert(lines, ("if c.which == %d then x = f%d(c.n, c.y, c.p, c.i) end"):format(k, k))
  end
  table.insert(lines, "return outcome(x)\nend")
  local globals = setmetatable({ SHIFT = 4 }, { __index = _G })
  return assert(load(table.concat(lines, "\n"), "=generated", "t", globals))(...)
end

local function draw_sample(draw)
  local function part() return { count = draw:integer(-20, 20) } end
  return { small = draw:number "u8", wide = draw:number "u64", single = draw:number "f32",
    half = draw:number "f16", flag = draw:number "bool", row = draw:awkward_floats("f64", 3),
    inner = part(), parts = { part(), part() } }
end

local function draw_case(draw, which, i)
  local n = draw:pick { draw:integer(-9, 9), draw:integer(-1000, 1000), draw:bits(),
    draw:pick { 0, -1, math.maxinteger, math.mininteger, (1 << 53) + 1, -(1 << 53) - 1 } }
  local y = draw:pick { n + 0.0, draw:integer(-8, 8) / 2, draw:awkward_floats("f64", 1)[1] }
  return { which = which, n = n, y = y, p = draw_sample(draw), i = i }
end

-- In place of buffers, Lua gets tables of the same items, whose indexes are checked too.
local function checked(items)
  return setmetatable({}, { __len = function() return #items end, __index = function(_, k)
    return items[k] or error("out of range", 2)
  end })
end

local function check_batch(batch)
  local draw = random.new(batch)
  local lut = draw:numbers("i16", 11)
  local bodies = arrays.build(3, function() return draw_sample(draw) end)
  local lut_buffer, bodies_buffer = gp.buffer("i16", lut), gp.buffer(Sample, bodies)

  local texts, seeds, seed = {}, {}, 1000 * batch
  while #texts < FUNCTIONS_A_KERNEL do
    seed = seed + 1
    local text = programs.write(seed)
    local is_translated, problem = pcall(gp.map, gp.constant(Case, draw_case(draw, 1, 1), 1),
      dispatcher({ text }, lut_buffer, bodies_buffer), Outcome)
    if is_translated then
      table.insert(texts, text)
      table.insert(seeds, seed)
    else -- the generator does not steer clear of these two
      assert(problem:find "writing to a table that is chosen" or problem:find "keep growing",
        problem)
    end
  end
  assert(seed % 1000 <= 3 * FUNCTIONS_A_KERNEL, "too many functions were refused")

  local on_device = dispatcher(texts, lut_buffer, bodies_buffer)
  local in_lua = dispatcher(texts, checked(lut), checked(bodies))
  local function run(cases) -- through `each`, which unrolls nothing, and so compiles soonest
    local given, outcomes = gp.buffer(Case, cases), gp.empty(Outcome, #cases)
    gp.each(#cases, function(k) outcomes[k] = on_device(given[k]) end)
    return outcomes:totable()
  end
  local compared = 0
  for which = 1, #texts do
    local cases = arrays.build(ITEMS_A_FUNCTION, function(i) return draw_case(draw, which, i) end)
    local sound, outcomes, raising = {}, {}, {}
    for k, copy in ipairs(gp.buffer(Case, cases):totable()) do
      local finished, outcome = pcall(in_lua, copy)
      if finished then
        table.insert(sound, cases[k])
        table.insert(outcomes, outcome)
      else -- Lua 5.4.4 names an earlier line for a division by zero
        raising[outcome:match "divide by zero" or outcome:match "'n%%0'"
          or outcome:match "generated:%d+:"] = cases[k]
      end
    end
    local context = ("programs.write(%d)"):format(seeds[which])
    expect.same(outcomes, run(sound), context)
    for place, case in pairs(raising) do
      local _, message = pcall(run, { case })
      assert(expect.kind_of(message) == "argument" and message:find(place, 1, true),
        ("%s should raise at %s, but gave %s"):format(context, place, message))
    end
    compared = compared + #sound
  end
  assert(compared > #texts * ITEMS_A_FUNCTION / 3, "too many cases raised")
end

describe("generated Lua functions #lua54", function()
  local batches = tonumber(os.getenv "SPEC_ROUNDS") or device.choose { sim = 4, default = 40 }
  local first = tonumber(os.getenv "SPEC_SEED") or 1
  for batch = first, first + batches - 1 do
    local tag = batch == first and "" or " #slow"
    it("give what Lua gives, from seed " .. batch .. tag, function() check_batch(batch) end)
  end
end)
