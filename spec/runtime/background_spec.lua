-- gp.record in the background. Only kernels that are neither loaded nor on disk are deferred, so
-- the disk cache is off, and each spec has operators of its own.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"

local BACKGROUND = { background = true }

local function await(graph)
  repeat until graph:ready()
  return graph
end

describe("a graph that is recorded in the background", function()
  local cache_dir
  lazy_setup(function()
    cache_dir = gp.configure {}.cache_dir
    gp.configure { cache_dir = false }
  end)
  lazy_teardown(function() gp.configure { cache_dir = cache_dir } end)

  it("keeps its calls in order across streams, with the values as recorded #sanitize", function()
    local n, step, calls = 20000, 3, 0
    local x, left, right = gp.buffer("i64", arrays.positions(n)), nil, nil
    local total, one, other = gp.buffer("i64", 1), gp.stream(), gp.stream()
    local graph <close> = gp.record(function()
      calls = calls + 1
      one:run(function() left = x:scan { init = step }:scan { init = 0 } end)
      other:run(function() right = x:copy():scan { init = 1 } end)
      gp.each(n, { "atomicAdd(&total[0], left[i] - right[i]);", total = total, left = left,
        right = right })
    end, BACKGROUND)
    step = 100
    assert.equal(0, gp.stats().compiles)
    collectgarbage()

    local sum, once, twice, plain = 0, 3, 0, 1
    for k = 1, n do
      once, plain = once + k, plain + k
      twice = twice + once
      sum = sum + twice - plain
    end
    await(graph):launch()
    graph:launch()
    expect.same({ { 2 * sum }, 1, true }, { total, calls, graph:ready() })
    assert.equal("graph of 5 calls on " .. gp.device().name, tostring(graph))
  end)

  it("may hold a loop, and is waited for by a launch, even inside another recording", function()
    local left = gp.buffer("i32", { 5, 0 })
    local inner <close> = gp.record(function()
      gp.loop(left:slice(1, 1), function() gp.each(1, { "n[1] += n[0]--;", n = left }) end)
    end, BACKGROUND)
    local outer <close> = gp.record(function() inner:launch() end)
    outer:launch()
    expect.same({ 0, 15 }, left)
  end)

  it("raises a compile error from ready and from launch, each time, and runs nothing", function()
    local x = gp.buffer("i32", { 1, 2 })
    local graph <close> = gp.record(function()
      x:set { 8, 9 }
      x:map "x + nonesuch":copy { out = x }
    end, BACKGROUND)
    local origin = ("background_spec.lua:%d: copy"):format(debug.getinfo(1, "l").currentline - 2)
    expect.error("compile", function() await(graph) end, "nonesuch", origin)
    expect.error("compile", function() graph:ready() end, "nonesuch", origin)
    expect.error("compile", function() graph:launch() end, "nonesuch", origin)
    expect.same({ 1, 2 }, x)
  end)

  it("refuses a buffer that was freed while it compiled", function()
    local x = gp.buffer("i32", 2)
    local graph <close> = gp.record(function() gp.each(x, { "x[i] = 4;", x = x }) end, BACKGROUND)
    x:free()
    expect.error("state", function() graph:launch() end, "freed")
  end)

  it("is ready at once if it has nothing to compile, as is any other graph", function()
    assert.is_true(gp.record(function() end, BACKGROUND):ready())
    assert.is_true(gp.record(function() gp.buffer("i32", 3) end, { background = false }):ready())
  end)

  it("takes only the option background, as a boolean", function()
    expect.error("argument", function() gp.record(print, { background = 1 }) end, "background")
    expect.error("argument", function() gp.record(print, { backgrond = true }) end, "background")
  end)
end)
