-- The inputs of items.inc, as buffers.
local gp = require "gpuprim"
local host = require "bench.host"

local inputs = { helpers = assert(host.read(host.source .. "/items.inc")) }

local Affine = gp.struct("Affine", { { "m", "u32" }, { "c", "u32" } })
local Box = gp.struct("Box", {
  { "left", "f32" }, { "top", "f32" }, { "right", "f32" }, { "bottom", "f32" },
})

local types = {
  random_u8 = "u8",
  random_u64 = "u64",
  random_f32 = "f32",
  other_random_f32 = "f32",
  normal_keys = "f32",
  random_f64 = "f64",
  ["random_affine<Affine>"] = Affine,
  ["random_box<Box>"] = Box,
}

local function type_of(name) return types[name] or "u32" end

--- The first n items of the function `name`, computed on the device.
function inputs.generate(name, n)
  return gp.range(0, n - 1):map({ name .. "(x)", inputs.helpers }, type_of(name)):copy()
end

-- A process that must compile nothing before it is timed loads what another one saved.

local function path_of(name, n) return ("%s/%s.%d"):format(host.scratch, name, n) end

function inputs.save(name, n)
  local x = inputs.generate(name, n)
  host.write(path_of(name, n), x:bytes())
  return x
end

function inputs.load(name, n)
  return gp.buffer(type_of(name), assert(host.read(path_of(name, n))))
end

return inputs
