-- Moves items between ranks: from GPU to GPU by NCCL, or else by MPI through the host.
local gp = require "gpuprim.core" --[[@as gpuprim]]
local messages = require "gpuprim.mpi.messages"
local nccl = require "gpuprim.mpi.nccl"

local transport = {}

---Each list has an entry for each rank.
---@class (private) gpuprim.mpi.Plan
---@field sent integer[] how many items go to it
---@field received integer[] how many come from it
---@field sends_all? boolean each that gets any gets the same items; or else each gets the next

---Tells each rank how many items it is to get.
---@param call gpuprim.mpi.Call
---@param sent integer[]
---@return gpuprim.mpi.Plan
function transport.plan(call, sent)
  local rows, received = {}, {}
  for k, count in ipairs(sent) do
    rows[k] = { count }
  end
  for k, row in ipairs(messages.alltoall_numbers(call, rows)) do
    received[k] = row[1]
  end
  return { sent = sent, received = received }
end

---@param plan gpuprim.mpi.Plan
---@param size integer of an item
---@return gpuprim.View routes as plugin/base/route.h has them
---@return integer length of what is received
local function routes_of(plan, size)
  local numbers, sent_at, received_at = {}, 0, 0
  for k, sent in ipairs(plan.sent) do
    for _, count in ipairs { sent_at, sent, received_at, plan.received[k] } do
      numbers[#numbers + 1] = count * size
    end
    sent_at, received_at = plan.sends_all and 0 or sent_at + sent, received_at + plan.received[k]
  end
  return gp.buffer("i64", numbers, { device = "cpu" }), received_at
end

---Copies a buffer of ours to a device, unless it is there, and frees the original.
local function moved(buffer, device)
  if buffer.device.name == device then
    return buffer
  end
  local copy = buffer:copy { device = device }
  buffer:free()
  return copy
end

---Gives a new buffer of the items that come here, by sender and then in order. Each copy is freed
---as soon as the next is made, so that at most two exist at once.
---@param call gpuprim.mpi.Call
---@param x gpuprim.View which is freed: give a slice of one that is to stay
---@param plan gpuprim.mpi.Plan
---@return gpuprim.View
function transport.move(call, x, plan)
  local link, device = nccl.link(call), gp.device().name
  local medium = link and device or "cpu"
  local routes, length = routes_of(plan, x.type.size)
  local sent = moved(getmetatable(x).kind_of(x) == "buffer" and x or x:copy(), medium)
  local received = gp.empty(sent.type, length, { device = medium })
  local from, to, table_of_routes = sent:pointer(), received:pointer(), routes:pointer()
  if link then
    call:agree()
    nccl.exchange(link, from, to, table_of_routes)
  else
    call.group.communicator:exchange(from, to, table_of_routes)
  end
  routes:free()
  sent:free()
  return moved(received, device)
end

---@param call gpuprim.mpi.Call
---@param x gpuprim.View which is freed
---@param lengths integer[] of each rank's `x`
---@param root? integer the only rank to get them; by default all do
---@return gpuprim.View
function transport.gather(call, x, lengths, root)
  local plan = { sent = {}, received = {}, sends_all = true }
  for k, length in ipairs(lengths) do
    plan.sent[k] = (root or k - 1) == k - 1 and #x or 0
    plan.received[k] = (root or call.rank) == call.rank and length or 0
  end
  return transport.move(call, x, plan)
end

return transport
