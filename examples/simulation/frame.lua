-- Drops the particles that have burnt out and puts the rest in drawing order, in the engine's own
-- memory. The engine records these calls once, and launches them each frame. Edit this file while
-- the simulation runs: the old frame goes on until the new one has compiled.
local gp = require "gpuprim"

--- `count` is a one-item buffer that says how many of `particles` are in use.
return function(particles, count)
  local survivors = gp.buffer("i64", 1, { device = count.device })
  local alive = particles:first(count):select("x.life > 0", { count = survivors })
  alive:sort { by = alive:map("x.position[2]", "f32"), descending = true, out = particles }
  survivors:copy { out = count }
end
