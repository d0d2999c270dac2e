local gp = require "gpuprim"
local child = require "spec.support.child"
local device = require "spec.support.device"
local expect = require "spec.support.expect"

local MEGABYTE = 1 << 20

local function settle()
  collectgarbage()
  collectgarbage()
  gp.sync()
end

describe("require", function()
  it("loads neither driver nor compiler, and sets no global", function()
    local output = child.output [[
      setmetatable(_G, { __newindex = function(_, name) error("set " .. name) end })
      local gp = require "gpuprim"
      local mapped = io.open("/proc/self/maps"):read "a"
      print(type(gp._VERSION), mapped:find "libcuda", (mapped:find "libnvrtc"))]]
    assert.equal("string\tnil\tnil\n", output)
  end)
end)

describe("devices", function()
  local original
  before_each(function() original = gp.device() end)
  after_each(function() gp.use(original) end)

  it("include the one under test, and always the CPU", function()
    assert.equal(device.choose { cpu = "cpu", default = "cuda" }, gp.device().kind)
    local by_name = {}
    for _, each in ipairs(gp.devices()) do
      by_name[each.name] = each
      assert.matches(each.kind == "cpu" and "^cpu$" or "^cuda:%d+$", each.name)
      assert.matches(each.kind == "cpu" and "^cpu$" or "^sm_%d+$", each.arch)
      assert.is_true(#each.model > 0 and each.memory > MEGABYTE)
      assert.equal(1, tostring(each):find(each.name, 1, true))
    end
    assert.equal(gp.device(), by_name[gp.device().name])
    assert.equal("cpu", by_name.cpu.kind)
  end)

  it("are switched by use, and a call runs where its buffers live", function()
    local x = gp.buffer("u32", { 2, 1 })
    gp.use "cpu"
    assert.equal("cpu", gp.buffer("u32", 1).device.name)
    assert.equal(original, x:sort().device)
    assert.equal(original, x:gather({ 1 }):copy().device)
    gp.use(original.kind)
    assert.equal(original, gp.device())
  end)

  it("that do not exist are named in the error", function()
    expect.error("argument", function() gp.use "tpu" end, "tpu")
    expect.error("argument|device", function() gp.use "cuda:99" end, "cuda:99")
    expect.error("argument", function() gp.buffer("u32", 1, { device = "tpu" }) end, "tpu")
    assert.equal(original, gp.device())
  end)

  it("are picked by GPUPRIM_DEVICE, which fails rather than fall back", function()
    local script = [[print(pcall(function() return require("gpuprim").device().name end))]]
    assert.equal("true\tcpu\n", child.output(script, { env = { GPUPRIM_DEVICE = "cpu" } }))
    for _, name in ipairs { "cuda:99", "tpu" } do
      expect.contains(child.output(script, { env = { GPUPRIM_DEVICE = name } }), "false", name)
    end
  end)

  if device.name ~= "cpu" then
    it("default to the first GPU", function()
      local script = [[print(require("gpuprim").device().name)]]
      assert.equal("cuda:0\n", child.output(script, { env = { GPUPRIM_DEVICE = false } }))
    end)

    it("exchange buffers and views by copy", function()
      local there = gp.buffer("u32", { 1, 2, 3 }):reverse():copy { device = "cpu" }
      local back = there:copy { device = original, type = "f64" }
      expect.same({ "cpu", { 3, 2, 1 } }, { there.device.name, there })
      expect.same({ original.name, { 3.0, 2.0, 1.0 } }, { back.device.name, back })
      expect.same({ 1, 2, 3 }, there:copy({ out = gp.empty("u32", 3):reverse() }):reverse())
    end)

    it("do not mix in one call, and the error names copy", function()
      local here, there = gp.buffer("u32", 1), gp.buffer("u32", 1, { device = "cpu" })
      expect.error("argument", function() here:sort_by_key(there) end, "copy")
      expect.error("argument", function() here:scan { out = there } end, "copy")
      expect.error("argument", function() here:map({ "lut[i]", lut = there }):copy() end, "copy")
      expect.error("argument", function() gp.zip({ p = here, q = there }):copy() end, "copy")
      expect.error("argument", function() here:first(there):copy() end, "copy")
    end)
  end

  for name, run in pairs {
    time = gp.time,
    precompile = function(action) return gp.precompile(action, { targets = { "cpu" } }) end,
  } do
    it(("are restored when the function given to %s raises, or yields"):format(name), function()
      local raised = {}
      local finished, value = pcall(run, function()
        gp.use "cpu"
        error(raised)
      end)
      assert.is_false(finished)
      assert.equal(raised, value)
      assert.equal(original, gp.device())
      assert.is_false((coroutine.resume(coroutine.create(run), coroutine.yield)))
      expect.error("argument", function() run "not a function" end, name)
    end)
  end
end)

describe("time", function()
  it("runs its function once, and gives seconds", function()
    local x, calls = gp.buffer("u32", 1000), 0
    local seconds = gp.time(function()
      calls = calls + 1
      x:fill(7)
    end)
    expect.same({ 1, 7, "float" }, { calls, x[1000], math.type(seconds) })
    assert.is_true(seconds >= 0)
  end)
end)

describe("info", function()
  it("gives versions and places, and why no GPU is in use if none is", function()
    local info = gp.info()
    assert.equal(gp._VERSION:match "%d+%.%d+%.%d+", info.version)
    assert.equal(os.getenv "GPUPRIM_CACHE_DIR" or info.cache_dir, info.cache_dir)
    if gp.device().kind == "cuda" then
      assert.is_nil(info.no_gpu)
      assert.is_truthy(info.driver.path and info.driver.version)
      assert.is_truthy(info.nvrtc.path and info.nvrtc.version)
    elseif #gp.devices() == 1 then
      assert.is_string(info.no_gpu)
    end
  end)
end)

describe("stats", function()
  it("count launches", function()
    local x, before = gp.buffer("u32", 10), gp.stats().launches
    x:sum()
    assert.is_true(gp.stats().launches > before)
  end)

  it("follow memory from live, to pooled, to given back by trim", function()
    settle()
    local live = gp.stats().bytes_live
    local x = gp.empty("u8", 8 * MEGABYTE)
    assert.is_near(live + 8 * MEGABYTE, gp.stats().bytes_live, MEGABYTE)
    x:free()
    settle()
    assert.equal(live, gp.stats().bytes_live)
    assert.is_true(gp.stats().bytes_peak >= live + 8 * MEGABYTE)
    gp.trim()
    assert.equal(0, gp.stats().bytes_pooled)
  end)

  it("show that the collector frees buffers", function()
    settle()
    local live = gp.stats().bytes_live
    gp.empty("u8", MEGABYTE):slice(2):reverse()
    settle()
    assert.equal(live, gp.stats().bytes_live)
  end)
end)

describe("configure", function()
  local function output_of(script, env)
    return child.output('local gp = require "gpuprim"\n' .. script, { env = env })
  end

  it("refuses unknown settings and bad values", function()
    expect.error("argument", function() gp.configure { thread = 2 } end, "thread", "threads")
    expect.error("argument", function() gp.configure { threads = -1 } end, "threads")
    expect.error("argument", function() gp.configure { memory_limit = "1G" } end, "memory_limit")
    expect.error("argument", function() gp.configure { cache_dir = {} } end, "cache_dir")
  end)

  it("limits memory, and the module works on", function()
    local output = output_of [[
      gp.configure { memory_limit = 2 ^ 20 }
      print(pcall(gp.buffer, "u8", 2 ^ 21))
      print(gp.configure({}).memory_limit, gp.buffer("u8", 1000)[1000])]]
    expect.contains(output, "gpuprim memory error:", "memory_limit", "1048576\t0\n")
  end)

  it("moves the cache, and forbids compiling", function()
    local folder <close> = child.folder()
    local output = output_of(([[
      gp.configure { cache_dir = %q, compile = false }
      print(gp.info().cache_dir, pcall(gp.sum, gp.range(1, 3)))
      print("compiles", gp.stats().compiles)]]):format(folder.path))
    expect.contains(output, folder.path .. "\tfalse", "gpuprim compile error:", "compiles\t0")
  end)

  it("sets the CPU's threads, which never changes a float", function()
    local output = output_of([[
      local x = gp.random("f32", 300000, 1):copy()
      local function result(threads)
        gp.configure { threads = threads }
        return ("%a"):format(x:sum()) .. x:scan():bytes()
      end
      print(result(1) == result(2), result(1) == result(7))]], { GPUPRIM_DEVICE = "cpu" })
    assert.equal("true\ttrue\n", output)
  end)
end)
