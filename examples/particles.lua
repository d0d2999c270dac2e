-- Frames of a particle system that never wait for the device: the number of particles that are
-- still alive stays there, in `count`, and every call reads it when its work runs.
local gp = require "gpuprim"

local PARTICLES, FRAMES, SIDE, DT = 3000, 8, 32, 0.125 -- the world is SIDE by SIDE cells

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

local move = { "{ x.x + x.vx * dt, x.y + x.vy * dt, x.vx, x.vy }", dt = gp.f32(DT) }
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

for _ = 1, FRAMES do
  local survivors = alive:map(move):select(inside, { count = count })
  survivors:sort { by = survivors:map(cell, "i32"), out = particles }
  local starts = alive:map(cell, "i32"):lower_bound(gp.range(0, SIDE * SIDE), { base = 0 })
  gp.each(alive, { COUNT_NEIGHBOURS,
    particles = particles, starts = starts, neighbours = neighbours, side = SIDE })
end

local final, near = alive:totable(), neighbours:first(count):totable()
print(("%d of %d particles are alive after %d frames on %s; the most crowded has %d neighbours")
  :format(#final, PARTICLES, FRAMES, gp.device().name, neighbours:first(count):max()))

-- The same in plain Lua, pair by pair. A particle that leaves never comes back.
local expected, unmatched = {}, {}
for _, p in ipairs(start) do
  local x, y = p.x + p.vx * DT * FRAMES, p.y + p.vy * DT * FRAMES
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
