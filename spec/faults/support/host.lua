-- What an awkward host does, from ../host/. Allocations and writes are the product's own, and are
-- seen only inside a scenario.
--
--   allocations()                     blocks and bytes held, and the peak since it was last asked
--   starve(heap, after, times, fn)    calls `fn` while allocations from "c" or "lua" fail: `times`
--                                     of them, once `after` have succeeded. Gives whether any did,
--                                     then as `pcall`, with one result
--   break_writes(how, folder, bytes)  "full disk" or "killed", once so many bytes are written
--   fork(fn), wait(pid)               calls `fn` in a child; gives its exit status
--   take_signals(habit)               "catching", "ticking", "ignoring children" or
--                                     "reaping children"
--   signal_state()                    handlers, the mask and the stack limit
--   float_mode(mode)                  sets the thread's MXCSR, if given one, and gives it
--   in_new_state(source)              runs source in another Lua state, and closes it
--   sanitized                         whether AddressSanitizer is loaded
local machines = require "spec.faults.support.machines"

local host = assert(package.loadlib(machines.build .. "/faults/gpuprim/core.so", "luaopen_host"))()

if rawget(_G, "jit") then
  local in_new_state = host.in_new_state
  function host.in_new_state(source)
    local translate = require "spec.support.lua54.translate"
    return in_new_state('require "spec.support.lua54.init" ' .. translate(source))
  end
  -- LuaJIT itself crashes when an allocation fails in compiled code. `off` stops only new traces.
  local jit = require "jit"
  jit.off()
  jit.flush()
end

--- Calls `body` in a child, which must end well.
function host.apart(body)
  local status = host.wait(host.fork(body))
  if status ~= 0 then
    error("a forked child ended with status " .. status, 2)
  end
end

--- Calls `body` with 0, 1, 2 and so on, each time in a new child. It makes the step of that number
--- fail, and returns whether there was such a step.
function host.until_spared(body)
  local SPARED = 2
  for step = 0, math.huge do
    local status = host.wait(host.fork(function() return body(step) or os.exit(SPARED) end))
    if status == SPARED and step > 0 then
      return
    elseif status ~= 0 then
      error(("the child that failed step %d ended with status %d"):format(step, status), 2)
    end
  end
end

return host
