local gp = require "gpuprim"
local matrix = require "spec.support.matrix"

describe("#ci no local memory in", function()
  matrix.add_family("sorts", {
    sort = "f32",
    ["sort with less"] = "Record32",
    sort_by_key = "u64",
    argsort = "i16",
    topk = "f64",
  })

  matrix.it("topk of narrow keys", function()
    matrix.check(function() gp.buffer("i16", 100):topk(3) end)
  end)
end)
