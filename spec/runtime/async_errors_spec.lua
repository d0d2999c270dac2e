-- Async errors: those that show only while the work runs.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local catalogue = require "spec.support.catalogue"
local disguises = require "spec.support.disguises"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local lengths = require "spec.support.lengths"
local trial = require "spec.support.trial"

local words = kinds.words
local N = lengths.several_tiles
local FAR = { 1 << 31, 1 << 32 | 1, 1 << 40, math.maxinteger, -1, math.mininteger }

local function guarded(type, n)
  return disguises.unaligned(8).output(type, n)
end

describe("an async error", function()
  local QUEUE = "local gp, op = ...\n\ngp.each(2, op)"
  local function queue(name, op) assert(load(QUEUE, "=" .. name))(gp, op) end
  local function overrun(short)
    local op = { "to[i] = from[i];", to = words(2), from = words(2) }
    op[short] = words(1)
    return op
  end

  it("names the parameter at fault, and the line that queued the work", function()
    for _, short in ipairs { "to", "from" } do
      expect.async_error(function() queue(short .. ".lua", overrun(short)) end,
        ("in the parameter '%s' while the work of each ran"):format(short), short .. ".lua:3")
    end
    local graph = gp.record(function() queue("frame.lua", overrun "to") end)
    expect.async_error(function() graph:launch() end, "'to'", "queued at frame.lua:3")
  end)

  it("names the script's line, and not the library's", function()
    local stray = words(3):gather { 4 }
    expect.async_error(function() return (tostring(stray)) end, "queued at spec/runtime/async_")
  end)
end)

describe("a position out of range #sanitize", function()
  local function positions_with(bad)
    local positions = arrays.positions(N)
    positions[N - 7] = bad
    return gp.buffer("i64", positions)
  end

  it("is an error in a gather", function()
    for _, bad in ipairs(arrays.join({ 0, N + 1 }, FAR)) do
      expect.async_error(function() words(N):gather(positions_with(bad)):copy() end, "position")
    end
    expect.async_error(function() words(3):gather({ 3 }, { base = 0 }):copy() end)
    expect.async_error(function() words(0):gather({ 1 }):copy() end)
  end)

  it("is an error in a scatter, which touches nothing else", function()
    for _, bad in ipairs(arrays.join({ 0, N + 1 }, FAR)) do
      local out, read = guarded(gp.u32, N)
      expect.async_error(function() words(N):copy { out = out:gather(positions_with(bad)) } end)
      assert.equal(0x5a5a5a5a, read()[N - 7])
    end
  end)

  it("is an error past the count of a `first` view", function()
    expect.async_error(function() words(3):first(gp.buffer("i32", { 2 })):gather({ 3 }):copy() end)
  end)

  it("is named in the error", function()
    expect.async_error(function() words(3):gather({ 4711 }):copy() end, "4711")
  end)
end)

describe("a parameter index out of range #sanitize", function()
  it("is an error when read", function()
    for _, bad in ipairs(arrays.join({ 3 }, FAR)) do
      local view = gp.buffer("i64", { 0, bad, 2 }):map { "lut[x]", lut = words(3) }
      expect.async_error(function() view:copy() end)
    end
    expect.async_error(function() gp.buffer("i64", 1):map({ "lut[x]", lut = words(0) }):copy() end)
  end)

  it("is an error when written, and touches nothing else", function()
    for _, bad in ipairs(arrays.join({ 3 }, FAR)) do
      local out, read = guarded(gp.u32, 3)
      expect.async_error(function()
        gp.each(100, { "out[k] = 1; atomicAdd(&out[k], 1u);", out = out, k = bad })
      end)
      expect.same(arrays.filled(3, 0x5a5a5a5a), read())
    end
  end)
end)

describe("a count out of range is an error, and touches nothing else, in", function()
  for _, primitive in ipairs(catalogue) do
    it(primitive.name .. " #sanitize", function()
      for _, bad in ipairs { -1, 3001, 1 << 30 } do
        local run = trial.new(primitive.name, 3000, disguises.unaligned(1))
        local count = gp.buffer("i32", { bad })
        for k, input in ipairs(run.inputs) do
          run.inputs[k] = #input == 3000 and input:first(count) or input
        end
        expect.async_error(function() run:call() end, "count")
        for _, read in ipairs(run.readers or {}) do
          read()
        end
      end
    end)
  end
end)

describe("bad offsets are an error, and touch nothing else, in", function()
  local function spoiled(offsets)
    local middle, last = #offsets // 2, #offsets
    local function with(position, value)
      local copy = arrays.slice(offsets, 1)
      copy[position] = value
      return copy
    end
    return { with(1, -1), with(last, N + 1), with(middle, 0x7fffffff), with(middle, -0x80000000),
      arrays.map(offsets, function(offset, k) return k % 7 == 3 and k * 7919 % N or offset end),
      with(middle, offsets[middle - 1] - 1), with(1, N), with(last, offsets[middle]),
      arrays.reverse(offsets) }
  end

  local function check(name, n, spoil)
    local run = trial.new(name, n)
    for _, offsets in ipairs(spoil(run.values[#run.values])) do
      run.inputs[#run.inputs] = gp.buffer("i32", offsets)
      run:write_to(function(type, length)
        local is_by_segment = name == "segmented_reduce" or name:find "by segment"
        return guarded(type, is_by_segment and #offsets - 1 or length)
      end)
      expect.async_error(function() run:call() end, "offset")
      for _, read in ipairs(run.readers) do
        read()
      end
    end
    trial.new(name, n):check()
  end

  for _, primitive in ipairs(catalogue) do
    if primitive.family == "segments" then
      it(primitive.name .. " #sanitize", function()
        check(primitive.name, 4, function() return { { 0, 5 }, { 3, 1 }, { 5, 5 } } end)
        check(primitive.name, 0, function() return { { 0, 1 } } end)
        check(primitive.name, N, spoiled)
      end)
    end
  end
end)

describe("an async error", function()
  local function slip()
    return words(3):gather({ 4 }):copy()
  end

  it("is raised by whichever call waits next, and only once", function()
    local x = words { 1, 2, 2 }
    local WAITS = {
      gp.sync,
      function() return x[1] end,
      function() return x:totable() end,
      function() return x:bytes() end,
      function() return x:sum() end,
      function() return x:unique() end,
      function() return #x:first(gp.buffer("i32", 1)) end,
    }
    for _, wait in ipairs(WAITS) do
      slip()
      expect.error("argument", wait)
      wait()
    end
    expect.same({ 1, 2, 2 }, x)
  end)

  it("is not raised by calls that only queue, which shows that they do not wait", function()
    local count, x = gp.buffer("i32", 1), words { 3, 1, 2 }
    slip()
    x[1] = 5
    x:set({ 3, 1, 2 }):copy():fill(1)
    local chosen = x:select(kinds.usual.odd.source, { count = count })
    local sums = chosen:sort():scan(kinds.usual.combine.source)
    sums:unique({ count = count }):sum { out = gp.buffer("u64", 1) }
    gp.each(sums, { "squares[i] = i * i;", squares = gp.empty("i64", 3) })
    x:histogram { bins = 4, range = { 0, 4 } }
    x:topk(2)
    expect.error("argument", gp.sync)
  end)

  it("such as a division by zero on the CPU does not end the process", function()
    local x = gp.buffer("i32", arrays.filled(N, -0x80000000), { device = "cpu" })
    local function remainders(k)
      return x:map({ "x % k + x / k", k = gp.i32(k) }):copy()
    end
    expect.error("argument", function() remainders(0):totable() end, "zero")
    -- This one traps as well. Its result is undefined, so any end but the process's will do.
    pcall(function() remainders(-1):totable() end)
    expect.same(arrays.filled(N, -(1 << 30)), remainders(2))
  end)

  it("such as a division by zero stops the call's later steps too", function()
    local x = gp.range(-N, N):copy { device = "cpu" }
    local divided = x:map "x + 1 / x"
    expect.error("argument", function() divided:topk(1):totable() end, "zero")
    expect.error("argument", function()
      x:segmented_scan(x:slice(N + 1, N + 2):map "x / x"):totable()
    end, "zero")
  end)
end)
