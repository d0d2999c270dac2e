-- Most faults of parallel code show only at some lengths.
local catalogue = require "spec.support.catalogue"
local device = require "spec.support.device"
local lengths = require "spec.support.lengths"
local trial = require "spec.support.trial"

describe("on each side of every warp, tile and chunk boundary,", function()
  for _, primitive in ipairs(catalogue) do
    it(primitive.name .. (primitive.name:find "sort" and " #ci" or ""), function()
      local sizes = lengths.sweep(function() trial.new(primitive.name, 100):call() end)
      assert.is_true(sizes[#sizes] < lengths.several_tiles or device.name == "gpu")
      trial.sweep(primitive.name, sizes)
    end)
  end
end)
