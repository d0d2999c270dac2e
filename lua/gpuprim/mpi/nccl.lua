-- Whether NCCL can move a world's buffers, and the link by which it does.
local gp = require "gpuprim.core" --[[@as gpuprim]]
local internal = require "gpuprim.internal"
local messages = require "gpuprim.mpi.messages"

local nccl = {}

local ID_BYTES, PLACE_BYTES = 128, 256

---@alias gpuprim.mpi.Link { device: gpuprim.Device, handle: userdata }

---Whether this rank sees no reason against it. A link serves only the GPU that it was made for.
---@param group gpuprim.mpi.Group
---@return boolean
function nccl.may_serve(group)
  local device, link = gp.device(), group.link
  return group.size > 1 and device.kind == "cuda" and link ~= false
    and (not link or link.device == device)
end

---NCCL refuses two ranks on one GPU, and may then leave the other ranks waiting.
---@param call gpuprim.mpi.Call
---@return boolean
local function has_each_a_gpu(call)
  local address, blank = internal.nccl_address(), (" "):rep(PLACE_BYTES)
  local machine = os.getenv "NCCL_HOSTID" or call.group.machine
  local place = address and ("%d on %s"):format(address, machine) or ""
  local is_taken = { [blank] = true }
  for _, other in ipairs(messages.allgather_bytes(call, (place .. blank):sub(1, PLACE_BYTES))) do
    if is_taken[other] then
      return false
    end
    is_taken[other] = true
  end
  return true
end

---Makes the link when it is first needed. If that fails, later calls do without it.
---@param call gpuprim.mpi.Call
---@return gpuprim.mpi.Link?
function nccl.link(call)
  local group = call.group
  if call.may_use_nccl and group.link == nil then
    group.link = false
    if has_each_a_gpu(call) then
      local id = messages.allgather_bytes(call, call.rank == 0 and internal.nccl_id()
        or ("\0"):rep(ID_BYTES))[1]
      local link = { device = gp.device() }
      group.communicator:agree()
      link.handle = internal.nccl_connect(id, call.rank, call.size)
      group.communicator:agree()
      group.link = link
    end
  end
  return call.may_use_nccl and group.link or nil
end

return nccl
