-- The galaxy with no window, for scripts/check-windows. Given targets, it writes its bundle; given
-- none, it plays from that alone.
package.path = "./?.lua;./?/init.lua"
local gp = require "libs.gpuprim"

local capture = arg[1] and gp.capture("kernels.gpb", { targets = { ... } })
if not capture then
  local file = assert(io.open("kernels.gpb", "rb"))
  gp.configure { bundles = { { bytes = file:read "*a" } }, compile = false }
  assert(not gp.info().cxx, "there is a compiler")
end

local galaxy = require "galaxy"
local stars = galaxy.new_stars(capture and 10 or 30000)
local controls = gp.buffer(galaxy.Controls, { { dt = 1 / 60, tilt = 0.5 } })
local sprites = gp.empty(galaxy.Sprite, #stars)
local frame = gp.record(function() galaxy.frame(stars, controls, sprites) end)
for _ = 1, 3 do
  frame:launch()
end
local drawn = sprites:totable()
for k = 2, #drawn do
  assert(drawn[k].depth > 0 and drawn[k].depth <= drawn[k - 1].depth, "the stars are out of order")
end
local dt = capture and 0.5 or 0 -- the player has paused
assert(gp.buffer("f64", { 3 }):map { "x + dt", dt = dt }:copy()[1] == 3 + dt)

if capture then
  capture:finish()
else
  print(("%d stars in order on %s, under %s"):format(#drawn, gp.device().name, gp.info().lua))
end
