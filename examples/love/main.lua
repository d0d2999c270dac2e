-- love examples/love [SCREENSHOT]
--
-- 100,000 stars, depth-sorted each frame into LÖVE's own vertex data. Up and down tilt the view.
-- Given a file name, it plays a second, checks its last frame, saves that there and quits.
local ffi = require "ffi"
local gp = require "gpuprim"
local galaxy = require "galaxy"
local reloader = require "reloader"

local FORMAT = {
  { "VertexPosition", "float", 2 },
  { "Depth", "float", 1 },
  { "VertexColor", "byte", 4 },
}

local mesh, vertices, controls, sorted, sprites, launch_frame, screenshot
local tilt, frames, seconds = 0.5, 0, 0

function love.load(arguments)
  screenshot = arguments[1]
  mesh = love.graphics.newMesh(FORMAT, galaxy.STARS, "points", "stream")
  love.graphics.setPointSize(2)
  vertices = love.data.newByteData(galaxy.STARS * galaxy.Sprite.size)
  sprites = gp.wrap(vertices:getFFIPointer(), galaxy.Sprite, galaxy.STARS,
    { device = "cpu", owner = vertices })
  local stars = galaxy.new_stars()
  controls, sorted = gp.buffer(galaxy.Controls, 1), gp.empty(galaxy.Sprite, galaxy.STARS)
  launch_frame = reloader.watch("galaxy.lua",
    function(script) script.frame(stars, controls, sorted) end)
end

function love.update(dt)
  local turn = (love.keyboard.isDown "up" and 1 or 0) - (love.keyboard.isDown "down" and 1 or 0)
  tilt, frames = tilt + turn * dt, frames + 1
  local start = love.timer.getTime()
  controls[1] = { dt = screenshot and 1 / 60 or math.min(dt, 0.05), tilt = tilt }
  launch_frame()
  sorted:copy { out = sprites }
  gp.sync()
  seconds = love.timer.getTime() - start
  mesh:setVertices(vertices)
end

local function check_and_save(image)
  local floats = ffi.cast("float (*)[4]", vertices:getFFIPointer())
  for k = 1, galaxy.STARS - 1 do
    assert(floats[k][2] > 0 and floats[k][2] <= floats[k - 1][2], "the stars are out of order")
  end
  local file = assert(io.open(screenshot, "wb"))
  assert(file:write(image:encode "png":getString()))
  assert(file:close())
  assert(image:getPixel(image:getWidth() / 2, image:getHeight() * 0.43) > 0.5, "the core is dark")
  print(("%d stars, in order after %d frames on %s"):format(galaxy.STARS, frames, gp.device().name))
  love.event.quit()
end

function love.draw()
  local width, height = love.graphics.getDimensions()
  love.graphics.clear(0.01, 0.01, 0.03)
  love.graphics.draw(mesh, width / 2, height * 0.43, 0, width * 1.05)
  love.graphics.print(("%d stars moved and sorted in %.1f ms on %s")
    :format(galaxy.STARS, seconds * 1000, gp.device().name), 12, height - 26)
  if screenshot and frames == 60 then
    love.graphics.captureScreenshot(check_and_save)
  end
end

-- LÖVE would show an error in its window, and wait.
local show_error = love.errhand
function love.errorhandler(message)
  if not arg[2] then
    return show_error(message)
  end
  io.stderr:write(tostring(message), "\n")
  os.exit(1)
end
