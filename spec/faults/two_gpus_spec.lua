local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local child = require "spec.support.child"
local driver = require "spec.faults.support.driver"
local expect = require "spec.support.expect"
local machines = require "spec.faults.support.machines"
local random = require "spec.support.random"
local scenario = require "spec.faults.support.scenario"
local work = require "spec.faults.support.work"

local TWO = machines.sim { GPUPRIM_SIM_GPUS = "90 80" }
local DEVICES = { "cuda:0", "cuda:1", "cpu" }

describe("two GPUs of different architectures", function()
  it("are listed, the first being the default", function()
    scenario.run(TWO, function()
      expect.same({ "cuda:0 sm_90", "cuda:1 sm_80", "cpu cpu" },
        arrays.map(gp.devices(), function(device) return device.name .. " " .. device.arch end))
      expect.same("cuda:0", gp.device().name)
    end)
  end)

  it("share a cache in which neither finds the other's kernel", function()
    local cache <close> = child.folder()
    local function on(gpus, body)
      scenario.run(machines.sim { GPUPRIM_SIM_GPUS = gpus, GPUPRIM_CACHE_DIR = cache.path }, body)
    end
    on("80", function() work.costs(1, 0, work.add) end)
    on("90", function() work.costs(1, 0, work.add) end)
    on("90 80 80", function()
      for _, name in ipairs { "cuda:0", "cuda:1", "cuda:2" } do
        gp.use(name)
        work.costs(0, 1, work.add)
      end
      gp.use "cuda:0"
      work.costs(0, 0, work.add)
    end)
  end)

  it("take turns, and leave no context current", function()
    scenario.run(TWO, function()
      for turn = 0, 3 do
        gp.use(DEVICES[turn % 2 + 1])
        work.scan()
        collectgarbage()
        expect.same(0, driver.held().pushed_contexts)
      end
    end)
  end)

  it("copy between each other and the CPU, after the work that is queued", function()
    scenario.run(TWO, function()
      local values = random.new(1):integers(100000, -1000, 1000)
      local expected = arrays.map(values, function(value) return value + 1 end)
      for _, from in ipairs(DEVICES) do
        for _, to in ipairs(DEVICES) do
          local x = gp.buffer("i32", values, { device = from })
          local sums = x:map "x + 1":copy()
          local moved, evaluated = sums:copy { device = to }, x:map "x + 1":copy { device = to }
          local out = x:copy { out = gp.empty("i32", #x, { device = to }) }
          sums:fill(0):free()
          x:free()
          expect.same({ expected, expected, values }, { moved, evaluated, out },
            from .. " to " .. to)
          expect.same(to, moved.device.name)
        end
      end
    end)
  end)

  it("refuse a call that mixes them, and name copy", function()
    scenario.run(TWO, function()
      local here, there = gp.buffer("u32", 4), gp.buffer("u32", 4, { device = "cuda:1" })
      for _, mixed in ipairs {
        function() gp.sort_by_key(here, there) end,
        function() here:scan { out = there } end,
        function() here:map { "lut[x]", lut = there }:sum() end,
        function() gp.zip { a = here, b = there }:copy() end,
      } do
        expect.error("argument", mixed, "copy")
      end
    end)
  end)

  it("fault separately", function()
    scenario.run(TWO, function()
      work.add()
      driver.fail { code = driver.ILLEGAL_ADDRESS, call = "cuLaunchKernelEx" }
      expect.error("device", work.add)
      gp.use "cuda:1"
      work.add()
    end)
  end)

  it("pass over one that is too old", function()
    scenario.run(machines.sim { GPUPRIM_SIM_GPUS = "61 90" }, function()
      work.add()
      expect.same("cuda:1", gp.device().name)
    end)
  end)
end)
