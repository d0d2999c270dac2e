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
