-- A stable sort with exact splitting, in which each item moves between ranks once:
--
-- 1. Each rank sorts its part.
-- 2. The ranks find where to cut the parts, so that each gets as many items as it gave.
-- 3. They exchange the pieces.
-- 4. Each sorts what it got. The pieces lie in rank order, so equal items stay in order. On a GPU
--    one sort is quicker than a round of merges for each doubling of the ranks.
local calls = require "gpuprim.mpi.calls"
local errors = require "gpuprim.errors"
local signature = require "gpuprim.mpi.signature"
local splitting = require "gpuprim.mpi.splitting"
local transport = require "gpuprim.mpi.transport"

local sorts = {}

local SORTING = { "out", "less", "descending", "by", "bits" }

---What moves together: `x`, then each view in the option `by`, then any values.
---@alias gpuprim.mpi.Columns gpuprim.View[]

---@param options table
---@return any[]
local function list_by(options)
  return type(options.by) == "table" and options.by or { options.by }
end

---The options for a plain sort of these columns.
---@param columns gpuprim.mpi.Columns
---@param options table
---@return table
local function ordering(columns, options)
  local by, next_column = {}, 2
  for k, key in ipairs(list_by(options)) do
    by[k] = signature.is_view(key) and columns[next_column] or key
    next_column = next_column + (signature.is_view(key) and 1 or 0)
  end
  return { less = options.less, descending = options.descending, bits = options.bits,
    by = type(options.by) == "table" and by or by[1] }
end

---@param columns gpuprim.mpi.Columns
---@param key_columns integer how many of them decide the order
---@param options table
---@return gpuprim.mpi.Columns
local function sorted_copies(columns, key_columns, options)
  local x, order = columns[1], ordering(columns, options)
  if key_columns == 1 then
    return columns[2] and { x:sort_by_key(columns[2], order) } or { x:sort(order) }
  end
  order.type = #x < 2 ^ 32 and "u32" or "i64"
  local positions, copies = x:argsort(order), {}
  for k, column in ipairs(columns) do
    copies[k] = column:gather(positions):copy()
  end
  positions:free()
  return copies
end

---@param call gpuprim.mpi.Call
---@param values? gpuprim.View
local function sort(call, x, values, options)
  local outs = calls.outs(options, values and 2 or 1)
  local columns = { call:take_part(x, values, list_by(options)[1], outs[1]) }
  for _, key in ipairs(list_by(options)) do
    columns[#columns + 1] = signature.is_view(key) and call:take_column(key, "by") or nil
  end
  local key_columns = #columns
  columns[#columns + 1] = values and call:take_column(values, "values")

  columns = sorted_copies(columns, key_columns, options)
  local plan = transport.plan(call, splitting.pieces(call, function(positions, sampling)
    local samples = {}
    for k = 1, key_columns do
      samples[k] = transport.move(call, columns[k]:gather(positions), sampling)
    end
    local order = ordering(samples, options)
    order.base = 0
    return samples[1]:argsort(order)
  end))
  for k, column in ipairs(columns) do
    columns[k] = transport.move(call, column, plan)
  end

  local order, results = ordering(columns, options), { columns[1], values and columns[#columns] }
  order.out = values and results or results[1]
  if values then
    results[1]:sort_by_key(results[2], order)
  else
    results[1]:sort(order)
  end
  for k = 2, key_columns do
    columns[k]:free()
  end
  return call:deliver(results, options)
end

---@param call gpuprim.mpi.Call
function sorts.sort(call, x, options, extra)
  calls.check_no_more(extra)
  return sort(call, x, nil, errors.check_options(options, SORTING))
end

---@param call gpuprim.mpi.Call
function sorts.sort_by_key(call, keys, values, options, extra)
  calls.check_no_more(extra)
  errors.check_readable(values)
  return sort(call, keys, values, errors.check_options(options, SORTING))
end

return sorts
