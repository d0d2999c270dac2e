-- GPU primitives for Lua. The mechanism is in C; this adds how its objects print.
local gp = require "gpuprim.core"
local show = require "gpuprim.show"

getmetatable(gp.range(1, 0)).__tostring = show.view
getmetatable(gp.bool(true)).__tostring = show.typed_value

return gp --[[@as gpuprim]]
