local catalogue = require "spec.support.catalogue"
local disguises = require "spec.support.disguises"
local lengths = require "spec.support.lengths"
local trial = require "spec.support.trial"

describe("from nested views into nested views,", function()
  for primitive, tag in catalogue.sample("reduce", "copy", "scan", "select") do
    it(primitive.name .. tag, function()
      trial.sweep(primitive.name, lengths.classes, disguises.nested)
    end)
  end
end)

for view, disguise in pairs(disguises.single) do
  describe(("through %s alone, #slow"):format(view), function()
    for _, primitive in ipairs(catalogue) do
      it(primitive.name, function()
        trial.sweep(primitive.name, lengths.classes, disguise)
      end)
    end
  end)
end
