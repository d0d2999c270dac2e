-- The primitives over the buffers of all MPI ranks, as if they were one array.
local required_as = ... or "gpuprim.mpi"
local gp = require(required_as:match "^(.*)%.mpi") --[[@as gpuprim]]

local is_built, core = pcall(require, "gpuprim.mpi.core")
if not is_built then
  local is_missing = tostring(core):find "module 'gpuprim.mpi.core' not found"
  error("gpuprim device error: require: gpuprim.mpi needs MPI. On Debian or Ubuntu, run "
    .. "'sudo apt-get install libopenmpi-dev openmpi-bin', and then build gpuprim again"
    .. (is_missing and "" or "\n" .. tostring(core)), 0)
end

local calls = require "gpuprim.mpi.calls"
local errors = require "gpuprim.errors"

---@class (private) gpuprim.mpi.Group what the calls know of a world
---@field rank integer
---@field size integer
---@field communicator gpuprim.mpi.Communicator
---@field local_rank integer among the ranks of its machine
---@field machine integer the lowest of those ranks
---@field link? gpuprim.mpi.Link|false nil until it is first needed; false if there can be none

---What plugin/bind/mpi.c offers. Each step but `finish` raises if any rank has failed.
---@class (private) gpuprim.mpi.Communicator
---@field begin fun(self, signature: string)
---@field agree fun(self)
---@field allgather fun(self, bytes: string): string
---@field alltoall fun(self, bytes: string): string
---@field add fun(self, numbers: lightuserdata, count: integer, are_floats: boolean)
---@field exchange fun(self, from: lightuserdata, to: lightuserdata, routes: lightuserdata)
---@field finish fun(self, is_done: boolean, problem: any): (failed_rank: integer?, string?)

local World = { __name = "gpuprim world" }
World.__index = World

---@type table<gpuprim.World, gpuprim.mpi.Group>
local groups = setmetatable({}, { __mode = "k" })

local function group_of(world)
  if not groups[world] then
    errors.refuse("expected a world, not %s; call methods with ':'", errors.describe(world))
  end
  return groups[world]
end

for _, family in ipairs { "folds", "runs", "sorts", "moves" } do
  for name, algorithm in pairs(require("gpuprim.mpi." .. family)) do
    local call_name = "world:" .. name
    World[name] = function(self, ...)
      local results = errors.run(call_name, calls.run, errors.run(call_name, group_of, self), name,
        algorithm, ...)
      return calls.unpack(results)
    end
  end
end

---@return gpuprim.Device
function World:device()
  local group, usual, gpus = errors.run("world:device", group_of, self), gp.device(), {}
  if usual.kind == "cpu" or (os.getenv "GPUPRIM_DEVICE" or ""):find ":" then
    return usual
  end
  for _, device in ipairs(gp.devices()) do
    gpus[#gpus + 1] = device.kind == "cuda" and device or nil
  end
  return gpus[group.local_rank % #gpus + 1]
end

function World:__tostring()
  local group = groups[self]
  return ("rank %d of %d%s"):format(group.rank, group.size,
    group.link and group.link.works and ", with NCCL" or "")
end

local function new_world(communicator, rank, size, local_rank, machine)
  local world = setmetatable({ rank = rank, size = size }, World)
  groups[world] = { communicator = communicator, rank = rank, size = size,
    local_rank = local_rank, machine = machine }
  return world
end

local mpi, whole_world = {}, nil

function mpi.world()
  whole_world = whole_world or errors.run("world", function() return new_world(core.world()) end)
  return whole_world
end

function mpi.wrap(handle)
  local world = errors.run("wrap", function()
    if type(handle) ~= "number" or handle % 1 ~= 0 or handle < -2 ^ 31 or handle >= 2 ^ 31 then
      errors.refuse("the handle must be the integer that MPI_Comm_c2f gives, not %s",
        type(handle) == "number" and tostring(handle) or errors.describe(handle))
    end
    return new_world(core.wrap(handle))
  end)
  return world
end

return mpi --[[@as gpuprim.MPI]]
