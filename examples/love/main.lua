-- love examples/love [OPTION]...
--
-- Stars, depth-sorted each frame into the vertex buffer of a mesh. Up and down tilt the view.
--
--   --stars N          how many (100,000)
--   --through-host     hand the vertices to LÖVE instead, which copies them twice
--   --check PICTURE    play a second, check the last frame, save it there and quit
--   --capture FILE     write a bundle of the game's kernels on quitting, for the
--   --targets LIST     ones listed, such as sm_80,cpu-linux,cpu-windows

-- The packed game has its own copy of gpuprim, with the module beside the .love file.
if love.filesystem.getInfo "libs/gpuprim" then
  local suffix = love.system.getOS() == "Windows" and "dll" or "so"
  local beside = love.filesystem.getSourceBaseDirectory() .. "/?." .. suffix
  package.cpath = beside .. ";" .. package.cpath
  require "libs.gpuprim"
end

local ffi = require "ffi"
local gp = require "gpuprim"
local galaxy = require "galaxy"
local meshes = require "meshes"
local reloader = require "reloader"

local FRAMES_TO_WARM_UP, FRAMES_TO_CHECK = 10, 70

local mesh, write_vertices, controls, sprites, launch_frame, timed_from
local options, tilt, frames = {}, 0.5, 0

function love.load(arguments)
  for k, word in ipairs(arguments) do
    options[word] = arguments[k + 1] or true
  end
  if options["--capture"] then
    local targets = {}
    for target in (options["--targets"] or "cpu"):gmatch "[^,]+" do
      table.insert(targets, target)
    end
    gp.capture(options["--capture"], { targets = targets })
  elseif love.filesystem.getInfo "kernels.gpb" then
    gp.configure { bundles = { { bytes = love.filesystem.read "kernels.gpb" } }, compile = false }
  end
  if options["--check"] then
    love.window.setVSync(0)
  end

  local stars = galaxy.new_stars(tonumber(options["--stars"]) or 100000)
  controls, sprites = gp.buffer(galaxy.Controls, 1), gp.empty(galaxy.Sprite, #stars)
  mesh, write_vertices = meshes[options["--through-host"] and "copied" or "shared"](sprites)
  launch_frame = reloader.watch("galaxy.lua",
    function(script) script.frame(stars, controls, sprites) end)
  love.graphics.setPointSize(2)
end

function love.update(dt)
  local turn = (love.keyboard.isDown "up" and 1 or 0) - (love.keyboard.isDown "down" and 1 or 0)
  tilt, frames = tilt + turn * dt, frames + 1
  controls[1] = { dt = options["--check"] and 1 / 60 or math.min(dt, 0.05), tilt = tilt }
  launch_frame()
  write_vertices()
end

local function check_and_save(image)
  local milliseconds = (love.timer.getTime() - timed_from) * 1000
    / (FRAMES_TO_CHECK - FRAMES_TO_WARM_UP)
  local bytes = sprites:bytes()
  local floats = ffi.new("float[?][4]", #sprites)
  ffi.copy(floats, bytes, #bytes)
  for k = 1, #sprites - 1 do
    assert(floats[k][2] > 0 and floats[k][2] <= floats[k - 1][2], "the stars are out of order")
  end
  local file = assert(io.open(options["--check"], "wb"))
  assert(file:write(image:encode "png":getString()))
  assert(file:close())
  assert(image:getPixel(image:getWidth() / 2, image:getHeight() * 0.43) > 0.5, "the core is dark")
  print(("%d stars in order on %s, with %d compiles: %.2f ms a frame")
    :format(#sprites, gp.device().name, gp.stats().compiles, milliseconds))
  love.event.quit()
end

function love.draw()
  local width, height = love.graphics.getDimensions()
  love.graphics.clear(0.01, 0.01, 0.03)
  love.graphics.draw(mesh, width / 2, height * 0.43, 0, width * 1.05)
  love.graphics.print(("%d stars moved and sorted on %s"):format(#sprites, gp.device().name), 12,
    height - 26)
  -- A screenshot waits for all the drawing before it.
  if options["--check"] and frames == FRAMES_TO_WARM_UP then
    love.graphics.captureScreenshot(function() timed_from = love.timer.getTime() end)
  elseif options["--check"] and frames == FRAMES_TO_CHECK then
    love.graphics.captureScreenshot(check_and_save)
  end
end

-- LÖVE would show an error in its window, and wait.
local show_error = love.errhand
function love.errorhandler(message)
  if not options["--check"] then
    return show_error(message)
  end
  io.stderr:write(tostring(message), "\n")
  os.exit(1)
end
