-- Small tools for Lua arrays.
local arrays = {}

--- { make(1), ..., make(n) }
function arrays.build(n, make)
  local result = {}
  for k = 1, n do
    result[k] = make(k)
  end
  return result
end

function arrays.filled(n, value)
  return arrays.build(n, function() return value end)
end

--- { 1, ..., n }
function arrays.positions(n)
  local result = {}
  for k = 1, n do
    result[k] = k
  end
  return result
end

--- `transform` gets each item and its position.
function arrays.map(items, transform)
  local result = {}
  for k = 1, #items do
    result[k] = transform(items[k], k)
  end
  return result
end

function arrays.slice(items, first, last)
  return table.move(items, first, last or #items, 1, {})
end

function arrays.reverse(items)
  return arrays.build(#items, function(k) return items[#items + 1 - k] end)
end

function arrays.gather(items, positions)
  local result = {}
  for k = 1, #positions do
    result[k] = items[positions[k]]
  end
  return result
end

--- The array that gives `items` when gathered at `positions`, a permutation.
function arrays.scatter(items, positions)
  local result = arrays.slice(items, 1)
  for k, position in ipairs(positions) do
    result[position] = items[k]
  end
  return result
end

function arrays.join(...)
  local result = {}
  for _, items in ipairs { ... } do
    table.move(items, 1, #items, #result + 1, result)
  end
  return result
end

return arrays
