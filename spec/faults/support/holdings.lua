-- All that the product holds once garbage is gone. Taken before and after, it shows leaks.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local driver = require "spec.faults.support.driver"
local host = require "spec.faults.support.host"

local holdings = {}

--- The product keeps some small blocks for reuse. These views take them all, while they live.
function holdings.take_spare_blocks()
  return arrays.build(200, function() return gp.constant("u8", 0, 1) end)
end

function holdings.count()
  collectgarbage()
  collectgarbage() -- frees what the first one's finalizers let go of
  gp.sync()
  gp.trim()
  local views = holdings.take_spare_blocks()
  local held = driver.held()
  held.host_blocks = host.allocations() - #views
  held.bytes_live = gp.stats().bytes_live
  return held
end

return holdings
