local gp = require "gpuprim"
local matrix = require "spec.support.matrix"

describe("no local memory in", function()
  matrix.add_family("scans", {
    copy = "Record24",
    each = "i32",
    adjacent_difference = "Record16",
    scan = "Record32",
    ["scan exclusive"] = "u8",
    scan_by_key = "i64",
    ["scan exactly"] = "f32",
  })

  matrix.it("scan of f64 by name", function()
    matrix.check(function() gp.buffer("f64", 100):scan() end)
  end)
end)
