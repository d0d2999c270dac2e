-- Every primitive, in one shape, so that a spec can ask the same question of them all.
--
--   name      also a key of the catalogue; its first word is the function's name
--   family    the group of like primitives that it belongs to
--   inputs    names in columns.lua
--   writes    the types that its `out` takes, "item" being the kind's; absent if it has no `out`
--   filled    the data decides the length of its results
--   in_place  `out` may be its input
--   overlaps  `out` may overlap its inputs in any way
--   total     the type of the value that it gives, where that is not plain from its name
--   numbers   it takes no structs
--   options   function(kind), the options that it always passes
--   call      function(kind, options, buffers or views...)
--   expected  function(kind, Lua arrays...)
--
-- Those that are made of other primitives take long to compile. They are always there by name, but
-- in the list only with SPEC_CATALOGUE=all, which `scripts/test --all` sets.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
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
local function family(family_name, entries, is_listed)
  for _, entry in ipairs(entries) do
    local name = entry.name:match "^%S+"
    entry.family = family_name
    entry.call = entry.call or calling(name, entry.operators)
    entry.expected = entry.expected
      or referring(name, entry.ordered and { "order" } or entry.operators or {})
    if is_listed ~= false then
      table.insert(catalogue, entry)
    end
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
  { name = "adjacent_difference", inputs = { "items" }, operators = { "combine" }, writes = ONE,
    overlaps = true },
  { name = "scan", inputs = { "items" }, operators = { "combine" }, writes = ONE, in_place = true },
  { name = "scan exclusive", inputs = { "items" }, operators = { "combine" }, writes = ONE,
    in_place = true, options = exclusive,
    expected = function(kind, x) return reference.scan(x, kind.combine.lua, exclusive(kind)) end },
  { name = "scan_by_key", inputs = { "runs", "items" }, operators = { "combine" }, writes = ONE,
    in_place = true },
})

family("compactions", {
  { name = "select", inputs = { "items" }, operators = { "odd" }, writes = ONE, filled = true,
    overlaps = true },
  { name = "select by flags", inputs = { "items", "flags" }, writes = ONE, filled = true,
    overlaps = true,
    expected = function(_, x, flags)
      return reference.select(x, function(_, k) return flags[k] ~= 0 end)
    end },
  { name = "partition", inputs = { "items" }, operators = { "odd" }, writes = TWO, filled = true },
  { name = "partition in three", inputs = { "items" }, operators = { "rare", "odd" },
    writes = { "item", "item", "item" }, filled = true },
  { name = "unique", inputs = { "runs" }, writes = ONE, filled = true, overlaps = true },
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

local function set_operation(name)
  return { name = name, inputs = { "sorted", "other_sorted" }, writes = ONE, filled = true,
    ordered = true, options = by_source, overlaps = true }
end

family("merges", {
  { name = "merge", inputs = { "sorted", "other_sorted" }, writes = ONE, ordered = true,
    options = by_source },
  { name = "merge_by_key", inputs = { "sorted", "items", "other_sorted", "other_items" },
    writes = TWO, ordered = true, options = by_source },
  set_operation "union",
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

local ALL = os.getenv "SPEC_CATALOGUE" == "all"

local function variance(x)
  return expect.near(reference.variance(x))
end

family("reductions", {
  { name = "dot", inputs = { "items", "samples" }, numbers = true, total = "i64",
    expected = function(kind, x, y)
      local products = arrays.map(x, function(item, k) return item * y[k] end)
      return reference.reduce(products, add, numbers.is_float(kind.name) and 0.0 or 0)
    end,
    options = function(kind) return { type = numbers.is_float(kind.name) and "f64" or nil } end },
  { name = "sum exactly", inputs = { "samples" }, numbers = true, total = "f32",
    options = function() return { exact = true, type = "f32" } end,
    expected = function(_, x) return numbers.round("f32", reference.reduce(x, add, 0)) end },
  { name = "mean", inputs = { "samples" }, numbers = true, total = "f64" },
  { name = "variance", inputs = { "samples" }, numbers = true, total = "f64",
    expected = function(_, x) return variance(x) end },
  { name = "quantile", inputs = { "samples" }, numbers = true, total = "f64",
    call = function(_, options, x) return gp.quantile(x, 0.25, options) end,
    expected = function(_, x) return reference.quantile(x, 0.25) end },
  { name = "histogram of weights", inputs = { "samples", "repeats" }, writes = { "i64" },
    numbers = true, options = function() return { bins = 32, range = { 10, 106 } } end,
    call = function(_, options, x, weights)
      options.weights = weights
      return gp.histogram(x, options)
    end,
    expected = function(_, x, weights)
      return reference.histogram(arrays.gather(x, (reference.expand(weights))), 32, 10, 106)
    end },
}, ALL)

family("scans", {
  { name = "arithmetic", inputs = { "samples", "repeats" }, writes = { "f64" }, numbers = true,
    overlaps = true, options = function() return { type = "f64" } end,
    call = function(_, options, x, y) return gp.copy(x * y - 1, options) end,
    expected = function(_, x, y)
      return arrays.map(x, function(item, k) return item * y[k] - 1.0 end)
    end },
  { name = "scan exactly", inputs = { "samples" }, writes = { "f32" }, numbers = true,
    options = function() return { exact = true, type = "f32" } end,
    expected = function(_, x)
      return arrays.map(reference.scan(x, add), function(sum) return numbers.round("f32", sum) end)
    end },
}, ALL)

family("compactions", {
  { name = "partition by flags", inputs = { "items", "flags" }, writes = TWO, filled = true,
    expected = function(_, x, flags)
      return reference.partition(x, function(_, k) return flags[k] ~= 0 end)
    end },
  { name = "run_offsets", inputs = { "runs" }, writes = { "i64" }, filled = true, overlaps = true },
}, ALL)

-- With no bound of their own, these need an `out` in order to take `count`.
local function unbounded(entry)
  local call = entry.call or calling(entry.name)
  entry.filled = true
  function entry.call(kind, options, x, ...)
    if options.count and not options.out then
      local outs = arrays.map(entry.writes, function(type)
        return gp.empty(type == "item" and kind.type or type, 200000)
      end)
      options.out = #outs == 1 and outs[1] or outs
    end
    return call(kind, options, x, ...)
  end
  return entry
end

family("expansions", {
  unbounded { name = "expand", inputs = { "repeats" }, writes = { "i64", "i64" }, numbers = true,
    options = function() return { ranks = true } end },
  unbounded { name = "flat_map", inputs = { "items" }, writes = ONE,
    call = function(kind, options, x)
      local source = ("if (%s) for (int k = 0; k < i %% 4; k++) emit(x);"):format(kind.odd.source)
      return gp.flat_map(x, source, options)
    end,
    expected = function(kind, x)
      return reference.flat_map(x, function(item, position, emit)
        for _ = 1, kind.odd.lua(item) and (position - 1) % 4 or 0 do
          emit(item)
        end
      end)
    end },
  unbounded { name = "inner_join", inputs = { "other_tied", "sorted" }, writes = { "i64", "i64" },
    ordered = true, options = by_source },
  { name = "contains", inputs = { "sorted", "other_tied" }, writes = { "bool" }, ordered = true,
    options = by_source },
  set_operation "intersection",
  set_operation "difference",
  set_operation "symmetric_difference",
}, ALL)

family("segments", {
  { name = "variance by segment", inputs = { "samples", "offsets" }, writes = { "f64" },
    numbers = true,
    call = function(_, options, x, offsets)
      options.offsets = offsets
      return gp.variance(x, options)
    end,
    expected = function(_, x, offsets) return reference.map_segments(x, offsets, variance) end },
  { name = "topk by segment", inputs = { "tied", "offsets" }, writes = { "item", "i64", "i64" },
    call = function(_, options, x, offsets)
      options.offsets = offsets
      return gp.topk(x, 3, options)
    end,
    expected = function(kind, x, offsets)
      return reference.segmented_topk(x, offsets, 3, reference.reversed(kind.order))
    end },
}, ALL)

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
