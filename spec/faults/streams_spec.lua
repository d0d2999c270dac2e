-- What streams and graphs ask of the driver, and what they do when it or the host's memory fails.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local driver = require "spec.faults.support.driver"
local expect = require "spec.support.expect"
local holdings = require "spec.faults.support.holdings"
local host = require "spec.faults.support.host"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"
local traffic = require "spec.support.traffic"
local trial = require "spec.support.trial"

local function add(x, amount)
  gp.each(x, { "x[i] += amount;", x = x, amount = amount })
end

-- How often `job` calls the driver's functions that start with each prefix.
local function calls(job, ...)
  local before = arrays.map({ ... }, function(prefix) return driver.calls(prefix) end)
  job()
  return arrays.map({ ... }, function(prefix, k) return driver.calls(prefix) - before[k] end)
end

local function on_the_stand_in(title, body, variables)
  it(title, function() scenario.run(machines.sim(variables or {}), body) end)
end

describe("the driver", function()
  on_the_stand_in("hears of no event from a script with one stream, but its uploads'", function()
    local program = traffic.new(1, {})
    local counts = calls(function() program:issue(50) end,
      "cuMemcpyHtoD", "cuEventRecord", "cuStream")
    expect.same({ counts[1], counts[1], 0 }, counts)
  end)

  on_the_stand_in("makes no stream wait for another that it shares nothing with", function()
    local streams = { gp.stream(), gp.stream(), gp.stream() }
    local attempt = trial.new("sort", 20000)
    gp.sync()
    expect.same({ 0 }, calls(function()
      for k = 1, 12 do
        streams[k % 3 + 1]:run(function() attempt:call()[1]:free() end)
      end
    end, "cuStreamWaitEvent"))
  end)

  on_the_stand_in("is asked for one launch, and no memory, to replay a graph", function()
    local program = traffic.new(1, { gp.stream() })
    local graph = gp.record(function() program:issue(30) end)
    graph:launch()
    local function launch() graph:launch() end
    expect.same({ 1, 0, 0, 0 }, calls(launch, "cuGraph", "cuLaunch", "cuMem", "cuEvent"))
    assert(not host.starve("c", 0, 1, launch), "the host's memory was allocated")
  end)

  on_the_stand_in("is not asked to wait or allocate by a warm frame with a fetch", function()
    local x, s = gp.buffer("u32", 100000), gp.stream()
    local bytes = ("\0"):rep(400000)
    local function frame()
      s:run(function() add(x:set(bytes), 1) end)
      local fetch = x:slice(1, 1):fetch()
      repeat until fetch:ready()
    end
    for _ = 1, 10 do
      frame()
    end
    expect.same({ 0, 0, 0, 0, 0 }, calls(frame, "cuStreamSynchronize", "cuEventSynchronize",
      "cuEventCreate", "cuMemAlloc", "cuMemHostAlloc"))
  end)

  on_the_stand_in("gets a line for one stream, and a branch for each of several", function()
    local x = arrays.build(3, function() return gp.buffer("u32", 1) end)
    local a, b = gp.stream(), gp.stream()
    gp.record(function() arrays.map(x, add) end)
    expect.same({ 3, 2, 1 }, { driver.last_graph() }, "nodes, edges and roots")
    gp.record(function()
      a:run(function() add(x[1], 1) end)
      b:run(function() add(x[2], 1) end)
      add(x[3], 1)
    end)
    expect.same({ 3, 0, 3 }, { driver.last_graph() }, "nodes, edges and roots")
  end)

  for old, version in pairs { driver = 12020, NVRTC = 12040 } do
    on_the_stand_in("loops only outside a graph, if the " .. old .. " is before 12.4", function()
      local flag = gp.buffer("u32", { 5 })
      local function count_down() gp.loop(flag, function() add(flag, -1) end, { max = 5 }) end
      count_down()
      expect.same({ 0 }, flag)
      flag[1] = 6
      expect.error("argument", count_down, "5 turns")
      expect.error("device", function() gp.record(count_down) end, "12.4", old)
    end, { GPUPRIM_SIM_DRIVER_VERSION = version, GPUPRIM_SIM_NVRTC_VERSION = 12020 })
  end

  on_the_stand_in("may have no memory to pin", function()
    local bytes = ("abc"):rep(1 << 20)
    gp.sync()
    driver.fail { code = driver.OUT_OF_MEMORY, call = "cuMemHostAlloc", times = 1 << 30 }
    local x = gp.buffer("u8", bytes)
    expect.bytes(bytes, x:bytes())
    expect.same({ 97, 98 }, x:slice(1, 2):fetch():wait())
    assert(driver.heal())
  end)

  on_the_stand_in("gets everything back when a state closes with work in flight", function()
    gp.sync()
    local before = driver.held()
    host.in_new_state [[
      local gp = require "gpuprim"
      X, S = gp.buffer("u8", ("x"):rep(1 << 20)), gp.stream()
      G = gp.record(function() X:copy() end)
      S:run(function() G:launch() end)
      F = X:fetch()]]
    expect.same(before, driver.held())
  end)
end)

describe("an engine's stream", function()
  on_the_stand_in("is refused on another GPU than its own", function()
    local engine = package.loadlib(machines.build .. "/sim/engine.so", "luaopen_sim_engine")()
    local handle = engine.stream(1)
    expect.error("argument", function() gp.stream(handle) end, "context", "cuda:0")
    expect.same("engine's stream on cuda:1", tostring(gp.stream(handle, { device = "cuda:1" })))
  end, { GPUPRIM_SIM_GPUS = "90 90" })
end)

describe("a graph's workspace", function()
  on_the_stand_in("is cleared before its epochs could come round", function()
    local attempt, flag, results = trial.new("scan", 20000), gp.buffer("u32", 1), nil
    local graph = gp.record(function()
      flag:fill(1)
      gp.loop(flag, function()
        results = attempt:call()
        flag:fill(0)
      end, { max = 1 << 28 })
    end)
    expect.same({ 2 }, calls(function()
      for _ = 1, 5 do
        graph:launch()
        attempt:check(results)
      end
    end, "cuMemset"))
  end)
end)

-- Uses each new call. It starts afresh, so that it can follow one that failed halfway.
local function errand()
  local x, flag, s = gp.buffer("u32", ("\0"):rep(80000)), gp.buffer("u32", 1), gp.stream()
  local step <close> = gp.record(function() add(x, 1) end)
  local graph <close> = gp.record(function()
    s:run(function() flag[1] = 2 end)
    gp.buffer("u32", #x):copy { out = x }
    gp.loop(flag, function()
      step:launch()
      add(flag, -1)
    end)
  end)
  s:run(function() graph:launch() end)
  s:done()
  local fetch = x:slice(1, 2):first(flag:fill(2)):fetch()
  gp.loop(flag, function() add(flag, -1) end)
  s:sync()
  return fetch:wait()
end

local function starve(heap, after, times)
  gp.trim() -- or blocks kept for reuse would hide allocations
  return host.starve(heap, after, times, errand)
end

describe("a failure in streams, graphs, loops or fetches", function()
  on_the_stand_in("of the driver is an error, and no more", function()
    expect.same({ 2, 2 }, errand())
    local errors = 0
    for after = 0, math.huge do
      local before = holdings.count()
      driver.fail { code = driver.UNKNOWN, after = after }
      local finished, result = pcall(errand)
      local call = driver.heal()
      if not call then
        break
      end
      assert(finished or expect.kind_of(result) == "device", result)
      expect.same({ 2, 2 }, finished and result or errand(), call)
      -- What a call that failed was to release is beyond anyone's reach.
      if not (call:find "Free" or call:find "Destroy" or call:find "Pop" or call:find "Push") then
        expect.same(before, holdings.count(), "after failing " .. call)
      end
      errors = errors + (finished and 0 or 1)
    end
    assert(errors > 50, errors)
  end)

  machines.each(describe, "of an allocation", function(machine)
    it("is a memory error, and no more", function()
      scenario.run(machine {}, function()
        expect.same({ 2, 2 }, errand())
        for _, famine in ipairs { { "c", 1 }, { "c", 1 << 30 }, { "lua", 2 } } do
          for after = 0, math.huge do
            local before = holdings.count()
            local struck, finished, result = starve(famine[1], after, famine[2])
            assert(finished or result == "not enough memory" or expect.kind_of(result) == "memory",
              result)
            expect.same({ 2, 2 }, finished and result or errand())
            expect.same(before, holdings.count(), ("after %d from %s"):format(after, famine[1]))
            if not struck then
              assert(after > 0)
              break
            end
          end
        end
      end)
    end)
  end)
end)

machines.each(describe, "a recording", function(machine)
  it("collects garbage when memory runs short", function()
    scenario.run(machine {}, function()
      gp.configure { memory_limit = 3 << 20, auto_collect = false }
      local x, y = gp.buffer("u8", 1 << 20), nil
      gp.buffer("u8", 3 << 19)
      gp.record(function() y = x:fill(7):copy() end):launch()
      expect.bytes(("\7"):rep(1 << 20), y:bytes())
    end)
  end)
end)
