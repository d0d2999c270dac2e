-- A particle system's frame, recorded once and then launched as one graph. What changes between
-- frames is in buffers: the time step, and the number of particles that are still alive.
local gp = require "gpuprim"

local PARTICLES, SIDE = 3000, 32 -- the world is SIDE by SIDE cells
local TIME_STEPS = { 0.125, 0.25, 0.0625, 0.125, 0.0625, 0.125, 0.125, 0.1875 }

-- Coordinates are short binary fractions, so f32 and Lua's doubles agree to the last bit.
math.randomseed(1)
local start = {}
for k = 1, PARTICLES do
  start[k] = {
    x = math.random(0, SIDE * 64 - 1) / 64, vx = math.random(-32, 32) / 8,
    y = math.random(0, SIDE * 64 - 1) / 64, vy = math.random(-32, 32) / 8,
  }
end

local Particle =
  gp.struct("Particle", { { "x", "f32" }, { "y", "f32" }, { "vx", "f32" }, { "vy", "f32" } })
local particles = gp.buffer(Particle, start)
local neighbours = gp.empty("i32", PARTICLES)
local count = gp.buffer("i32", { PARTICLES })
local alive = particles:first(count)
local dt = gp.buffer("f32", 1)

local move = { "{ x.x + x.vx * dt[0], x.y + x.vy * dt[0], x.vx, x.vy }", dt = dt }
local inside = { "x.x >= 0 && x.x < side && x.y >= 0 && x.y < side", side = SIDE }
local cell = { "i32(x.y) * side + i32(x.x)", side = SIDE }
local COUNT_NEIGHBOURS = [[
  Particle me = particles[i];
  i64 left = max(i64(me.x) - 1, 0), right = min(i64(me.x) + 2, side), near = 0;
  for (i64 row = max(i64(me.y) - 1, 0); row < min(i64(me.y) + 2, side); row++)
    for (i64 k = starts[row * side + left]; k < starts[row * side + right]; k++) {
      f32 dx = particles[k].x - me.x, dy = particles[k].y - me.y;
      near += k != i && dx * dx + dy * dy < 1;
    }
  neighbours[i] = near;]]

local frame = gp.record(function()
  local survivors = alive:map(move):select(inside, { count = count })
  survivors:sort { by = survivors:map(cell, "i32"), out = particles }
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

local final, near = alive:totable(), neighbours:first(count):totable()
print(("%d of %d particles are alive after %d frames on %s; the most crowded has %d neighbours")
  :format(#final, PARTICLES, #TIME_STEPS, gp.device().name, neighbours:first(count):max()))

-- The same in plain Lua, pair by pair. A particle that leaves never comes back.
local expected, unmatched = {}, {}
for _, p in ipairs(start) do
  local x, y = p.x + p.vx * elapsed, p.y + p.vy * elapsed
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
