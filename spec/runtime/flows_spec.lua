local gp = require "gpuprim"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local flows = require "spec.support.flows"

local function nothing() end

local function double(x) x:map("2 * x"):copy { out = x } end

-- As "1>2 1>3".
local function edges(flow)
  local found = {}
  for from, to in flow:dot():gmatch "t(%d+) %-> t(%d+)" do
    found[#found + 1] = from .. ">" .. to
  end
  return table.concat(found, " ")
end

describe("a random flow", function()
  local seeds = device.choose { sim = 2, default = 8 }

  it("equals its tasks run in order, on one device #sanitize", function()
    for seed = 1, seeds do
      flows.play(seed, 300, { gp.device().name })
    end
  end)

  it("equals its tasks run in order, on this device and the CPU", function()
    for seed = 101, 100 + seeds do
      flows.play(seed, 300, { gp.device().name, "cpu" })
    end
  end)

  it("equals its tasks run in order, at each launch of its graph #sanitize", function()
    for seed = 201, 200 + seeds do
      flows.replay(seed, 120, 3)
    end
  end)
end)

describe("a flow", function()
  it("writes changed data back to its table or buffer, at finish and not before", function()
    local values, buffer, flow = { 1, 2, 3 }, gp.buffer("f32", 3), gp.flow()
    local X, Y = flow:data(values, "f32"), flow:data(buffer)
    flow:task { X:read(), Y:write(), function(x, y) x:map("2 * x"):copy { out = y } end }
    flow:task { on = "cpu", Y:rw(), function(y) y[1] = 0 end }
    flow:task { X:rw(), double }
    expect.same({ 0.0, 4.0, 6.0 }, flow:wait(Y))
    expect.same({ { 1, 2, 3 }, { 0.0, 0.0, 0.0 } }, { values, buffer })
    assert.is_true(flow:finish())
    expect.same({ { 2.0, 4.0, 6.0 }, { 0.0, 4.0, 6.0 } }, { values, buffer })
    expect.same({ 2.0, 4.0, 6.0 }, flow:wait(X))
  end)

  it("leaves alone what was only read, and writes back only once", function()
    local read, written, flow = { 0.1 }, { 1 }, gp.flow()
    flow:task { flow:data(read, "f32"):read(), flow:data(written, "i32"):rw(), nothing }
    flow:finish()
    written[1] = 5
    assert.is_true(flow:finish())
    expect.same({ { 0.1 }, { 5 } }, { read, written })
  end)

  it("takes structs, slices and empty data", function()
    local Pair = gp.struct("Pair", { { "key", "i32" }, { "value", "f32" } })
    local items, whole, none = { { key = 1, value = 2 } }, gp.buffer("i32", { 1, 2, 3 }), {}
    local flow = gp.flow()
    flow:task { flow:data(items, Pair):rw(), function(x) x[1] = { key = 3, value = 4 } end }
    flow:task { flow:data(whole:slice(2)):rw(), double }
    flow:task { flow:data(none, "i32"):rw(), double }
    flow:finish()
    expect.same({ { { key = 3, value = 4.0 } }, { 1, 4, 6 }, {} }, { items, whole, none })
  end)

  it("reads slices that overlap, and writes those that only touch", function()
    local whole, flow = gp.buffer("i32", { 1, 2, 3, 4, 5 }), gp.flow()
    local function part(i, j) return flow:data(whole:slice(i, j)) end
    flow:task { part(2, 3):read(), part(3, 4):read(), part(3, 2):rw(), nothing }
    flow:task { part(1, 1):rw(), double }
    flow:task { part(5, 5):rw(), double }
    flow:finish()
    expect.same({ 2, 2, 3, 4, 10 }, whole)
  end)

  it("runs a task on its device, with a buffer there for each access but a token's", function()
    local flow, current, seen = gp.flow(), gp.device(), nil
    local X, T = flow:data({ 7 }, "i32"), flow:token()
    flow:task { on = "cpu", T:write(), X:read(), X:rw(), function(x, y, more)
      y[1] = 8
      seen = { gp.device().name, x.device.name, y.device.name, x[1], more }
    end }
    expect.same({ "cpu", "cpu", "cpu", 8 }, seen)
    assert.equal(current, gp.device())
  end)

  it("knows a table or buffer that it is given twice", function()
    local flow, values, buffer = gp.flow(), { 1 }, gp.buffer("i32", 1)
    assert.equal(flow:data(values, "i32"), flow:data(values, gp.i32))
    assert.equal(flow:data(buffer), flow:data(buffer, "i32"))
    expect.error("argument", function() flow:data(values, "f32") end, "its items are i32")
  end)

  it("orders by a token what it cannot see, from one device to the next", function()
    local cell, flow, seen = flows.hidden_cell(), gp.flow(), {}
    local T = flow:token()
    for digit = 1, 9 do
      flow:task { T:rw(), function() cell.append(digit) end }
      if digit % 3 == 0 then
        flow:task { on = "cpu", T:read(), function() table.insert(seen, cell.buffer[1]) end }
      end
    end
    flow:finish()
    expect.same({ 123, 123456, 123456789 }, seen)
  end)

  it("can be the body of a loop, or run inside a task", function()
    local x, turns = gp.buffer("i32", { 1, 2 }), gp.buffer("i32", { 3 })
    gp.loop(turns, function()
      local flow = gp.flow()
      flow:task { flow:data(x):rw(), function(outer)
        local inner = gp.flow()
        inner:task { inner:data(outer):rw(), double }
        inner:finish()
      end }
      flow:task { flow:data(turns):rw(), function(t) t:map("x - 1"):copy { out = t } end }
      flow:finish()
    end)
    expect.same({ 8, 16 }, x)
  end)

  it("prints, as do its data and accesses", function()
    local flow = gp.flow()
    local X = flow:empty("f32", 1e3)
    flow:task { X:write(), nothing }
    assert.equal("flow of 1 task, open", tostring(flow))
    assert.equal("rw access to a flow's data, f32[1000]", tostring(X:rw()))
    assert.equal("a flow's token", tostring(flow:token()))
  end)
end)

describe("a flow's picture", function()
  it("has no edge between independent tasks, or between readers", function()
    local flow = gp.flow()
    local X = flow:data({ 1 }, "i32")
    for _ = 1, 4 do
      flow:task { X:read(), flow:empty("i32", 1):write(), flow:token():rw(), nothing }
    end
    assert.equal("", edges(flow))
  end)

  it("has a reader after the last writer, and a writer after all readers since", function()
    local flow = gp.flow()
    local X, T = flow:empty("i32", 1), flow:token()
    for _, mode in ipairs { "write", "read", "read", "rw", "write", "read" } do
      flow:task { X[mode](X), T[mode](T), nothing }
    end
    flow:finish()
    assert.equal("1>2 1>3 2>4 3>4 4>5 5>6", edges(flow))
  end)

  it("names tasks and devices, and keeps a name as text", function()
    local flow = gp.flow()
    flow:task { on = "cpu", nothing }
    flow:task { on = "cpu", name = '"]; t1 -> t2\n\\N &lt;\0\\', nothing }
    expect.contains(flow:dot(), 'digraph flow {\n', 't1 [label="task 1\\ncpu"];\n',
      [[t2 [label="\"]; t1 -> t2\n\\N &amp;lt; \\\ncpu"];]])
  end)
end)

describe("a failed flow", function()
  local function stray(x, y) x:gather(gp.range(2, 3)):copy { out = y } end

  -- `fail` gets the flow, after a good task has changed its data.
  local function writes_nothing_back(fail)
    local values, buffer, flow = { 1, 2 }, gp.buffer("i32", { 3, 4 }), gp.flow()
    local X, Y = flow:data(values, "i32"), flow:data(buffer)
    flow:task { X:rw(), double }
    flow:task { Y:rw(), double }
    fail(flow, X, Y)
    expect.error("state", function() flow:task { nothing } end, "has failed")
    expect.error("state", function() flow:wait(X) end, "has failed")
    assert.is_false(flow:finish())
    expect.same({ { 1, 2 }, { 3, 4 } }, { values, buffer })
  end

  it("raises what its task raised", function()
    writes_nothing_back(function(flow, _, Y)
      local thrown, current = {}, gp.device()
      local _, caught = pcall(flow.task, flow, { on = "cpu", Y:rw(), function() error(thrown) end })
      assert.equal(thrown, caught)
      assert.equal(current, gp.device())
    end)
  end)

  it("raises an async error that its work found, in finish or wait", function()
    for _, method in ipairs { "finish", "wait" } do
      writes_nothing_back(function(flow, X, Y)
        flow:task { X:read(), Y:write(), stray }
        expect.error("argument", function() flow[method](flow, Y) end, "position")
      end)
    end
  end)

  it("is one whose async error another call raised", function()
    writes_nothing_back(function(flow, X, Y)
      expect.async_error(function() flow:task { X:read(), Y:write(), stray } end)
      expect.error("state", function() flow:finish() end, "another call")
    end)
  end)

  it("is one whose task writes what it declared read", function()
    for _, write in ipairs {
      double,
      function(x) x[1] = 0 end,
      function(x) x:set { 0, 0 } end,
      function(x) x:slice(2):fill(0) end,
      function(x) x:scan { out = x:reverse() } end,
      function(x) x:sum { out = x:slice(1, 1) } end,
    } do
      writes_nothing_back(function(flow, _, Y)
        expect.error("argument", function() flow:task { Y:read(), write } end)
      end)
    end
    writes_nothing_back(function(flow, _, Y)
      expect.error("argument|compile", function()
        flow:task { Y:read(), function(y) gp.each(y, { "y[i] = 0", y = y }) end }
      end)
    end)
  end)

  it("is one whose task yields, or calls its own flow", function()
    writes_nothing_back(function(flow)
      assert.is_false((coroutine.resume(coroutine.create(flow.task), flow, { coroutine.yield })))
    end)
    writes_nothing_back(function(flow)
      expect.error("state", function() flow:task { function() flow:finish() end } end, "own flow")
    end)
  end)

  it("is one that writes a buffer which overlaps another", function()
    local whole = gp.buffer("i32", 9)
    for _, slices in ipairs { -- the first is written
      { { 1, 9 }, { 1, 9 } },
      { { 1, 5 }, { 5, 9 } },
      { { 5, 9 }, { 1, 5 } },
      { { 8, 8 }, { 1, 9 }, { 2, 3 } },
    } do
      writes_nothing_back(function(flow)
        for k, ends in ipairs(slices) do
          local part = flow:data(whole:slice(ends[1], ends[2]))
          flow:task { k == 1 and part:write() or part:read(), nothing }
        end
        expect.error("argument", function() flow:finish() end, "overlap")
      end)
    end
  end)

  it("is one with an origin that was freed", function()
    writes_nothing_back(function(flow)
      local origin = gp.buffer("i32", 2)
      flow:task { flow:data(origin:slice(1)):rw(), double }
      origin:free()
      expect.error("state", function() flow:finish() end, "freed")
    end)
  end)
end)

describe("a flow refuses", function()
  it("what is no data or task, and carries on", function()
    local flow, values = gp.flow(), { 1 }
    local X, unwritten = flow:data(values, "i32"), flow:empty("i32", 1)
    for words, call in pairs {
      ["takes no argument"] = function() gp.flow "cpu" end,
      ["flow:data: expected a table"] = function() flow:data "text" end,
      ["not a gpuprim data"] = function() flow:data(X, "i32") end,
      ["type"] = function() flow:data { 1 } end,
      ["300"] = function() flow:data({ 1, 300 }, "u8") end,
      ["a view cannot"] = function() flow:data(gp.range(1, 3)) end,
      ["flow:empty"] = function() flow:empty("i32", -1) end,
      ["expected a flow,"] = function() flow.task { nothing } end,
      ["expected a flow's data"] = function() X.read() end,
      ["expected a table such as"] = function() flow:task(nothing) end,
      ["did you mean 'name'"] = function() flow:task { nmae = "a", nothing } end,
      ["the name must be"] = function() flow:task { name = 1, nothing } end,
      ['"gpu" is no device'] = function() flow:task { on = "gpu", nothing } end,
      ["item 1 is a gpuprim data"] = function() flow:task { X, nothing } end,
      ["item 2 is nil"] = function() flow:task { X:read(), nil, X:read(), nothing } end,
      ["the task's function"] = function() flow:task { X:read() } end,
      ["another flow's"] = function() gp.flow():task { X:read(), nothing } end,
      ["no task has written;"] = function() flow:task { unwritten:read(), nothing } end,
      ["X:write() first"] = function() flow:task { unwritten:rw(), nothing } end,
      ["no task has written this"] = function() flow:wait(unwritten) end,
      ["this flow's data"] = function() flow:wait(values) end,
    } do
      expect.error("argument", call, words, "flows_spec.lua")
    end
    flow:task { X:rw(), double }
    assert.is_true(flow:finish())
    expect.same({ 2 }, values)
    expect.error("state", function() flow:token() end, "finished")
  end)

  it("to write items that have more than their struct", function()
    local Inner = gp.struct("Inner", { { "v", "i32" } })
    local Outer = gp.struct("Outer", { { "one", Inner }, { "many", Inner, 2 } })
    local function item() return { one = { v = 1 }, many = { { v = 2 }, { v = 3 } } } end
    for k = 1, 3 do
      local items, flow = { item(), item() }, gp.flow()
      local holder = ({ items[2], items[2].one, items[2].many[2] })[k]
      holder.name = "kept"
      local X = flow:data(items, Outer)
      flow:task { X:read(), flow:data({ item() }, Outer):rw(), nothing }
      expect.error("argument", function() flow:task { X:rw(), nothing } end, "'name'", "item 2")
      assert.is_true(flow:finish())
    end
  end)

  it("what a graph cannot do", function()
    local outside, flag, inside = gp.flow(), gp.buffer("i32", 1), nil
    gp.record(function()
      inside = gp.flow()
      local X = inside:data({ 1 }, "i32")
      expect.error("state", function() inside:task { X:rw(), double } end, "table")
      expect.error("state", function() inside:wait(X) end, "wait")
      expect.error("state", function() outside:task { nothing } end, "cannot cross")
      gp.loop(flag, function()
        expect.error("state", function() inside:task { nothing } end, "cannot cross")
      end)
    end):free()
    expect.error("state", function() inside:finish() end, "cannot cross")
  end)
end)

describe("waiting for data that overlaps what a task wrote", function()
  it("is the error that finish gives, not the old values", function()
    local x, flow = gp.buffer("i32", { 1, 2, 3 }), gp.flow()
    local front, back = flow:data(x:slice(1, 2)), flow:data(x:slice(2, 3))
    expect.same({ 2, 3 }, flow:wait(back))
    flow:task { front:write(), function(items) items:set { 8, 9 } end }
    expect.error("argument", function() flow:wait(back) end, "overlap")
    expect.error("argument", function() flow:finish() end, "overlap")
    expect.same({ 1, 2, 3 }, x)
  end)
end)
