-- Flows on the stand-in: two GPUs, many schedules, and what reaches the driver.
local gp = require "gpuprim"
local driver = require "spec.faults.support.driver"
local expect = require "spec.support.expect"
local flows = require "spec.support.flows"
local holdings = require "spec.faults.support.holdings"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"

local function two_gpus(seed)
  return machines.sim { GPUPRIM_SIM_GPUS = "90 90", GPUPRIM_SIM_SEED = seed }
end

local function nothing() end

describe("a flow on two GPUs and the CPU", function()
  local first = tonumber(os.getenv "SPEC_SEED") or 1
  for seed = first, first + (tonumber(os.getenv "SPEC_ROUNDS") or 3) - 1 do
    it("equals its tasks run in order, with seed " .. seed, function()
      scenario.run(two_gpus(seed), function()
        flows.play(seed, 400, { "cuda:0", "cuda:1", "cuda:0", "cuda:1", "cpu" })
        flows.replay(seed, 60, 2)
      end)
    end)
  end

  it("moves data only to where its copy is stale", function()
    scenario.run(two_gpus(1), function()
      local flow = gp.flow()
      local X = flow:data({ 1, 2, 3 }, "i32")
      for number, step in ipairs {
        { "cpu", "read" }, { "cuda:0", "read", moves = true }, { "cuda:0", "read" },
        { "cuda:1", "read", moves = true }, { "cuda:0", "rw" }, { "cuda:0", "read" },
        { "cpu", "read", moves = true }, { "cpu", "read" }, { "cuda:1", "rw", moves = true },
        { "cuda:0", "write" }, { "cuda:1", "read", moves = true }, { "cuda:0", "read" },
      } do
        local device, mode = table.unpack(step)
        gp.buffer("u8", 1, { device = device }) -- starting a GPU copies something too
        local before = driver.calls "cuMemcpy"
        flow:task { on = device, X[mode](X), nothing }
        expect.same(step.moves or false, driver.calls "cuMemcpy" > before, "task " .. number)
      end
    end)
  end)

  it("holds nothing once it is dropped, finished or not", function()
    scenario.run(two_gpus(1), function()
      local function play()
        flows.play(1, 100, { "cuda:0", "cuda:1", "cpu" })
        local flow = gp.flow()
        flow:task { flow:data({ 1 }, "i32"):rw(), nothing }
      end
      play()
      local before = holdings.count()
      play()
      local after = holdings.count()
      before.events, after.events = nil, nil -- each stream gathers a few, and keeps them for reuse
      expect.same(before, after)
    end)
  end)
end)

describe("independent tasks", function()
  -- After a first task, two that do not depend on each other note their order.
  local function diamond(cell)
    local flow = gp.flow()
    local T = flow:token()
    flow:task { T:write(), function() cell.append(1) end }
    flow:task { T:read(), function() cell.append(2) end }
    flow:task { T:read(), function() cell.append(3) end }
    flow:task { T:write(), function() cell.append(4) end }
    flow:finish()
  end

  local function expect_both_orders(cell, run)
    local orders = {}
    for _ = 1, 40 do
      cell.buffer[1] = 0
      gp.sync()
      run()
      gp.sync()
      orders[tostring(cell.buffer[1])] = true
    end
    expect.same({ ["1234"] = true, ["1324"] = true }, orders)
  end

  it("run in either order", function()
    scenario.run(machines.sim {}, function()
      local cell = flows.hidden_cell()
      expect_both_orders(cell, function() diamond(cell) end)
    end)
  end)

  it("are parallel branches of a graph", function()
    scenario.run(machines.sim {}, function()
      local cell = flows.hidden_cell()
      local graph = gp.record(function() diamond(cell) end)
      expect_both_orders(cell, function() graph:launch() end)
    end)
  end)
end)
