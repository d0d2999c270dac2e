-- What each primitive should give, in the plainest Lua. Operators, predicates and orders are Lua
-- functions here, and positions count from 1.
local arrays = require "spec.support.arrays"

local reference = {}

local function ascending(a, b)
  return a < b
end

--- Built-in equality: NaN equals itself, and structs compare by field.
function reference.equal(a, b)
  if type(a) ~= "table" then
    return a == b or (a ~= a and b ~= b)
  end
  for name, field in pairs(a) do
    if not reference.equal(field, b[name]) then
      return false
    end
  end
  return true
end

function reference.reversed(less)
  less = less or ascending
  return function(a, b) return less(b, a) end
end

-- Reductions and scans ---------------------------------------------------------------------------

local function extend(total, item, op)
  if total == nil then
    return item
  end
  return op(total, item)
end

function reference.reduce(items, op, init)
  local total = init
  for _, item in ipairs(items) do
    total = extend(total, item, op)
  end
  return total
end

--- `options` may hold `init` and `exclusive`.
function reference.scan(items, op, options)
  options = options or {}
  local results, total = {}, options.init
  for k, item in ipairs(items) do
    results[k] = total
    total = extend(total, item, op)
    if not options.exclusive then
      results[k] = total
    end
  end
  return results
end

function reference.adjacent_difference(items, op)
  return arrays.map(items, function(item, k) return extend(items[k - 1], item, op) end)
end

--- The first position that no other comes before, and its item.
function reference.argmin(items, less)
  local best = #items > 0 and 1 or nil
  for k = 2, #items do
    if (less or ascending)(items[k], items[best]) then
      best = k
    end
  end
  return best, items[best]
end

function reference.find(items, predicate)
  for k, item in ipairs(items) do
    if predicate(item) then
      return k, item
    end
  end
  return nil
end

--- Counts in `bins` even, half-open bins from `low` to `high`. Exact while the products fit.
function reference.histogram(items, bins, low, high)
  local counts = arrays.filled(bins, 0)
  for _, item in ipairs(items) do
    if item >= low and item < high then
      local bin = (item - low) * bins // (high - low) + 1
      counts[bin] = counts[bin] + 1
    end
  end
  return counts
end

function reference.histogram_by_edges(items, edges)
  local counts = arrays.filled(#edges - 1, 0)
  for _, after in ipairs(reference.upper_bound(edges, items)) do
    if counts[after - 1] then
      counts[after - 1] = counts[after - 1] + 1
    end
  end
  return counts
end

-- Choosing ---------------------------------------------------------------------------------------

--- One array for each predicate, then one for the rest. Predicates get an item and its position.
function reference.partition(items, ...)
  local predicates = { ... }
  local parts = arrays.build(#predicates + 1, function() return {} end)
  for k, item in ipairs(items) do
    local part = 1
    while predicates[part] and not predicates[part](item, k) do
      part = part + 1
    end
    table.insert(parts[part], item)
  end
  return table.unpack(parts)
end

function reference.select(items, predicate)
  return (reference.partition(items, predicate))
end

-- Order ------------------------------------------------------------------------------------------

local function merge_runs(keys, less, from, into, first, middle, last)
  local left, right = first, middle + 1
  for k = first, last do
    if right > last or (left <= middle and not less(keys[from[right]], keys[from[left]])) then
      into[k], left = from[left], left + 1
    else
      into[k], right = from[right], right + 1
    end
  end
end

--- A merge sort, because `table.sort` is not stable.
function reference.argsort(keys, less)
  local n, width = #keys, 1
  local from, into = arrays.positions(n), {}
  while width < n do
    for first = 1, n, 2 * width do
      local middle, last = math.min(first + width - 1, n), math.min(first + 2 * width - 1, n)
      merge_runs(keys, less or ascending, from, into, first, middle, last)
    end
    from, into, width = into, from, 2 * width
  end
  return from
end

function reference.sort(items, less)
  return arrays.gather(items, reference.argsort(items, less))
end

function reference.sort_by_key(keys, values, less)
  local order = reference.argsort(keys, less)
  return arrays.gather(keys, order), arrays.gather(values, order)
end

function reference.merge(a, b, less)
  return reference.sort(arrays.join(a, b), less)
end

function reference.merge_by_key(keys_a, values_a, keys_b, values_b, less)
  return reference.sort_by_key(arrays.join(keys_a, keys_b), arrays.join(values_a, values_b), less)
end

--- The `k` items that come first by `better`, and their positions.
function reference.topk(items, k, better)
  local positions = arrays.slice(reference.argsort(items, better), 1, math.min(k, #items))
  return arrays.gather(items, positions), positions
end

local function search(sorted, needles, goes_after)
  return arrays.map(needles, function(needle)
    local low, high = 1, #sorted + 1
    while low < high do
      local middle = (low + high) // 2
      if goes_after(needle, sorted[middle]) then
        low = middle + 1
      else
        high = middle
      end
    end
    return low
  end)
end

function reference.lower_bound(sorted, needles, less)
  return search(sorted, needles, reference.reversed(less))
end

function reference.upper_bound(sorted, needles, less)
  less = less or ascending
  return search(sorted, needles, function(needle, item) return not less(needle, item) end)
end

-- Segments ---------------------------------------------------------------------------------------

function reference.map_segments(items, offsets, transform)
  return arrays.build(#offsets - 1, function(k)
    return transform(arrays.slice(items, offsets[k] + 1, offsets[k + 1]))
  end)
end

local function rewrite_segments(items, offsets, transform)
  local result = arrays.slice(items, 1)
  for k, segment in ipairs(reference.map_segments(items, offsets, transform)) do
    table.move(segment, 1, #segment, offsets[k] + 1, result)
  end
  return result
end

function reference.segmented_reduce(items, offsets, op, init)
  return reference.map_segments(items, offsets, function(part)
    return reference.reduce(part, op, init)
  end)
end

function reference.segmented_scan(items, offsets, op, options)
  return rewrite_segments(items, offsets, function(part)
    return reference.scan(part, op, options)
  end)
end

--- The sorted keys, and `values` in the same order if they are given.
function reference.segmented_sort(keys, offsets, less, values)
  local order = rewrite_segments(arrays.positions(#keys), offsets, function(positions)
    return arrays.gather(positions, reference.argsort(arrays.gather(keys, positions), less))
  end)
  return arrays.gather(keys, order), values and arrays.gather(values, order)
end

--- The items, their positions within the whole, and the offsets of each segment's among those.
function reference.segmented_topk(items, offsets, k, better)
  local positions, starts = {}, { 0 }
  for segment = 1, #offsets - 1 do
    local part = arrays.slice(items, offsets[segment] + 1, offsets[segment + 1])
    for _, position in ipairs(select(2, reference.topk(part, k, better))) do
      table.insert(positions, offsets[segment] + position)
    end
    starts[segment + 1] = #positions
  end
  return arrays.gather(items, positions), positions, starts
end

-- Runs of equal keys -----------------------------------------------------------------------------

function reference.run_offsets(keys, equal)
  local offsets = { 0 }
  for k = 1, #keys do
    if k == #keys or not (equal or reference.equal)(keys[k], keys[k + 1]) then
      offsets[#offsets + 1] = k
    end
  end
  return offsets
end

local function firsts(items, offsets)
  return arrays.build(#offsets - 1, function(k) return items[offsets[k] + 1] end)
end

function reference.unique(items, equal)
  return firsts(items, reference.run_offsets(items, equal))
end

function reference.unique_by_key(keys, values, equal)
  local offsets = reference.run_offsets(keys, equal)
  return firsts(keys, offsets), firsts(values, offsets)
end

function reference.run_lengths(items, equal)
  local offsets = reference.run_offsets(items, equal)
  return firsts(items, offsets), reference.map_segments(items, offsets, rawlen)
end

--- `options` may hold `equal` and `init`.
function reference.reduce_by_key(keys, values, op, options)
  options = options or {}
  local offsets = reference.run_offsets(keys, options.equal)
  return firsts(keys, offsets), reference.segmented_reduce(values, offsets, op, options.init)
end

--- `options` may hold `equal`, `init` and `exclusive`.
function reference.scan_by_key(keys, values, op, options)
  local offsets = reference.run_offsets(keys, options and options.equal)
  return reference.segmented_scan(values, offsets, op, options)
end

-- Expansions, joins and sets ---------------------------------------------------------------------

--- The positions, and the ranks.
function reference.expand(counts)
  local owners, ranks = {}, {}
  for owner, count in ipairs(counts) do
    for rank = 1, count do
      owners[#owners + 1], ranks[#ranks + 1] = owner, rank
    end
  end
  return owners, ranks
end

function reference.flat_map(items, op)
  local results = {}
  for k, item in ipairs(items) do
    op(item, k, function(result) results[#results + 1] = result end)
  end
  return results
end

function reference.inner_join(a, sorted, less)
  local left, right = {}, {}
  local ends = reference.upper_bound(sorted, a, less)
  for k, first in ipairs(reference.lower_bound(sorted, a, less)) do
    for at = first, ends[k] - 1 do
      left[#left + 1], right[#right + 1] = k, at
    end
  end
  return left, right
end

function reference.contains(sorted, needles, less)
  local ends = reference.upper_bound(sorted, needles, less)
  return arrays.map(reference.lower_bound(sorted, needles, less), function(first, k)
    return first < ends[k]
  end)
end

-- Walks both as C++'s set operations do. It keeps what only `a` has, only `b`, or both.
local function set_operation(only_a, only_b, both)
  return function(a, b, less)
    less = less or ascending
    local results, i, j = {}, 1, 1
    while i <= #a or j <= #b do
      if j > #b or i <= #a and less(a[i], b[j]) then
        results[#results + 1], i = only_a and a[i] or nil, i + 1
      elseif i > #a or less(b[j], a[i]) then
        results[#results + 1], j = only_b and b[j] or nil, j + 1
      else
        results[#results + 1], i, j = both and a[i] or nil, i + 1, j + 1
      end
    end
    return results
  end
end

reference.union = set_operation(true, true, true)
reference.intersection = set_operation(false, false, true)
reference.difference = set_operation(true, false, false)
reference.symmetric_difference = set_operation(true, true, false)

-- Statistics -------------------------------------------------------------------------------------

function reference.mean(items)
  return reference.reduce(items, function(a, b) return a + b end, 0.0) / #items
end

--- In two passes, where the second also corrects the mean.
function reference.variance(items, ddof)
  local mean, sum, squares = reference.mean(items), 0.0, 0.0
  for _, item in ipairs(items) do
    sum, squares = sum + (item - mean), squares + (item - mean) ^ 2
  end
  return #items > (ddof or 0) and (squares - sum ^ 2 / #items) / (#items - (ddof or 0)) or 0 / 0
end

function reference.quantile(items, q)
  if #items == 0 or reference.find(items, function(item) return item ~= item end) then
    return 0 / 0
  end
  local sorted, place = reference.sort(items), q * (#items - 1)
  local low, high = sorted[math.floor(place) + 1], sorted[math.ceil(place) + 1]
  return low + (high - low) * (place % 1 + 0.0)
end

return reference
