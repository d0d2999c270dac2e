-- The device specs see six resident blocks under one schedule. Here there are more than a warp can
-- look back over in one step, or only one multiprocessor.
local gp = require "gpuprim"
local expect = require "spec.support.expect"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"
local trial = require "spec.support.trial"

describe("blocks that wait for one another", function()
  for seed, case in ipairs { { 40, 600000 }, { 1, 70000 } } do
    local multiprocessors, length = table.unpack(case)
    local machine = machines.sim { GPUPRIM_SIM_MULTIPROCESSORS = multiprocessors,
      GPUPRIM_SIM_SEED = seed + 1 }
    for _, name in ipairs { "reduce", "scan", "select", "reduce_by_key", "sort" } do
      local tag = multiprocessors > 1 and name ~= "scan" and " #ci" or ""
      local title = ("give the right %s on %d multiprocessors"):format(name, multiprocessors)
      it(title .. tag, function()
        scenario.run(machine, function()
          trial.new(name, length // 2):check() -- leaves its statuses behind for the next
          trial.new(name, length):check()
        end)
      end)
    end
  end

  it("combine floats in one order, whatever the schedule", function()
    scenario.run(machines.sim { GPUPRIM_SIM_MULTIPROCESSORS = 40 }, function()
      local x = gp.buffer("f32", 600000):fill(0.1)
      local first = x:scan():bytes()
      for _ = 1, 4 do
        expect.bytes(first, x:scan():bytes())
      end
    end)
  end)
end)
