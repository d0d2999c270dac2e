-- The short messages by which ranks decide what to do. They always go through the host.
local gp = require "gpuprim.core" --[[@as gpuprim]]

local messages = {}

local ON_CPU = { device = "cpu" }

---@param numbers integer[]
---@return string
local function encode(numbers) return gp.buffer("i64", numbers, ON_CPU):bytes() end

---@param bytes string
---@param size integer
---@return integer[][] rows one for each rank
local function decode(bytes, size)
  local numbers, rows = gp.buffer("i64", bytes, ON_CPU):totable(), {}
  local width = math.floor(#numbers / size)
  for k = 1, size do
    rows[k] = {}
    for column = 1, width do
      rows[k][column] = numbers[(k - 1) * width + column]
    end
  end
  return rows
end

---@param call gpuprim.mpi.Call
---@param row integer[] as long on every rank
---@return integer[][] rows those of all ranks, with that of rank 0 first
function messages.allgather_numbers(call, row)
  return decode(call.group.communicator:allgather(encode(row)), call.size)
end

---@param call gpuprim.mpi.Call
---@param rows integer[][] one to send to each rank, all of one length
---@return integer[][] rows one from each rank
function messages.alltoall_numbers(call, rows)
  local numbers = {}
  for _, row in ipairs(rows) do
    for _, number in ipairs(row) do
      numbers[#numbers + 1] = number
    end
  end
  return decode(call.group.communicator:alltoall(encode(numbers)), call.size)
end

---@param call gpuprim.mpi.Call
---@param bytes string as long on every rank
---@return string[] those of all ranks
function messages.allgather_bytes(call, bytes)
  local all, list = call.group.communicator:allgather(bytes), {}
  for k = 1, call.size do
    list[k] = all:sub((k - 1) * #bytes + 1, k * #bytes)
  end
  return list
end

---A few items from each rank whose part is not empty.
---@param call gpuprim.mpi.Call
---@param items gpuprim.View as many on every rank
---@param ranks? integer only those of the ranks below this
---@return gpuprim.View
function messages.allgather_items(call, items, ranks)
  local all, kept = messages.allgather_bytes(call, items:bytes()), {}
  for k = 1, ranks or call.size do
    kept[#kept + 1] = call.lengths[k] > 0 and all[k] or nil
  end
  return gp.buffer(items.type, table.concat(kept))
end

return messages
