-- Memory runs out while a Lua function is translated, or found again.
local gp = require "gpuprim"
local expect = require "spec.support.expect"
local holdings = require "spec.faults.support.holdings"
local host = require "spec.faults.support.host"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"

local CHUNK = [[
  local lut, turns = ...
  return function(v)
    for _ = 1, turns do v = lut[v] end
    return v
  end]]

-- A new `name` makes a function that the translator has not seen, though its kernel is the same.
local function follow(name)
  local lut = gp.buffer("i32", { 2, 3, 1 })
  return lut:map(assert(load(CHUNK, name))(lut, 4)):totable()
end

local function try(heap, after, times, name)
  gp.trim() -- or blocks kept for reuse would hide allocations
  local struck, finished, result = host.starve(heap, after, times, function()
    return follow(name)
  end)
  assert(finished or result:find "not enough memory" or expect.kind_of(result) == "memory", result)
  expect.same({ 3, 1, 2 }, finished and result or follow(name))
  return struck
end

local function sweep(heap, times, stride, name_of)
  for after = 0, math.huge, stride do
    local before = holdings.count()
    local struck = try(heap, after, times, name_of(after))
    expect.same(before, holdings.count(), ("after %d from %s"):format(after, heap))
    if not struck then
      return assert(after > 0, "nothing was allocated")
    end
  end
end

describe("an allocation that fails #lua54", function()
  it("is a memory error, and no more, while a function is translated", function()
    scenario.run(machines.cpu {}, function()
      follow "=known"
      sweep("c", 1, 1, function() return "=known" end)
      sweep("lua", 2, 1, function() return "=known" end)
      sweep("lua", 2, 37, function(after) return "=new" .. after end)
    end)
  end)
end)
