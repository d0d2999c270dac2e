local gp = require "gpuprim"
local matrix = require "spec.support.matrix"

describe("no local memory in #ci", function()
  matrix.add_family("expansions", {
    expand = "i32",
    flat_map = "Record24",
    inner_join = "i32",
    contains = "f32",
    intersection = "f64",
    difference = "i16",
    symmetric_difference = "Record24",
  })

  matrix.it("arithmetic, and the views of grids", function()
    matrix.check(function()
      local x, v = gp.buffer("f32", 64), gp.buffer("f32x3", 64)
      x = x + x ^ 3
      v = v * x
      gp.concat { v, v:first(gp.buffer("i32", 1)) }:copy()
      x:stencil("at(-1) + at(1) + at(0, -1) + at(0, 1)", { width = 8, edge = "wrap" }):copy()
      x:transpose(8):copy()
      v:transpose(8):copy()
    end)
  end)
end)
