-- Most faults of parallel code show only at some lengths.
local catalogue = require "spec.support.catalogue"
local trial = require "spec.support.trial"

describe("on each side of every warp, tile and chunk boundary,", function()
  for _, primitive in ipairs(catalogue) do
    it(primitive.name, function() trial.sweep(primitive.name) end)
  end
end)
