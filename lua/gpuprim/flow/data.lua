-- Logical data: one value, with a copy on each device that uses it. A token has no value, and only
-- orders the tasks that name it.
local gp = require "gpuprim.core"
local errors = require "gpuprim.errors"
local streams = require "gpuprim.flow.streams"

---@class (private) gpuprim.flow.Copy
---@field buffer gpuprim.View
---@field device gpuprim.Device
---@field is_current boolean

---@class (private) gpuprim.flow.Data
---@field flow gpuprim.flow.Flow
---@field type gpuprim.Type|string|nil none for a token
---@field length integer
---@field origin? table|gpuprim.View where it came from, and goes back to
---@field copies gpuprim.flow.Copy[] at most one a device
---@field writer? gpuprim.flow.Task the last
---@field readers gpuprim.flow.Task[] those since

---@class (private) gpuprim.flow.Access
---@field data gpuprim.flow.Data
---@field reads boolean
---@field writes boolean

local data = {}

local Access = { __name = "gpuprim access" }

---@param access gpuprim.flow.Access
---@return string
function Access.__tostring(access)
  local mode = not access.writes and "read" or access.reads and "rw" or "write"
  return ("%s access to %s"):format(mode, tostring(access.data))
end

local Data = { __name = "gpuprim data", __index = {} }

---@param item gpuprim.flow.Data
---@return string
function Data.__tostring(item)
  if not item.type then
    return "a flow's token"
  end
  return ("a flow's data, %s[%d]"):format(item.type.name, item.length)
end

---@param value any
---@return boolean
function data.is_data(value) return getmetatable(value) == Data end

---@param value any
---@return boolean
function data.is_access(value) return getmetatable(value) == Access end

for _, mode in ipairs { "read", "write", "rw" } do
  Data.__index[mode] = function(item)
    if not data.is_data(item) then
      errors.run(mode, errors.refuse, "expected a flow's data, not %s; call methods with ':'",
        errors.describe(item))
    end
    return setmetatable({ data = item, reads = mode ~= "write", writes = mode ~= "read" }, Access)
  end
end

---@param flow gpuprim.flow.Flow
---@param type? gpuprim.Type
---@param length integer
---@return gpuprim.flow.Data
function data.new(flow, type, length)
  local item = { flow = flow, type = type, length = length, copies = {}, readers = {} }
  return setmetatable(item, Data)
end

---@param flow gpuprim.flow.Flow
---@param origin table|gpuprim.View
---@param buffer gpuprim.View holds the origin's values, and may be the origin
---@return gpuprim.flow.Data
function data.from(flow, origin, buffer)
  local item = data.new(flow, buffer.type, #buffer)
  item.origin = origin
  item.copies[1] = { buffer = buffer, device = buffer.device, is_current = true }
  return item
end

---The current values, from `device` if it has them; else from the CPU, which waits for nothing.
---@param item gpuprim.flow.Data
---@param device? gpuprim.Device
---@return gpuprim.View
function data.current(item, device)
  local best
  for _, copy in ipairs(item.copies) do
    if copy.is_current and copy.device == device then
      return copy.buffer
    elseif copy.is_current and (not best or copy.device.kind == "cpu") then
      best = copy
    end
  end
  return best.buffer
end

---@param item gpuprim.flow.Data
---@return boolean
function data.has_values(item) return (item.origin or item.writer) ~= nil end

---@param item gpuprim.flow.Data
---@param device gpuprim.Device the current one
---@return gpuprim.flow.Copy
local function copy_on(item, device)
  for _, copy in ipairs(item.copies) do
    if copy.device == device then
      return copy
    end
  end
  local buffer = gp.empty(item.type or "u8", item.length)
  local copy = { buffer = buffer, device = device, is_current = false }
  item.copies[#item.copies + 1] = copy
  return copy
end

---The buffer that a task on `device`, which is the current one, is to use.
---@param access gpuprim.flow.Access
---@param device gpuprim.Device
---@return gpuprim.View
function data.acquire(access, device)
  local item = access.data
  local copy = copy_on(item, device)
  if not item.type then
    return copy.buffer
  end
  local source = access.reads and data.current(item, device)
  -- Only `finish` may write the origin, so that a failed flow leaves it as it was.
  if copy.buffer == item.origin and (access.writes or not copy.is_current) then
    copy.buffer = gp.empty(item.type, item.length)
  end
  if source and source ~= copy.buffer then
    -- On a stream of its own, so that other readers wait for the move, and not for this task.
    streams.take(item.flow.taken, device):run(function() source:copy { out = copy.buffer } end)
  end
  for _, other in ipairs(item.copies) do
    other.is_current = other == copy or other.is_current and not access.writes
  end
  return copy.buffer
end

---Writes all that tasks have changed back to where it came from, or nothing if it cannot.
---@param flow gpuprim.flow.Flow
function data.write_back(flow)
  local tables, moves = {}, {}
  for _, item in ipairs(flow.imported) do
    local origin = item.origin --[[@as table|gpuprim.View]]
    if item.writer and type(origin) == "table" then
      tables[origin] = data.current(item):totable()
    elseif item.writer then
      local stream = streams.take(flow.taken, origin.device)
      local source = data.current(item, origin.device)
      stream:run(function() streams.touch(origin, true) end) -- raises if freed or read-only
      moves[#moves + 1] = { stream = stream, copy = function() source:copy { out = origin } end }
    end
  end
  for _, move in ipairs(moves) do
    move.stream:run(move.copy)
  end
  for origin, values in pairs(tables) do
    for position, value in ipairs(values) do
      origin[position] = value
    end
  end
end

return data
