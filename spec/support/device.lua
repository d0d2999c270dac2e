-- The device under test, as scripts/test names it: "cpu", "sim" (the stand-in) or "gpu".
local device = {}

device.name = os.getenv "SPEC_DEVICE" or "cpu"

--- The entry of `choices` for this device, else `choices.default`.
function device.choose(choices)
  return choices[device.name] or choices.default
end

return device
