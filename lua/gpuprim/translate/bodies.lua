-- All closures of one `function ... end` share a body, and its translations.
local bytecode = require "gpuprim.translate.bytecode"
local control = require "gpuprim.translate.control"

local bodies = {}

---@class gpuprim.translate.Body
---@field bytes string
---@field plans gpuprim.translate.Plan[]
---@field mentions? table[]

local of_closure = setmetatable({}, { __mode = "k" })

-- A body outlives its closures, which may be made anew each frame. When `recent` is full, the
-- bodies that it has not taken over from `older` are forgotten.
local GENERATION = 1024
local recent, older, recent_count = {}, {}, 0

local function with_bytes(bytes)
  local body = recent[bytes]
  if not body then
    body = older[bytes] or { bytes = bytes, plans = {} }
    if recent_count == GENERATION then
      recent, older, recent_count = {}, recent, 0
    end
    recent[bytes], recent_count = body, recent_count + 1
  end
  return body
end

---@param closure function
---@return gpuprim.translate.Body? body nil for a function that is written in C
function bodies.of(closure)
  local body = of_closure[closure]
  if not body then
    local dumped, bytes = pcall(string.dump, closure)
    if dumped then
      body = with_bytes(bytes)
      of_closure[closure] = body
    elseif not tostring(bytes):find "dump" then
      error(bytes, 0) -- out of memory, or an interruption
    end
  end
  return body
end

-- They are large, and needed only while a translation is made.
local prototypes = setmetatable({}, { __mode = "kv" })

---@param body gpuprim.translate.Body
---@return gpuprim.translate.Prototype
function bodies.prototype(body)
  local prototype = prototypes[body] or control.analyse(bytecode.read(body.bytes))
  prototypes[body] = prototype
  return prototype
end

return bodies
