-- gp.gl_buffer
local gp = require "gpuprim.core" --[[@as gpuprim]]
local errors = require "gpuprim.errors"
local internal = require "gpuprim.internal"

local opengl = {}

local unpack = table.unpack or rawget(_G, "unpack")

---@class (private) gpuprim.opengl.Shared: gpuprim.GLBuffer
---@field handle userdata
---@field type gpuprim.TypeName
---@field length number
---@field device string that works on it
---@field home string whose memory it is mapped into: that device's, or else the CPU's
local Shared = { __name = "gpuprim OpenGL buffer" }
Shared.__index = Shared

local function pack(...) return { n = select("#", ...), ... } end

local function check_self(self)
  if getmetatable(self) ~= Shared then
    errors.refuse("expected a %s, not %s; call methods with ':'", Shared.__name,
      errors.describe(self))
  end
end

-- Gives what `pcall` does of `fn`, in a list. `held` gets the buffers, to be freed come what may.
local function lend(self, pointer, fn, held)
  -- With an owner, an exported tensor is a copy, and so does not outlive the mapping.
  held[1] = gp.wrap(pointer, self.type, self.length, { device = self.home, owner = self.handle })
  held[2] = self.home ~= self.device and held[1]:copy { device = self.device } or nil
  local x = held[2] or held[1]
  local results = pack(pcall(fn, x:slice(1, self.length))) -- which cannot free the memory
  if held[2] then
    x:copy { out = held[1] }
  end
  x:pointer() -- the current stream now follows all other streams' work on it
  return results
end

local function run(self, fn)
  check_self(self)
  if type(fn) ~= "function" then
    errors.refuse("expected a function, not %s", errors.describe(fn))
  end
  local held = {}
  local is_lent, results = pcall(lend, self, internal.map_gl(self.handle), fn, held)
  for _, buffer in ipairs(held) do
    buffer:free()
  end
  internal.unmap_gl(self.handle)
  return is_lent and results or error(results, 0)
end

---@param fn fun(x: gpuprim.View): ...
---@return any ...
function Shared:run(fn)
  local results = errors.run("run", run, self, fn)
  if not results[1] then
    error(results[2], 0)
  end
  return unpack(results, 2, results.n)
end

function Shared:free()
  errors.run("free", function()
    check_self(self)
    internal.free_gl(self.handle)
    return nil
  end)
end

Shared.__close = Shared.free

function Shared:__tostring()
  return ("OpenGL buffer of %d items on %s%s"):format(self.length, self.device,
    self.home == self.device and "" or ", by way of the host")
end

---@param name integer
---@param type gpuprim.TypeName
---@param length number
---@return gpuprim.GLBuffer
function opengl.share(name, type, length)
  local shared = errors.run("gl_buffer", function()
    local handle, device, home = internal.share_gl(name, type, length)
    return { handle = handle, type = type, length = tonumber(length), device = device, home = home }
  end)
  return setmetatable(shared, Shared)
end

return opengl
