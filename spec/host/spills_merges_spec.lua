local matrix = require "spec.support.matrix"

describe("#ci no local memory in", function()
  matrix.add_family("merges", {
    merge = "u8",
    merge_by_key = "Record32",
    union = "u32",
    lower_bound = "f32",
    upper_bound = "Record12",
  })
end)
