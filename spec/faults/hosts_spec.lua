-- The module is a guest in processes with habits of their own.
local gp = require "gpuprim"
local child = require "spec.support.child"
local expect = require "spec.support.expect"
local host = require "spec.faults.support.host"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"
local trial = require "spec.support.trial"
local work = require "spec.faults.support.work"

local SMALL_STACK = "ulimit -S -s 256"

-- With an empty cache, since compiling is what disturbs a host most.
local function run_cold(variables, body, before)
  local cache <close> = child.folder()
  variables.GPUPRIM_CACHE_DIR = cache.path
  scenario.run(variables, body, before)
end

local function deep_expression(depth)
  return ("("):rep(depth) .. "x" .. (" + 1)"):rep(depth)
end

local function compile_error()
  expect.error("compile", function() gp.buffer("i32", 1):map "x + nonesuch":copy() end, "nonesuch")
end

machines.each(describe, "a host", function(machine)
  for _, habit in ipairs { "catching", "ignoring children", "reaping children", "ticking" } do
    it(("that is %s gets answers and errors, and keeps its handlers"):format(habit), function()
      run_cold(machine {}, function()
        host.take_signals(habit)
        local before = host.signal_state()
        work.add()
        compile_error()
        expect.same(before, host.signal_state(), "signals")
      end)
    end)
  end

  it("with a small stack compiles deep expressions and reads deep views", function()
    run_cold(machine {}, function()
      local x = gp.buffer("i32", { 1, 2, 3 })
      expect.same({ 201, 202, 203 }, x:map(deep_expression(200)):copy())
      for _ = 1, 120 do
        x = x:reverse():map "x + 1"
      end
      expect.same({ 121, 122, 123 }, x:copy())
    end, SMALL_STACK)
  end)

  it("with a small stack sorts and scans", function()
    scenario.run(machine {}, function()
      for _, name in ipairs { "sort", "sort_by_key", "sort with less", "scan", "histogram" } do
        trial.new(name, 40000):check()
      end
    end, SMALL_STACK)
  end)

  it("that flushes denormals and rounds upward keeps its mode, and the usual answers", function()
    scenario.run(machine {}, function()
      local usual, engines = host.float_mode(), 0x1f80 | 0x8040 | 0x4000
      local tiny, near_one = 2 ^ -140, 1 + 2 ^ -30
      host.float_mode(engines)
      gp.configure { threads = 4 }
      local x = gp.empty("f32", 70000):fill(tiny)
      local found = { x:count "x > 0", x[1], gp.buffer("f32", { near_one })[1] }
      gp.time(function() found[4] = host.float_mode() end)
      assert(not pcall(gp.sum))
      found[5] = host.float_mode()
      host.float_mode(usual)
      expect.same({ 70000, tiny, 1.0, engines, engines }, found)
    end)
  end)

  it("whose locale has decimal commas gets the same numbers", function()
    local locales <close> = child.folder()
    if not child.shell("localedef -i de_DE -f ISO-8859-1 " .. locales.path .. "/de_DE").ok then
      return pending "needs localedef and the sources of the locales package"
    end
    run_cold(machine { LOCPATH = locales.path, LC_ALL = "de_DE" }, function()
      assert(os.setlocale "de_DE" and (rawget(_G, "jit") or ("%.1f"):format(0.5) == "0,5"))
      local x = gp.range(0.5, 2, 0.5, { type = "f64" }):map { "x * 1.5 + offset", offset = 0.25 }
      expect.same({ 1.0, 1.75, 2.5, 3.25 }, x:copy())
      expect.contains(tostring(gp.buffer("f64", { 1.75 })), "1.75")
      compile_error()
      expect.same("de_DE", os.setlocale())
    end)
  end)
end)

describe("a host that changes its globals", function()
  it("may clear require and io once the module is loaded", function()
    local folder <close> = child.folder()
    local path = folder.path .. "/x.npy"
    scenario.run(machines.cpu {}, function()
      local x = gp.buffer("i32", { 4, 5 })
      for _, name in ipairs { "require", "package", "io" } do
        rawset(_G, name, nil)
      end
      x:save(path)
      expect.same("buffer i32[2] on cpu: 4 5", tostring(gp.load(path)))
      expect.same({ "i32[0]", true }, { x:slice(1, 0):plot(), gp.flow():finish() })
      if not rawget(_G, "jit") then
        expect.same({ 5, 6 }, x:map(function(v) return v + 1 end))
      end
      assert(rawget(_G, "require") == nil and load "return _G"() == _G)
    end)
  end)

  it("gets Lua's answer, or a refusal, for a replaced standard function #lua54", function()
    assert.equal("true\ttrue\n", child.output([[
      math.tan, math.floor, math.ceil, math.max, math.sin, error =
        math.abs, math.ceil, math.floor, math.min, math.random, print
      local gp = require "gpuprim"
      local x = gp.buffer("f64", { -2.5 })
      local function f(v)
        return math.tan(v) + 10 * math.floor(v) + 100 * math.ceil(1.5) + math.max(v, 0)
      end
      local function is_refused(g) return select(2, pcall(x.map, x, g)):find "C function" ~= nil end
      print(x:map(f)[1] == f(-2.5), is_refused(function(v) return math.sin(v) end)
        and is_refused(function(v) error(v) return v end))
    ]], { env = machines.cpu {} }))
  end)
end)

describe("an interruption while a function is translated #lua54", function()
  it("is raised as it is, at whichever step it comes", function()
    scenario.run(machines.cpu {}, function()
      local x, interruption = gp.buffer("i32", { 1 }), {}
      local scene = setmetatable({}, { __index = function() return 2 end })
      local function mapped(name)
        return x:map(load("local s = ... return function(v) return v * s.k end", name)(scene))
      end
      mapped "first"
      local count = 0
      repeat
        count = count + 37
        local problem = count % 2 == 0 and interruption or "interrupted!"
        local finished, raised = pcall(function()
          debug.sethook(function()
            debug.sethook()
            error(problem, 0)
          end, "", count)
          mapped(tostring(count))
          debug.sethook()
        end)
        assert(finished or raised == problem, raised)
      until finished
      assert(count > 1000, count)
    end)
  end)
end)

describe("NVIDIA's own NVRTC", function()
  it("leaves a host with a small stack its handlers and its stack limit", function()
    local machine = machines.cpu { GPUPRIM_LIBNVRTC = false }
    if not scenario.attempt(machine, function() assert(gp.info().nvrtc.version) end).ok then
      return pending "needs NVRTC"
    end
    run_cold(machine, function()
      host.take_signals "catching"
      local before = host.signal_state()
      local report = gp.precompile(function()
        gp.buffer("i32", 3):map(deep_expression(200)):copy()
      end, { targets = { "sm_90" } })
      assert(#report > 0)
      expect.same(before, host.signal_state(), "signals")
    end, SMALL_STACK)
  end)
end)

describe("a debugger", function()
  -- It opens each library by the loader's name for it, and would hang on a pipe of its own.
  it("is not led to its own descriptors by the names of CPU kernels", function()
    local log = scenario.run_aloud(machines.cpu { LD_DEBUG = "files" }, work.add)
    assert(log:find "file=/proc/%d+/fd/" and not log:find "/proc/self/")
  end)
end)
