-- A kind is an item type with all that a primitive needs to work on it: a way to draw items, and
-- operators, each as `source` for the device and as `lua` for the reference.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local numbers = require "spec.support.numbers"

local kinds = {}

-- An integer's two halves are the m and c of the map v -> m * v + c. Composing such maps is
-- associative but not commutative, and with m made odd every item leaves a trace in the result.
local COMPOSE = [[
template <class Word> Word compose(Word a, Word b) {
  const u64 half = 4 * sizeof(Word), mask = (u64(1) << half) - 1, m = u64(b) >> half | 1;
  return Word((u64(a) >> half | 1) * m << half | ((u64(a) * m + u64(b)) & mask));
}]]

local function composer(type)
  local half = numbers.bits(type) // 2
  local mask, wrap = (1 << half) - 1, numbers.wrapper(type)
  return function(a, b)
    local m = b >> half | 1
    return wrap((a >> half | 1) * m << half | (a * m + b) & mask)
  end
end

-- Adds the operators that look at an item's key alone: `key` in Lua, `suffix` in source.
local function with_key_operators(kind, key, suffix)
  local function source(text)
    return (text:gsub("%$(%a)", "i64(%1" .. suffix .. ")"))
  end
  kind.odd = { source = source "($x & 1) != 0", lua = function(x) return key(x) & 1 ~= 0 end }
  kind.rare = { source = source "($x & 62) == 0", lua = function(x) return key(x) & 62 == 0 end }
  -- Many different items tie, which shows whether a sort is stable.
  kind.less = {
    source = source "($a & 63) < ($b & 63)",
    lua = function(a, b) return key(a) & 63 < key(b) & 63 end,
  }
  return kind
end

local function itself(item)
  return item
end

--- Floats are small and whole, so that their sums are exact in any order.
function kinds.number(type)
  local kind = { name = type, type = gp[type], is_number = true, order = numbers.order(type) }
  if numbers.is_float(type) then
    kind.draw = function(rng) return rng:integer(-100, 100) + 0.0 end
    kind.combine = { source = "b > 90 ? b : a", lua = function(a, b) return b > 90 and b or a end }
  else
    local wrap = numbers.wrapper(type)
    kind.draw = function(rng) return wrap(rng:bits()) end
    kind.combine = { source = { "compose(a, b)", COMPOSE }, lua = composer(type) }
  end
  return with_key_operators(kind, itself, "")
end

local COMBINE_RECORDS = [[
T result = b;
result.key = compose(a.key, b.key);
for (u32 k = 0; k < sizeof(result.rest) / 4; k++) result.rest[k] ^= a.rest[k];
return result;]]

--- A struct of `size` bytes: a `key`, then an array `rest`.
function kinds.record(size)
  local name, words, compose = "Record" .. size, size // 4 - 1, composer "u32"
  local kind = {
    name = name,
    type = gp.struct(name, { { "key", "u32" }, { "rest", "u32", words } }),
    sort_field = "key",
    order = function(a, b) return a.key < b.key end,
    order_source = "a.key < b.key",
    draw = function(rng) return { key = rng:number "u32", rest = rng:numbers("u32", words) } end,
    combine = { source = { COMBINE_RECORDS, COMPOSE } },
  }
  function kind.combine.lua(a, b)
    local rest = arrays.map(a.rest, function(word, k) return word ~ b.rest[k] end)
    return { key = compose(a.key, b.key), rest = rest }
  end
  return with_key_operators(kind, function(item) return item.key end, ".key")
end

--- The kind that most specs share, so that they share their kernels too.
kinds.usual = kinds.number "u32"

--- A buffer of the usual kind, from a length or a table.
function kinds.words(contents)
  return gp.buffer(kinds.usual.type, contents)
end

return kinds
