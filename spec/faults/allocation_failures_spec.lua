-- Each allocation of host memory fails in turn: the product's own, and those it makes through Lua.
local gp = require "gpuprim"
local catalogue = require "spec.support.catalogue"
local child = require "spec.support.child"
local expect = require "spec.support.expect"
local holdings = require "spec.faults.support.holdings"
local host = require "spec.faults.support.host"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"
local trial = require "spec.support.trial"
local work = require "spec.faults.support.work"

local FOREVER = 1 << 30

-- Lua tries once more after collecting, so it takes two failures to make it give up.
local FAMINES = { { "c", 1 }, { "c", FOREVER }, { "lua", 2 } }

local function starve(heap, after, times, job)
  local struck, finished, result = host.starve(heap, after, times, job)
  local lua_gave_up = heap == "lua" and result == "not enough memory"
  assert(finished or struck and (lua_gave_up or expect.kind_of(result) == "memory"),
    ("after %d allocations from %s: %s"):format(after, heap, result))
  return struck, finished and result or nil
end

-- `check` is given what `job` returned, or nil if it raised.
local function sweep(job, check)
  local function try(famine, after)
    gp.trim() -- or blocks kept for reuse would hide allocations
    local struck, result = starve(famine[1], after, famine[2], job)
    check(result)
    return struck
  end
  local failures = 0
  for _, famine in ipairs(FAMINES) do
    for after = 0, math.huge do
      local before = holdings.count()
      local struck = try(famine, after)
      expect.same(before, holdings.count(), ("after %d from %s"):format(after, famine[1]))
      if not struck then
        break
      end
      failures = failures + 1
    end
  end
  assert(failures > 0, "nothing was allocated")
end

local function round_trip()
  local Pair = gp.struct("Pair", { { "key", "u32" }, { "weights", "f32", 2 } })
  local x = gp.buffer(Pair, { { key = 1, weights = { 2, 3 } }, { key = 4, weights = { 5, 6 } } })
  x[1] = x[2]
  local keys = x:slice(1, 2):field "key":reverse():map { "x + step", step = 1 }
  return { keys:totable(), #x:bytes(), #tostring(x) > 0 }
end

machines.each(describe, "a host allocation that fails", function(machine)
  for primitive, tag in catalogue.sample("reduce", "select", "sort") do
    local name = primitive.name
    it("is a memory error, and no more, in " .. name .. tag, function()
      scenario.run(machine {}, function()
        local attempt = trial.new(name, 300):check()
        sweep(function()
          local results = attempt:call()
          gp.sync()
          return results
        end, function(results)
          attempt:check(results)
          attempt:check_inputs_intact()
        end)
      end)
    end)
  end

  it("is the same for types, buffers and views", function()
    scenario.run(machine {}, function()
      local function check(result)
        expect.same({ { 5, 5 }, 24, true }, result or round_trip())
      end
      check()
      sweep(round_trip, check)
    end)
  end)

  it("is the same for borrowed memory and tensors", function()
    scenario.run(machine {}, function()
      local tensor -- it stays the script's if from_dlpack fails
      local function exchange()
        local x = gp.buffer("u32", { 4, 5 })
        tensor = gp.wrap(x:pointer(), "u32", 2, { owner = x }):dlpack()
        local y = gp.from_dlpack(tensor)
        tensor = nil
        return y:totable()
      end
      local function check(result)
        if tensor then
          gp.from_dlpack(tensor)
        end
        expect.same({ 4, 5 }, result or exchange())
      end
      check()
      sweep(exchange, check)
    end)
  end)

  local function sweep_first_use(job, prepare)
    host.until_spared(function(after)
      prepare(after)
      local struck = starve("c", after, 1, job)
      job()
      return struck
    end)
  end

  it("is the same from start-up to loading a kernel and starting threads #ci", function()
    scenario.run(machine {}, work.scan)
    scenario.run(machine {}, function() sweep_first_use(work.scan, function() end) end)
  end)

  it("is the same while a bundle is made and read #ci", function()
    local folder <close> = child.folder()
    local path = folder.path
    local function ship()
      gp.precompile(work.add, { dir = path })
      gp.configure { bundles = { path }, compile = false }
    end
    scenario.run(machine {}, ship)
    scenario.run(machine {}, function()
      sweep_first_use(ship, function() end)
      sweep_first_use(function()
        gp.configure { bundles = { path }, compile = false }
        work.add()
      end, function() end)
    end)
  end)

  it("is the same while a kernel is compiled #ci", function()
    local folder <close> = child.folder()
    local path = folder.path
    scenario.run(machine {}, function()
      sweep_first_use(work.add, function(after)
        gp.configure { cache_dir = path .. "/" .. after }
        gp.buffer("i32", 1)
      end)
    end)
  end)
end)
