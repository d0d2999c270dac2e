local catalogue = require "spec.support.catalogue"
local disguises = require "spec.support.disguises"
local kinds = require "spec.support.kinds"
local lengths = require "spec.support.lengths"
local trial = require "spec.support.trial"

-- u32 shares its kernels with other specs, so it is free.
for _, case in ipairs { { "u8", " #ci" }, { "i16", " #slow" }, { "u32", "" } } do
  local type, tag = table.unpack(case)
  describe(("on %s slices 1 to 15 items in, neighbours untouched:%s"):format(type, tag), function()
    local kind = kinds.number(type)
    for primitive, rest in catalogue.sample("reduce", "copy", "each", "scan", "select", "sort") do
      it(primitive.name .. (type == "u32" and " #sanitize" or "") .. rest, function()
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
