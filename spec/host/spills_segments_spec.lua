local matrix = require "spec.support.matrix"

describe("#ci no local memory in", function()
  matrix.add_family("segments", {
    segmented_reduce = "Record32",
    segmented_scan = "f64",
    segmented_sort = "f32",
    ["segmented_sort with values"] = "u64",
    ["variance by segment"] = "f32",
  })
end)
