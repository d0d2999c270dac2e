-- Ways to hand a primitive the same items in another form. Each is a `setup` for trial.lua:
-- `input(type, values)` reads as those values, and `output(type, n)` can be written.
-- Those that compute take integer inputs.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"

local disguises = {}

local GUARD = "\x5a"

local function reader(x)
  return function() return x:totable() end
end

local function xor(values, masks)
  return arrays.map(values, function(value, k) return value ~ masks[k] end)
end

-- A change that undoes itself: as an expression of `x`, and as a function of a Lua array.
local function involution(type)
  if type == gp.bool then
    return "!x", function(values) return arrays.map(values, function(x) return not x end) end
  elseif numbers.is_float(type.name) then
    return "-x", function(values) return arrays.map(values, function(x) return -x end) end
  end
  return "x ^ 21", function(values) return xor(values, arrays.filled(#values, 21)) end
end

-- Room for `n` items, `shift` items into a buffer, and a reader that also checks what lies around.
local function guarded(type, n, shift)
  local before, after = GUARD:rep(shift * type.size), GUARD:rep(64 * type.size)
  local whole = gp.buffer("u8", before .. GUARD:rep(n * type.size) .. after):reinterpret(type)
  local inner = whole:slice(shift + 1, shift + n)
  return inner, function()
    expect.bytes(before .. inner:bytes() .. after, whole:bytes(), "the neighbours of `out`")
    return inner:totable()
  end
end

--- Slices that start `shift` items in, and each further one an item later.
function disguises.unaligned(shift)
  local function output(type, n)
    shift = shift % 15 + 1
    return guarded(type, n, shift)
  end
  shift = shift - 1
  return {
    input = function(type, values) return (output(type, #values)):set(values) end,
    output = output,
  }
end

--- `first` views of buffers `spare` items longer, which may start `shift` items in. Inputs of one
--- length share their count.
function disguises.counted(spare, shift)
  local counts = {}
  return {
    input = function(type, values)
      local whole = guarded(type, #values + spare, shift or 0)
      whole:slice(1, #values):set(values)
      counts[#values] = counts[#values] or gp.buffer("i32", { #values })
      return whole:first(counts[#values])
    end,
  }
end

--- Many kinds of view, each over the last.
disguises.nested = {
  input = function(type, values)
    local n = #values + 2
    local noise, order = gp.random(type, n, 1), gp.shuffle(n, 2)
    local padded = arrays.reverse(arrays.join({ 0 }, values, { 0 }))
    local stored = xor(arrays.scatter(padded, order:totable()), noise:totable())
    return gp.zip({
      stored = gp.buffer(type, stored):hint "readonly",
      noise = gp.zip({ bits = noise, unused = gp.constant("u8", 1, n) }):field "bits",
      offset = gp.range(0, n - 1),
    }):map("x.stored ^ x.noise ^ (x.offset - i)", type):gather(order):reverse():slice(2, n - 1)
  end,
  output = function(type, n)
    local target, read = guarded(type, n, 1)
    local order = gp.shuffle(n, 3)
    local change, undo = involution(type)
    local view = gp.zip({ kept = target:hint "stream", lost = gp.discard("u8", n) })
      :onwrite(("{ T(%s), 0 }"):format(change), type):gather(order):reverse()
    return view, function() return undo(arrays.reverse(arrays.gather(read(), order:totable()))) end
  end,
}

local function both_ways(view_of)
  return {
    input = function(type, values)
      return gp.buffer(type, values):copy { out = view_of(type, #values) }
    end,
    output = function(type, n)
      local view = view_of(type, n)
      return view, reader(view)
    end,
  }
end

--- One view at a time, by name. Each is filled and read back through itself, which views_spec.lua
--- holds against plain Lua.
disguises.single = {
  reverse = both_ways(function(type, n) return gp.buffer(type, n):reverse() end),
  hint = both_ways(function(type, n) return gp.buffer(type, n):hint "keep" end),
  gather = both_ways(function(type, n)
    return gp.buffer(type, n):gather(random.new(n):permutation(n))
  end),
  transpose = both_ways(function(type, n)
    return gp.buffer(type, 3 * n):transpose(3):slice(n + 1, 2 * n)
  end),
  concat = {
    input = function(type, values)
      local split = #values // 3
      return gp.concat { gp.buffer(type, arrays.slice(values, 1, split)),
        gp.buffer(type, arrays.slice(values, split + 1)) }
    end,
  },
  stencil = {
    input = function(type, values)
      local turned = arrays.map(values, function(_, k) return values[(k - 2) % #values + 1] end)
      return gp.buffer(type, turned):stencil("at(1)", { edge = "wrap" })
    end,
  },
  field = both_ways(function(type, n)
    local Tagged = gp.struct("Tagged", { { "tag", "u8" }, { "value", type } })
    return gp.buffer(Tagged, n):field "value"
  end),
  map = {
    input = function(type, values)
      return gp.buffer(type, xor(values, arrays.filled(#values, 21))):map "x ^ 21"
    end,
    output = function(type, n)
      local target, change = gp.buffer(type, n), involution(type)
      return target:onwrite(change, type), reader(target:map(change))
    end,
  },
}

return disguises
