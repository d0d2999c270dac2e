-- Every primitive, in one shape, so that a spec can ask the same question of them all.
--
--   name      also a key of the catalogue; its first word is the function's name
--   family    the group of like primitives that it belongs to
--   inputs    names in columns.lua
--   writes    the types that its `out` takes, "item" being the kind's; absent if it has no `out`
--   filled    the data decides the length of its results
--   in_place  `out` may be its input
--   numbers   it takes no structs
--   options   function(kind), the options that it always passes
--   call      function(kind, options, buffers or views...)
--   expected  function(kind, Lua arrays...)
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local catalogue = {}

local ONE, TWO, WITH_I64 = { "item" }, { "item", "item" }, { "item", "i64" }

-- A `call` of the function `name` with the inputs, then the kind's named operators, then options.
local function calling(name, operators)
  return function(kind, options, ...)
    local arguments = { ... }
    for _, operator in ipairs(operators or {}) do
      table.insert(arguments, kind[operator].source)
    end
    table.insert(arguments, options)
    return gp[name](table.unpack(arguments))
  end
end

-- An `expected` that hands the reference of that name the inputs, then the kind's operators.
local function referring(name, operators)
  return function(kind, ...)
    local arguments = { ... }
    for _, operator in ipairs(operators) do
      table.insert(arguments, operator == "order" and kind.order or kind[operator].lua)
    end
    return reference[name](table.unpack(arguments))
  end
end

-- Most entries need only say which `operators` they take, or that they are `ordered`.
local function family(family_name, entries)
  for _, entry in ipairs(entries) do
    local name = entry.name:match "^%S+"
    entry.family = family_name
    entry.call = entry.call or calling(name, entry.operators)
    entry.expected = entry.expected
      or referring(name, entry.ordered and { "order" } or entry.operators or {})
    table.insert(catalogue, entry)
    catalogue[entry.name] = entry
  end
end

local function add(a, b)
  return a + b
end

local function some_item(kind)
  return kind.draw(random.new(1))
end

local function with_init(kind)
  return { init = some_item(kind) }
end

local function exclusive(kind)
  return { init = some_item(kind), exclusive = true }
end

local function by_field(kind)
  return { by = kind.sort_field }
end

local function by_source(kind)
  return { less = kind.order_source }
end

family("reductions", {
  { name = "reduce", inputs = { "items" }, operators = { "combine" } },
  { name = "sum", inputs = { "items" }, numbers = true,
    expected = function(kind, x)
      return reference.reduce(x, add, numbers.is_float(kind.name) and 0.0 or 0)
    end },
  { name = "min", inputs = { "items" }, numbers = true,
    expected = function(kind, x) return select(2, reference.argmin(x, kind.order)) end },
  { name = "max", inputs = { "items" }, numbers = true,
    expected = function(kind, x)
      return select(2, reference.argmin(x, reference.reversed(kind.order)))
    end },
  { name = "count", inputs = { "items" }, operators = { "odd" },
    expected = function(kind, x) return #reference.select(x, kind.odd.lua) end },
  { name = "argmin", inputs = { "tied" }, numbers = true, ordered = true },
  { name = "argmax", inputs = { "tied" }, numbers = true,
    expected = function(kind, x) return reference.argmin(x, reference.reversed(kind.order)) end },
  { name = "find", inputs = { "runs" }, operators = { "rare" } },
  { name = "histogram", inputs = { "samples" }, writes = { "i64" }, numbers = true,
    options = function() return { bins = 32, range = { 10, 106 } } end,
    expected = function(_, x) return reference.histogram(x, 32, 10, 106) end },
})

family("scans", {
  { name = "copy", inputs = { "items" }, writes = ONE, in_place = true,
    expected = function(_, x) return x end },
  { name = "each", inputs = { "items" },
    call = function(_, _, x)
      local squares = gp.empty("i64", #x)
      gp.each(x, { "squares[i] = i * i;", squares = squares })
      return squares
    end,
    expected = function(_, x)
      return arrays.build(#x, function(k) return (k - 1) * (k - 1) end)
    end },
  { name = "adjacent_difference", inputs = { "items" }, operators = { "combine" }, writes = ONE },
  { name = "scan", inputs = { "items" }, operators = { "combine" }, writes = ONE, in_place = true },
  { name = "scan exclusive", inputs = { "items" }, operators = { "combine" }, writes = ONE,
    in_place = true, options = exclusive,
    expected = function(kind, x) return reference.scan(x, kind.combine.lua, exclusive(kind)) end },
  { name = "scan_by_key", inputs = { "runs", "items" }, operators = { "combine" }, writes = ONE,
    in_place = true },
})

family("compactions", {
  { name = "select", inputs = { "items" }, operators = { "odd" }, writes = ONE, filled = true },
  { name = "select by flags", inputs = { "items", "flags" }, writes = ONE, filled = true,
    expected = function(_, x, flags)
      return reference.select(x, function(_, k) return flags[k] ~= 0 end)
    end },
  { name = "partition", inputs = { "items" }, operators = { "odd" }, writes = TWO, filled = true },
  { name = "partition in three", inputs = { "items" }, operators = { "rare", "odd" },
    writes = { "item", "item", "item" }, filled = true },
  { name = "unique", inputs = { "runs" }, writes = ONE, filled = true },
  { name = "unique_by_key", inputs = { "runs", "items" }, writes = TWO, filled = true },
  { name = "run_lengths", inputs = { "runs" }, writes = WITH_I64, filled = true },
  { name = "reduce_by_key", inputs = { "runs", "items" }, operators = { "combine" }, writes = TWO,
    filled = true },
})

family("sorts", {
  { name = "sort", inputs = { "items" }, writes = ONE, in_place = true, ordered = true,
    options = by_field },
  { name = "sort with less", inputs = { "items" }, writes = ONE, in_place = true,
    options = function(kind) return { less = kind.less.source } end,
    expected = referring("sort", { "less" }) },
  { name = "sort_by_key", inputs = { "tied", "items" }, writes = TWO, in_place = true,
    ordered = true, options = by_field },
  { name = "argsort", inputs = { "tied" }, writes = { "i64" }, ordered = true, options = by_field },
  { name = "topk", inputs = { "tied" }, writes = WITH_I64, options = by_field,
    call = function(_, options, x) return gp.topk(x, 100, options) end,
    expected = function(kind, x)
      return reference.topk(x, 100, reference.reversed(kind.order))
    end },
})

family("merges", {
  { name = "merge", inputs = { "sorted", "other_sorted" }, writes = ONE, ordered = true,
    options = by_source },
  { name = "merge_by_key", inputs = { "sorted", "items", "other_sorted", "other_items" },
    writes = TWO, ordered = true, options = by_source },
  { name = "lower_bound", inputs = { "sorted", "other_tied" }, writes = { "i64" }, ordered = true,
    options = by_source },
  { name = "upper_bound", inputs = { "sorted", "other_tied" }, writes = { "i64" }, ordered = true,
    options = by_source },
})

family("segments", {
  { name = "segmented_reduce", inputs = { "items", "offsets" }, operators = { "combine" },
    writes = ONE, options = with_init,
    expected = function(kind, x, offsets)
      return reference.segmented_reduce(x, offsets, kind.combine.lua, some_item(kind))
    end },
  { name = "segmented_scan", inputs = { "items", "offsets" }, operators = { "combine" },
    writes = ONE, in_place = true },
  { name = "segmented_sort", inputs = { "items", "offsets" }, writes = ONE, in_place = true,
    ordered = true, options = by_field },
  { name = "segmented_sort with values", inputs = { "tied", "items", "offsets" }, writes = TWO,
    in_place = true, options = by_field,
    call = function(_, options, keys, values, offsets)
      options.values = values
      return gp.segmented_sort(keys, offsets, options)
    end,
    expected = function(kind, keys, values, offsets)
      return reference.segmented_sort(keys, offsets, kind.order, values)
    end },
})

--- Iterates over the primitives, giving each with a busted tag: "" for those named, and " #ci" for
--- the rest. It keeps a costly sweep short in the default run.
function catalogue.sample(...)
  local by_default = {}
  for _, name in ipairs { ... } do
    by_default[assert(catalogue[name], name)] = true
  end
  return coroutine.wrap(function()
    for _, primitive in ipairs(catalogue) do
      coroutine.yield(primitive, by_default[primitive] and "" or " #ci")
    end
  end)
end

return catalogue
