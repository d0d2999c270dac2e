-- The calls over runs of equal keys. A run that spans ranks belongs to the first of them.
local gp = require "gpuprim.core" --[[@as gpuprim]]
local calls = require "gpuprim.mpi.calls"
local errors = require "gpuprim.errors"
local internal = require "gpuprim.internal"
local messages = require "gpuprim.mpi.messages"
local signature = require "gpuprim.mpi.signature"

local runs = {}

local UNIQUE = { "out", "count", "needed", "equal" }
local BY_KEY = { "out", "count", "needed", "equal", "type", "init", "exact" }

---Whether this part's first key goes on with a run from an earlier rank.
---@param call gpuprim.mpi.Call
---@param keys gpuprim.View
---@param equal? gpuprim.Operator
---@return boolean
local function continues_run(call, keys, equal)
  local last = #keys > 0 and keys:slice(-1) or gp.buffer(keys.type, 1)
  local earlier = messages.allgather_items(call, last, call.rank)
  if #keys == 0 or #earlier == 0 then
    return false
  end
  local neighbours = gp.buffer(keys.type, earlier:slice(-1):bytes() .. keys:slice(1, 1):bytes())
  return #neighbours:unique { equal = equal } == 1
end

---@param call gpuprim.mpi.Call
function runs.unique(call, x, options, extra)
  calls.check_no_more(extra)
  options = errors.check_options(options, UNIQUE)
  x = call:take_part(x, options.out, options.count)
  local firsts = x:unique { equal = options.equal }
  return call:deliver({ continues_run(call, x, options.equal) and firsts:slice(2) or firsts },
    options)
end

---@param keys gpuprim.View
---@param equal? gpuprim.Operator
---@return integer first_run how many items it has
---@return integer before_last_run
local function outer_runs(keys, equal)
  local offsets = keys:run_offsets { equal = equal }
  local first_run, before_last_run = offsets[2] or 0, offsets[#offsets - 1] or 0
  offsets:free()
  return first_run, before_last_run
end

---The partials with which later ranks go on with this part's last run.
---@param call gpuprim.mpi.Call
---@param head gpuprim.View the partial of this part's first run
---@param continues boolean whether that run comes from an earlier rank
---@param is_one_run boolean
---@return string bytes
local function later_partials(call, head, continues, is_one_run)
  local flags = string.char(continues and 1 or 0, is_one_run and 1 or 0)
  local heads, partials = messages.allgather_bytes(call, flags .. head:bytes()), {}
  for k = call.rank + 2, call.size do
    if call.lengths[k] > 0 then
      local goes_on, passes_through = heads[k]:byte(1) == 1, heads[k]:byte(2) == 1
      partials[#partials + 1] = goes_on and heads[k]:sub(#flags + 1) or nil
      if not (goes_on and passes_through) then
        break
      end
    end
  end
  return table.concat(partials)
end

---@param call gpuprim.mpi.Call
function runs.reduce_by_key(call, keys, values, ...)
  local op, options = calls.operator_and_options(BY_KEY, ...)
  local outs, equal = calls.outs(options, 2), options.equal
  keys = call:take_part(keys, values, outs[1], outs[2], options.count)
  values = call:take_column(values, "values")
  local folding = { init = options.init, exact = options.exact,
    type = options.type or signature.is_view(outs[2]) and outs[2].type or nil }

  local continues = continues_run(call, keys, equal)
  local first_run, before_last_run = outer_runs(keys, equal)
  local head = internal.partials(values:slice(1, continues and first_run or 0), op, folding)
  local later = later_partials(call, head, continues, first_run == #keys)

  local firsts, totals = keys:reduce_by_key(values, op,
    { equal = equal, init = folding.init, exact = folding.exact, type = folding.type })
  if #keys > 0 and later ~= "" then
    local tail = internal.partials(values:slice(before_last_run + 1), op, folding)
    local partials = gp.buffer(tail.type, tail:bytes() .. later)
    totals:slice(-1):set(internal.reduce_partials(partials, values, op, folding):bytes())
  end
  return call:deliver(continues and { firsts:slice(2), totals:slice(2) } or { firsts, totals },
    options)
end

return runs
