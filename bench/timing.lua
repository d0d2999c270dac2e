-- How a call is timed. rivals/cub.cuh and rivals/numpy_rival.py do the same.
local system = require "system"

local timing = {}

--- Short calls are timed this many in a row.
function timing.calls(n) return n <= 1 << 10 and 200 or n <= 1 << 21 and 20 or 1 end

function timing.wall(work)
  local start = system.monotime()
  work()
  return system.monotime() - start
end

--- Microseconds a call. After a warm-up it takes 11 samples, or 3 if they are long.
function timing.median(timer, calls, call)
  local function in_a_row()
    for _ = 1, calls do
      call()
    end
  end
  local samples = {}
  for k = 1, timer(in_a_row) > 0.003 and 3 or 11 do
    samples[k] = timer(in_a_row)
  end
  table.sort(samples)
  return 1e6 * samples[#samples // 2 + 1] / calls
end

return timing
