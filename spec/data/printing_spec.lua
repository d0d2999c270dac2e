local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local random = require "spec.support.random"

local function shown(x)
  return (tostring(x):gsub(" on " .. gp.device().name, " on D", 1))
end

describe("tostring", function()
  local Box = gp.struct("Box", { { "lo", "f32" }, { "hi", "f32" } })
  local Body = gp.struct("Body", { { "pos", "i16", 2 }, { "ok", "bool" }, { "box", Box } })

  it("shows ten items whole, and the ends of more", function()
    assert.equal("buffer u8[0] on D", shown(gp.buffer("u8", 0)))
    assert.equal("buffer u8[10] on D: 1 2 3 4 5 6 7 8 9 10",
      shown(gp.buffer("u8", arrays.positions(10))))
    assert.equal("buffer u8[11] on D: 1 2 3 4 ... 8 9 10 11",
      shown(gp.buffer("u8", arrays.positions(11))))
  end)

  it("shows integers exactly, and floats to their type's digits", function()
    local extremes = ("\255"):rep(8) .. ("\0"):rep(7) .. "\128"
    assert.equal("buffer u64[2] on D: 18446744073709551615 9223372036854775808",
      shown(gp.buffer("u64", extremes)))
    assert.equal("buffer i64[2] on D: -1 -9223372036854775808", shown(gp.buffer("i64", extremes)))
    assert.equal("buffer f32[5] on D: 0.1 -inf nan nan 1e+20",
      shown(gp.buffer("f32", { 0.1, -math.huge, 0 / 0, -(0 / 0), 1e20 })))
  end)

  it("computes only the ends of a long view", function()
    assert.equal("view i64[100000000000000] on D: 1 2 3 4 ... 99999999999997 99999999999998 "
      .. "99999999999999 100000000000000", shown(gp.range(1, 1e14)))
    assert.equal("write-only view u8[3] on D", shown(gp.discard("u8", 3)))
  end)

  it("aligns structs in columns", function()
    local bodies = gp.buffer(Body, arrays.build(100, function(k)
      return { pos = { k, -k }, ok = k % 2 == 0, box = { lo = k / 4, hi = 1 } }
    end))
    assert.equal([[
buffer Body[100] on D:
              pos     ok  box.lo  box.hi
    1      [1 -1]  false    0.25       1
    2      [2 -2]   true     0.5       1
    3      [3 -3]  false    0.75       1
    4      [4 -4]   true       1       1
  ...
   97    [97 -97]  false   24.25       1
   98    [98 -98]   true    24.5       1
   99    [99 -99]  false   24.75       1
  100  [100 -100]   true      25       1]], shown(bodies))
  end)

  it("leaves out the middle of a wide struct", function()
    local Wide = gp.struct("Wide", arrays.build(1000, function(k) return { "f" .. k, "u8" } end))
    expect.contains(shown(gp.buffer(Wide, 1)), "f4  ...  f997")
    assert.is_true(#tostring(Wide) < 200)
  end)

  it("describes types and typed values", function()
    assert.equal("f32", tostring(gp.f32))
    assert.equal("struct Body { pos: i16[2], ok: bool, box: Box } of 16 bytes", tostring(Body))
    assert.equal("f16(0.5)", tostring(gp.f16(0.5)))
    assert.equal("Box { lo = 1, hi = 2.5 }", tostring(Box { lo = 1, hi = 2.5 }))
  end)
end)

describe("NumPy's habits", function()
  it("are met with a hint", function()
    local x = gp.range(1, 3)
    expect.error("argument", function() return x < x end, "printing_spec.lua:", "x:map", "x:select")
  end)
end)

describe("plot", function()
  it("draws a bar for each small integer, and some bar for every item", function()
    local items = arrays.join(arrays.filled(200, -1), arrays.filled(50, 1), { 2 })
    assert.equal([[
f32[251]
    [-1, -0.8)  200  ########################################]],
      gp.plot(gp.buffer("f32", items)):match "^.-\n[^\n]*")
    assert.equal([[
i8[251]
  -1  200  ########################################
   0    0
   1   50  ##########
   2    1  #]], gp.buffer("i8", items):plot())
  end)

  it("counts each item between the bounds that it prints, at any scale #ci", function()
    local rng = random.new(5)
    for _ = 1, 40 do
      local middle, spread = rng:number "f32" * rng:integer(0, 1), 10.0 ^ rng:integer(-30, 30)
      local items = gp.buffer("f32", arrays.build(3000, function()
        return middle / 2 + spread * rng:integer(-50, 50) / 10
      end))
      local text, values, total, bins = items:plot(), items:totable(), 0, 0
      for low, high, count in text:gmatch "%[(%S+), (%S+)%) +(%d+)" do
        local within = 0
        for _, value in ipairs(values) do
          within = within + (tonumber(low) <= value and value < tonumber(high) and 1 or 0)
        end
        assert.equal(within, tonumber(count), text)
        total, bins = total + within, bins + 1
      end
      assert(total == 3000 and bins <= 20 or text:find "^f32%[3000%]\n  %S+  3000  #+$", text)
    end
  end)

  it("labels large integers exactly #lua54", function()
    local function rows(type, items)
      return (gp.buffer(type, items):plot():gsub("^.-\n", ""):gsub("[%s#]+", " "))
    end
    local starts = { 1 << 60, -(1 << 60), math.maxinteger - 2, math.mininteger, 100000000000000 }
    for _, first in ipairs(starts) do
      assert.equal((" %d 1 %d 2 %d 1 "):format(first, first + 1, first + 2),
        rows("i64", { first, first + 1, first + 1, first + 2 }))
    end
    assert.equal(" 18446744073709551615 2 ", rows("u64", { -1, -1 }))
    local round = 1000000000000000000
    expect.contains(rows("i64", { round - 1, round + 150 }),
      "[999999999999999990, 1000000000000000000) 1")
    expect.contains(rows("i64", { round - 1, 2 * round }), ", 1e+18) 1 [1e+18, ")
  end)

  it("counts infinities and NaNs apart, and copes with no items", function()
    assert.equal("f32[0]", gp.buffer("f32", 0):plot())
    local text = gp.buffer("f32", { 0 / 0, math.huge, 7, -math.huge, 0 / 0 }):plot()
    assert.equal("f32[5] -inf 1 7 1 inf 1 nan 2 ", (text:gsub("[%s#]+", " ")))
  end)

  it("refuses what has no histogram", function()
    local Pair = gp.struct("Pair", { { "key", "u32" }, { "value", "f32" } })
    expect.error("argument", function() gp.buffer(Pair, 1):plot() end, "plot: ", 'x:field "key"')
    expect.error("argument", function() gp.plot { 1, 2 } end, "plot: ", "gp.buffer")
    expect.error("argument", function() gp.range(1, 2):plot { bins = 3 } end, "unknown option",
      "width")
  end)
end)

describe("a plot with a width #ci", function()
  it("shades a small grid, two characters to a cell", function()
    assert.equal('f32[3 by 2], from 0 (" ") to 9 ("@")\n|  ..++|\n|@@????|',
      gp.buffer("f32", { 0, 1, 5, 9, 0 / 0, math.huge }):plot { width = 3 })
    expect.error("argument", function() gp.buffer("f32", 5):plot { width = 3 } end, "rows of 3")
    expect.error("argument", function() gp.buffer("f32", 0):plot { width = 1e300 } end, "2^48")
  end)

  it("tells apart the least numbers, and the greatest", function()
    for _, ends in ipairs { { 0, 5e-324 }, { -1.7e308, 1.7e308 } } do
      expect.contains(gp.buffer("f64", ends):plot { width = 2 }, "\n|  @@|")
    end
  end)

  it("labels near ends apart", function()
    expect.contains(gp.buffer("f32", { 1000.125, 1000.25 }):plot { width = 2 },
      'from 1000.1 (" ") to 1000.2 ("@")')
  end)

  it("keeps large integers apart #lua54", function()
    local K = 1 << 60
    assert.equal(('i64[3 by 1], from %d (" ") to %d ("@")\n|  ++@@|'):format(-K - 1, -K + 1),
      gp.buffer("i64", { -K - 1, -K, -K + 1 }):plot { width = 3 })
    expect.contains(gp.buffer("u64", { -2, -1 }):plot { width = 2 },
      'to 18446744073709551615 ("@")\n|  @@|')
  end)

  it("shrinks a large one to fit a terminal", function()
    local text = gp.range(0, 499999):map("x % 1000 >= 500 && x < 250000",
      "bool"):plot { width = 1000 }
    local lines = {}
    for line in text:gmatch "|([^|]*)|" do
      table.insert(lines, line)
      assert.is_true(#line > 60 and #line <= 78)
    end
    assert.is_true(#lines > 15 and #lines <= 36)
    assert.matches("^ +%S?@+$", lines[1])
    assert.matches("^ +$", lines[#lines])
  end)
end)
