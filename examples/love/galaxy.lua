-- The stars: made, moved and put in drawing order by gpuprim. Nothing here knows LÖVE.
-- Edit this file while the game runs: the old frame goes on until the new one has compiled.
local gp = require "gpuprim"

local galaxy = {}

galaxy.Star = gp.struct("Star",
  { { "x", "f32" }, { "y", "f32" }, { "z", "f32" }, { "vx", "f32" }, { "vy", "f32" },
    { "colour", "u32" } })

-- A vertex of the mesh that draws them.
galaxy.Sprite = gp.struct("Sprite",
  { { "x", "f32" }, { "y", "f32" }, { "depth", "f32" }, { "colour", "u32" } })

-- What changes from one launch of a recorded frame to the next must be in a buffer.
galaxy.Controls = gp.struct("Controls", { { "dt", "f32" }, { "tilt", "f32" } })

-- Two arms and a bulge. One in seven is dust, which is dark and hides what lies behind it.
local BIRTH = [[
  auto draw = [i](int seed) { return uniform<f32>(seed, i); };
  auto bell = [&](int seed) { return draw(seed) + draw(seed + 1) + draw(seed + 2) - 1.5f; };
  bool is_dust = i % 7 == 0, in_bulge = i % 7 == 1;
  f32 r = in_bulge ? 0.09f * sqrt(bell(11) * bell(11) + bell(14) * bell(14))
                   : 0.05f + 0.7f * pow(draw(1), 1.2f) + 0.3f * draw(17) * draw(1);
  f32 spread = in_bulge ? 9 : is_dust ? 0.3f : i % 3 ? 0.6f : 3;
  f32 angle = i % 2 * M_PI - 3.6f * log(r + 0.15f) + spread * bell(2) + (is_dust ? 0.3f : 0);
  f32 height = bell(5) * (in_bulge ? 0.06f : is_dust ? 0.01f : 0.025f);
  f32 speed = 0.1f * r / sqrt(r * r + 0.02f), age = clamp(1.2f - 2.2f * r + bell(8) / 3, 0, 1);
  u32 light = u32(120 + 135 * age) | u32(165 + 60 * age) << 8 | u32(255 - 80 * age) << 16;
  return { r * cos(angle), r * sin(angle), height, -speed * sin(angle), speed * cos(angle),
           is_dust ? 0x80081224 : light | u32(45 + 200 * pow(draw(18), 8.f)) << 24 };]]

local STEP = [[
  f32 dt = controls[0].dt, pull = dt * 0.01f / (x.x * x.x + x.y * x.y + 0.02f);
  f32 vx = x.vx - pull * x.x, vy = x.vy - pull * x.y;
  return { x.x + dt * vx, x.y + dt * vy, x.z, vx, vy, x.colour };]]

local PROJECT = [[
  f32 tilt = controls[0].tilt;
  f32 depth = 2.4f + x.y * cos(tilt) - x.z * sin(tilt), up = x.y * sin(tilt) + x.z * cos(tilt);
  return { x.x / depth, -up / depth, depth, x.colour };]]

function galaxy.new_stars(count)
  return gp.range(1, count):map(BIRTH, galaxy.Star):copy()
end

--- Moves the stars, and writes their sprites, the farthest first. It is recorded once.
function galaxy.frame(stars, controls, sprites)
  stars:map { STEP, controls = controls }:copy { out = stars }
  stars:map({ PROJECT, controls = controls }, galaxy.Sprite)
    :sort { by = "depth", descending = true, out = sprites }
end

return galaxy
