-- The machines that scenarios run on, as environment variables. `false` removes a variable.
local machines = {}

machines.build = os.getenv "SPEC_BUILD" or "build"
machines.nowhere = "/nonexistent/gpuprim"

local LIBCUDA, LIBNVRTC = machines.build .. "/sim/libcuda.so", machines.build .. "/sim/libnvrtc.so"

local function with(base)
  return function(changes)
    local variables = {}
    for _, layer in ipairs { base, changes } do
      for name, value in pairs(layer) do
        variables[name] = value
      end
    end
    return variables
  end
end

--- Each takes a table of further variables.
machines.cpu = with { GPUPRIM_DEVICE = "cpu", GPUPRIM_LIBCUDA = machines.nowhere }
machines.sim = with {
  GPUPRIM_DEVICE = "cuda",
  GPUPRIM_LIBCUDA = LIBCUDA,
  GPUPRIM_LIBNVRTC = LIBNVRTC,
}

--- Describes `title` once for each device, and hands `define` that device's machine and name.
function machines.each(describe, title, define)
  for _, name in ipairs { "cpu", "sim" } do
    describe(("%s, on %s"):format(title, name), function() define(machines[name], name) end)
  end
end

return machines
