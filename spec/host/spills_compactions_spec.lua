local gp = require "gpuprim"
local matrix = require "spec.support.matrix"

describe("#ci no local memory in", function()
  matrix.add_family("compactions", {
    select = "u32",
    ["select by flags"] = "Record32",
    partition = "i16",
    ["partition in three"] = "f64",
    unique = "Record12",
    unique_by_key = "u8",
    run_lengths = "bf16",
    reduce_by_key = "Record16",
    ["partition by flags"] = "f32",
    run_offsets = "u16",
  })

  matrix.it("unique_by_key of narrow keys with wide values", function()
    matrix.check(function()
      gp.unique_by_key(gp.buffer("i16", 100), gp.buffer("f64", 100))
      gp.unique_by_key(gp.buffer("u32", 100), gp.buffer("f32x3", 100))
    end)
  end)
end)
