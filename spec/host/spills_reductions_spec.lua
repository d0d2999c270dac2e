local gp = require "gpuprim"
local matrix = require "spec.support.matrix"

describe("#ci no local memory in", function()
  matrix.add_family("reductions", {
    reduce = "Record32",
    sum = "f16",
    min = "f64",
    max = "i8",
    count = "u16",
    argmin = "f32",
    argmax = "u64",
    find = "Record12",
    histogram = "u8",
    dot = "f32",
    ["sum exactly"] = "f32",
    mean = "f32",
    variance = "f32",
    quantile = "f32",
    ["histogram of weights"] = "f32",
  })

  matrix.it("histogram of wider integers", function()
    matrix.check(function()
      gp.buffer("i32", { 1 }):histogram { bins = 4 }
      gp.buffer("i16", 1):histogram { edges = { 0, 1, 5 } }
    end)
  end)
end)
