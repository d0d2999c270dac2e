-- Bodies under gravity. No primitive fits the all-pairs forces, so a tiled kernel of our own finds
-- them; primitives do the rest of each step, and nothing waits until the end.
-- Needs a GPU.
local gp = require "gpuprim"

local BODIES, STEPS, DT, SOFTENING = 600, 4, 0.01, 0.01

local Body = gp.struct("Body", { { "pos", "f32x3" }, { "mass", "f32" } }, { align = 16 })

local mod = gp.module([=[
  #include <gpuprim/block.cuh>

  __constant__ f32 softening;

  // A thread has one body, and the block passes all the others through shared memory.
  __global__ void attract(const Body *bodies, f32x3 *accelerations, int n) {
    const gp::Block<128> block;
    __shared__ Body tile[block.threads];
    const int start = blockIdx.x * block.threads;
    Body mine;
    block.first(n - start).load(mine, bodies + start);

    f32x3 pull = {};
    for (int first = 0; first < n; first += block.threads) {
      // Past the end it loads zeros: bodies with no mass.
      block.first(n - first).load(tile[block.rank()], bodies + first);
      block.sync();
      for (const Body &other : tile) {
        const f32x3 d = other.pos - mine.pos;
        const f32 inverse = rsqrtf(softening + d.x * d.x + d.y * d.y + d.z * d.z);
        pull += d * (other.mass * inverse * inverse * inverse);
      }
      block.sync();
    }
    block.first(n - start).store(pull, accelerations + start);
  }
]=], { types = { Body, gp.f32x3 } })
mod:global("softening", "f32"):fill(SOFTENING)

math.randomseed(1)
local start = {}
for k = 1, BODIES do
  local pos = { math.random(), math.random(), math.random() }
  start[k] = { pos = pos, mass = math.random() / BODIES }
end

local bodies = gp.buffer(Body, start)
local velocities, accelerations = gp.buffer("f32x3", BODIES), gp.empty("f32x3", BODIES)
for _ = 1, STEPS do
  mod:launch("attract", { items = BODIES }, bodies, accelerations, BODIES)
  velocities = velocities + DT * accelerations
  gp.each(BODIES, { "bodies[i].pos += v[i] * dt;", bodies = bodies, v = velocities, dt = DT })
end

local energy = gp.map({ body = bodies, v = velocities }, "body.mass * dot(v, v) / 2", "f64"):sum()
print(("%d bodies on %s: after %d steps their kinetic energy is %.4e")
  :format(BODIES, gp.device().name, STEPS, energy))

-- The same in plain Lua, which has more digits.
local function accelerate(body)
  local p = body.pos
  for _, other in ipairs(start) do
    local d = { other.pos[1] - p[1], other.pos[2] - p[2], other.pos[3] - p[3] }
    local strength = other.mass / (SOFTENING + d[1] ^ 2 + d[2] ^ 2 + d[3] ^ 2) ^ 1.5
    for k = 1, 3 do
      body.v[k] = body.v[k] + d[k] * strength * DT
    end
  end
end

local expected = 0
for step = 1, STEPS do
  for _, body in ipairs(start) do
    body.v = body.v or { 0, 0, 0 }
    accelerate(body)
  end
  for _, body in ipairs(start) do
    for k = 1, 3 do
      body.pos[k] = body.pos[k] + body.v[k] * DT
      expected = expected + (step == STEPS and body.mass * body.v[k] ^ 2 / 2 or 0)
    end
  end
end
assert(math.abs(energy / expected - 1) < 1e-4, "wrong energy")
for index, body in ipairs(bodies:totable()) do
  for k, found in ipairs { body.pos.x, body.pos.y, body.pos.z } do
    assert(math.abs(found - start[index].pos[k]) < 1e-5, "wrong position of body " .. index)
  end
end
