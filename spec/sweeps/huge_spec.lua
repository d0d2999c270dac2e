-- Lengths past what 32-bit counters hold. Inputs are views where they can be, and results are
-- checked on the device.
local gp = require "gpuprim"
local device = require "spec.support.device"
local expect = require "spec.support.expect"

local PAST_30, PAST_31, PAST_32 = (1 << 30) + 1, (1 << 31) + 1, (1 << 32) + 1

local function ones(n)
  return gp.constant("u8", 1, n)
end

-- 0, 1, ..., 250, 0, 1, ...: a period that no tile shares.
local function cycle(n)
  return gp.range(0, n - 1):map("x % 251", "u8")
end

-- A u8 `out` that takes i64 items, and keeps of each only whether `test` holds.
local function verdicts(n, test)
  local flags = gp.buffer("u8", n)
  return flags:onwrite(test .. " ? 1 : 0", "i64"), flags
end

describe("#huge", function()
  if device.name == "sim" or gp.device().memory < 16 << 30 then
    pending "lengths past 2^30 need a real device with 16 GiB"
    return
  end

  after_each(function()
    collectgarbage()
    gp.trim()
  end)

  it("a buffer is filled, sliced and read past 2^32", function()
    local x = gp.buffer("u8", PAST_32 + 2)
    x:slice(2, -2):fill(3)
    x[PAST_32] = 9
    expect.same({ 3, 9, 3, 0 }, x:slice(-4))
    expect.same(3 * PAST_32 + 6, x:sum())
    expect.same({ PAST_32, 9 }, { x:argmax() })
    expect.same({ 9, 0 }, x:gather { PAST_32, 1 })
    expect.same(9, x:reverse()[3])
  end)

  it("reductions count past 2^32", function()
    local all = gp.range(1, PAST_32)
    expect.same(PAST_32, ones(PAST_32):sum())
    expect.same(PAST_32, all:count "x == i + 1")
    expect.same(PAST_32, all:reduce "b")
    expect.same({ PAST_32, PAST_32 }, { all:find { "x == n", n = PAST_32 } })
  end)

  it("scan runs over 2^32 + 1 u8", function()
    local x = gp.empty("u8", PAST_32):fill(1)
    local out, flags = verdicts(PAST_32, "x == i + 1")
    x:scan { out = out }
    expect.same(PAST_32, flags:sum())
    x:scan { type = "u8", out = x }
    expect.same(PAST_32, x:count "x == u8(i + 1)")
  end)

  it("select keeps all of 2^31 + 1, and of 2^32 + 1", function()
    for _, n in ipairs { PAST_31, PAST_32 } do
      local chosen <close> = cycle(n):select "x < 255"
      expect.same({ n, n }, { #chosen, chosen:count "x == i % 251" })
    end
  end)

  it("unique keeps all of 2^32 + 1, with the count on the device", function()
    local count = gp.buffer("i64", 1)
    expect.same(PAST_32, cycle(PAST_32):unique({ count = count }):count "x == i % 251")
    expect.same({ PAST_32 }, count)
  end)

  it("a run is 2^32 + 1 long", function()
    local sizes = gp.buffer("i64", 1)
    local first_only = gp.constant("i64", 1, PAST_32)
    ones(PAST_32):run_lengths { out = { gp.discard("u8", PAST_32), sizes:gather(first_only) } }
    expect.same({ PAST_32 }, sizes)
  end)

  it("sort takes 2^30 + 1 equal keys, and stays stable", function()
    local keys, values = gp.empty("u8", PAST_30):fill(7), cycle(PAST_30):copy()
    keys:sort_by_key(values, { out = { keys, values } })
    expect.same({ PAST_30, PAST_30 }, { keys:count "x == 7", values:count "x == i % 251" })
    values:free()
    local wide = gp.empty("u32", PAST_30):fill(7)
    expect.same(PAST_30, wide:sort({ out = wide }):count "x == 7")
  end)

  it("sort takes more than 2^32 keys", function()
    local share = PAST_32 // 251 + 1
    local x = cycle(251 * share):copy()
    expect.same(#x, x:sort({ out = x }):count { "x == i / share", share = share })
  end)

  it("a histogram holds 2^32 + 1 samples in one bin", function()
    expect.same({ 0, PAST_32 }, ones(PAST_32):histogram { bins = 2, range = { 0, 2 } })
  end)

  it("segments start and end past 2^32", function()
    local offsets = { 0, 1, PAST_32 + 1, PAST_32 + 4 }
    expect.same({ 1, PAST_32, 3 }, ones(PAST_32 + 4):segmented_reduce(offsets))
  end)

  it("segmented_sort sorts more than 2^32 bytes in one segment", function()
    local each = PAST_32 // 200
    local x = cycle(251 * each):copy()
    x:segmented_sort({ 0, #x }, { out = x })
    expect.same(#x, x:map({ "x == i / each", each = each }, "u8"):sum())
  end)

  it("merge gives more than 2^32 items", function()
    local out, flags = verdicts(2 * PAST_31, "x == i")
    gp.range(0, 2 * PAST_31 - 1, 2):merge(gp.range(1, 2 * PAST_31, 2), { out = out })
    expect.same(2 * PAST_31, flags:sum())
  end)

  it("topk finds positions past 2^31 and 2^32", function()
    expect.same({ { 1, 1 }, { 1 << 31, PAST_31 } },
      { gp.range(1, PAST_31 + 1):map("x >> 31", "u8"):topk(2) })
    local x = gp.range(1, PAST_32 + 1):map("x >> 32", "u8")
    expect.same({ { 1, 1 }, { 1 << 32, PAST_32 } }, { x:topk(2) })
  end)

  it("each reaches past 2^32", function()
    local seen = gp.buffer("i64", 1)
    gp.each(PAST_32, { "if (i % (1 << 30) == 0) atomicAdd(&seen[0], i >> 30);", seen = seen })
    expect.same({ 1 + 2 + 3 + 4 }, seen)
  end)
end)
