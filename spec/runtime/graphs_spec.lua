-- gp.record and gp.loop. replay_spec.lua takes each primitive through them.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local random = require "spec.support.random"
local reference = require "spec.support.reference"
local traffic = require "spec.support.traffic"

local words, combine = kinds.words, kinds.usual.combine

local function add(x, amount)
  gp.each(x, { "x[i] += amount;", x = x, amount = amount })
end

local function live_bytes()
  collectgarbage()
  collectgarbage()
  return gp.stats().bytes_live
end

describe("a graph", function()
  it("runs when it is launched, and not before", function()
    local x = words { 1, 2 }
    local g = gp.record(function()
      add(x, 1)
      add(x, 10)
    end)
    expect.same({ 1, 2 }, x)
    local before = gp.stats().launches
    g:launch()
    g:launch()
    assert.equal(before + 2, gp.stats().launches)
    expect.same({ 23, 24 }, x)
    assert.equal("graph of 2 calls on " .. gp.device().name, tostring(g))
  end)

  it("may be empty", function()
    local g = gp.record(function() end)
    g:launch()
    assert.equal("empty graph", tostring(g))
  end)

  it("freezes Lua's values #sanitize", function()
    local items, x, y, z = { 1, 2, 3 }, words(3), words(3), nil
    local g = gp.record(function()
      x:set(items)
      x[2] = 7
      y:fill(items[1])
      z = { words(items), words(2), x:gather { 3, 1 }:copy() }
      add(z[1], 1)
      add(z[2], 1)
    end)
    items[1] = 9
    for _ = 1, 2 do
      x:fill(0)
      y:fill(0)
      g:launch()
      expect.same({ { 1, 7, 3 }, { 1, 1, 1 }, { { 2, 3, 4 }, { 1, 1 }, { 3, 1 } } }, { x, y, z })
    end
  end)

  it("copies and clears any bytes, few or many #sanitize", function()
    for _, length in ipairs { 1, 15, 16, 17, 4099, (16 << 20) + 1, (16 << 20) + 4 } do
      for shift = 0, 1 do
        local bytes = ("abcdefg"):rep(length // 7 + 1):sub(1, length)
        local x, y, zeros = gp.buffer("u8", bytes), gp.buffer("u8", length + 2), nil
        local g <close> = gp.record(function()
          x:copy { out = y:slice(1 + shift, length + shift) }
          zeros = gp.buffer("u8", length)
        end)
        zeros:set(bytes)
        g:launch()
        expect.bytes(("\0"):rep(shift) .. bytes .. ("\0"):rep(2 - shift), y:bytes())
        expect.bytes(("\0"):rep(length), zeros:bytes())
      end
    end
  end)

  it("takes a request too large to pass by value", function()
    local Big = gp.struct("Big", { { "words", "u64", 128 } })
    local op, out = { "y[0] = p1.words[0] + p2.words[1] + p3.words[2] + p4.words[127];" }, words(1)
    op.y = out
    for k = 1, 4 do
      op["p" .. k] = Big { words = arrays.filled(128, k) }
    end
    gp.record(function() gp.each(1, op) end):launch()
    expect.same({ 10 }, out)
  end)

  it("lets a call write the count that it reads", function()
    local x, count, out = words { 1, 1, 2, 2, 3 }, gp.buffer("i32", 1), words(5)
    local g = gp.record(function() x:first(count):unique { count = count, out = out } end)
    for n, runs in ipairs { 1, 1, 2, 2, 3 } do
      count[1] = n
      g:launch()
      expect.same(arrays.positions(runs), out:first(count))
    end
  end)

  it("replays after buffers are dropped, collected and trimmed inside record #sanitize", function()
    local items, result = random.new(1):numbers("u32", 20000), nil
    local x = words(items)
    local g = gp.record(function()
      local unrelated = words(20000)
      local temporary <close> = x:copy()
      result = temporary:scan(combine.source):scan(combine.source)
      unrelated:free()
      x = nil
      collectgarbage()
      gp.trim()
    end)
    for _ = 1, 2 do
      arrays.build(8, function() return words(20000):fill(1) end)
      g:launch()
      expect.same(reference.scan(reference.scan(items, combine.lua), combine.lua), result)
    end
  end)

  it("refuses to launch once a buffer that it uses is freed", function()
    for _, case in ipairs { "input", "result", "input, inside" } do
      local x, y = words { 1 }, nil
      local g = gp.record(function()
        y = x:copy()
        if case == "input, inside" then
          x:free()
        end
      end)
      gp.free(case == "result" and y or x)
      expect.error("state", function() g:launch() end, "freed")
    end
  end)

  it("gives its memory back when it is freed, but leaves results that are held", function()
    local x, before, y = words(10000):fill(1), live_bytes(), nil
    local g = gp.record(function() y = x:copy():scan(combine.source):copy() end)
    g:launch()
    g:free()
    g:free()
    assert.equal(before + 40000, live_bytes())
    expect.same(reference.scan(x:totable(), combine.lua), y)
    expect.error("state", function() g:launch() end, "freed")
    assert.equal("freed graph", tostring(g))
  end)

  it("shares scratch among its calls #sanitize", function()
    local items = random.new(1):numbers("u32", 30000)
    local x, out = words(items), words(#items)
    local function bytes_of(sorts)
      local before = live_bytes()
      local g <close> = gp.record(function()
        for _ = 1, sorts do
          x:sort { out = out }
        end
      end)
      g:launch()
      return live_bytes() - before
    end
    assert.equal(bytes_of(1), bytes_of(4))
    expect.same(reference.sort(items, kinds.usual.order), out)
  end)

  it("leaves alone what is written to an empty buffer of its own between launches", function()
    local x, count, input, result = words(30000), gp.buffer("i32", 1), nil, nil
    local g = gp.record(function()
      x:sort { out = x }
      x:reverse():sort()
      input = gp.empty("u32", #x)
      result = input:first(count):copy()
    end)
    input:fill(7)
    count[1] = 3
    g:launch()
    expect.same({ 7, 7, 7 }, result)
  end)

  it("has a limit on the graphs inside it", function()
    local x = words(1)
    local g = gp.record(function() add(x, 1) end)
    expect.error("argument", function()
      for _ = 1, 257 do
        g = gp.record(function() g:launch() end)
      end
    end, "256 levels")
    g:launch()
    expect.same({ 1 }, x)
  end)

  it("refuses calls that wait, and keeps nothing of them", function()
    local x, out, s = words { 2, 2, 1 }, words { 9, 9, 9 }, gp.stream()
    local counted, fetch = x:first(gp.buffer("i32", { 1 })), x:fetch()
    local g = gp.record(function()
      for _, call in ipairs {
        gp.sync,
        function() return x[1] end,
        function() return #counted end,
        function() x:totable() end,
        function() x:sum() end,
        function() x:unique { out = out } end,
        function() x:fetch() end,
        function() fetch:wait() end,
        function() s:sync() end,
        function() s:done() end,
        function() gp.time(print) end,
        function() gp.record(print) end,
      } do
        expect.error("state", call, "record")
      end
      add(x, 1)
    end)
    g:launch()
    expect.same({ { 3, 3, 2 }, { 9, 9, 9 }, 8 }, { x, out, x:sum() })
  end)

  if device.name ~= "cpu" then
    it("is on one device", function()
      local x, y = words { 1 }, gp.buffer("u32", { 1 }, { device = "cpu" })
      gp.record(function()
        x:copy()
        expect.error("state", function() y:copy() end, "cpu", gp.device().name)
        expect.error("state", function() x:copy { out = y } end, "between devices")
      end)
    end)
  end

  it("is dropped if the function raises", function()
    local x, raised = words { 1 }, {}
    local before = live_bytes()
    assert.equal(raised, select(2, pcall(gp.record, function()
      add(x:copy { out = x }, 1)
      x:copy()
      error(raised)
    end)))
    assert.equal(before, live_bytes())
    expect.same({ 1 }, x)
  end)

  it("raises the async errors of each launch", function()
    local positions = gp.buffer("i64", { 1 })
    local g = gp.record(function() words({ 5, 6 }):gather(positions):copy() end)
    for _, position in ipairs { 3, 4 } do
      positions[1] = position
      expect.async_error(function() g:launch() end, "position " .. position, "copy")
    end
  end)

  if device.name == "cpu" then
    it("abandons only the call that divides by zero", function()
      local x, divisor, total = words { 6 }, words { 0 }, words { 0 }
      local g = gp.record(function()
        x:map({ "x / by[0]", by = divisor }):copy { out = x }
        add(total, 1)
      end)
      expect.async_error(function() g:launch() end, "division", "copy")
      divisor[1] = 2
      g:launch()
      expect.same({ { 3 }, { 2 } }, { x, total })
    end)
  end

  it("can be launched inside another, which keeps it alive", function()
    local x = words { 0 }
    local inner = gp.record(function() add(x, 1) end)
    local outer = gp.record(function()
      inner:launch()
      add(x, 10)
      inner:launch()
    end)
    inner:free()
    outer:launch()
    expect.same({ 12 }, x)
  end)

  it("with branches gives what one stream would, among other streams' work #sanitize", function()
    for seed = 1, 5 do
      local streams = { gp.stream(), gp.stream(), gp.stream() }
      local program, play = traffic.new(seed, streams), nil
      local g = gp.record(function() play = program:issue(30) end)
      for _, s in ipairs(streams) do
        program:issue(4)()
        s:run(function() g:launch() end)
        play()
      end
      g:free()
      program:issue(4)()
      program:check()
    end
  end)
end)

describe("a loop", function()
  local function count_down(flag, total, options)
    gp.loop(flag, function()
      add(flag, -1)
      add(total, 1)
    end, options)
  end

  it("calls its function once, and replays it while the flag is set #sanitize", function()
    local flag, total, calls = words { 5 }, words { 0 }, 0
    gp.loop(flag, function()
      calls = calls + 1
      add(flag, -1)
      add(total, 2)
    end)
    expect.same({ { 0 }, { 10 }, 1 }, { flag, total, calls })
  end)

  it("tests first, at every launch of a graph", function()
    local flag, total = words(1), words(1)
    local g = gp.record(function()
      total:fill(100)
      count_down(flag, total)
      add(total, 1000)
    end)
    for _, turns in ipairs { 0, 3, 0, 1, 50 } do
      flag[1] = turns
      g:launch()
      expect.same({ 1100 + turns }, total)
    end
  end)

  it("stops at max, and raises that only if the flag is still set", function()
    local flag, total = words(1), words(1)
    local function run() count_down(flag, total, { max = 4 }) end
    local g = gp.record(run)
    for _, launch in ipairs { run, function() g:launch() end } do
      total[1], flag[1] = 0, 4
      launch()
      gp.sync()
      flag[1] = 5
      expect.async_error(launch, "4 turns")
      expect.same({ { 1 }, { 8 } }, { flag, total })
    end
  end)

  it("nests, and holds graphs, branches and look-backs", function()
    local outer, inner, total = words(1), words(1), words(1)
    local items = random.new(1):numbers("u32", 20000)
    local x, s = words(items), gp.stream()
    local step = gp.record(function() count_down(inner, total) end)
    local g = gp.record(function()
      gp.loop(outer, function()
        s:run(function() x:scan(combine.source, { out = x }) end)
        inner[1] = 3
        step:launch()
        add(outer, -1)
      end)
    end)
    outer[1] = 4
    g:launch()
    for _ = 1, 4 do
      items = reference.scan(items, combine.lua)
    end
    expect.same({ { 12 }, items }, { total, x })
  end)

  it("takes a view for its flag, and any number for true", function()
    local x = gp.buffer("f32", { 8 })
    gp.loop(x:map "x > 0.2f ? x : 0", function() x:map("x / 2"):copy { out = x } end)
    expect.same({ 0.125 }, x)
  end)

  it("refuses bad arguments, and waits inside", function()
    local flag = words { 1 }
    expect.error("argument", function() gp.loop(true, print) end, "buffer")
    expect.error("argument", function() gp.loop(words(2), print) end, "flag")
    expect.error("argument", function() gp.loop(flag) end, "function")
    expect.error("argument", function() gp.loop(flag, print, { max = -1 }) end, "max")
    expect.error("argument", function() gp.loop(flag, print, { mxa = 1 }) end, "max")
    expect.error("state", function() gp.loop(flag, function() flag:sum() end) end, "loop")
    expect.error("argument", function() gp.loop(flag, function() end, { max = 3 }) end, "3 turns")
  end)
end)

describe("a buffer that was made inside record", function()
  local function recorded()
    local x, made = gp.buffer("i32", { 1, 2, 3 }), {}
    local graph = gp.record(function() made.copy, made.blank = x:copy(), gp.empty("i32", 1) end)
    return graph, made
  end

  it("cannot be read before the first launch", function()
    local graph, made = recorded()
    local y = made.copy
    local reader = gp.record(function() y:copy() end)
    local updater = gp.record(function() y:scan { out = y } end)
    local outer = gp.record(function() updater:launch() end)
    for _, read in ipairs {
      function() return y[1] end, function() y:slice(2):totable() end, function() y:copy() end,
      function() y:fetch() end, function() y:dlpack() end, function() reader:launch() end,
      function() y:copy { out = y } end, function() gp.each(1, { "y[0] += 1;", y = y }) end,
      function() made.blank:bytes() end, function() updater:launch() end,
      function() outer:launch() end,
    } do
      expect.error("state", read, "launch the graph first")
    end
    graph:launch()
    reader:launch()
    expect.same({ 1, 2, 3 }, y)
    outer:launch()
    expect.same({ 1, 3, 6 }, y)
  end)

  it("cannot be read after a loop that took no turn", function()
    local flag, y = gp.buffer("i32", 1), nil
    local function loop()
      gp.loop(flag, function()
        y = flag:copy()
        flag:fill(0)
      end)
    end
    loop()
    expect.error("state", function() return y[1] end, "holds nothing yet")
    flag[1] = 7
    loop()
    expect.same({ 7 }, y)
  end)

  it("can be read once the script has written it", function()
    local _, made = recorded()
    made.blank[1] = 7
    expect.same({ 7 }, made.blank)
    gp.each(made.copy, { "y[i] = 8;", y = made.copy })
    expect.same({ 8, 8, 8 }, made.copy)
    for _, write in ipairs {
      function(y) gp.each(3, { "if (i < y.size) y[2 - i] = i;", y = y }) end,
      function(y) gp.each(3, { "for (int k = 0; i == 0 && k < 3; k++) y[k] = 2 - k;", y = y }) end,
    } do
      local y = select(2, recorded()).copy
      write(y)
      expect.same({ 2, 1, 0 }, y)
    end
  end)

  if device.name ~= "cpu" then
    it("can be written by a module's kernel before the first launch, but not read #ci", function()
      local mod = gp.module [[
        __global__ void number(i32 *y) { y[threadIdx.x] = threadIdx.x; }
        __global__ void look(const i32 *) {}]]
      local y, shape = select(2, recorded()).copy, { blocks = 1, threads = 3 }
      expect.error("state", function() mod:launch("look", shape, y) end, "launch the graph first")
      mod:launch("number", shape, y)
      expect.same({ 0, 1, 2 }, y)
    end)
  end
end)
