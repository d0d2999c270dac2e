-- The calls that only move items.
local gp = require "gpuprim.core" --[[@as gpuprim]]
local calls = require "gpuprim.mpi.calls"
local errors = require "gpuprim.errors"
local transport = require "gpuprim.mpi.transport"

local moves = {}

---@param call gpuprim.mpi.Call
---@param ranks any
---@return gpuprim.View
local function take_ranks(call, ranks)
  ranks = call:take_column(type(ranks) == "table" and gp.buffer("i64", ranks) or ranks, "ranks")
  if not calls.is_integer(ranks.type) then
    errors.refuse("ranks must be integers, not %s", ranks.type.name)
  end
  return ranks
end

---@param call gpuprim.mpi.Call
function moves.exchange(call, x, ranks, extra)
  calls.check_no_more(extra)
  x = call:take_part(x, ranks)
  ranks = take_ranks(call, ranks)
  local sent, valid = ranks:histogram { bins = call.size, range = { 0, call.size } }:totable(), 0
  for _, count in ipairs(sent) do
    valid = valid + count
  end
  if valid < #x then
    local position, rank = ranks:find { "i64(x) < 0 || i64(x) >= size", size = call.size }
    errors.refuse("item %d is to go to rank %s, but the ranks are 0 to %d", position,
      tostring(rank), call.size - 1)
  end
  return transport.move(call, x:sort { by = ranks }, transport.plan(call, sent))
end

---@param call gpuprim.mpi.Call
function moves.gather(call, x, root, extra)
  calls.check_no_more(extra)
  root = errors.check_whole(root == nil and 0 or root, "root", 0)
  if root >= call.size then
    errors.refuse("root is %s, but the ranks are 0 to %d", root, call.size - 1)
  end
  x = call:take_part(x)
  local whole = transport.gather(call, x, call.lengths, root)
  return root == call.rank and whole or nil
end

---@param call gpuprim.mpi.Call
function moves.allgather(call, x, extra)
  calls.check_no_more(extra)
  x = call:take_part(x)
  return transport.gather(call, x, call.lengths)
end

-- Every call ends by waiting for its own work, and then for the other ranks.
function moves.barrier(_, extra) calls.check_no_more(extra) end

return moves
