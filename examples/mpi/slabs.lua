-- Particles in a ring of slabs, a slab to a rank. Those that leave a slab go to their new rank.
-- Each rank also runs the whole system by itself, to check the result.
--
--   mpirun -n 4 lua5.4 examples/mpi/slabs.lua
local gp = require "gpuprim"
local world = require("gpuprim.mpi").world()
gp.use(world:device())

local PARTICLES, STEPS, DT = 20000, 20, 1 / 64

local Particle = gp.struct("Particle", { { "x", "f32" }, { "v", "f32" }, { "id", "i32" } })
local CREATE = "{ uniform<f32>(1, x), uniform<f32>(2, x) * 4 - 2, i32(x) }"
local SLAB = { "min(i32(x.x * slabs), slabs - 1)", slabs = world.size }

-- A force pulls every particle toward the mean position. The sum is exact, so it does not depend
-- on which rank has which particle.
local function step(particles, sum)
  local centre = sum(particles:field "x", { exact = true }) / PARTICLES
  return particles:map { [[
    f32 v = x.v + (centre - x.x) * dt, moved = x.x + v * dt;
    return { moved - floor(moved), v, x.id };]], centre = gp.f32(centre), dt = gp.f32(DT) }
    :copy()
end

local whole = gp.range(0, PARTICLES - 1):map(CREATE, Particle):copy()
local own, arrivals = world.rank == 0 and whole or whole:slice(1, 0), 0

for _ = 1, STEPS do
  whole = step(whole, gp.sum)
  own = step(own, function(...) return world:sum(...) end)
  local slabs = own:map(SLAB, "i32")
  arrivals = arrivals + world:count(slabs, { "x != here", here = world.rank })
  own = world:exchange(own, slabs)
end

local strays = world:count(own:map(SLAB, "i32"), { "x != here", here = world.rank })
local gathered = world:gather(world:sort(own, { by = "id" }))
if gathered then
  assert(strays == 0 and gathered:bytes() == whole:bytes(), "the ranks disagree with one rank")
  print(("%d particles on %d ranks changed ranks %d times, and agree with one rank to the bit")
    :format(PARTICLES, world.size, arrivals))
end
