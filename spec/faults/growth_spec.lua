-- What is dropped must go: neither memory nor time may grow with what a script has done before.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local host = require "spec.faults.support.host"
local machines = require "spec.faults.support.machines"
local random = require "spec.support.random"
local scenario = require "spec.faults.support.scenario"

local MIB = 1 << 20

local function peak_of_process()
  local status <close> = assert(io.open "/proc/self/status")
  return tonumber(status:read "a":match "VmHWM:%s*(%d+)") * 1024
end

describe("the places that queue work", function()
  it("are named only so far, and then the call alone is", function()
    scenario.run(machines.cpu {}, function()
      local x = gp.buffer("i32", 1)
      local function queue(name, n)
        assert(load("local gp, x, n = ...; gp.each(n, { 'x[i] = 1;', x = x })", name))(gp, x, n)
      end
      for k = 1, 6000 do
        queue("=chunk" .. k, 1)
      end
      expect.async_error(function() queue("=chunk7", 2) end, "'x'", "queued at chunk7:1")
      local message = expect.async_error(function() queue("=late", 2) end, "the work of each ran")
      assert(not message:find "queued at", message)
    end)
  end)
end)

machines.each(describe, "dropped memory", function(machine)
  it("is freed though it was the owner of a wrap", function()
    scenario.run(machine {}, function()
      for turn = 1, 200 do
        local x = gp.empty("u8", 4 * MIB)
        gp.wrap(x:pointer(), "u8", #x, { owner = turn % 2 == 0 and x or { x } })
      end
      assert(gp.stats().bytes_peak < 100 * MIB, gp.stats().bytes_peak)
      gp.configure { memory_limit = 20 * MIB, auto_collect = false }
      for _ = 1, 20 do
        local x = gp.empty("u8", 4 * MIB)
        gp.wrap(x:pointer(), "u8", #x, { owner = x })
      end
    end)
  end)

  it("is freed, within the limit, though it has been exported", function()
    scenario.run(machine {}, function()
      gp.configure { memory_limit = 20 * MIB }
      local x = gp.buffer("u8", 4 * MIB)
      for _ = 1, 60 do
        gp.from_dlpack(x:copy():dlpack()):free()
      end
      assert(host.sanitized or peak_of_process() < 80 * MIB, peak_of_process())
    end)
  end)

  it("is freed though only an imported tensor has it", function()
    scenario.run(machine {}, function()
      for _ = 1, 100 do
        local x = gp.buffer("u8", 4 * MIB)
        local tensor = x:dlpack()
        x:free()
        gp.from_dlpack(tensor)
      end
      assert(host.sanitized or peak_of_process() < 150 * MIB, peak_of_process())
    end)
  end)
end)

describe("wrap", function()
  it("takes no longer once many buffers have existed", function()
    scenario.run(machines.cpu {}, function()
      local x = gp.buffer("u8", 1)
      local function seconds()
        local start = os.clock()
        for _ = 1, 500 do
          gp.wrap(x:pointer(), "u8", 1):free()
        end
        return os.clock() - start
      end
      local before = seconds()
      local many = arrays.build(50000, function() return gp.empty("u8", 1) end)
      collectgarbage "stop"
      assert(seconds() < 20 * before + 0.02 and #many > 0)
    end)
  end)

  it("finds just the freed buffers among many that come and go", function()
    scenario.run(machines.cpu {}, function()
      local rng = random.new(1)
      local buffers = arrays.build(2000, function() return gp.empty("u8", rng:integer(1, 3000)) end)
      for round = 1, 3 do
        local pointers, kept = arrays.map(buffers, function(x) return x:pointer() end), {}
        for k, x in ipairs(buffers) do
          if rng:integer(0, 2) == 0 then
            x:free()
            expect.error("state", function() gp.wrap(pointers[k], "u8", 1) end, "freed")
          else
            kept[#kept + 1] = x
            expect.same(#x, #gp.wrap(pointers[k], "u8", #x), "round " .. round)
          end
        end
        buffers = kept
        collectgarbage()
        gp.trim()
      end
    end)
  end)
end)

describe("dropped handles", function()
  it("are collected before they come to much", function()
    scenario.run(machines.cpu {}, function()
      local x, y = gp.buffer("i32", 3), gp.buffer("i32", 3)
      for _, make in ipairs {
        function() gp.record(function() x:copy { out = y } end) end,
        function() gp.empty("u8", 1) end,
      } do
        for _ = 1, 100000 do
          make()
        end
        local _, _, peak = host.allocations()
        assert(peak < 6 * MIB, peak)
      end
    end)
  end)
end)

describe("dropped functions #lua54", function()
  local function failing(name)
    return assert(load("return function(v) return 1 // v end", "=" .. name))()
  end

  it("leave only so much behind", function()
    scenario.run(machines.cpu {}, function()
      local x = gp.buffer("i32", 1)
      local function kilobytes_after(first, last)
        for k = first, last do
          x:map(failing(k .. ("x"):rep(50)))
        end
        for _ = 1, 3 do
          collectgarbage()
        end
        return collectgarbage "count"
      end
      local before = kilobytes_after(1, 2050)
      assert(before < 6000 and kilobytes_after(2051, 4100) < before + 100, before)
    end)
  end)

  it("keep their messages for a view, a graph and queued work", function()
    scenario.run(machines.sim {}, function()
      local x = gp.buffer("i32", 1)
      local view = x:map(failing "in a view")
      local graph = gp.record(function() x:map(failing "in a graph"):copy() end)
      x:map(failing "queued"):copy()
      for k = 1, 2100 do
        x:map(failing(k))
      end
      collectgarbage()
      expect.error("argument", gp.sync, "queued:1: attempt")
      expect.async_error(function() graph:launch() end, "in a graph:1: attempt")
      expect.async_error(function() view:copy() end, "in a view:1: attempt")
    end)
  end)
end)
