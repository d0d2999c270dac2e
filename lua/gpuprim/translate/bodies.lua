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

local digest_of

---@param readers table the functions of plugin/bind/captures.c
function bodies.read_with(readers) digest_of = readers.digest_of end

local function with_digest(digest, closure)
  local body = recent[digest]
  if not body then
    body = older[digest] or { bytes = string.dump(closure), plans = {} }
    if recent_count == GENERATION then
      recent, older, recent_count = {}, recent, 0
    end
    recent[digest], recent_count = body, recent_count + 1
  end
  return body
end

---@param closure function
---@return gpuprim.translate.Body? body nil for a function that is written in C
function bodies.of(closure)
  local body = of_closure[closure]
  local digest = not body and digest_of(closure)
  if digest then
    body = with_digest(digest, closure)
    of_closure[closure] = body
  end
  return body
end

-- Weak, as prototypes are large, and needed only while a translation is made.
local prototypes = setmetatable({}, { __mode = "kv" })

---@param body gpuprim.translate.Body
---@return gpuprim.translate.Prototype
function bodies.prototype(body)
  local prototype = prototypes[body] or control.analyse(bytecode.read(body.bytes))
  prototypes[body] = prototype
  return prototype
end

return bodies
