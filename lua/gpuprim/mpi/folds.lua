-- Reductions, scans and histograms. Each rank folds its part to a partial, all ranks share those,
-- and each folds the ones that it needs in rank order. So operands are never swapped, and every
-- rank gets the same bits.
local gp = require "gpuprim.core" --[[@as gpuprim]]
local calls = require "gpuprim.mpi.calls"
local errors = require "gpuprim.errors"
local internal = require "gpuprim.internal"
local messages = require "gpuprim.mpi.messages"
local segments = require "gpuprim.mpi.segments"
local signature = require "gpuprim.mpi.signature"

local folds = {}

local FOLDING = { "out", "type", "init", "exact" }
local TOTALLING = { "out", "type", "init", "exact", "offsets" }
local SCANNING = { "out", "type", "init", "exact", "exclusive" }
local BINNING = { "out", "bins", "range", "edges", "weights" }

---@param call gpuprim.mpi.Call
---@param x gpuprim.View
local function total(call, x, op, options)
  if options.offsets ~= nil then
    return segments.totals(call, x, op, options)
  elseif call.total == 0 then
    return x:reduce(op, options)
  end
  local partials = messages.allgather_items(call, internal.partials(x, op, options))
  local result = internal.reduce_partials(partials, x, op, options)
  return options.out or result[1]
end

---@param call gpuprim.mpi.Call
function folds.reduce(call, x, ...)
  local op, options = calls.operator_and_options(FOLDING, ...)
  return total(call, call:take_part(x, options.out), op, options)
end

for _, name in ipairs { "sum", "min", "max" } do
  ---@param call gpuprim.mpi.Call
  folds[name] = function(call, x, options, extra)
    calls.check_no_more(extra)
    options = errors.check_options(options, TOTALLING)
    return total(call, call:take_part(x, options.out, options.offsets), name, options)
  end
end

---@param count_type? gpuprim.TypeName
---@param most number
local function check_room_to_count(count_type, most)
  local found = count_type and gp.empty(count_type, 0).type
  if found and calls.is_integer(found) and not pcall(found --[[@as function]], most) then
    errors.refuse("%s cannot hold a count of %.0f; use a wider type", found.name, most)
  end
end

---@param call gpuprim.mpi.Call
function folds.count(call, x, ...)
  local test, options = calls.operator_and_options(TOTALLING, ...)
  x = call:take_part(x, options.out, options.offsets)
  local most = call.total + (type(options.init) == "number" and options.init or 0)
  check_room_to_count(options.type, most)
  check_room_to_count(signature.is_view(options.out) and options.out.type or nil, most)

  -- A test sees an item's offset in the whole array. What comes before this part is never read.
  local placed = test and x:gather(gp.range(1 - call.start, #x)) or x
  local passes = placed:map(test or "x != 0", "bool"):slice(#placed - #x + 1, #placed)
  return total(call, passes, "sum", options)
end

---@param call gpuprim.mpi.Call
function folds.scan(call, x, ...)
  local op, options = calls.operator_and_options(SCANNING, ...)
  x = call:take_part(x, options.out)
  options.out = options.out ~= nil and calls.room_in(options.out, #x) or nil
  local earlier = messages.allgather_items(call, internal.scan_partial(x, op, options), call.rank)
  return internal.scan_after(earlier, x, op, options)
end

---The least and the greatest finite item of each part.
---@param call gpuprim.mpi.Call
---@param x gpuprim.View
local function span_of(call, x)
  local ends = gp.buffer(x.type, 2)
  for k, order in ipairs(x.type.fields and {} or { "b < a", "b > a" }) do
    x:reduce(("!isfinite(a) || (isfinite(b) && %s) ? b : a"):format(order),
      { out = ends:slice(k, k) })
  end
  return messages.allgather_items(call, ends)
end

---A Lua array gives integer sums if it holds only integers, and that must be so on all ranks.
---@param call gpuprim.mpi.Call
---@param weights number[]
local function upload_weights(call, weights)
  local are_integers, kind = 1, rawget(math, "type")
  for _, weight in ipairs(weights) do
    local is_float = type(weight) == "number"
      and (weight % 1 ~= 0 or kind and kind(weight) == "float")
    are_integers = is_float and 0 or are_integers
  end
  for _, row in ipairs(messages.allgather_numbers(call, { are_integers })) do
    are_integers = math.min(are_integers, row[1])
  end
  return gp.buffer(are_integers == 1 and "i64" or "f64", weights)
end

---@param call gpuprim.mpi.Call
function folds.histogram(call, x, options, extra)
  calls.check_no_more(extra)
  options = errors.check_options(options, BINNING)
  local out, weights = options.out, options.weights
  x = call:take_part(x, out, weights, options.edges)
  if weights ~= nil then
    weights = type(weights) == "table" and upload_weights(call, weights) or weights
    options.weights = call:take_column(weights, "weights")
  elseif signature.is_view(out) then
    check_room_to_count(out.type, call.total)
  end

  options.out = nil
  local span = options.range == nil and options.edges == nil and span_of(call, x) or x
  local own = internal.histogram_over(span, x, options)
  local sums = gp.buffer(own.type, own:bytes(), { device = "cpu" })
  call.group.communicator:add(sums:pointer(), #sums, sums.type == gp.f64)
  return call:deliver({ own:slice(1, #sums):set(sums:bytes()) }, { out = out })
end

return folds
