-- A particle system's frame, recorded once and then launched as one graph. What changes between
-- frames is in buffers: the time step, and the number of particles that are still alive.
local gp = require "gpuprim"

local PARTICLES, SIDE = 3000, 32 -- the world is SIDE by SIDE cells
local TIME_STEPS = { 0.125, 0.25, 0.0625, 0.125, 0.0625, 0.125, 0.125, 0.1875 }

-- Coordinates are short binary fractions, so f32 and Lua's doubles agree to the last bit.
math.randomseed(1)
local start = {}
for k = 1, PARTICLES do
  start[k] = { p = { math.random(0, SIDE * 64 - 1) / 64, math.random(0, SIDE * 64 - 1) / 64 },
    v = { math.random(-32, 32) / 8, math.random(-32, 32) / 8 } }
end

local Particle = gp.struct("Particle", { { "p", "f32x2" }, { "v", "f32x2" } })
local particles = gp.buffer(Particle, start)
local neighbours = gp.empty("i32", PARTICLES)
local count = gp.buffer("i32", { PARTICLES })
local alive = particles:first(count)
local dt = gp.buffer("f32", 1)

local move = { "{ x.p + x.v * dt[0], x.v }", dt = dt }
local inside = { "min(x.p.x, x.p.y) >= 0 && max(x.p.x, x.p.y) < side", side = SIDE }
local cell = { "i32(x.p.y) * side + i32(x.p.x)", side = SIDE }
local COUNT_NEIGHBOURS = [[
  f32x2 me = particles[i].p;
  i64 left = max(i64(me.x) - 1, 0), right = min(i64(me.x) + 2, side), near = 0;
  for (i64 row = max(i64(me.y) - 1, 0); row < min(i64(me.y) + 2, side); row++)
    for (i64 k = starts[row * side + left]; k < starts[row * side + right]; k++)
      near += k != i && dot(particles[k].p - me, particles[k].p - me) < 1;
  neighbours[i] = near;]]

local frame = gp.record(function()
  alive:map(move):select(inside, { out = particles, count = count })
  alive:sort { by = alive:map(cell, "i32"), out = particles }
  local starts = alive:map(cell, "i32"):lower_bound(gp.range(0, SIDE * SIDE), { base = 0 })
  gp.each(alive, { COUNT_NEIGHBOURS,
    particles = particles, starts = starts, neighbours = neighbours, side = SIDE })
end)

local elapsed = 0
for _, step in ipairs(TIME_STEPS) do
  dt[1] = step -- like the launch, this queues its work and waits for nothing
  frame:launch()
  elapsed = elapsed + step
end

local final, near = alive:field "p":totable(), neighbours:first(count):totable()
print(("%d of %d particles are alive after %d frames on %s; the most crowded has %d neighbours")
  :format(#final, PARTICLES, #TIME_STEPS, gp.device().name, neighbours:first(count):max()))

-- The same in plain Lua, pair by pair. A particle that leaves never comes back.
local expected, unmatched = {}, {}
for _, first in ipairs(start) do
  local x, y = first.p[1] + first.v[1] * elapsed, first.p[2] + first.v[2] * elapsed
  if x >= 0 and x < SIDE and y >= 0 and y < SIDE then
    expected[#expected + 1] = { x = x, y = y }
  end
end
for _, p in ipairs(expected) do
  local others = -1
  for _, q in ipairs(expected) do
    others = others + ((p.x - q.x) ^ 2 + (p.y - q.y) ^ 2 < 1 and 1 or 0)
  end
  unmatched[p.x .. " " .. p.y] = others
end
assert(#final == #expected, "wrong number of survivors")
for k, p in ipairs(final) do
  assert(unmatched[p.x .. " " .. p.y] == near[k], "wrong place or neighbours of particle " .. k)
end
