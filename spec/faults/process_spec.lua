-- Exits, forks, and Lua states that come and go.
local gp = require "gpuprim"
local driver = require "spec.faults.support.driver"
local expect = require "spec.support.expect"
local host = require "spec.faults.support.host"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"
local trial = require "spec.support.trial"
local work = require "spec.faults.support.work"

local function queue_work()
  local attempt = trial.new("scan", 50000)
  return { attempt:call(), attempt:call(), attempt.inputs[1]:slice(2):reverse() }
end

machines.each(describe, "with live buffers and queued work", function(machine)
  for title, leave in pairs {
    ["os.exit"] = function() os.exit(7) end,
    ["os.exit that closes the state"] = function() os.exit(7, true) end,
  } do
    it(title .. " is clean", function()
      assert.same({ ok = false, status = 7, output = "" }, scenario.attempt(machine {}, function()
        local live = queue_work()
        leave()
        return live
      end))
    end)
  end

  it("a finalizer that runs after the module's own gets an answer or an error", function()
    scenario.run(machine {}, function()
      host.in_new_state(([[
        package.cpath = %q
        late = setmetatable({}, { __gc = function(self)
          local gp = package.loaded.gpuprim
          for _, call in ipairs { self.x.totable, self.x.copy, self.x.free, gp.sync, gp.stats,
            function() return gp.buffer("i32", 5) end } do
            local finished, message = pcall(call, self.x)
            if not finished and not message:find "gpuprim %%a+ error" then print(message) end
          end
        end })
        late.x = require "gpuprim".buffer("i32", 100)
      ]]):format(package.cpath))
    end)
  end)

  it("lua_close gives everything back, and other states work on", function()
    scenario.run(machine {}, function()
      local source = ([[
        package.cpath = %q
        live = require "spec.support.trial".new("scan", 50000):call()
      ]]):format(package.cpath)
      local function held_after_a_state()
        host.in_new_state(source)
        return { driver.held(), (host.allocations()) }
      end
      local attempt = trial.new("scan", 50000)
      local results = attempt:call()
      collectgarbage "stop"
      expect.same(held_after_a_state(), held_after_a_state(), "held")
      attempt:check(results)
    end)
  end)

  it("a hundred states, with streams, graphs and borrowed memory, leave nothing behind", function()
    scenario.run(machine {}, function()
      local source = ([[
        package.cpath = %q
        local gp = require "gpuprim"
        x = gp.from_dlpack(gp.buffer("u32", 1000):dlpack())
        borrowed = gp.wrap(x:pointer(), "u32", 1000, { owner = x })
        graph = gp.record(function() borrowed:scan { out = borrowed } end)
        gp.stream():run(function() graph:launch() end)
      ]]):format(package.cpath)
      local function held_after(states)
        for _ = 1, states do
          host.in_new_state(source)
        end
        local files = 0
        for descriptor = 0, 255 do
          local file <close> = io.open("/proc/self/fdinfo/" .. descriptor)
          files = files + (file and 1 or 0)
        end
        return { driver.held(), host.allocations(), files }
      end
      expect.same(held_after(1), held_after(100), "held")
    end)
  end)
end)

machines.each(describe, "a fork before first use", function(machine)
  it("leaves both processes working", function()
    scenario.run(machine {}, function()
      expect.same("function", type(gp.scan))
      host.apart(work.scan)
      work.scan()
    end)
  end)
end)

describe("a fork after use", function()
  it("leaves both processes working on the CPU, with their buffers", function()
    scenario.run(machines.cpu {}, function()
      gp.configure { threads = 4 }
      local attempt = trial.new("scan", 200000):check()
      host.apart(function()
        attempt:check()
        host.apart(work.scan)
        os.exit(0, true)
      end)
      attempt:check()
    end)
  end)

  it("leaves the child an error that names fork on a GPU, the CPU and a clean exit", function()
    scenario.run(machines.sim {}, function()
      local attempt = trial.new("scan", 50000)
      local results = attempt:call()
      host.apart(function()
        for _, use in ipairs { work.add, gp.sync, function() return results[1][1] end } do
          expect.error("device|state", use, "fork")
        end
        results[1]:free()
        gp.info()
        gp.use "cpu"
        work.add()
        os.exit(0, true)
      end)
      attempt:check(results)
    end)
  end)
end)
