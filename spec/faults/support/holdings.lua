-- All that the product holds once garbage is gone. Taken before and after, it shows leaks.
local gp = require "gpuprim"
local driver = require "spec.faults.support.driver"
local host = require "spec.faults.support.host"

local holdings = {}

function holdings.count()
  collectgarbage()
  collectgarbage() -- frees what the first one's finalizers let go of
  gp.sync()
  gp.trim()
  local held = driver.held()
  held.host_blocks = host.allocations()
  held.bytes_live = gp.stats().bytes_live
  return held
end

return holdings
