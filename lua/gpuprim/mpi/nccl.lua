-- Whether NCCL can move a world's buffers, and the link by which it does.
local gp = require "gpuprim.core" --[[@as gpuprim]]
local internal = require "gpuprim.internal"
local messages = require "gpuprim.mpi.messages"

local nccl = {}

local ID_BYTES, PLACE_BYTES = 128, 256
local NO_ID = ("\0"):rep(ID_BYTES)

---@alias gpuprim.mpi.Link { id: string, device: gpuprim.Device, handle: userdata, works: boolean }

---NCCL's memory for a link is never given back, so worlds of the same ranks share one.
---@type table<string, gpuprim.mpi.Link>
local links = {}

---Whether this rank sees no reason against it. A link serves only the GPU that it was made for.
---@param group gpuprim.mpi.Group
---@return boolean
function nccl.may_serve(group)
  local device, link = gp.device(), group.link
  return group.size > 1 and device.kind == "cuda" and link ~= false
    and (not link or link.works and link.device == device)
end

---NCCL refuses two ranks on one GPU, and may then leave the other ranks waiting.
---@param call gpuprim.mpi.Call
---@return string? places of all ranks' GPUs, if each has its own
local function own_gpus(call)
  local address, blank = internal.nccl_address(), (" "):rep(PLACE_BYTES)
  local machine = os.getenv "NCCL_HOSTID" or call.group.machine
  local place = address and ("%d on %s"):format(address, machine) or ""
  local places = messages.allgather_bytes(call, (place .. blank):sub(1, PLACE_BYTES))
  local is_taken = { [blank] = true }
  for _, other in ipairs(places) do
    if is_taken[other] then
      return nil
    end
    is_taken[other] = true
  end
  return table.concat(places)
end

---@param call gpuprim.mpi.Call
---@param link? gpuprim.mpi.Link
---@return gpuprim.mpi.Link? link if every rank has its end of it
local function held_by_all(call, link)
  local id = link and link.works and link.id or NO_ID
  for _, other in ipairs(messages.allgather_bytes(call, id)) do
    if other ~= id or other == NO_ID then
      return nil
    end
  end
  return link
end

---@param call gpuprim.mpi.Call
---@return gpuprim.mpi.Link
local function connect(call)
  local id = messages.allgather_bytes(call, call.rank == 0 and internal.nccl_id() or NO_ID)[1]
  local link = { id = id, device = gp.device(), works = true }
  call.group.communicator:agree()
  link.handle = internal.nccl_connect(id, call.rank, call.size)
  call.group.communicator:agree()
  return link
end

---Makes the link when it is first needed. If NCCL fails at that, later calls do without it.
---@param call gpuprim.mpi.Call
---@return gpuprim.mpi.Link?
function nccl.link(call)
  local group = call.group
  if call.may_use_nccl and group.link == nil then
    local places = own_gpus(call)
    group.link = false
    if places then
      local key = call.rank .. " among " .. places
      links[key] = held_by_all(call, links[key]) or connect(call)
      group.link = links[key]
    end
  end
  return call.may_use_nccl and group.link or nil
end

---NCCL connects two ranks only when they first exchange, and a link that has failed stays broken.
---@param link gpuprim.mpi.Link
---@param ... lightuserdata from where, to where, and the routes
function nccl.exchange(link, ...)
  link.works = false
  internal.nccl_exchange(link.handle, ...)
  gp.sync()
  link.works = true
end

return nccl
