-- The GPU's memory bandwidth, by timing a copy.
--
-- For some tens of milliseconds after much memory has been freed or allocated, the GPU may give a
-- kernel a sixth less than usual. Both sides wait for such a spell to pass before they are timed.
local gp = require "gpuprim"
local system = require "system"

local bandwidth = {}

local ITEMS, LEARNING_SECONDS, PATIENCE_SECONDS, STEADY_SHARE = 1 << 28, 0.3, 2, 0.98

local from, to, best

-- In bytes a microsecond.
local function now()
  from, to = from or gp.buffer("u32", ITEMS), to or gp.buffer("u32", ITEMS)
  return 8 * ITEMS / (1e6 * gp.time(function() from:copy { out = to } end))
end

--- The usual bandwidth, in bytes a microsecond.
function bandwidth.usual()
  if not best then
    local rates, start = {}, system.monotime()
    repeat
      table.insert(rates, now())
    until system.monotime() > start + LEARNING_SECONDS
    table.sort(rates)
    best = rates[#rates * 3 // 4 + 1]
  end
  return best
end

--- Returns once a copy runs at its usual speed, or seems never to.
function bandwidth.await_steady()
  local wanted, start = STEADY_SHARE * bandwidth.usual(), system.monotime()
  while now() < wanted and system.monotime() < start + PATIENCE_SECONDS do
  end
end

return bandwidth
