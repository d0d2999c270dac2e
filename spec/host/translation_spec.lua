-- What the translator does before any compiler runs: its refusals, its source, and its cache.
local gp = require "gpuprim"
local child = require "spec.support.child"
local expect = require "spec.support.expect"

describe("translating a Lua function #lua54", function()
  local Body, x, bodies
  setup(function()
    Body = gp.struct("Body", { { "pos", "f32", 3 }, { "mass", "f32" } })
    x, bodies = gp.buffer("i32", { 1, 2, 3 }), gp.buffer(Body, 2)
  end)

  -- `text` is the third line of the function.
  local function written(text)
    local chunk = "local x, count, list, other = ...\nreturn function(v)\n" .. text .. "\nend"
    local lazy = setmetatable({}, { __index = function() return {} end })
    local other = { view = x:onwrite "x", typed = gp.f32(1), lazy = lazy }
    return assert(load(chunk, "@game/rules.lua"))(x, 0, { 1, 2 }, other)
  end

  for text, construct in pairs {
    ['return #("a" .. v)'] = "'..'",
    ['return v + "1"'] = "arithmetic on a string",
    ['return ("x"):len()'] = "looking into a string",
    ["print(v) return v"] = "C function (global 'print')",
    ["return math.random(v)"] = "gp.random",
    ["return select(1, v)"] = "global 'select'",
    ["count = v return v"] = "assigning to the upvalue 'count'",
    ["total = v return v"] = "the global 'total'",
    ["list[1] = v return v"] = "assigning to a captured table",
    ["x[1] = v return v"] = "except in each",
    ["return x:sum()"] = "'sum' of a buffer",
    ["return other.view[v]"] = "field 'view' is a view",
    ["return other.typed * v"] = "userdata (field 'typed')",
    ["return other.lazy.anything"] = "its __index",
    ["local function f(n) return n < 2 and n or f(n - 1) end return f(v)"] = "recursion",
    ["for k in pairs(list) do v = v + k end return v"] = "global 'pairs'",
    ["for k in function() end do v = k end return v"] = "generic 'for'",
    ["local c <close> = nil return v"] = "<close>",
    ["local t = {} for k = 1, v do t[k] = k end return v"] = "cannot grow",
    ["local t = {} for _ = 1, v do t = { t } end return v"] = "keep growing",
    ["local t = {} for _ = 1, v do t = { t, { t, t } } end return v"] = "keep growing",
    ["local t = { 1 } if v > 1 then t[2] = 1 end return #t"] = "length of a table",
    ["local a, b = { 1 }, { 2 } local c = v > 1 and a or b c[1] = 5 return a[1]"] = "chosen",
    ["local a, b = { 1 }, { 2 } local c = v > 1 and a or b a[1] = 5 return c[1]"] = "chosen",
    ["local a = {} return a == list and 1 or a == a and 2"] = "comparing tables",
    ["return (v > 1 and math.sin or math.cos)(v)"] = "a choice",
    ["local function adder(n) return function() return n end end return adder(v)()"] = "outlives",
    ["if v > 1 then goto b end ::a:: v = v + 1 ::b:: if v < 9 then goto a end return v"]
      = "goto into the middle of a loop",
    ["return v / 2"] = "name the result type",
    ["return v > 2"] = "name the result type",
    ["return { v }"] = "table value, which i32 cannot hold",
    ["return"] = "add a 'return'",
  } do
    it("refuses, with file, line and construct: " .. text, function()
      expect.error("compile", function() x:map(written(text)) end, "map: game/rules.lua:3: ",
        construct)
    end)
  end

  it("refuses recursion through other functions", function()
    local is_odd
    local function is_even(n) return n == 0 or is_odd(n - 1) end
    function is_odd(n) return n ~= 0 and is_even(n - 1) end
    expect.error("compile", function() x:select(is_even) end, "translation_spec.lua:", "recursion")
  end)

  it("refuses a predicate that may give anything but a boolean", function()
    for _, text in ipairs { "return v % 2", "return v > 1 and v", "return v > 1 or nil" } do
      expect.error("compile", function() x:select(written(text)) end, "rules.lua:3:", "a boolean")
    end
    expect.error("compile", function() x:select(written "if v > 1 then return true end") end,
      "rules.lua:4:", "without a result")
  end)

  it("refuses a table that does not fill its struct", function()
    expect.error("compile", function() bodies:map(written "return { pos = v.pos, mas = 1 }") end,
      "the result.mass is a nil value")
    expect.error("compile", function() bodies:map(written "return { pos = { 1, 2 } }") end,
      "the result.pos must be a list of 3 f32")
  end)

  it("refuses what is no Lua function by itself", function()
    expect.error("compile", function() x:map(print) end, "written in C")
    expect.error("argument", function() x:map { function(v) return v end, k = 1 } end, "by itself")
  end)

  it("refuses a freed buffer, also in a function that it has translated before", function()
    local lut = gp.buffer("i32", 3)
    local function look_up(v) return lut[v] end
    x:map(look_up)
    lut:free()
    expect.error("state", function() x:map(look_up) end, "upvalue 'lut'", "freed")
  end)

  it("refuses a function past a limit, in good time #slow", function()
    local twice = written "return v + 1"
    for _ = 1, 30 do
      local inner = twice
      twice = function(v) return inner(inner(v)) + 1 end
    end
    expect.error("compile", function() x:map(twice) end, "too large")
    local long = written(("v = v * 3 + v // 5 "):rep(4000) .. "return v")
    expect.error("compile", function() x:map(long) end, "rules.lua:3:", "256 KiB")
    local terms, wide = {}, {}
    for k = 1, 257 do
      terms[k], wide[k] = ("v = v + list[%d]"):format(k), k
    end
    local chunk = ("local list = ... return function(v) %s return v end"):format(
      table.concat(terms, " "))
    expect.error("argument", function() x:map(load(chunk)(wide)) end, "257 parameters")
  end)

  it("refuses tables that double wherever paths meet #slow", function()
    local nest = "t = v > 2 and { l = t } or { r = t } "
    for _, text in ipairs { nest:rep(60), "for _ = 1, v do " .. nest .. "end " } do
      local tree = written("local t = {} " .. text .. "return t.l and 1 or 0")
      expect.error("compile", function() x:map(tree) end, "rules.lua:3:", "16384 entries")
    end
  end)

  it("refuses to unpack a long list", function()
    local list = {}
    for k = 1, 100000 do
      list[k] = k
    end
    local greatest = load "local t = ... return function() return math.max(table.unpack(t)) end"
    expect.error("compile", function() x:map(greatest(list)) end, "more than 1024 entries")
  end)

  it("takes a stripped function, with poorer messages", function()
    local function stripped(text) return load(string.dump(load(text), true), "stripped", "b")() end
    expect.same({ 0, 1, 1 }, x:map(stripped "return function(v) return math.max(v // 2, 0) end"))
    expect.error("compile", function() x:map(stripped "return function(v) print(v) end") end,
      "?:?:")
  end)

  local function source_of(action)
    local rows = gp.precompile(action, { targets = { "cpu" } })
    return rows[#rows].source
  end

  it("shows readable source, which has no reporter if nothing can raise", function()
    local limit = 4
    local source = source_of(function()
      bodies:count(function(body)
        local sum = 0.0
        for k = 1, #body.pos do sum = sum + body.pos[k] // 2 end
        return sum > limit and body.mass ~= 1
      end)
    end)
    expect.contains(source, "sum_1 = sum_1 + lua::float_floor_divide(f64(x.pos[k_1 - 1]), 2.0);",
      "return lua::less(limit_1, sum_1) && f64(x.mass) != 1.0;")
    assert.is_nil(source:find "LuaErrors" or source:find "goto")
  end)

  it("writes an item at each's own position as p[i], and no other", function()
    local y = x:copy()
    local source = source_of(function()
      gp.each(2, function(k) y[k] = y[k] + x[k + 1] end)
    end)
    expect.contains(source, "y_1.gp_has(i)", "y_1[i] = ", "i64(y_1[i])", "x_1.data[")
  end)

  it("grows with the number of helpers, and not with the number of their calls", function()
    local function bytes_at(depth)
      local helper = function(v) return v * 3 + 1 end
      for _ = 1, depth do
        local inner = helper
        helper = function(v) return inner(v) + inner(v + 1) - inner(v + 2) * inner(v + 3) end
      end
      return #source_of(function() x:map(helper):copy() end)
    end
    assert(bytes_at(8) < 2 * bytes_at(4))
  end)

  it("keeps a script's names and strings out of the code", function()
    local odd = { ["*/ #error\n"] = 1, gp_result = 2, __attribute__ = 3, int = 4 }
    expect.same({ 11, 12, 13 }, x:map(function(error_1)
      if error_1 > 9 then error "*/ #error \\" end
      local T, lua = odd["*/ #error\n"] + odd.gp_result, odd.__attribute__ + odd.int
      return error_1 + T + lua
    end))
  end)

  it("loads on first use, needs no debug library, and gives the same source anywhere", function()
    local folder <close> = child.folder()
    local script = [[
      local gp = require "gpuprim"
      debug = nil
      local before = package.loaded["gpuprim.translate"]
      local Pair = gp.struct("Pair", { { "first", "i32" }, { "second", "i32" } })
      local offsets = { first = 1, second = 2 }
      local pair = gp.range(2, 2):map(function(v)
        local pair = v > 1 and { first = v, second = 8 // v } or { second = 0, first = 0 }
        return { first = pair.first + offsets.first, second = pair.second + offsets.second }
      end, Pair)[1]
      print(before, pair.first, pair.second, gp.stats().compiles)
    ]]
    local options = { env = { GPUPRIM_CACHE_DIR = folder.path, GPUPRIM_DEVICE = "cpu" } }
    assert.equal("nil\t3\t6\t1\n", child.output(script, options))
    assert.equal("nil\t3\t6\t0\n", child.output("\n\n" .. script, options))
  end)

  it("runs where a captured buffer lives, when no other says where", function()
    local machines = require "spec.faults.support.machines"
    assert.equal("cuda:0\t4\n", child.output([[
      local gp = require "gpuprim"
      local scene = { cells = gp.buffer("i64", 2, { device = "cpu" }) }
      local function set(k, v) scene.cells[k] = v end
      gp.each(2, function(k) set(k, 2 * k) end)
      print(gp.device().name, scene.cells[2])
    ]], { env = machines.sim {} }))
  end)
end)
