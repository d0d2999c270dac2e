-- The rules that hold for every call.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local catalogue = require "spec.support.catalogue"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local trial = require "spec.support.trial"

local words = kinds.words
local Stranger = gp.struct("Stranger", { { "v", "u32" } })

for _, primitive in ipairs(catalogue) do
  local name = primitive.name:match "^%S+"

  describe(primitive.name, function()
    local run
    before_each(function() run = trial.new(primitive.name, 300) end)

    local function refused(kind, ...)
      expect.error(kind, function() run:call() end, name, ...)
    end

    it("is also a method, and leaves its inputs as they were", function()
      assert.equal(gp[name], run.inputs[1][name])
      run:check():check_inputs_intact()
    end)

    it("compiles nothing for other data of a length that it has seen", function()
      run:check()
      local compiles = gp.stats().compiles
      for seed = 1, 5 do
        trial.new(primitive.name, 300 + seed):check()
      end
      assert.equal(compiles, gp.stats().compiles)
    end)

    if name ~= "each" then -- it has no options, and reads only the length of its input
      it("refuses each input that is freed, or no buffer", function()
        for k, input in ipairs(run.inputs) do
          run.inputs[k] = input:copy()
          run.inputs[k]:free()
          refused "state"
          run.inputs[k] = io.stdout
          refused "argument"
          run.inputs[k] = input
        end
        run:check()
      end)

      it("refuses an unknown option", function()
        run.options.colour = "red"
        refused("argument", "colour")
      end)
    end

    if primitive.writes then
      it("returns the `out` that it fills", function()
        run:write_to(gp.empty)
        local results = run:call()
        for k, result in ipairs(results) do
          expect.same(run:expected()[k], run.outs[k]:slice(1, #result))
          assert.equal(#result == #run.outs[k], rawequal(result, run.outs[k]))
        end
      end)

      it("refuses an `out` that is short, freed, of a struct, or no buffer", function()
        run:write_to(function(type, n) return gp.empty(type, primitive.filled and 1 or n - 1) end)
        refused("argument", "out")
        run:write_to(function(_, n) return gp.empty(Stranger, n) end)
        refused "argument|compile"
        run:write_to(function(_, n) return arrays.filled(n, 0) end)
        refused("argument", "table")
        run:write_to(gp.empty)
        run.outs[#run.outs]:free()
        refused "state"
        run:check_inputs_intact()
      end)
    end
  end)
end

describe("a call", function()
  it("names the known option that is nearest to an unknown one", function()
    local x = words { 1 }
    expect.error("argument", function() x:sort { decending = true } end, "decending", "descending")
    expect.error("argument", function() x:scan("sum", { exclusiv = true }) end, "exclusive")
    expect.error("argument", function() x:reduce { inti = 1 } end, "inti", "init")
    expect.error("argument", function() gp.buffer("u32", 1, { devise = "cpu" }) end, "device")
  end)

  it("refuses an option of the wrong type", function()
    local x = words { 1 }
    expect.error("argument", function() x:sort { descending = "no" } end, "descending")
    expect.error("argument", function() x:reduce { init = "zero" } end, "init")
    expect.error("argument", function() x:argsort { base = 2 } end, "base")
    expect.error("argument", function() x:sort "descending" end, "sort")
    expect.error("argument", function() x:sort { true } end, "sort")
  end)

  it("may leave out optional arguments before its options", function()
    local x = words { 1, 2, 3 }
    expect.same({ 7, 7, 6 }, { x:reduce { init = 1 }, x:reduce(nil, { init = 1 }), x:reduce {} })
  end)

  it("refuses inputs of different lengths that must match", function()
    local short, long = words(3), words(4)
    for name in ("sort_by_key unique_by_key reduce_by_key scan_by_key select"):gmatch "%S+" do
      expect.error("argument", function() gp[name](short, long) end, name, "3", "4")
    end
    expect.error("argument", function() short:sort { by = long } end, "3", "4")
    expect.error("argument", function() gp.merge_by_key(short, short, short, long) end, "3", "4")
    expect.error("argument", function() short:segmented_sort({ 0, 3 }, { values = long }) end, "4")
  end)

  it("refuses an `out` that is too long, or a wrong number of them", function()
    local x = words(3)
    expect.error("argument", function() x:scan { out = words(4) } end, "out", "4")
    expect.error("argument", function() x:sum { out = words(2) } end, "out", "2")
    expect.error("argument", function() x:sort_by_key(x, { out = words(3) }) end, "out")
    expect.error("argument", function() x:sort { out = { words(3), words(3) } } end, "sort")
  end)

  it("works inside a coroutine", function()
    expect.same({ 1, 2 }, coroutine.wrap(function() return words({ 2, 1 }):sort() end)())
  end)
end)
