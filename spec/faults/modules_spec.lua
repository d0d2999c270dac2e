-- Scripts' own modules on the stand-in: caches, bundles, two GPUs, limits, and what is left behind.
local gp = require "gpuprim"
local child = require "spec.support.child"
local driver = require "spec.faults.support.driver"
local expect = require "spec.support.expect"
local holdings = require "spec.faults.support.holdings"
local host = require "spec.faults.support.host"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"
local work = require "spec.faults.support.work"

local ONE = { blocks = 1, threads = 1 }
local SOURCE = [[
  __device__ i32 total = 100;
  template <class T> __global__ void add(const T *x, Step step) { total += *x * step.by; }
]]

local function new_module(source)
  return gp.module(source or SOURCE,
    { types = { gp.struct("Step", { { "by", "i32" } }) }, kernels = { "add<u8>" } })
end

local function use_module(source)
  local module = new_module(source)
  module:launch("add<u8>", { items = 1, threads = 1, shared = 50000 }, gp.buffer("u8", { 3 }),
    { by = 2 })
  expect.same({ 106 }, module:global("total", "i32"))
  return module
end

describe("a module", function()
  it("is compiled once, and then found in the disk cache", function()
    local cache <close> = child.folder()
    local machine = machines.sim { GPUPRIM_CACHE_DIR = cache.path }
    scenario.run(machine, function() work.costs(1, 0, use_module) end)
    scenario.run(machine, function() work.costs(0, 1, use_module) end)
  end)

  it("runs from a bundle made without a GPU, with no compiler", function()
    local bundle <close> = child.folder()
    local dir = bundle.path .. "/bundle"
    scenario.run(machines.sim { GPUPRIM_DEVICE = "cpu", GPUPRIM_SIM_GPUS = "" }, function()
      gp.precompile(function()
        local module = new_module()
        module:launch("add<u8>", ONE, gp.buffer("u8", 1), { by = 1 })
        module:global("total", "i32"):max()
        gp.module "static_assert(__CUDA_ARCH__ >= 800);"
      end, { targets = { "sm_90" }, dir = dir })
    end)
    for _, gpu in ipairs { "90", "120" } do -- the second takes the bundle's PTX
      scenario.run(machines.sim { GPUPRIM_SIM_GPUS = gpu, GPUPRIM_LIBNVRTC = machines.nowhere },
        function()
          gp.configure { compile = false, bundles = { dir }, cache_dir = false }
          local module = use_module()
          expect.same(106, module:global("total", "i32"):max())
          expect.error("argument", function() module:launch("add<u8>", ONE) end, "const u8*, Step")
          expect.error("compile", function() gp.module "// another" end, "bundle")
        end)
    end
  end)

  it("has an instance on each GPU", function()
    scenario.run(machines.sim { GPUPRIM_SIM_GPUS = "90 80" }, function()
      local module, far = use_module(), gp.buffer("u8", { 5 }, { device = "cuda:1" })
      module:launch("add<u8>", ONE, far, { by = 10 })
      local total = module:global("total", "i32", { device = "cuda:1" })
      expect.same({ "cuda:1", { 150 }, { 106 } },
        { total.device.name, total, module:global("total", "i32") })
      expect.error("argument", function()
        module:launch("add<u8>", ONE, far, gp.buffer("u8", 1))
      end, "copy")
    end)
  end)

  it("takes source up to its limit, and no more", function()
    scenario.run(machines.sim {}, function()
      gp.configure { cache_dir = false }
      local source = SOURCE .. "/*" .. ("*\n"):rep(8 << 20):sub(#SOURCE + 5) .. "*/"
      expect.same(16 << 20, #source)
      use_module(source)
      expect.error("argument", function() gp.module(source .. " ") end, "16 MiB")
    end)
  end)

  it("is unloaded once it is dropped, with no wait in its finalizer", function()
    scenario.run(machines.sim {}, function()
      use_module()
      local before = holdings.count()
      new_module():launch("add<u8>", ONE, gp.buffer("u8", 1), { by = 1 })
      gp.sync()
      collectgarbage()
      expect.same(before.modules + 1, driver.held().modules)
      expect.same(before, holdings.count())
    end)
  end)

  it("does not pile up beside a large Lua heap", function()
    scenario.run(machines.sim {}, function()
      local heap, most = ("x"):rep(64 << 20), 0
      collectgarbage()
      for _ = 1, 600 do
        new_module()
        most = math.max(most, driver.held().modules)
      end
      assert(#heap > 0 and most < 300, most)
    end)
  end)

  it("lets the process end with work queued", function()
    scenario.run(machines.sim {}, function()
      local module = use_module()
      module:launch("add<u8>", ONE, module:global("total", "u8"), { by = 1 })
      os.exit(0, true)
    end)
  end)
end)

-- Makes each step of `job` fail in turn. `try` gives whether there was one, then as `pcall`.
local function sweep(kinds, try, job)
  job()
  for after = 0, math.huge do
    local before = holdings.count()
    local struck, finished, problem = try(after, job)
    assert(finished or struck and kinds:find(expect.kind_of(problem) or "?"), problem)
    if not struck then
      return assert(after > 5, "too few steps")
    elseif struck == true or not (struck:find "Destroy" or struck:find "Ctx") then
      expect.same(before, holdings.count(), ("after %d steps"):format(after))
    end
  end
end

for origin, cache_dir in pairs { ["found on disk"] = true, ["compiled #slow"] = false } do
  local function configure()
    return cache_dir or gp.configure { cache_dir = false }
  end
  local function job()
    use_module()
  end

  describe("a module that is " .. origin, function()
    it("survives each host allocation failing", function()
      scenario.run(machines.sim {}, function()
        configure()
        sweep("memory", function(after)
          gp.trim() -- or blocks kept for reuse would hide allocations
          return host.starve("c", after, 1, job)
        end, job)
      end)
    end)

    it("survives each call of the driver and NVRTC failing", function()
      scenario.run(machines.sim {}, function()
        configure()
        sweep("device compile", function(after)
          driver.fail { after = after, code = driver.UNKNOWN }
          local finished, problem = pcall(job)
          return driver.heal(), finished, problem
        end, job)
      end)
    end)
  end)
end
