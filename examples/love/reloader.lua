-- Keeps a recorded frame up to date with the file that describes it, and never waits to compile.
local gp = require "gpuprim"

local reloader = {}

local SECONDS_BETWEEN_LOOKS = 0.25

--- `run` takes what the file returns, and makes a frame's calls. Gives what launches the frame.
function reloader.watch(path, run)
  local text, next_look = love.filesystem.read(path), 0
  local function record()
    local script = assert(load(text, "@" .. path))()
    return gp.record(function() run(script) end, { background = true })
  end
  local frame, edited, frames_since_edit = record(), nil, 0
  print("watching " .. path)

  local function follow_edits()
    if love.timer.getTime() >= next_look then
      local latest = love.filesystem.read(path) or text
      next_look = love.timer.getTime() + SECONDS_BETWEEN_LOOKS
      if latest ~= text then
        text, frames_since_edit = latest, 0
        edited = record()
      end
    end
    if edited and edited:ready() then
      edited:launch() -- on trial, as an index out of range shows only when it runs
      gp.sync()
      print(("the edit took over after %d frames"):format(frames_since_edit))
      frame:free()
      frame, edited = edited, nil
    end
    frames_since_edit = frames_since_edit + 1
  end

  return function()
    local is_sound, mistake = pcall(follow_edits)
    if not is_sound then
      edited = nil
      print(mistake)
    end
    frame:launch()
  end
end

return reloader
