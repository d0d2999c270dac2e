-- A total for each segment of the whole array. A rank has a partial for each segment that has items
-- in its part. In rank order, those of one segment are neighbours, and so are segments again.
local gp = require "gpuprim.core" --[[@as gpuprim]]
local calls = require "gpuprim.mpi.calls"
local errors = require "gpuprim.errors"
local internal = require "gpuprim.internal"
local messages = require "gpuprim.mpi.messages"
local transport = require "gpuprim.mpi.transport"

local segments = {}

---@param offsets any the option
---@param total integer
---@return gpuprim.View offsets a buffer of i64
local function take_offsets(offsets, total)
  if type(offsets) == "number" then
    local size = math.min(errors.check_whole(offsets, "a segment's length", 1), total + 1)
    return gp.range(0, math.ceil(total / size)):map { "min(x * size, n)", size = size, n = total }
      :copy()
  end
  offsets = type(offsets) == "table" and gp.buffer("i64", offsets) or offsets
  errors.check_readable(offsets)
  if not calls.is_integer(offsets.type) then
    errors.refuse("offsets must be integers, not %s", offsets.type.name)
  elseif #offsets == 0 then
    errors.refuse "offsets are empty; even with no segments they hold the end, as in { 0 }"
  end
  offsets = offsets:slice(1, #offsets):copy { type = "i64" }
  local position, offset = offsets:find { "x < (i > 0 ? all[i - 1] : 0) || x > n", all = offsets,
    n = total }
  if position then
    errors.refuse("offset %d is %s, but offsets must rise from 0 to the whole length, %d", position,
      tostring(offset), total)
  end
  return offsets
end

---@param call gpuprim.mpi.Call
---@param x gpuprim.View
---@param op string
---@param options table with `offsets`
---@return gpuprim.View
function segments.totals(call, x, op, options)
  local offsets = take_offsets(options.offsets, call.total)
  local count = #offsets - 1
  local within = offsets:map { "clamp(x - start, 0, n)", start = call.start, n = #x }:copy()
  local present = gp.range(0, count - 1):select { "within[x] < within[x + 1]", within = within }
  options.offsets = within:unique()
  local partials = internal.partials(x, op, options)

  local lengths = {}
  for k, row in ipairs(messages.allgather_numbers(call, { #present })) do
    lengths[k] = row[1]
  end
  options.offsets = transport.gather(call, present, lengths)
    :lower_bound(gp.range(0, count), { base = 0 })
  return internal.reduce_partials(transport.gather(call, partials, lengths), x, op, options)
end

return segments
