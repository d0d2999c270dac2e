-- What a job works on. These are descriptions: a rival's source is written from them, and
-- `data.make` turns them into buffers.
local gp = require "gpuprim"
local types = require "bench.types"

local data = {}

-- How keys may be spread. `r` and `s` are random words, `run` is the mean length of a run, and
-- `part` makes a key from a fraction of 2^64 of its range.
local SHAPES = {
  uniform = "part(r)",
  cells = "K(r % (n / 8 + 1))",
  short = "K(r >> 48)",
  few = "part(uniform<u64>(seed, r % 16))",
  zipf = "K(r >> (33 + s % 31))",
  normal = "part(r / 4 + (r << 32) / 4 + s / 4 + (s << 32) / 4) - (is_float ? K(0.5) : K(0))",
  binades = "is_float ? K((1 + part(r)) / (1 << s % 20)) : part(r >> s % 20)",
  anded = "part(r & s & uniform<u64>(seed, r))",
  sorted = "part(step * i + r % step)",
  reversed = "part(~(step * i + r % step))",
  nearly_sorted = "part(s % 50 ? step * i : r)",
  equal = "K(7)",
  two_clusters = "part((s % 2 ? ~u64(0) / 3 : ~u64(0) / 3 * 2) + (r >> 20))",
  one_outlier = "part(i == n / 3 ? ~u64(0) : r >> 12)",
  one_nan = "i == n / 3 && is_float ? K(NAN) : part(r)",
  periodic = "part(i % 64 == 0 ? r >> 16 : r)",
  runs = "part(uniform<u64>(seed, i / run + (i % run >= uniform<u32>(seed, i / run) % run)))",
}

local KEY = [[
  using K = %s;
  constexpr bool is_float = K(0.5) != 0;
  const auto part = [](u64 bits) {
    if constexpr (is_float)
      return sizeof(K) == 4 ? K(bits >> 40) * K(0x1p-24) : K(bits >> 11) * K(0x1p-53);
    else
      return K((bits ^ u64(K(-1) < 0) << 63) >> (64 - 8 * sizeof(K)));
  };
  const u64 r = uniform<u64>(seed + 1, i), s = uniform<u64>(seed + 2, i), step = ~u64(0) / n;
  K key = 0;
  switch (shape) { %s }
]]

local STRUCT = [[
  auto &item = items[i];
  item.key = key;
  for (u32 &word : item.rest) word = u32(s) + u32(&word - item.rest);]]

local shape_numbers, cases = {}, {}
for name in pairs(SHAPES) do
  table.insert(cases, name)
end
table.sort(cases)
for k, name in ipairs(cases) do
  shape_numbers[name], cases[k] = k, ("case %d: key = %s; break;\n"):format(k, SHAPES[name])
end

--- An input of `cell.n` items, unless `changes` say otherwise. It follows the cell's `type`,
--- `shape` and `run`, and starts `cell.skip` items into its allocation.
function data.items(cell, changes)
  local own = setmetatable(changes or {}, { __index = cell })
  local source = KEY:format(types.key(own.type), table.concat(cases))
    .. (types.is_struct(own.type) and STRUCT or "items[i] = key;")
  local shape = assert(shape_numbers[own.shape or own.run and "runs" or "uniform"], own.shape)
  local function make()
    local items = gp.empty(types.get(own.type), own.n + (own.skip or 0)):slice(1 + (own.skip or 0))
    gp.each(own.n, { source, items = items, n = own.n, shape = shape, run = own.run or 1,
      seed = own.seed or 0 })
    return items
  end
  return { type = own.type, make = make }
end

--- An input whose item `i` is given by operator source.
function data.formula(type, n, operator)
  return { type = type, make = function() return gp.range(1, n):map(operator, type):copy() end }
end

local OFFSETS = {
  regular = "i * length",
  ragged = "i * length - uniform<u32>(5, i) % length",
  skewed = "i64(f64(i) * i * i / (f64(count) * count * count) * n)", -- most are short
}

--- Offsets of segments of `cell.length` items on average, and how many segments there are.
function data.offsets(cell)
  local count = (cell.n - 1) // cell.length + 1
  local source = "(void)length; return i == 0 ? 0 : i == count ? n : %s;"
  return data.formula("i32", count + 1, { source:format(OFFSETS[cell.layout or "regular"]),
    count = count, n = cell.n, length = cell.length }), count
end

--- What a job writes. `options` may say that only the first `filled` items count, by naming
--- another output; that it holds float sums, which may be `inexact`; or that it is `unchecked`.
function data.output(type, n, options)
  local output = options or {}
  output.type, output.is_output = type, true
  output.inexact = output.inexact and types.is_float(type)
  function output.make() return gp.buffer(types.get(type), n) end
  return output
end

--- An input that the job also writes.
function data.updated(input)
  input.is_output, input.is_updated = true, true
  return input
end

function data.number(type, value)
  return { type = type, is_number = true, make = function() return gp[type](value) end }
end

--- Operator source that C++ can take too. It may use the job's numbers. `arguments` are "x" or
--- "a b", of the type `type`; and "$" stands for an item's key.
function data.operator(type, arguments, result, source)
  source = types.keyed(type, source)
  return { type = type, arguments = arguments, result = result, source = source,
    make = function() return source end }
end

--- The values for some descriptions, by name. Inputs are taken from `shared`, if it is given.
function data.make(descriptions, shared)
  local values = {}
  for name, description in pairs(descriptions) do
    values[name] = shared and not description.is_output and shared[name] or description.make()
  end
  return values
end

--- The names of some descriptions, in a fixed order.
function data.names(descriptions)
  local names = {}
  for name in pairs(descriptions) do
    table.insert(names, name)
  end
  table.sort(names)
  return names
end

--- The part of an output that was written.
function data.written(descriptions, values, name)
  local count = descriptions[name].filled
  return count and values[name]:slice(1, values[count][1]) or values[name]
end

--- The bytes that a job had to read and write.
function data.traffic(descriptions, values)
  local bytes = 0
  for name, description in pairs(descriptions) do
    if not description.source and not description.is_number then
      local x = data.written(descriptions, values, name)
      bytes = bytes + #x * x.type.size * (description.is_updated and 2 or 1)
    end
  end
  return bytes
end

return data
