-- gp.gl_buffer, over a stand-in for OpenGL. scripts/check-hosts tries a real one.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local driver = require "spec.faults.support.driver"
local expect = require "spec.support.expect"
local holdings = require "spec.faults.support.holdings"
local machines = require "spec.faults.support.machines"
local random = require "spec.support.random"
local scenario = require "spec.faults.support.scenario"

local LIBGL = machines.build .. "/sim/opengl.so"

-- The stand-in's OpenGL runs on its first GPU.
local PLACES = {
  ["the CPU"] = machines.cpu { GPUPRIM_LIBGL = LIBGL },
  ["the GPU that draws"] = machines.sim { GPUPRIM_LIBGL = LIBGL },
  ["another GPU"] = machines.sim { GPUPRIM_LIBGL = LIBGL, GPUPRIM_SIM_GPUS = "90 90",
    GPUPRIM_DEVICE = "cuda:1" },
}

local function packed(items)
  return table.concat(arrays.map(items, function(item) return string.pack("i4", item) end))
end

local function add_one(x) x:map "x + 1":copy { out = x } end

for place, machine in pairs(PLACES) do
  describe("an OpenGL buffer that is shared with " .. place, function()
    it("is read and written, on any stream, and then drawn", function()
      scenario.run(machine, function()
        local gl, items = require "sim.opengl", random.new(1):integers(5000, -99, 99)
        local name, other = gl.new_buffer(packed(items) .. "tail"), gl.new_buffer "other"
        local shared <close> = gp.gl_buffer(name, "i32", #items)
        expect.same(place == "another GPU", tostring(shared):find "by way of the host" ~= nil)
        local kept
        expect.same({ 3, "a" }, { shared:run(function(x)
          expect.same({ items, gp.device().name }, { x, x.device.name })
          kept = x
          add_one(x)
          return 3, "a"
        end) })
        expect.error("state", function() kept:totable() end, "freed")
        for _ = 1, 5 do
          shared:run(function(x) gp.stream():run(function() add_one(x) end) end)
        end
        local drawn, bound = gl.draw(name)
        expect.bytes(packed(arrays.map(items, function(item) return item + 6 end)) .. "tail", drawn)
        expect.same(other, bound)
      end)
    end)

    it("is given back after any error, and refuses misuse", function()
      scenario.run(machine, function()
        local gl = require "sim.opengl"
        local name = gl.new_buffer(packed { 1, 2 })
        local function share(type, n) return function() gp.gl_buffer(name, type, n) end end
        gp.gl_buffer(name, "i32", 2):run(add_one) -- and it is left to the collector
        gp.sync()
        local before = holdings.count()
        local shared, raised = gp.gl_buffer(name, "i32", 2), {}
        local function run(fn) return function() shared:run(fn) end end
        assert(select(2, pcall(run(function(x) add_one(x) error(raised) end))) == raised)
        expect.error("state", run(run(print)), "its own run")
        expect.error("state", run(function() shared:free() end), "its own run")
        expect.error("state", function() gp.record(run(add_one)) end, "recorded")
        expect.error("argument", run(nil), "function")
        expect.error("argument", function() shared.run(add_one) end, "':'")
        shared:run(function(x) pcall(x.free, x) end)
        expect.bytes(packed { 3, 4 }, (gl.draw(name)))
        shared:free()
        shared:free()
        expect.error("state", run(add_one), "freed")
        expect.error("argument", share("i32", 3), "12 bytes", "has 8")
        expect.error("argument", share("i32", 0))
        expect.error("argument", function() gp.gl_buffer(name + 1, "i32", 1) end, "no buffer")
        gl.make_current(false)
        expect.error("state", share("i32", 1), "no current context")
        expect.same(before, holdings.count())
      end)
    end)
  end)
end

describe("an OpenGL buffer", function()
  it("can be used again after the driver has failed to map it", function()
    scenario.run(PLACES["the GPU that draws"], function()
      local gl = require "sim.opengl"
      local name = gl.new_buffer(packed { 1 })
      local shared = gp.gl_buffer(name, "i32", 1)
      for _, call in ipairs { "cuGraphicsMapResources", "cuGraphicsResourceGetMappedPointer" } do
        driver.fail { code = driver.UNKNOWN, call = call }
        expect.error("device", function() shared:run(add_one) end, "OpenGL")
      end
      shared:run(add_one)
      expect.bytes(packed { 2 }, (gl.draw(name)))
    end)
  end)

  it("is a state error where there is no OpenGL", function()
    scenario.run(machines.cpu { GPUPRIM_LIBGL = machines.nowhere }, function()
      expect.error("state", function() gp.gl_buffer(1, "i32", 1) end, "OpenGL")
    end)
  end)
end)
