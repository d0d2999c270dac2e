-- PTX is compiled by the driver, whose compiler has the errata of NVRTC's.
local gp = require "gpuprim"
local child = require "spec.support.child"
local driver = require "spec.faults.support.driver"
local expect = require "spec.support.expect"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"
local work = require "spec.faults.support.work"

describe("PTX that the driver miscompiles", function()
  local function is_compiled_again(job)
    job()
    expect.same({ 2, 1, 0 },
      { driver.calls "cuLinkComplete", driver.calls "cuModuleLoadData", driver.held().linkers })
  end

  it("is compiled again unoptimised, for a GPU that is newer than NVRTC", function()
    scenario.run(machines.sim { GPUPRIM_SIM_GPUS = "103", GPUPRIM_SIM_MISCOMPILES = 1 },
      function() is_compiled_again(work.add) end)
  end)

  it("is so from a bundle, and in a module", function()
    local folder <close> = child.folder()
    local path = folder.path
    local function module() gp.module "__global__ void nothing() {}" end
    scenario.run(machines.cpu { GPUPRIM_LIBNVRTC = machines.sim({}).GPUPRIM_LIBNVRTC }, function()
      gp.precompile(function()
        work.add()
        module()
      end, { targets = { "sm_86" }, dir = path })
    end)
    for _, job in ipairs { work.add, module } do
      scenario.run(machines.sim { GPUPRIM_SIM_MISCOMPILES = 1 }, function()
        gp.configure { bundles = { path }, compile = false }
        is_compiled_again(job)
      end)
    end
  end)

  it("is refused if that does not help", function()
    scenario.run(machines.sim { GPUPRIM_SIM_GPUS = "103", GPUPRIM_SIM_MISCOMPILES = 2 }, function()
      expect.error("compile", work.add, "sm_103", "compare it first")
      expect.same(0, driver.calls "cuModuleLoadData")
    end)
  end)
end)

describe("GPUPRIM_PTX_ARCH", function()
  it("has a GPU run an older one's code, as PTX", function()
    scenario.run(machines.sim { GPUPRIM_PTX_ARCH = "sm_75" }, function()
      work.add()
      expect.same({ "sm_75", 1 }, { gp.device().arch, driver.calls "cuLinkComplete" })
    end)
  end)

  it("must name one that the GPU can run", function()
    for _, name in ipairs { "sm_100", "sm_61", "86" } do
      scenario.run(machines.sim { GPUPRIM_PTX_ARCH = name }, function()
        expect.error("device", work.add, "GPUPRIM_PTX_ARCH", name, "sm_75", "sm_90")
      end)
    end
  end)
end)
