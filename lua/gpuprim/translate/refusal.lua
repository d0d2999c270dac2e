-- What a translation raises when it gives up, told apart from whatever a host's hook may raise.
local refusal = {}

---@param kind string of error
---@param message string
function refusal.raise(kind, message)
  error(setmetatable({ kind = kind, message = message }, refusal))
end

---Any other error is raised again.
---@param raised any
---@return string kind
---@return string message
function refusal.read(raised)
  if getmetatable(raised) ~= refusal then
    error(raised, 0)
  end
  return raised.kind, raised.message
end

return refusal
