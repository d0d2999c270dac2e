local catalogue = require "spec.support.catalogue"
local disguises = require "spec.support.disguises"
local kinds = require "spec.support.kinds"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"
local trial = require "spec.support.trial"

-- u32 shares its kernels with other specs, so it is free.
for type, tag in numbers.sample({ "u8", "i16", "u32" }, "u8", "u32") do
  describe(("on %s slices 1 to 15 items in, neighbours untouched:%s"):format(type, tag), function()
    local kind = kinds.number(type)
    for _, primitive in ipairs(catalogue) do
      it(primitive.name .. (type == "u32" and " #sanitize" or ""), function()
        for shift = 1, 15 do
          local setup = disguises.unaligned(shift)
          setup.kind = kind
          local long = shift == 3 and lengths.several_tiles or 150 * shift
          trial.sweep(primitive.name, { 17 - shift, long }, setup)
        end
      end)
    end
  end)
end
