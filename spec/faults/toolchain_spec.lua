-- Machines that lack a driver, a GPU or a compiler.
local gp = require "gpuprim"
local child = require "spec.support.child"
local driver = require "spec.faults.support.driver"
local expect = require "spec.support.expect"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"
local work = require "spec.faults.support.work"

local NOWHERE = machines.nowhere

describe("require", function()
  it("touches neither driver nor compiler", function()
    scenario.run(machines.sim {}, function()
      expect.same("function", type(gp.sort))
      expect.same(0, driver.calls(), "calls")
      local maps <close> = assert(io.open "/proc/self/maps")
      assert(not maps:read "a":find "libcuda")
    end)
  end)
end)

for _, case in ipairs {
  { "no driver", { GPUPRIM_LIBCUDA = NOWHERE }, { NOWHERE, "driver" } },
  { "a library that is no driver", { GPUPRIM_LIBCUDA = "libm.so.6" }, { "driver" } },
  { "a driver that is too old", { GPUPRIM_SIM_DRIVER_VERSION = 11080 }, { "12", "nstall" } },
  { "a driver with no GPU", { GPUPRIM_SIM_GPUS = "" }, { "GPU" } },
  { "a GPU that is too old", { GPUPRIM_SIM_GPUS = "61" }, { "sm_61", "sm_75" } },
  { "no NVRTC", { GPUPRIM_LIBNVRTC = NOWHERE }, { "NVRTC", "nstall" } },
  { "a library that is no NVRTC", { GPUPRIM_LIBNVRTC = "libm.so.6" }, { "NVRTC" } },
  { "an NVRTC too new for the driver", { GPUPRIM_SIM_DRIVER_VERSION = 12080 },
    { "NVRTC", "13.99", "12.8" } },
} do
  local title, variables, reasons = table.unpack(case)

  describe("with " .. title, function()
    it("the CPU is the default, and info says why", function()
      local machine = machines.sim(variables)
      machine.GPUPRIM_DEVICE = false
      scenario.run(machine, function()
        work.add()
        expect.same("cpu", gp.device().name)
        expect.contains(gp.info().no_gpu, table.unpack(reasons))
        expect.error("device", function() gp.use "cuda" end, table.unpack(reasons))
        work.add()
      end)
    end)

    it("GPUPRIM_DEVICE=cuda fails rather than fall back", function()
      scenario.run(machines.sim(variables), function()
        expect.error("device", work.add, table.unpack(reasons))
        expect.contains(gp.info().no_gpu, table.unpack(reasons))
      end)
    end)
  end)
end

it("a kernel that spills, and fails to compile thriftily, gets more registers #ci", function()
  local folder <close> = child.folder()
  local header <close> = assert(io.open(folder.path .. "/ptxas.h", "w"))
  header:write [[
    #if defined GP_SIM_THRIFTY
    #error Register allocation failed
    #elif !defined GP_RELAXED
    #warning 8 bytes spill stores
    #endif
  ]]:flush()
  scenario.run(machines.sim { GPUPRIM_SIM_CXXFLAGS = "-include " .. folder.path .. "/ptxas.h" },
    function()
      gp.configure { cache_dir = false }
      work.add()
    end)
end)

describe("a GPU newer than the compiler", function()
  it("runs PTX", function()
    scenario.run(machines.sim { GPUPRIM_SIM_GPUS = "150" }, function()
      work.add()
      expect.same("sm_150", gp.device().arch)
    end)
  end)
end)

describe("with no host compiler", function()
  it("the CPU device says what to install, and info says why", function()
    local cache <close> = child.folder()
    scenario.run(machines.cpu { GPUPRIM_CXX = NOWHERE, GPUPRIM_CACHE_DIR = cache.path }, function()
      expect.error("device", work.add, NOWHERE, "nstall", "g++")
      expect.contains(gp.info().no_cpu, NOWHERE)
    end)
  end)

  it("the GPU works", function()
    scenario.run(machines.sim { GPUPRIM_CXX = NOWHERE }, work.add)
  end)

  it("and no driver, info gives both reasons", function()
    local cache <close> = child.folder()
    local machine = machines.cpu { GPUPRIM_DEVICE = false, GPUPRIM_CXX = NOWHERE,
      GPUPRIM_CACHE_DIR = cache.path }
    scenario.run(machine, function()
      expect.error("device", work.add, "g++")
      expect.contains(gp.info().no_cpu, "g++")
      expect.contains(gp.info().no_gpu, "driver")
    end)
  end)
end)

describe("a host compiler that misbehaves", function()
  for title, script in pairs {
    ["is killed"] = "kill -KILL $$",
    ["writes nothing"] = "exit 0",
  } do
    it("gives an error if it " .. title, function()
      local folder <close> = child.folder()
      local compiler = folder:write("c++",
        ('#!/bin/sh\ncase "$*" in *-shared*) %s;; esac\nexec c++ "$@"\n'):format(script))
      child.shell("chmod +x " .. child.quote(compiler))
      scenario.run(machines.cpu { GPUPRIM_CXX = compiler, GPUPRIM_CACHE_DIR = folder.path },
        function() expect.error("compile|device", work.add) end)
    end)
  end
end)

describe("NVRTC is found where it is put by", function()
  for _, case in ipairs {
    { "pip", "VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib" },
    { "pip, for CUDA 13", "CONDA_PREFIX", "lib/python3.9/site-packages/nvidia/cu13/lib" },
    { "pip --target", "CUDA_HOME", "nvidia/cu13/lib" },
    { "conda", "CONDA_PREFIX", "lib" },
    { "a toolkit with no lib64", "CUDA_HOME", "lib" },
  } do
    it(case[1], function()
      local root <close> = child.folder()
      local machine = machines.sim { GPUPRIM_SIM_DRIVER_VERSION = 12080,
        GPUPRIM_SIM_NVRTC_VERSION = 12080,
        CUDA_HOME = false, VIRTUAL_ENV = false, CONDA_PREFIX = false, LD_LIBRARY_PATH = false }
      local folder = root.path .. "/" .. case[3]
      assert(child.shell(("mkdir -p %s && cp %s %s/libnvrtc.so.12")
        :format(folder, child.quote(machine.GPUPRIM_LIBNVRTC), folder)).ok)
      machine[case[2]], machine.GPUPRIM_LIBNVRTC = root.path, false
      if child.shell("/sbin/ldconfig -p").output:find "libnvrtc%.so%.12" then
        return pending "the system's own NVRTC 12 comes first"
      end
      scenario.run(machine, function()
        expect.same({ folder .. "/libnvrtc.so.12", "cuda" },
          { gp.info().nvrtc.path, gp.device().kind })
      end)
    end)
  end
end)

describe("a folder that a killed compile has left", function()
  it("is swept by the next, which leaves alone one that is in use, and all else", function()
    local root <close> = child.folder()
    local function compiler(name, script)
      local path = root:write(name, "#!/bin/sh\n" .. script)
      child.shell("chmod +x " .. path)
      return machines.cpu { GPUPRIM_CXX = path, GPUPRIM_CACHE_DIR = root.path .. "/cache",
        TMPDIR = root.path .. "/tmp" }
    end
    local function listing() return child.shell("ls " .. root.path .. "/tmp").output end
    child.shell(("mkdir -p -m 700 %s/tmp/gpuprim-backup"):format(root.path))
    assert(not scenario.attempt(compiler("killer", "kill -TERM $PPID"), work.add).ok)
    assert.equal(2, select(2, listing():gsub("\n", "")))

    -- This compiler first has another process compile, and sweep, beside it.
    local inner = child.command(root:write("inner.lua", 'require "gpuprim".range(1, 2):copy()'),
      { env = { GPUPRIM_CXX = "false", TMPDIR = root.path .. "/tmp" } })
    scenario.run(compiler("nesting", inner .. '\nexec c++ "$@"'), work.add)
    assert.equal("gpuprim-backup\n", listing())
  end)
end)
