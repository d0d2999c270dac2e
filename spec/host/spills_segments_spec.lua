local gp = require "gpuprim"
local matrix = require "spec.support.matrix"

describe("#ci no local memory in", function()
  matrix.add_family("segments", {
    segmented_reduce = "Record32",
    segmented_scan = "f64",
    segmented_sort = "f32",
    ["segmented_sort with values"] = "u64",
    ["variance by segment"] = "f32",
  })

  matrix.it("segmented_sort of narrow keys", function()
    matrix.check(function()
      gp.buffer("u8", 1):segmented_sort { 0, 1 }
      gp.buffer("i16", 1):segmented_sort { 0, 1 }
      gp.buffer("f16", 1):segmented_sort({ 0, 1 }, { values = gp.buffer("u64", 1) })
    end)
  end)
end)
