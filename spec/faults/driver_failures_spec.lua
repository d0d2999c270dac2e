-- Each call into the driver and NVRTC fails in turn.
local gp = require "gpuprim"
local catalogue = require "spec.support.catalogue"
local child = require "spec.support.child"
local driver = require "spec.faults.support.driver"
local expect = require "spec.support.expect"
local holdings = require "spec.faults.support.holdings"
local host = require "spec.faults.support.host"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"
local trial = require "spec.support.trial"
local work = require "spec.faults.support.work"

local FOREVER, LENGTH = 1 << 30, 17000

-- What one of these was to release is beyond anyone's reach if it fails. A push that fails without
-- an error being raised was on the way to one.
local function releases(call, finished)
  return call:find "Free" or call:find "Destroy" or call:find "Unload" or call:find "Pop"
    or call:find "Release" or finished and call:find "Push"
end

-- Calls `job` while the driver fails as planned. Gives the call that failed, if any, then as
-- `pcall`. Unless the product can work around the failure, it must raise an error of this kind.
local function suffer(plan, kind, job)
  driver.fail(plan)
  local finished, result = pcall(job)
  local call = driver.heal()
  if not finished then
    assert(call and kind:find(expect.kind_of(result) or "?"),
      ("%s, after %d calls: %s"):format(call, plan.after, result))
  end
  return call, finished, result
end

local function with_wait(attempt)
  return function()
    local results = attempt:call()
    gp.sync()
    return results
  end
end

-- Fails each call of a primitive whose kernels are loaded. Gives how many errors were raised.
local function sweep(attempt, plan, kind)
  local function try()
    local frees = driver.calls "cuMemFree"
    local call, finished, results = suffer(plan, kind, with_wait(attempt))
    -- A call that is short of memory gives some back and tries again, and that fails too.
    call = call and plan.times == FOREVER and driver.calls "cuMemFree" > frees and "cuMemFree"
      or call
    attempt:check(finished and results or nil)
    attempt:check_inputs_intact()
    return call, finished
  end
  local errors = 0
  for after = 0, math.huge do
    local before = holdings.count()
    plan.after = after
    local call, finished = try()
    if not call then
      return errors
    elseif not releases(call, finished) then
      expect.same(before, holdings.count(), "after failing " .. call)
    end
    errors = errors + (finished and 0 or 1)
  end
end

describe("a driver call that fails", function()
  for primitive, tag in catalogue.sample("reduce", "scan", "select", "histogram") do
    local name = primitive.name
    it("is an error, and no more, in " .. name .. tag, function()
      scenario.run(machines.sim {}, function()
        local attempt = trial.new(name, LENGTH):check()
        assert(sweep(attempt, { code = driver.UNKNOWN }, "device") > 0)
        sweep(attempt, { code = driver.OUT_OF_MEMORY, call = "cuMem", times = FOREVER }, "memory")
      end)
    end)
  end

  it("between two launches leaves nothing that misleads later calls #ci", function()
    scenario.run(machines.sim {}, function()
      local counts, falling = gp.buffer("i32", { 5000 }), gp.range(LENGTH, 1, -1):copy()
      local options = { out = gp.empty("i64", 5000), count = gp.empty("i64", 1) }
      local function expand() gp.expand(counts, options) end
      local function sort() return falling:segmented_sort(gp.buffer("i64", { 0, LENGTH })) end
      -- So many offsets are checked in a launch of their own.
      local many = gp.buffer("i64", 20000)
      many[#many] = LENGTH
      local function sort_many() return falling:segmented_sort(many) end
      for _, case in ipairs { { expand, 3 }, { sort, 2 }, { sort_many, 3 } } do
        local job, launches = table.unpack(case)
        job()
        for after = 0, launches - 1 do
          assert(suffer({ code = driver.OUT_OF_MEMORY, call = "cuLaunchKernelEx", after = after,
            times = FOREVER }, "memory", job))
          expect.bytes(gp.range(1, LENGTH):bytes(), sort():bytes())
          expect.bytes(gp.range(1, LENGTH):bytes(), sort_many():bytes())
          expect.same(0, #gp.expand(gp.buffer("i32", 0)))
        end
      end
    end)
  end)

  it("is the same in transfers and timing", function()
    scenario.run(machines.sim {}, function()
      local input = gp.buffer("i32", { 1, 2, 3 })
      local errand = {}
      function errand.call()
        local x = gp.buffer("i32", 3)
        assert(gp.time(function() input:copy { out = x } end) >= 0)
        x[2] = 7
        return x:copy { device = "cpu" }:copy { device = "cuda" }:totable()
      end
      function errand:check(results)
        expect.same({ 1, 7, 3 }, results or self:call())
      end
      function errand.check_inputs_intact()
        expect.same({ 1, 2, 3 }, input)
      end
      errand:check()
      assert(sweep(errand, { code = driver.UNKNOWN }, "device") > 0)
    end)
  end)
end)

-- Fails each call from a process's first to its first result.
local function sweep_first_use(plan, kind, prepare)
  host.until_spared(function(after)
    prepare(after)
    plan.after = after
    local call = suffer(plan, kind, work.add)
    -- A driver or compiler that failed to start stays unusable, and must say so.
    local recovered, reason = pcall(work.add)
    assert(recovered or expect.kind_of(reason) and gp.info().no_gpu, reason)
    local held = driver.held()
    assert(held.programs + held.pushed_contexts == 0 or releases(call), call)
    return call
  end)
end

describe("a call that fails at first use", function()
  it("is an error, from starting the driver to loading a kernel", function()
    scenario.run(machines.sim {}, work.add)
    scenario.run(machines.sim {}, function()
      sweep_first_use({ code = driver.UNKNOWN, call = "cu" }, "device", function() end)
    end)
  end)

  it("is an error in NVRTC", function()
    local folder <close> = child.folder()
    local path, internal_error = folder.path, 11
    scenario.run(machines.sim {}, function()
      sweep_first_use({ code = internal_error, call = "nvrtc" }, "compile|device",
        function(after) gp.configure { cache_dir = path .. "/" .. after } end)
    end)
  end)

  it("is an error at each kernel that a primitive loads #ci", function()
    scenario.run(machines.sim {}, function()
      for _, primitive in ipairs(catalogue) do
        local attempt = trial.new(primitive.name, LENGTH)
        -- Each turn but the first loads one more kernel, and fails at the next.
        local plan = { code = driver.OUT_OF_MEMORY, call = "cuModuleLoadData", after = 0,
          times = FOREVER }
        while suffer(plan, "memory", with_wait(attempt)) do
          attempt:check_inputs_intact()
          plan.after = 1
        end
        attempt:check()
      end
    end)
  end)

  it("names both versions and the architecture when the driver refuses a cubin", function()
    local machine = machines.sim { GPUPRIM_SIM_DRIVER_VERSION = 13980 }
    scenario.run(machine, function()
      driver.fail { code = driver.NO_BINARY_FOR_GPU, call = "cuModuleLoadData", times = FOREVER }
      expect.error("device", work.add, "13.98", "13.99", "sm_90")
      driver.heal()
      work.add()
    end)
  end)
end)

describe("a GPU fault", function()
  local function check_aftermath(x)
    for _, later in ipairs { gp.sync, work.add, function() return x[1] end } do
      expect.error("device", later, "ILLEGAL_ADDRESS", "process")
    end
    x:free()
    expect.same("string", type(gp.info().version))
    gp.use "cpu"
    work.add()
  end

  it("lasts, while free, info, the CPU device and a clean exit still work", function()
    local output = scenario.run_aloud(machines.sim {}, function()
      local x, kept = gp.buffer("i32", 100), gp.buffer("i32", 100)
      expect.error("device", function()
        gp.each(1, { "x.data[i64(1) << 44] = 1;", x = x })
        gp.sync()
      end)
      check_aftermath(x)
      return kept
    end)
    assert.matches("^stand%-in: an illegal access[^\n]*\n$", output)
  end)

  it("does the same whichever call reports it", function()
    scenario.run(machines.sim {}, function()
      host.until_spared(function(after)
        local attempt = trial.new("unique", 100):check()
        gp.trim()
        local plan = { code = driver.ILLEGAL_ADDRESS, after = after }
        local call = suffer(plan, "device", with_wait(attempt))
        if call then
          check_aftermath(attempt.inputs[1])
        end
        return call
      end)
    end)
  end)
end)

describe("an error that lasts", function()
  it("is put down to its own cause", function()
    for code, cause in pairs {
      [702] = "watchdog", [214] = "ECC", [226] = "hardware", [721] = "tensor memory", [810] = "MPS",
      [911] = "external device", [710] = "assert",
    } do
      scenario.run(machines.sim {}, function()
        gp.buffer("u8", 1)
        driver.fail { code = code, call = "cuStreamSynchronize" }
        for _ = 1, 2 do
          assert(not expect.error("device", gp.sync, cause, "process ends"):find "pointer")
        end
      end)
    end
  end)
end)

describe("a driver with no memory for a call", function()
  it("gets what the pool has to spare, and the call is made again", function()
    for _, call in ipairs {
      "cuModuleLoadData", "cuModuleGetFunction", "cuLaunchKernelEx", "cuGraphInstantiate",
      "cuGraphLaunch",
    } do
      scenario.run(machines.sim {}, function()
        gp.empty("u8", 1 << 20):free()
        driver.fail { code = driver.OUT_OF_MEMORY, call = call }
        work.add()
        local x = gp.buffer("i32", { 1 })
        gp.record(function() x:map "x + 1":copy { out = x } end):launch()
        expect.same({ 2 }, x)
        assert(driver.heal() and gp.stats().bytes_pooled < 1 << 20, call)
      end)
    end
  end)
end)

describe("small uploads", function()
  it("are read before the call returns, and take few pinned buffers and no waits", function()
    scenario.run(machines.sim {}, function()
      local x, streams, expected = gp.buffer("i32", 2000), { gp.stream(), gp.stream() }, {}
      local waits = driver.calls "cuStreamSynchronize" + driver.calls "cuEventSynchronize"
      for k = 1, #x do
        expected[k] = -k
        streams[k % 2 + 1]:run(function() x[k] = -k end)
      end
      expect.same(waits, driver.calls "cuStreamSynchronize" + driver.calls "cuEventSynchronize")
      assert(driver.held().host_allocations <= 3)
      expect.same(expected, x)
    end)
  end)
end)
