-- Small jobs that check their own answers, for scenarios that are about something else.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local trial = require "spec.support.trial"

local work = {}

--- Needs one kernel, which is quick to compile, and another for each `step`.
function work.add(step)
  step = step or 1
  local x = gp.buffer("i32", arrays.positions(1000))
  expect.same(arrays.build(1000, function(k) return k + step end), x:map("x + " .. step):copy())
end

--- Spans several tiles and threads, with a kernel that other specs share.
function work.scan()
  trial.new("scan", 50000):check()
end

--- Calls `job`, which must compile this many kernels and find that many on disk.
function work.costs(compiles, disk_hits, job, ...)
  local before = gp.stats()
  job(...)
  local after = gp.stats()
  expect.same({ compiles = compiles, disk_hits = disk_hits },
    { compiles = after.compiles - before.compiles, disk_hits = after.disk_hits - before.disk_hits },
    "costs")
end

return work
