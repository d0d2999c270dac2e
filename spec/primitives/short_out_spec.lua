-- Results that may not fit their `out`, and pools that are kept with concat and select.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local random = require "spec.support.random"
local reference = require "spec.support.reference"
local trial = require "spec.support.trial"

local ODD = kinds.usual.odd

local function count_of(n)
  return gp.buffer("i32", { n })
end

-- Room for `n` items, and a check that nothing was written after them.
local function room(type, n)
  local whole = gp.buffer(type, n + 40)
  return whole:slice(1, n), function()
    expect.bytes(("\0"):rep(40 * whole.type.size), whole:slice(n + 1):bytes())
  end
end

local function check_short_outs(name, kind)
  for _, share in ipairs { 0, 0.4, 1 } do
    local run = trial.new(name, 20011, { kind = kind })
    local parts = name:find "partition" and #run.primitive.writes or 1
    local outs, checks, kept, lengths = {}, {}, {}, {}
    for k, whole in ipairs(run:expected()) do
      kept[k], lengths[k] = arrays.slice(whole, 1, math.floor(#whole * share)), { #whole }
      outs[k], checks[k] = room(run:result_type(k), #kept[k])
    end
    run:set_out(outs)
    if share < 1 then
      expect.error("argument", function() run:call() end, "room", "needed")
    end
    local needed = arrays.build(parts, count_of)
    run.options.needed = parts == 1 and needed[1] or needed
    expect.same(kept, run:call(), run.context)
    run.options.count = parts == 1 and count_of(-1) or arrays.build(parts, count_of)
    expect.same(kept, run:call(), run.context)
    expect.same(arrays.slice(lengths, 1, parts), needed, run.context)
    arrays.map(checks, function(check) return check() end)
  end
end

describe("a short out takes the first items, if `needed` takes the full length, in", function()
  it("select #sanitize", function() check_short_outs "select" end)
  it("select of structs #ci", function() check_short_outs("select", kinds.record(24)) end)
  for _, name in ipairs { "select by flags", "partition in three", "unique", "unique_by_key",
    "run_lengths", "reduce_by_key", "run_offsets", "expand", "flat_map", "inner_join", "union",
    "difference" } do
    it(name .. " #ci", function() check_short_outs(name) end)
  end
end)

describe("a result that does not fit", function()
  local x = kinds.words(arrays.filled(1000, 1))

  it("is an error at the next wait, with `count`, whose type need only hold #out", function()
    local count = gp.buffer("u8", 1)
    expect.async_error(function()
      x:select(ODD.source, { out = kinds.words(200), count = count })
    end, "1000", "200")
    expect.same(200, count[1])
    expect.error("argument", function()
      x:select(ODD.source, { out = kinds.words(256), count = count })
    end, "u8")
  end)

  it("is an error if `needed` cannot hold its length", function()
    expect.error("argument", function()
      x:select(ODD.source, { out = kinds.words(1), needed = gp.buffer("i8", 1) })
    end, "needed", "1000")
  end)

  it("leaves an input that is its `out` as it was", function()
    local y = kinds.words { 2, 1, 3, 5 }
    expect.error("argument", function() y:select(ODD.source, { out = y:slice(1, 2) }) end, "room")
    expect.same({ 2, 1, 3, 5 }, y)
  end)
end)

describe("a result needs memory only for itself #ci", function()
  it("where its input's length would not fit", function()
    collectgarbage()
    gp.configure { memory_limit = gp.stats().bytes_live + 1500000 }
    finally(function() gp.configure { memory_limit = 0 } end)
    expect.same({ 100000, 200000, 300000 }, gp.range(1, 300000):select "x % 100000 == 0")
    local few, rest = gp.range(1, 150000):partition "x <= 2"
    expect.same({ { 1, 2 }, 149998, 150000 }, { few, #rest, rest[149998] })
    expect.same({ 1, 2 }, gp.range(1, 300000):difference(gp.range(3, 300000)))
    expect.same({ 100000, 100000, 200000, 200000, 300000, 300000 },
      gp.range(1, 300001):flat_map "if (x % 100000 == 0) { emit(x); emit(i + 1); }")
    expect.same({ { 7, 7, 299999 }, { 1, 2, 3 } },
      { gp.inner_join(gp.range(1, 300000), gp.buffer("i64", { 7, 7, 299999 })) })
  end)
end)

describe("concat", function()
  it("keeps a pool of births and deaths with no wait #ci #sanitize", function()
    local rng, ROOM = random.new(1), 3000
    local pool, alive, wanted = kinds.words(ROOM), count_of(0), count_of(0)
    local born, births = kinds.words(2000), count_of(0)
    local all = gp.concat { pool:first(alive), born:first(births) }:map "x / 2"
    local graph = gp.record(function()
      all:select("x > 0", { out = pool, count = alive, needed = wanted })
    end)
    local model = {}
    for _ = 1, 12 do
      local new = rng:integers(rng:integer(0, 2000), 0, 30)
      born:slice(1, #new):set(new)
      births[1] = #new
      graph:launch()
      local full = reference.select(arrays.map(arrays.join(model, new),
        function(x) return x // 2 end),
        function(x) return x > 0 end)
      model = arrays.slice(full, 1, math.min(#full, ROOM))
      expect.same({ model, #full }, { pool:first(alive), wanted[1] })
    end
  end)

  it("reads its parts' counts whenever it is used #ci", function()
    local n, m = count_of(1), count_of(2)
    local a, b = kinds.words { 1, 2, 3 }, kinds.words { 4, 5, 6 }
    local inner = gp.concat { a:first(n), b }
    local outer = gp.concat { inner, kinds.words(0), a:first(m) }
    expect.same({ 1, 4, 5, 6, 1, 2 }, outer)
    n[1], m[1] = 3, 0
    expect.same({ 6, { 1, 2, 3, 4, 5, 6 } }, { #outer, outer })
    n[1] = 0
    local rows = gp.zip { x = inner, y = gp.concat { b:first(n), a } }
    expect.same({ { x = 4, y = 1 }, { x = 5, y = 2 }, { x = 6, y = 3 } }, rows)
    expect.error("argument", function() gp.zip { x = inner, y = gp.concat { b:first(m), a } } end,
      "different counts")
    n:free()
    expect.error("state", function() return #outer end, "freed")
  end)

  it("has its parts' common type #ci", function()
    expect.same({ 1.0, 2.0, 0.5 }, gp.concat { gp.range(1, 2), gp.buffer("f32", { 0.5 }) })
  end)

  it("refuses no parts, and parts that do not go together", function()
    local x = kinds.words(1)
    expect.error("argument", function() gp.concat {} end, "list")
    expect.error("argument", function() gp.concat(x, x) end, "{ a, b }")
    expect.error("argument", function() gp.concat { x, 3 } end, "buffer")
    expect.error("argument",
      function() gp.concat { x, gp.buffer("f32x2", 1), gp.buffer("f32x3", 1) } end,
      "f32x3")
    expect.error("argument", function() gp.concat { gp.range(1, 2 ^ 48), x } end, "2^48")
  end)
end)
