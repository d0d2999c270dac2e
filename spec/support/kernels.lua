-- For specs of scripts' own kernels, which need a GPU or the stand-in.
local busted = require "busted"
local gp = require "gpuprim"
local device = require "spec.support.device"

local kernels = {}

--- Like busted's `describe`, but with nothing in it on the CPU device.
function kernels.describe(title, define)
  if device.name ~= "cpu" then
    busted.describe(title, define)
  end
end

--- A function that gives the module, which is made on the first call.
function kernels.lazy(source, options)
  local module
  return function()
    module = module or gp.module(source, options)
    return module
  end
end

return kernels
