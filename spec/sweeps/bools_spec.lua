-- Memory that gpuprim did not write may hold any byte where a bool is. All but 0 are true.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

describe("a bool whose byte is not 0 or 1", function()
  local bytes = random.new(1):picks(5003, { 0, 0, 1, 2, 4, 128, 255 })
  local truths = arrays.map(bytes, function(byte) return byte ~= 0 end)
  local chosen = reference.select(arrays.positions(#bytes), function(k) return truths[k] end)
  local mask = gp.buffer("u8", bytes):reinterpret "bool"

  it("counts once, and selects its item", function()
    expect.same(truths, mask)
    expect.same(#chosen, mask:count())
    expect.same(#chosen, mask:sum())
    expect.same(chosen, gp.range(1, #bytes):select(mask))
  end)

  it("equals every other true one", function()
    expect.same(reference.unique(truths), mask:unique())
  end)

  it("is 1 as a parameter, and in a struct", function()
    local Flagged = gp.struct("Flagged", { { "flag", "bool" } })
    local sums = gp.range(1, #bytes):map {
      "i64(mask[i]) + structs[i].flag", mask = mask, structs = mask:reinterpret(Flagged) }
    expect.same(arrays.map(truths, function(truth) return truth and 2 or 0 end), sums)
  end)

  it("is true to a Lua function, at its own position or another #lua54", function()
    local structs = mask:reinterpret(gp.struct("Flagged", { { "flag", "bool" } }))
    local agreed, yes = gp.empty("bool", #bytes), true
    gp.each(#bytes, function(k)
      agreed[k] = mask[k] == yes and structs[k].flag == yes
        and mask[k | 0] == yes and structs[k | 0].flag == yes
    end)
    expect.same(truths, agreed)
    expect.same(arrays.map(truths, function(truth) return truth and 1 or 0 end),
      gp.range(1, #bytes):map(function(k) return mask[k] end, "u8"))
  end)
end)
