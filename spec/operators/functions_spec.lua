-- Lua functions wherever an operator goes. functions_oracle_spec.lua tries the language.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"

local LENGTH = device.choose { sim = 20011, default = 100003 }

local function filter(items, passes)
  local kept = {}
  for k, item in ipairs(items) do
    kept[#kept + 1] = passes(item, k) and item or nil
  end
  return kept
end

local function running(items, combine)
  local totals = { items[1] }
  for k = 2, #items do
    totals[k] = combine(totals[k - 1], items[k])
  end
  return totals
end

local function compiles_of(action)
  local before = gp.stats()
  action()
  return gp.stats().compiles + gp.stats().disk_hits - before.compiles - before.disk_hits
end

describe("a Lua function #lua54", function()
  local items, x
  setup(function()
    items = random.new(1):integers(LENGTH, -1000, 1000)
    x = gp.buffer("i32", items)
  end)

  it("selects, and reads what it captures each time that it is passed", function()
    local function multiples(divisor, limit)
      return function(v, position) return v % divisor == 0 and v > limit or position == 7 end
    end
    expect.same(filter(items, multiples(2, 4)), x:select(multiples(2, 4)))
    assert.equal(0, compiles_of(function()
      for limit = -3, 3 do
        collectgarbage()
        expect.same(filter(items, multiples(-3, limit)), x:select(multiples(-3, limit)))
      end
    end))
    expect.async_error(function() x:select(multiples(0, 1)) end, "functions_spec.lua:", "'n%0'")
  end)

  it("is bound when a view is made, and follows what it captures as that changes", function()
    local settings, step = { gain = 2 }, function(v) return v + 1 end
    local function amplify(v) return step(v) * settings.gain end
    local small = gp.buffer("i32", { 1, 2 })
    local first = small:map(amplify, "f64")
    settings.gain = 0.5
    local second = small:map(amplify, "f64")
    step = function(v) return v - 1 end
    local all = gp.zip { first = first, second = second, third = small:map(amplify, "f64") }
    expect.same({ { first = 4.0, second = 1.0, third = 0.0 },
      { first = 6.0, second = 1.5, third = 0.5 } }, all)
  end)

  it("scans structs, in order", function()
    local Line = gp.struct("Line", { { "m", "i64" }, { "c", "i64" } })
    local function compose(a, b)
      a.m, a.c = a.m * b.m, a.c * b.m + b.c
      return a
    end
    local lines = arrays.map(items, function(v, k) return { m = v | 1, c = k } end)
    local totals = running(lines, function(a, b) return compose({ m = a.m, c = a.c }, b) end)
    expect.same(totals, gp.buffer(Line, lines):scan(compose))
  end)

  it("writes buffers in each, and raises where Lua's own write would", function()
    local Pair = gp.struct("Pair", { { "low", "u8" }, { "both", "f32", 2 } })
    local source, pairs_out = gp.buffer("f64", { 7, 255, 0 }), gp.buffer(Pair, 3)
    local function spread(k)
      local before = pairs_out[k]
      pairs_out[k] = { low = source[k], both = { k, #source } }
      source[k] = before.low + pairs_out[k].both[1] / 2
    end
    gp.each(3, spread)
    expect.same({ { low = 7, both = { 1.0, 3.0 } }, { low = 255, both = { 2.0, 3.0 } },
      { low = 0, both = { 3.0, 3.0 } } }, pairs_out)
    expect.same({ 0.5, 1.0, 1.5 }, source)
    for _, unfit in ipairs { 256, -1, 0.5, 0 / 0 } do
      source:set { 1, unfit, 1 }
      expect.async_error(function() gp.each(3, spread) end,
        "the value.low is a number that u8 cannot hold")
    end
    source:set { 1, 1, 1 }
    expect.async_error(function() gp.each(4, spread) end,
      "index 4 is out of range for upvalue 'pairs_out'; positions go from 1 to 3")
  end)

  it("raises what Lua would, with its place, and only for items that get there", function()
    local chunk = [[
      local settings = {}
      return function(v)
        if v == 1 then return v + settings.gain end
        if v == 2 then error("two is " .. v) end
        assert(v ~= 3, "not three")
        if v == 4 then return v / 8 | 1 end
        for _ = 1, 2, v - 5 do end
        if v == 6 then return math.fmod(1, v - 6) end
        if v == 7 then return v < limit and 1 or 0 end
        if v == 8 then return missing(v) end
        local found
        if v ~= 9 then found = v == 10 and v / 4 or v end
        return found
      end]]
    local faulty = load(chunk, "@game/rules.lua")()
    local function run(v) return gp.buffer("i32", { 0, v }):map(faulty):totable() end
    for v, message in ipairs {
      "3: attempt to perform arithmetic on a nil value (field 'gain')", "4: two is ?",
      "5: not three", "6: number has no integer representation", "7: 'for' step is zero",
      "8: bad argument #2 to 'fmod' (zero)",
      "9: attempt to compare number with nil (global 'limit')",
      "10: attempt to call a nil value (global 'missing')", "13: the result is a nil value",
      "13: the result is a float that i32 cannot hold",
    } do
      expect.async_error(function() run(v) end, "game/rules.lua:" .. message)
    end
    expect.same({ 0, 11 }, run(11))
  end)

  it("writes the rows of a table of tables, whichever way it gets to them", function()
    local function shuffle(v, k)
      local m, parts = {}, { { at = { 1, 2 } }, { at = { 3, 4 } } }
      for i = 1, 3 do
        m[i] = {}
        for j = 1, 3 do m[i][j] = i * j + v end
      end
      local row = m[k % 3 + 1]
      for turn = 1, k % 5 do
        m[turn % 3 + 1][v % 3 + 1] = row[turn % 3 + 1] * 2 + #row
        row[2] = row[2] - turn
      end
      for i, each_row in ipairs(m) do each_row[i] = -each_row[i] end
      parts[k % 2 + 1].at[v % 2 + 1] = m[2][2]
      local cube = { { { 0 }, { 0 } }, { { 0 }, { 0 } } }
      cube[v % 2 + 1][k % 2 + 1][1] = 5
      return m[1][1] + 3 * m[2][v % 3 + 1] + 7 * m[3][2] + parts[2].at[1] + cube[1][2][1]
    end
    local results = gp.empty("i64", 60)
    local function stray(k)
      local m = { { 1 }, { 2 } }
      m[k][1] = 3
      results[k] = m[1][1]
    end
    gp.each(60, function(k) results[k] = shuffle(x[k], k) end)
    expect.same(arrays.map(arrays.slice(items, 1, 60), shuffle), results)
    expect.async_error(function() gp.each(3, stray) end, "attempt to index a nil value")
  end)

  it("calls helpers that it calls often, with tables, several results and errors", function()
    local lut = gp.buffer("i32", { 4, 5, 6 })
    local function make(list)
      local function turn(p, by) return { x = p.y + list[by % 3 + 1], y = p.x ~ by }, 9 // by end
      local function bump(p) p.x = p.x + 1 end -- it writes to its argument, so stays in place
      for _ = 1, 5 do
        local inner = turn
        function turn(p, by)
          local q, first = inner(inner(p, by), by)
          bump(q)
          local r, second = inner(inner(q, by), by)
          return r, first + second
        end
      end
      return function(v)
        local p, sum = turn({ x = v, y = 1 }, v)
        return p.x - 3 * p.y + sum
      end
    end
    local inputs = { 1, -7, 8, 1000 }
    local function run(list) return gp.buffer("i64", list):map(make(lut)):totable() end
    expect.same(arrays.map(inputs, make { 4, 5, 6 }), run(inputs))
    expect.async_error(function() run { 1, 0 } end, "functions_spec.lua:", "divide by zero")
  end)

  it("serves every other primitive that takes an operator #slow", function()
    local function is_even(v) return v % 2 == 0 end
    local function same_sign(a, b) return (a < 0) == (b < 0) end
    local function by_size(a, b) return a * a < b * b end
    local function later(_, b) return b end
    expect.same(math.max(table.unpack(items)), x:reduce(math.max))
    expect.same(x:count "x % 2 == 0", x:count(is_even))
    expect.same(x:find "x > 990", (x:find { function(v) return v > 990 end }))
    expect.same(filter(items, is_even), (x:partition(is_even, function(v) return v > 0 end)))
    expect.same(x:unique { equal = "(a < 0) == (b < 0)" }:totable(), x:unique { equal = same_sign })
    local sorted = x:sort { less = by_size }
    expect.same(x:sort { less = "a * a < b * b" }:totable(), sorted)
    expect.same({ 1, #filter(items, function(v) return v * v < 25 end) + 1 },
      sorted:lower_bound({ 0, -5 }, { less = by_size }))
    expect.same({ items[2], items[LENGTH] }, x:segmented_reduce({ 0, 2, LENGTH }, later))
    expect.same(items, x:adjacent_difference(later))
    local out = gp.empty("f64", LENGTH)
    x:copy { out = out:onwrite(function(v, position) return v / position end, "i32") }
    expect.same(arrays.map(items, function(v, k) return v / k end), out)
  end)

  it("sees each type as Lua does, and stores as the device does #slow", function()
    local draw, fields, result_fields = random.new(2), {}, {}
    for k, type in ipairs(numbers.all) do
      fields[k] = { type .. "_", type }
      result_fields[#result_fields + 1] = { type .. "_", type, 2 }
    end
    local records = arrays.build(500, function()
      local record = {}
      for _, type in ipairs(numbers.all) do
        record[type .. "_"] = draw:number(type)
      end
      return record
    end)
    local names = arrays.map(numbers.all, function(type) return type .. "_" end)
    local function mix(r)
      local function both(v) return { v // 3 * 5, r.u64_ < 0 and v * -1.5 or r.f64_ } end
      return { i8_ = both(r[names[1]]), i16_ = both(r.i16_), i32_ = both(r.i32_),
        i64_ = both(r.i64_), u8_ = both(r.u8_), u16_ = both(r.u16_), u32_ = both(r.u32_),
        u64_ = both(r.u64_), f16_ = both(r.f16_), bf16_ = both(r.bf16_),
        f32_ = both(r.f32_), f64_ = both(r.f64_) }
    end
    local stored = arrays.map(records, function(record)
      local result = mix(record)
      for k, type in ipairs(numbers.all) do
        result[names[k]] = arrays.map(result[names[k]], function(v)
          return numbers.is_float(type) and numbers.round(type, v)
            or math.type(v) == "float" and numbers.saturate(type, v) or numbers.wrap(type, v)
        end)
      end
      return result
    end)
    expect.same(stored,
      gp.buffer(gp.struct("Each", fields), records):map(mix, gp.struct("Both", result_fields)))
  end)

  it("comes within the last bits of Lua's math, and has whole powers exact #slow", function()
    local function all(v, k)
      return { close = { math.sin(v), math.cos(v), math.tan(v), math.asin(v / 8), math.acos(v / 8),
        math.atan(v), math.atan(v, -2), math.exp(v), math.log(v + 9), math.log(v + 9, 2),
        math.log(v + 9, 10), math.log(v + 9, k + 1), (v + 9) ^ v },
        exact = { 2 ^ (k - 1100), 10 ^ (k % 15), (-3) ^ (k % 30), (k % 9) ^ 3 } }
    end
    local draw = random.new(3)
    local inputs = arrays.build(2200, function() return 16 * draw:float() - 8 end)
    local Results = gp.struct("Results", { { "close", "f64", 13 }, { "exact", "f64", 4 } })
    for k, found in ipairs(gp.buffer("f64", inputs):map(all, Results):totable()) do
      local wanted = all(inputs[k], k)
      expect.same(wanted.exact, found.exact)
      for j, value in ipairs(wanted.close) do
        assert(math.abs(found.close[j] - value) <= math.abs(value) * 2 ^ -50, j)
      end
    end
  end)

  it("keeps to Lua's loops at their edges #slow", function()
    local edges = { 0, 1, -1, 3, 2.5, -0.5, math.maxinteger, math.maxinteger - 1, math.mininteger,
      math.mininteger + 1, 2 ^ 63, -2 ^ 63, 1e300, math.huge, -math.huge, 0 / 0 }
    local function walk(k)
      local turns, last = 0, 0
      for v = edges[k % #edges + 1], edges[k // #edges % #edges + 1], edges[k // 256 % 15 + 2] do
        turns, last = turns + 1, v
        if turns == 5 then break end
      end
      return { turns = turns, whole = math.type(last) == "integer" and last or 0,
        near = last + 0.0 }
    end
    local Walk = gp.struct("Walk", { { "turns", "i32" }, { "whole", "i64" }, { "near", "f64" } })
    expect.same(arrays.build(15 * 256, walk), gp.range(1, 15 * 256):map(walk, Walk))
  end)

  it("may be long, take `...`, jump back, and have types that settle late #slow", function()
    local numerals = arrays.build(300, function(k) return k .. "000.25" end)
    local long = assert(load(([[
      local scaler = { by = 2, apply = function(self, v) return v * self.by end }
      return function(v)
        local list = { %s }
        return scaler:apply(list[299] + list[v %% 8 + 1] + #list)
      end]]):format(table.concat(numerals, ",\n"))))()
    local function all_of(...) return ... end
    local function winding(...)
      local v, _, absent = all_of(...)
      local total, last = absent or 0, nil
      ::again::
      total = total + 7
      if total < v then goto again end
      for k = 1, 5 do
        if k > 2 then return last + long(v) end
        last = k / total
      end
      return math.max(all_of(total, ...))
    end
    expect.same(arrays.map(items, winding), x:map(winding, "f64"))
  end)

  it("is frozen by a recording, and writes nothing that is read-only #slow", function()
    local totals, divisor = gp.buffer("i32", { 10, 20 }), 2
    local function halve(k) totals[k] = totals[k] // divisor end
    local graph <close> = gp.record(function() gp.each(2, halve) end)
    divisor = 0
    graph:launch()
    graph:launch()
    expect.same({ 2, 5 }, totals)
    expect.error("argument", function()
      local flow = gp.flow()
      flow:task { flow:data(totals):read(), function(shared)
        gp.each(2, function(k) shared[k] = 0 end)
      end }
      flow:finish()
    end, "read-only")
    expect.same({ 2, 5 }, totals)
  end)

  it("ends loops past 2^28 steps, without running each item that far #slow", function()
    local function spin(turns)
      local count = 0
      while count ~= turns do count = count + 1 end
      return count
    end
    local function run(turns) return gp.buffer("i64", turns):map(spin):totable() end
    expect.same({ 1 << 28 }, run { 1 << 28 })
    expect.async_error(function() run { (1 << 28) + 1 } end, "functions_spec.lua:", "2^28 steps")
    expect.async_error(function() run(arrays.filled(5000, -1)) end, "2^28 steps")
    expect.same({ 5000, 0 }, run { 5000, 0 })

    -- Another error in between does not let the function's later loops run on.
    local never, long = gp.buffer("i64", { -1 }), gp.buffer("i64", { 5000 })
    local out = gp.buffer("i64", 1)
    expect.async_error(function()
      never:map(spin):copy { out = out }
      long:gather(long):copy()
      long:map(spin):copy { out = out }
    end, "2^28 steps")
    assert(out[1] ~= 5000, "the loop ran to its end")
  end)
end)

describe("a Lua function, in another Lua", function()
  if _VERSION == "Lua 5.5" then
    it("may name its `...`, and declare globals", function()
      local spread = assert(load [[
        global math
        local function second(...rest) return rest[2] + rest.n end
        local function changed(...rest) rest[1] = -rest[1] return math.max(...) + #rest end
        return function(v) return second(1, v, 3) * changed(v, 2) end]])()
      expect.same(arrays.map({ -5, 4 }, spread), gp.buffer("i32", { -5, 4 }):map(spread))
    end)
  end
  if _VERSION == "Lua 5.1" then
    it("is refused, with a pointer to source strings", function()
      expect.error("compile", function() gp.range(1, 3):map(function(v) return v end) end,
        "Lua 5.4", "source")
    end)
  end
end)
