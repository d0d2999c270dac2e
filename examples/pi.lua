-- Estimates pi by throwing darts at a square: one kernel, and no memory for the darts.
-- Usage: lua5.4 examples/pi.lua [DARTS]
local gp = require "gpuprim"

local DARTS = math.floor(assert(tonumber(arg[1] or 1e8), "DARTS must be a number"))
local ACROSS, UP = 1, 2 -- seeds

local function hits(darts)
  return gp.range(1, darts):count { [[
    f64 u = uniform<f32>(across, i), v = uniform<f32>(up, i);
    return u * u + v * v < 1;]], across = ACROSS, up = UP }
end

local estimate = 4 * hits(DARTS) / DARTS
print(("pi is about %.6f, by %d darts on %s"):format(estimate, DARTS, gp.device().name))

local deviation = math.sqrt(math.pi * (4 - math.pi) / DARTS)
assert(math.abs(estimate - math.pi) < 5 * deviation, "the estimate is too far off")

-- gp.random gives the same numbers as `uniform`, so plain Lua can recount the first darts.
local RECOUNTED, expected = 100000, 0
local v = gp.random("f32", RECOUNTED, UP):totable()
for k, u in ipairs(gp.random("f32", RECOUNTED, ACROSS):totable()) do
  expected = expected + (u * u + v[k] * v[k] < 1 and 1 or 0)
end
assert(hits(RECOUNTED) == expected, "plain Lua counts other hits")
