-- GPU primitives for Lua. The mechanism is in C; this adds the parts that are written in Lua.
local required_as = ...
if required_as and required_as ~= "gpuprim" and required_as ~= "gpuprim.init" then
  local relocate = require(required_as:gsub("%.init$", "") .. ".relocate")
  relocate(required_as, debug and debug.getinfo(1, "S").source or "")
end

local gp = require "gpuprim.core"
local internal = require "gpuprim.internal"

local methods = internal.methods
internal.note_home()

---Loads the module on the first call, so that `require "gpuprim"` stays quick.
---@param module string
---@param name string
---@return function
local function lazily(module, name)
  return function(...) return internal.require(module)[name](...) end
end

local views = getmetatable(gp.range(1, 0))
for event, sign in pairs { lt = "<", le = "<=" } do
  views["__" .. event] = function()
    error(("gpuprim argument error: %s: a comparison gives Lua one boolean, so buffers have none; "
      .. "write x:map(\"x < 3\", \"bool\") or x:select \"x < 3\""):format(sign), 2)
  end
end

views.__tostring = lazily("gpuprim.show", "view")
getmetatable(gp.bool).__tostring = lazily("gpuprim.show", "type")
getmetatable(gp.bool(true)).__tostring = lazily("gpuprim.show", "typed_value")

gp.flow = lazily("gpuprim.flow", "new")
gp.gl_buffer = lazily("gpuprim.opengl", "share")
gp.load = lazily("gpuprim.npy.load", "load")
gp.file_info = lazily("gpuprim.npy.load", "file_info")
gp.save = lazily("gpuprim.npy.save", "save")
gp.plot = lazily("gpuprim.plot", "plot")
methods.save, methods.plot = gp.save, gp.plot

return gp --[[@as gpuprim]]
