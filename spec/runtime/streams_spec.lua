-- Streams: their order, the reuse of memory between them, fetches and large transfers.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local catalogue = require "spec.support.catalogue"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local random = require "spec.support.random"
local reference = require "spec.support.reference"
local traffic = require "spec.support.traffic"
local trial = require "spec.support.trial"

local words = kinds.words

local function streams(count)
  return arrays.build(count, function() return gp.stream() end)
end

local function queue_an_error()
  words({ 1, 2 }):gather({ 3 }):copy()
end

describe("a stream", function()
  it("runs a function, and gives its results", function()
    local s = gp.stream()
    expect.same({ { 1, 2 }, "more" }, { s:run(function() return words { 1, 2 }, "more" end) })
    s:sync()
    assert.is_true(s:done())
    assert.equal(gp.device(), s.device)
    assert.equal("stream on " .. gp.device().name, tostring(s))
  end)

  it("makes its device current while it runs", function()
    local before = gp.device()
    assert.equal("cpu", gp.stream({ device = "cpu" }):run(gp.device).name)
    assert.equal(before, gp.device())
  end)

  it("raises what the function raises, and restores the device", function()
    local s, before, raised = gp.stream(), gp.device(), {}
    local finished, value = pcall(s.run, s, function()
      gp.use "cpu"
      error(raised)
    end)
    assert.is_false(finished)
    assert.equal(raised, value)
    assert.equal(before, gp.device())
  end)

  it("does not let the function yield", function()
    local s = gp.stream()
    assert.has_error(coroutine.wrap(function() s:run(coroutine.yield) end))
    expect.same({ 1 }, s:run(function() return words { 1 } end))
  end)

  it("refuses bad arguments", function()
    local s = gp.stream()
    expect.error("argument", function() gp.stream(5) end, "light userdata")
    expect.error("argument", function() gp.stream { devcie = "cpu" } end, "device")
    expect.error("argument", function() s:run(5) end, "function")
    expect.error("argument", function() s.run(print) end, "':'")
    expect.error("argument", function() s:sync(1) end, "too many")
  end)

  it("is done in the end, without a wait", function()
    local s = gp.stream()
    local x = s:run(function()
      traffic.dawdle()
      return words { 4, 5 }
    end)
    repeat until s:done()
    expect.same({ 4, 5 }, x)
  end)

  it("raises its async errors at a wait or a poll", function()
    local s = gp.stream()
    expect.async_error(function() s:run(queue_an_error) end, "position 3")
    for _, wait in ipairs { s.sync, function() repeat until s:done() end } do
      s:run(queue_an_error)
      expect.error("argument", function() wait(s) end, "position 3")
      wait(s)
    end
  end)

  it("is timed with the rest", function()
    local s, x = gp.stream(), words(1)
    gp.time(function()
      s:run(function()
        traffic.dawdle(1000000)
        x[1] = 1
      end)
    end)
    assert.is_true(s:done())
  end)
end)

describe("work on several streams", function()
  it("gives what one stream would #sanitize", function()
    for seed = 1, 6 do
      local program = traffic.new(seed, streams(3))
      program:issue(60)()
      program:check()
    end
  end)

  it("does so with more streams than the device has", function()
    local program = traffic.new(7, streams(100))
    program:issue(200)()
    program:check()
  end)

  it("keeps a look-back apart from another's #sanitize", function()
    local all = streams(4)
    local trials = arrays.map(all, function(_, k) return trial.new("scan", 30000 + k) end)
    local results = {}
    for _ = 1, 3 do
      results = arrays.map(all, function(s, k)
        return s:run(function() return trials[k]:call() end)
      end)
    end
    for k, attempt in ipairs(trials) do
      attempt:check(results[k])
    end
  end)

  it("is ordered through counts, parameters and cleared outputs", function()
    local a, b = gp.stream(), gp.stream()
    local x, count, counts = words { 0, 1, 1, 3 }, gp.buffer("i32", 1), gp.buffer("i64", 4)
    for n = 0, 4 do
      local old = a:run(function()
        traffic.dawdle()
        count[1] = n
        return counts:copy()
      end)
      b:run(function() x:first(count):histogram { bins = 4, range = { 0, 4 }, out = counts } end)
      local seen = a:run(function()
        return gp.range(0, 3):map { "counts[x]", counts = counts }:copy()
      end)
      for k, result in ipairs { old, seen } do
        local items = arrays.slice({ 0, 1, 1, 3 }, 1, n + k - 2)
        expect.same(reference.histogram(items, 4, 0, 4), result)
      end
    end
  end)

  it("does not reuse memory that another stream still reads #sanitize", function()
    local reader, items = gp.stream(), random.new(1):numbers("u32", 5000)
    local copies = arrays.build(40, function()
      local x <close> = words(items)
      local copy = reader:run(function()
        traffic.dawdle()
        return x:copy()
      end)
      x:free()
      gp.empty("u32", #items):fill(0):free()
      return copy
    end)
    expect.same(arrays.filled(40, items), copies)
  end)

  it("keeps its pool small, though it never waits", function()
    local producer, consumer, out = gp.stream(), gp.stream(), words(50000)
    gp.trim()
    for _ = 1, 500 do
      local x <close> = producer:run(function() return words(50000) end)
      consumer:run(function() x:copy { out = out } end)
    end
    assert.is_true(gp.stats().bytes_pooled < 300 * 200000)
  end)
end)

describe("another stream sees each output and count of", function()
  local function zeros(type, n)
    local x = gp.buffer(type, n)
    return x, function() return x:totable() end
  end

  -- The first read waits for all of the call, so each result gets a call of its own.
  local function check(primitive, first)
    local attempt, counts = trial.new(primitive.name, 3000, { output = zeros }), {}
    if primitive.filled then
      counts = arrays.build(primitive.name:find "partition" and #primitive.writes or 1,
        function() return gp.buffer("i32", 1) end)
      attempt.options.count = #counts == 1 and counts[1] or counts
    end
    gp.stream():run(function()
      traffic.dawdle()
      attempt:call()
    end)
    local expected = attempt:expected()
    if attempt.outs[first] then
      expect.same(expected[first], attempt.outs[first]:slice(1, #expected[first]))
    else
      expect.same(#expected[1], counts[1][1])
    end
  end

  for _, primitive in ipairs(catalogue) do
    if primitive.writes then
      it(primitive.name, function()
        for first = 1, #primitive.writes + (primitive.filled and 1 or 0) do
          check(primitive, first)
        end
      end)
    end
  end
end)

describe("fetch", function()
  it("gives the items as they were when it was called #sanitize", function()
    local x, s = words(3), gp.stream()
    local fetches = arrays.build(50, function(k)
      s:run(function() x:fill(k) end)
      return x:fetch()
    end)
    for k = 50, 1, -1 do
      expect.same({ k, k, k }, fetches[k]:wait())
      assert.is_true(fetches[k]:ready())
      expect.same({ k, k, k }, fetches[k]:wait())
    end
  end)

  it("is ready in the end, without a wait", function()
    traffic.dawdle()
    local fetch = words({ 1, 2 }):fetch()
    repeat until fetch:ready()
    expect.same({ 1, 2 }, fetch:wait())
    assert.equal("fetch of 2 u32 from " .. gp.device().name, tostring(fetch))
  end)

  it("reads views, counts, structs and nothing", function()
    local count = gp.buffer("i8", { 2 })
    local counted = words({ 1, 2, 3 }):first(count):fetch()
    count[1] = 3
    expect.same({ 1, 2 }, counted:wait())
    expect.same({ 3, 2, 1 }, words({ 1, 2, 3 }):reverse():fetch():wait())
    expect.same({}, words(0):fetch():wait())
    local Point = gp.struct("Point", { { "x", "u8" }, { "y", "f64" } })
    expect.same({ { x = 1, y = 2.5 } }, gp.buffer(Point, { { x = 1, y = 2.5 } }):fetch():wait())
  end)

  it("reads into a buffer on the CPU, and gives that with the count #sanitize", function()
    local out, x = gp.buffer("u32", 3, { device = "cpu" }), words { 1, 2, 3 }
    local fetch = x:reverse():fetch { out = out }
    x:fill(5)
    gp.trim()
    local given, count = fetch:wait()
    assert.is_true(rawequal(out, given))
    expect.same({ { 3, 2, 1 }, 3 }, { out, count })
    given, count = x:slice(1, 2):first(gp.buffer("i8", { 1 })):fetch({ out = out }):wait()
    expect.same({ 5, 1, 1 }, { given[1], given[3], count })
    fetch = x:fetch { out = gp.buffer("u32", 3, { device = "cpu" }) }
    collectgarbage()
    expect.same({ 5, 5, 5 }, (fetch:wait()))
  end)

  it("leaves `out` alone once it is dropped, or `out` is freed", function()
    local out = gp.buffer("u32", 2, { device = "cpu" })
    local unheeded = words({ 1, 2 }):fetch { out = out }
    words({ 3, 4 }):fetch({ out = out }):wait()
    words(2):fetch():wait()
    gp.trim()
    expect.same({ 3, 4 }, out)
    out:free()
    expect.error("state", function() unheeded:wait() end, "freed")
  end)

  it("refuses an `out` that cannot take the items as they are", function()
    local x, out = words { 1, 2 }, gp.buffer("u32", { 7, 7, 7 }, { device = "cpu" })
    local function refused(wrong, ...)
      expect.error("argument", function() x:fetch { out = wrong } end, ...)
    end
    refused(out, "out has 3 items")
    refused(out:slice(1, 2):reverse(), "a buffer on the CPU")
    refused(out:slice(1, 2):reinterpret "i32", "out holds i32")
    refused(x)
    expect.same({ 7, 7, 7 }, out)
  end)

  it("outlives its buffer and a trim, and may be dropped", function()
    local x = words { 8, 9 }
    local fetch = x:fetch()
    x:fetch()
    x:free()
    collectgarbage()
    words({ 1, 1 }):fetch()
    gp.trim()
    expect.same({ 8, 9 }, fetch:wait())
  end)

  it("raises async errors, and a count out of range", function()
    queue_an_error()
    local fetch = words({ 1 }):fetch()
    expect.error("argument", function() fetch:wait() end, "position 3")
    expect.same({ 1 }, fetch:wait())
    fetch = words(2):first(gp.buffer("i32", { 3 })):fetch()
    expect.error("argument", function() fetch:wait() end, "count 3")
  end)

  it("refuses what cannot be a table", function()
    expect.error("argument", function() gp.range(1, 2 ^ 31):fetch() end, "2^30")
    expect.error("argument", function() gp.discard("u8", 1):fetch() end, "written")
  end)
end)

describe("a large transfer", function()
  -- Its period is odd, so a piece in the wrong place shows.
  local pattern = string.char(table.unpack(random.new(1):numbers("u8", 4099)))

  it("arrives whole, on either side of each size at which it changes its way", function()
    for _, size in ipairs { 1 << 16, 1 << 21, 1 << 23, 5 << 23 } do
      for length = size - 1, size + 1 do
        local bytes = pattern:rep(length // #pattern + 1):sub(1, length)
        local x <close> = gp.buffer("u8", bytes)
        expect.bytes(bytes, x:bytes())
      end
    end
  end)

  it("has copied its argument by the time it returns", function()
    traffic.dawdle()
    local buffers = arrays.build(30, function(k)
      return gp.buffer("u8", string.char(k):rep(1 << 20))
    end)
    for k, x in ipairs(buffers) do
      expect.bytes(string.char(k):rep(1 << 20), x:bytes())
    end
  end)
end)

describe("an engine's stream", function()
  if device.name == "cpu" then
    it("is refused by the CPU", function()
      expect.error("argument", function() gp.stream(words(1):pointer()) end, "cpu")
    end)
    return
  end
  local library = (os.getenv "SPEC_BUILD" or "build") .. "/sim/engine.so"
  local engine = assert(package.loadlib(library, "luaopen_sim_engine"))()

  it("gets the work, which the engine's own then follows", function()
    local handle, x = engine.stream(), gp.buffer("u8", 3)
    gp.stream(handle):run(function()
      traffic.dawdle()
      x:fill(65)
    end)
    assert.equal("AAA", engine.read(handle, x:pointer(), 3))
    engine.destroy(handle)
  end)

  it("is ordered with others, even after the engine has destroyed it #sanitize", function()
    local program = traffic.new(1, {})
    for _ = 1, 40 do
      local handle = engine.stream()
      program.streams = { gp.stream(handle), gp.stream() }
      program:issue(5)()
      engine.destroy(handle)
    end
    gp.sync()
    program:check()
  end)

  it("has a limit", function()
    local handles, kept = arrays.build(33, function() return engine.stream() end), {}
    expect.error("argument", function()
      for k, handle in ipairs(handles) do
        kept[k] = gp.stream(handle)
      end
    end, "32")
    assert.equal(32, #kept)
    arrays.map(handles, engine.destroy)
  end)
end)
