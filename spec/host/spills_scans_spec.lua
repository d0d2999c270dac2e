local gp = require "gpuprim"
local kinds = require "spec.support.kinds"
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

  matrix.it("each that loops over a field of the structs it holds", function()
    matrix.check(function()
      for _, size in ipairs { 12, 16 } do
        local x = gp.buffer(kinds.record(size).type, 1)
        gp.each(x, { "x[i].key *= 5; for (u32 &word : x[i].rest) word += 3;", x = x })
      end
    end)
  end)

  matrix.it("scan of f64 by name", function()
    matrix.check(function() gp.buffer("f64", 100):scan() end)
  end)
end)
