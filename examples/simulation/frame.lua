-- Each frame, drops the particles that have burnt out and puts the rest in drawing order, in the
-- engine's own memory. Edit this file while the simulation runs: it is loaded again.
local gp = require "gpuprim"

local script = {}

script.Particle = gp.struct("Particle",
  { { "position", "f32", 3 }, { "velocity", "f32", 3 }, { "life", "f32" }, { "id", "u32" } })

--- Gives the part of `particles` that is still in use.
function script.frame(particles, count)
  local alive = particles:slice(1, count):select "x.life > 0"
  local depths = alive:map("x.position[2]", "f32")
  return alive:sort { by = depths, descending = true, out = particles:slice(1, #alive) }
end

return script
