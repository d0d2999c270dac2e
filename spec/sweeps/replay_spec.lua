-- Every primitive and view, recorded once and replayed on other data and other counts.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local catalogue = require "spec.support.catalogue"
local disguises = require "spec.support.disguises"
local expect = require "spec.support.expect"
local trial = require "spec.support.trial"

local BOUND = 20000

-- They hand Lua a value, and have no `out`.
local WAITING = { argmin = true, argmax = true, find = true }

local function count_of(n)
  return gp.buffer("i32", { n })
end

-- Gives the primitive what it needs in order not to wait.
local function keep_on_device(attempt)
  local primitive, options = attempt.primitive, attempt.options
  if primitive.filled then
    local parts = primitive.name:find "partition" and #primitive.writes or 1
    options.count = parts == 1 and count_of(0) or arrays.build(parts, count_of)
  elseif primitive.family == "reductions" and not primitive.writes then
    local is_wide = primitive.name == "sum" or primitive.name == "count"
    options.out = gp.buffer(primitive.total or is_wide and "i64" or "u32", 1)
  end
end

local function record(attempt)
  keep_on_device(attempt)
  local results
  local graph = gp.record(function() results = attempt:call() end)
  return function(expected, context)
    graph:launch()
    local is_total = attempt.options.out and not attempt.primitive.writes
    expect.same(expected, is_total and results[1] or results, context)
  end
end

-- A trial that is wanted only for its values and its answer.
local function draw(name, n, seed)
  return trial.new(name, n, { seed = seed, input = function() return false end })
end

describe("replayed on changed data,", function()
  for primitive, tag in catalogue.sample("reduce", "find", "scan", "select", "sort") do
    local name = primitive.name
    it(name .. (WAITING[name] and " is refused" or " #sanitize") .. tag, function()
      local attempt = trial.new(name, BOUND)
      if WAITING[name] then
        expect.error("state", function() gp.record(function() attempt:call() end) end, name)
        return
      end
      local replay = record(attempt)
      for seed = 1, 2 do
        local changed = draw(name, BOUND, seed)
        for k, values in ipairs(changed.values) do
          -- Only the number of offsets varies: empty segments at the end make up for it.
          changed.values[k] = arrays.build(#attempt.inputs[k], function(at)
            return values[math.min(at, #values)]
          end)
          attempt.inputs[k]:set(changed.values[k])
        end
        replay(changed:expected(), changed.context)
      end
    end)
  end
end)

describe("replayed on changed counts,", function()
  for primitive, tag in catalogue.sample("reduce", "scan", "select", "sort") do
    local name = primitive.name
    if not WAITING[name] and name ~= "each" then
      it(name .. tag, function()
        local attempt, stores, counts = trial.new(name, BOUND), {}, {}
        for k, column in ipairs(primitive.inputs) do
          local length = column:match "^other" or column:match "offsets" or "own"
          counts[length] = counts[length] or count_of(0)
          stores[k] = { gp.buffer(attempt.inputs[k].type, BOUND), counts[length] }
          attempt.inputs[k] = stores[k][1]:first(counts[length])
        end
        local replay = record(attempt)
        for _, n in ipairs { 700, BOUND, 1, 9001, 33, attempt.options.out and 2 or 0 } do
          local changed = draw(name, n, n)
          for k, values in ipairs(changed.values) do
            stores[k][1]:slice(1, #values):set(values)
            stores[k][2][1] = #values
          end
          replay(changed:expected(), changed.context)
        end
      end)
    end
  end

  it("histogram, by its edges", function()
    local count, out = count_of(0), gp.buffer("i64", { 9, 9, 9 })
    local x, edges = gp.buffer("u32", { 0, 1, 2, 2, 5, 7 }), gp.buffer("u32", { 1, 2, 5, 8 })
    local counts
    local graph = gp.record(function()
      counts = x:histogram { edges = edges:first(count), out = out }
    end)
    for n, whole in ipairs { { 9, 9, 9 }, { 1, 9, 9 }, { 1, 2, 9 }, { 1, 2, 2 } } do
      count[1] = n
      graph:launch()
      expect.same({ arrays.slice(whole, 1, n - 1), whole }, { counts, out })
    end
  end)

  it("each", function()
    local count, marks = count_of(0), gp.buffer("u32", 3)
    local graph = gp.record(function()
      gp.each(marks:first(count), { "x[i] += amount;", x = marks, amount = 1 })
    end)
    for n = 0, 3 do
      count[1] = n
      graph:launch()
    end
    expect.same({ 3, 2, 1 }, marks)
  end)
end)

describe("views made inside record", function()
  it("are read and written at the launch", function()
    local values, out, read = arrays.positions(300), disguises.nested.output(gp.u32, 300)
    local x = gp.buffer("u32", 300)
    local graph = gp.record(function()
      gp.zip({ item = x:reverse():reverse():hint "stream", zero = gp.constant("u32", 0, 300) })
        :map("x.item + x.zero", "u32"):gather(gp.range(1, 300)):slice(1):copy { out = out }
    end)
    x:set(values)
    graph:launch()
    expect.same(values, read())
  end)
end)
