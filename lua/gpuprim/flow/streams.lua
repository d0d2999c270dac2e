-- The streams that flows run on, and what the C module offers to flows alone.
local gp = require "gpuprim.core"

local POOL_SIZE = 16

---@class (private) gpuprim.flow.Hidden
---Orders the current stream as if it read or wrote the buffer.
---@field touch fun(buffer: gpuprim.View, writes: boolean)
---@field read_only fun(buffer: gpuprim.View): gpuprim.View an alias that refuses writes
---@field recording fun(): integer? tells the innermost `record` or `loop` from every other
---@field async_errors fun(): integer how many that work found have been raised
local hidden = getmetatable(gp.stream { device = "cpu" })

local streams = {
  touch = hidden.touch,
  read_only = hidden.read_only,
  recording = hidden.recording,
  async_errors = hidden.async_errors,
}

---@type table<gpuprim.Device, gpuprim.Stream[]> shared by all flows, and grown as they need
local pools = {}

---The next stream in turn. The C module orders it after whatever its work conflicts with.
---@param taken table<gpuprim.Device, integer> how many the flow has had
---@param device gpuprim.Device
---@return gpuprim.Stream
function streams.take(taken, device)
  local pool, count = pools[device] or {}, taken[device] or 0
  local place = count % POOL_SIZE + 1
  pool[place] = pool[place] or gp.stream { device = device }
  pools[device], taken[device] = pool, count + 1
  return pool[place]
end

---Waits for every stream that a flow has had.
---@param taken table<gpuprim.Device, integer>
function streams.sync(taken)
  for device, count in pairs(taken) do
    for place = 1, math.min(count, POOL_SIZE) do
      pools[device][place]:sync()
    end
  end
end

return streams
