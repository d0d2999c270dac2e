-- The collector cannot see device memory, and must free it all the same.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"
local work = require "spec.faults.support.work"

local MIB = 1 << 20
local MEMORY = 80 * MIB

machines.each(describe, "dropped buffers", function(machine, device)
  -- The stand-in has this much memory, and the CPU is told to keep to it.
  local function run(body)
    scenario.run(machine { GPUPRIM_SIM_MEMORY_MIB = MEMORY // MIB }, function()
      if device == "cpu" then
        gp.configure { memory_limit = MEMORY }
      end
      body()
    end)
  end

  for _, mode in ipairs { "incremental", "generational" } do
    it(("are freed beside a large Lua heap, in %s mode #ci"):format(mode), function()
      run(function()
        collectgarbage(mode)
        local heap = arrays.build(200, function(k) return ("x"):rep(MIB + k) end)
        for turn = 1, 1000 do
          gp.empty("u8", MEMORY // 10)[1] = turn % 256
        end
        assert(gp.stats().bytes_peak <= MEMORY and #heap == 200)
      end)
    end)
  end

  it("are freed, and the pool is emptied, before memory is said to have run out", function()
    run(function()
      for size = 1, 7 do
        gp.empty("u8", size * MIB * 9):fill(1)
      end
      local kept = gp.empty("u8", MEMORY * 3 // 4)
      expect.error("memory", function() gp.empty("u8", MEMORY // 2) end)
      kept:free()
      expect.same(MEMORY // 2, #gp.empty("u8", MEMORY // 2))
      work.add()
    end)
  end)

  it("leave a collector that the host has stopped as it is", function()
    run(function()
      collectgarbage "stop"
      local collected = false
      setmetatable({}, { __gc = function() collected = true end })
      for _ = 1, 8 do
        gp.empty("u8", MEMORY // 10)
      end
      assert(not collected and not collectgarbage "isrunning")
    end)
  end)

  it("may be collected at any step of a call, by finalizers that use the module", function()
    run(function()
      local calls = 0
      local function litter()
        setmetatable({ gp.buffer("i32", { 1, 2, 3 }) }, { __gc = function(self)
          calls = calls + 1
          self[1]:free()
          gp.buffer("i32", 100)
          gp.trim()
        end })
      end
      collectgarbage("incremental", 1, 1000)
      for _ = 1, 200 do
        litter()
        work.add()
      end
      assert(calls > 0)
    end)
  end)

  it("are not reused while queued work still reads them", function()
    run(function()
      for turn = 1, 20 do
        local x = gp.buffer("i32", 5000):fill(turn)
        local sums = x:map "x + 1":copy()
        x:free()
        gp.buffer("i32", 5000):fill(-1)
        expect.same(arrays.filled(5000, turn + 1), sums)
      end
    end)
  end)

  it("keep their items when a finalizer frees them in the middle of a call", function()
    run(function()
      local n = MIB
      local keys = gp.buffer("i64", n)
      collectgarbage "stop"
      local values = setmetatable({ gp.range(1, n):copy() }, {
        __gc = function(owner) owner[1]:free() end,
      })[1]
      -- The sort's scratch fits only if it takes the memory of its own input.
      gp.configure { memory_limit = 5 * 8 * n + 4 * MIB }
      expect.error("memory|state", function() keys:sort_by_key(values) end)
    end)
  end)
end)
