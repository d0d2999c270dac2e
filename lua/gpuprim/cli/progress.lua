-- A line of status on standard error, if that is a terminal.
local internal = require "gpuprim.internal"
local text = require "gpuprim.cli.text"

local progress = {}

local is_shown = false

function progress.clear()
  if is_shown then
    io.stderr:write "\r\27[K"
    is_shown = false
  end
end

---@param status string
function progress.show(status)
  if internal.is_terminal(2) and os.getenv "TERM" ~= "dumb" then
    io.stdout:flush()
    io.stderr:write("\r\27[K", status:sub(1, text.WIDTH - 1))
    is_shown = true
  end
end

---@param write function
---@return function write the same, but it first takes the status away
function progress.around(write)
  return function(...)
    progress.clear()
    return write(...)
  end
end

return progress
