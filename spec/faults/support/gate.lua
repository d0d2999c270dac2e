-- A compiler that the spec holds up. Each run leaves a mark, and waits until the gate is open.
local child = require "spec.support.child"

local gate = {}

-- The stand-in's NVRTC passes it as GCC's -wrapper. The run that warms NVRTC up is let through.
local SCRIPT = [[
#!/bin/sh
cd "$(dirname "$0")"
case "$*" in
  *"-D 1"* | */collect2*) ;;
  *)
    touch "arrived.$$"
    tries=0
    until [ -e open ] || [ "$(ls arrived.* | wc -l)" -ge "$(cat crowd)" ]; do
      [ $((tries += 1)) -le 3000 ] || exit 1
      sleep 0.02
    done ;;
esac
case "$1" in -*) exec c++ "$@" ;; *) exec "$@" ;; esac
]]

--- Gives the variables for a machine with this compiler and an empty cache, both in `folder`. The
--- gate opens by itself once `crowd` compiles are at it together.
function gate.install(machine, folder, crowd)
  local script = folder:write("compiler", SCRIPT)
  folder:write("crowd", tostring(crowd or 1000))
  child.shell("chmod +x " .. child.quote(script))
  return machine { GPUPRIM_CXX = script, GPUPRIM_SIM_CXXFLAGS = "-wrapper " .. script,
    GPUPRIM_CACHE_DIR = folder.path .. "/cache", TMPDIR = folder.path }
end

function gate.open(path)
  assert(io.open(path .. "/open", "w")):close()
end

--- Closes it again, and forgets those that have passed.
function gate.close(path)
  assert(child.shell(("cd %s && rm -f open arrived.*"):format(child.quote(path))).ok)
end

--- Waits until a compile is at the gate, or `count` of them.
function gate.await_arrival(path, count)
  assert(child.shell(("until [ $(ls %s/arrived.* | wc -l) -ge %d ]; do sleep 0.02; done")
    :format(child.quote(path), count or 1)).ok)
end

return gate
