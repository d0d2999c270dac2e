-- One call that all ranks make together: how it starts, what it knows of the parts, and how it
-- ends. plugin/bind/mpi.c says how a failure on one rank reaches the others.
local gp = require "gpuprim.core" --[[@as gpuprim]]
local errors = require "gpuprim.errors"
local messages = require "gpuprim.mpi.messages"
local nccl = require "gpuprim.mpi.nccl"
local signature = require "gpuprim.mpi.signature"

local calls = {}

local unpack = table.unpack or rawget(_G, "unpack")

---Lists here have an entry for each rank, with that of rank 0 first.
---@class (private) gpuprim.mpi.Call
---@field group gpuprim.mpi.Group
---@field rank integer
---@field size integer
---@field lengths integer[] of the parts
---@field start integer how many items the ranks before this one have
---@field total integer
---@field may_use_nccl boolean
---@field outer_device? gpuprim.Device
local Call = {}
Call.__index = Call

---Takes this rank's part of the array, and learns the lengths of the others. The call then runs on
---its device.
---@param x any
---@param ... any other arguments that may decide the device
---@return gpuprim.View x with no count
function Call:take_part(x, ...)
  errors.check_readable(x)
  self.outer_device = gp.device()
  for _, argument in pairs { x, ... } do
    -- A view that reads no buffer names the current device too.
    if signature.is_view(argument) and argument.device ~= self.outer_device then
      gp.use(argument.device)
    end
  end

  local length = #x
  local rows = messages.allgather_numbers(self, { length, nccl.may_serve(self.group) and 1 or 0 })
  self.lengths, self.total, self.may_use_nccl = {}, 0, true
  for k, row in ipairs(rows) do
    self.start = k == self.rank + 1 and self.total or self.start
    self.lengths[k], self.total = row[1], self.total + row[1]
    self.may_use_nccl = self.may_use_nccl and row[2] == 1
  end
  return x:slice(1, length)
end

---@param column any an input that has an item for each of this rank's part
---@param name string
---@return gpuprim.View column with no count
function Call:take_column(column, name)
  errors.check_readable(column)
  local length = self.lengths[self.rank + 1]
  if #column ~= length then
    errors.refuse("%s has %d items, but the part that it goes with has %d", name, #column, length)
  end
  return column:slice(1, length)
end

---Raises unless all ranks have come this far, with no async error.
function Call:agree()
  gp.sync()
  self.group.communicator:agree()
end

---@param out any
---@param length integer of the result
---@param may_be_short? boolean
---@return gpuprim.View filled the part of `out` that the result takes
function calls.room_in(out, length, may_be_short)
  if not signature.is_view(out) then
    errors.refuse("out must be a buffer or view, not %s", errors.describe(out))
  elseif #out < length and not may_be_short then
    errors.refuse("out has room for %d items, but this rank's result has %d", #out, length)
  end
  return #out <= length and out or out:slice(1, length)
end

---@param options table
---@param results integer how many the call has
---@return gpuprim.View[]
function calls.outs(options, results)
  local out = options.out
  if out ~= nil and results > 1 and (type(out) ~= "table" or #out ~= results) then
    errors.refuse("the call has %d results, so out must be a list of %d, not %s", results, results,
      errors.describe(out))
  end
  return results > 1 and out or { out }
end

---@param item_type gpuprim.Type
---@return boolean
function calls.is_integer(item_type) return item_type.name:find "^[iu]%d+$" ~= nil end

---@param counter any the option `count` or `needed`
---@param name string
---@param value integer that it is to take
local function check_counter(counter, name, value)
  if counter == nil then
    return
  elseif not (signature.is_view(counter) and #counter == 1 and calls.is_integer(counter.type)) then
    errors.refuse("%s must be a one-item integer buffer, not %s", name, errors.describe(counter))
  elseif not pcall(counter.type --[[@as function]], value) then
    errors.refuse("%s is %s, which cannot hold %d; use a wider type", name, counter.type.name,
      value)
  end
end

---Gives results of one length as the options `out`, `count` and `needed` ask. Nothing is written
---until all ranks have theirs, since `out` may be the input.
---@param results gpuprim.View[]
---@param options table
---@return gpuprim.View ...
function Call:deliver(results, options)
  local outs, count, needed = calls.outs(options, #results), options.count, options.needed
  local length = #results[1]
  local written = length
  for k = 1, #outs do
    written = math.min(written, #calls.room_in(outs[k], length, needed ~= nil))
    results[k]:slice(1, 0):copy { out = outs[k]:slice(1, 0) } -- checks the types, and compiles
  end
  check_counter(count, "count", written)
  check_counter(needed, "needed", length)
  if outs[1] then
    self:agree()
  end

  for k, result in ipairs(results) do
    results[k] = outs[k] and result:slice(1, written):copy { out = calls.room_in(outs[k], written) }
      or result
    results[k] = count and (outs[k] or result):first(count) or results[k]
  end
  if count then
    count:set { written }
  end
  if needed then
    needed:set { length }
  end
  return unpack(results)
end

---@param extra any what follows a call's last argument
function calls.check_no_more(extra)
  if extra ~= nil then
    errors.refuse("the last argument, %s, is one too many; options go last, in one table",
      errors.describe(extra))
  end
end

---Reads the end of a call's arguments: an operator, which may be left out, and then options.
---@param names string[] of the options
---@return any op
---@return table options
function calls.operator_and_options(names, op, options, extra)
  if type(op) == "table" and op[1] == nil then
    op, options, extra = nil, op, options
  end
  calls.check_no_more(extra)
  return op, errors.check_options(options, names)
end

local function pack(...) return { n = select("#", ...), ... } end

---@param results table as `calls.run` gives them
---@return any ...
function calls.unpack(results) return unpack(results, 1, results.n) end

local function attempt(call, name, algorithm, ...)
  call.group.communicator:begin(signature.of(name, ...))
  local results = pack(algorithm(call, ...))
  gp.sync()
  return results
end

---Gives the algorithm's results in a list, or raises one error on every rank.
---@param group gpuprim.mpi.Group
---@param name string
---@param algorithm fun(call: gpuprim.mpi.Call, ...): ...
---@return table
function calls.run(group, name, algorithm, ...)
  local call = setmetatable({ group = group, rank = group.rank, size = group.size }, Call)
  local is_done, outcome = pcall(attempt, call, name, algorithm, ...)
  local failed_rank, problem = group.communicator:finish(is_done, outcome)
  if call.outer_device then
    gp.use(call.outer_device)
  end
  if not problem then
    return outcome
  end
  local kind, reason = problem:match "gpuprim (%a+) error: [^:]*: (.*)"
  error(("gpuprim %s error: call: on rank %d: %s"):format(
    kind or problem == "not enough memory" and "memory" or "state", failed_rank, reason or problem),
    0)
end

return calls
