-- Past a limit a call is refused at once; below it, cost grows in proportion. The caps on memory
-- and processor time are far above what that takes, and far below what blowing up would.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local host = require "spec.faults.support.host"
local machines = require "spec.faults.support.machines"
local random = require "spec.support.random"
local reference = require "spec.support.reference"
local scenario = require "spec.faults.support.scenario"
local sort_paths = require "spec.support.sort_paths"

-- AddressSanitizer reserves terabytes of address space.
local CAPS = "ulimit -t 10" .. (host.sanitized and "" or "; ulimit -v 3000000")

local function three()
  return gp.buffer("i32", { 1, 2, 3 })
end

local function long_source(bytes)
  return "x /*" .. (" "):rep(bytes - 6) .. "*/"
end

local function nested_view(depth)
  local view = three()
  for _ = 1, depth do
    view = view:map "x + 1"
  end
  return view
end

-- Each turn reads the view so far twice, which doubles it when it is expanded.
local function doubling_view(turns)
  local view = three()
  for _ = 1, turns do
    view = view:gather(view)
  end
  return view
end

local function nested_struct(depth)
  local type = gp.u8
  for level = 1, depth do
    type = gp.struct("Level" .. level, { { "inner", type } })
  end
  return type
end

local function wide_struct(fields)
  return gp.struct("Wide", arrays.build(fields, function(k) return { "f" .. k, "u8" } end))
end

local function with_parameters(count)
  local operator = { "x" }
  for k = 1, count do
    operator[1], operator["p" .. k] = operator[1] .. " + p" .. k, 1
  end
  return operator
end

local function names_number(message, number)
  return message:gsub(",", ""):find("%f[%d]" .. number .. "%f[%D]")
end

it("items that do not fit sm_75's shared memory are refused, with the way out", function()
  scenario.run_aloud(machines.sim { GPUPRIM_SIM_GPUS = "75" }, function()
    local x = gp.buffer(gp.struct("Big", { { "words", "u32", 256 } }), 2)
    expect.error("argument", function()
      gp.merge_by_key(x, x, x, x, { less = "a.words[0] < b.words[0]" })
    end, "too large for the shared memory", "gather")
    expect.same(6, three():sum())
  end)
end)

it("a selection into wide structs fits the shared memory of small GPUs #ci", function()
  scenario.run(machines.sim { GPUPRIM_SIM_GPUS = "75" }, function()
    for _, words in ipairs { 12, 32 } do
      local out = gp.empty(gp.struct("Wide", { { "v", "u32", words } }), 2)
      gp.buffer("u32", { 1, 2, 3 }):select(gp.buffer("bool", { true, false, true }),
        { out = out:onwrite("Wide wide{}; wide.v[0] = x; return wide;", "u32") })
      expect.same({ 1, 3 }, { out[1].v[1], out[2].v[1] })
    end
  end)
end)

it("sorts of the widest items that they move keep their paths on small GPUs #ci", function()
  scenario.run(machines.sim { GPUPRIM_SIM_GPUS = "75" }, function()
    local function check(path, n, key, value, less)
      local keys = random.new(n):integers(n, 0, 100)
      local x = gp.buffer("u8", keys):map(key.name .. " t{}; *(u8 *)&t = x; return t;", key):copy()
      local y = gp.range(1, n):map(value.name .. " t{}; *(u32 *)&t = x; return t;", value):copy()
      local taken, _, sorted = sort_paths.taken(function()
        return x:sort_by_key(y, { less = less })
      end)
      expect.same({ path, reference.argsort(keys) }, { taken, sorted:map("*(u32 *)&x", "u32") })
    end
    check("sample_sort", 20000, gp.u32, gp.u64)
    check("sample_sort", 20000, gp.u64, gp.u64)
    local wide = gp.struct("Wide", { { "v", "u32", 7 } })
    check("enumeration", 384, wide, wide, "a.v[0] < b.v[0]")
    check("sample_sort", 5000, wide, gp.u32, "a.v[0] < b.v[0]")
  end)
end)

it("a long sort with no room for its parameters is a memory error #ci", function()
  scenario.run(machines.sim {}, function()
    local p = gp.struct("Large", { { "v", "u32", 256 } }) { v = arrays.filled(256, 0) }
    local less = { "a + p.v[0] + q.v[0] < b + r.v[0] + s.v[0]", p = p, q = p, r = p, s = p }
    local x = gp.empty("u32", 3000000)
    local none = x:first(gp.buffer("i64", { 0 }))
    local function sort() none:sort { less = less, out = x } end
    sort()
    gp.configure { memory_limit = 1000 }
    expect.error("memory", sort)
  end)
end)

describe("past its limit", function()
  for _, case in ipairs {
    { "a length", "2%^48", function() gp.empty("u8", (1 << 48) + 1) end },
    { "a view's length", "2%^48", function() gp.range(0, math.maxinteger) end },
    { "an item's size", "1024", function() gp.struct("Big", { { "bytes", "u8", 1025 } }) end },
    { "a field's length", "1024", function() gp.struct("Big", { { "w", "u64", 1 << 61 } }) end },
    { "an operator's source", "256", function() three():map(long_source((256 << 10) + 1)) end },
    { "a view's depth", "256", function() nested_view(1000000):copy() end },
    { "a view's expanded size", "4096", function() doubling_view(60):copy() end },
    { "a struct's depth", "32", function() nested_struct(33) end },
    { "a struct's field count", "1024", function() wide_struct(100000) end },
    { "a parameter count", "256", function() three():map(with_parameters(257)):copy() end },
    { "a parameter count across views", "256",
      function() three():map(with_parameters(200)):map(with_parameters(57)):copy() end },
    { "a bin count", "2%^28", function() three():histogram { bins = (1 << 28) + 1 } end },
    { "totable", "2%^30", function() gp.range(0, 1 << 30):totable() end },
  } do
    local title, limit, exceed = table.unpack(case)
    it(title .. " is refused by name, with nothing compiled", function()
      scenario.run(machines.cpu {}, function()
        local message = expect.error("argument", exceed)
        assert(names_number(message, limit), message)
        expect.same(0, gp.stats().compiles + gp.stats().launches, "compiles and launches")
      end, CAPS)
    end)
  end
end)

machines.each(describe, "a limit", function(machine)
  it("on memory is met with a memory error", function()
    scenario.run(machine {}, function()
      expect.error("memory", function() gp.buffer("u8", 1 << 48) end)
      expect.error("memory", function() gp.buffer("u8", gp.device().memory + 1) end)
      expect.error("memory", function() gp.range(1, 1 << 40):copy() end)
      expect.error("memory|argument", function() gp.range(1, 1 << 40):bytes() end)
      expect.same({ 1, 2, 3 }, three())
    end, CAPS)
  end)

  it("can be reached #ci", function()
    scenario.run(machine {}, function()
      expect.same(1 << 48, #gp.constant("u8", 1, 1 << 48))
      expect.same({ 1, 2, 3 }, three():map(long_source(256 << 10)):copy())
      expect.same({ 256, 257, 258 }, nested_view(255):copy())
      expect.same({ 257, 258, 259 }, three():map(with_parameters(256)):copy())
      expect.same({ 1, 2, 3 }, doubling_view(6):copy())
      for _, type in ipairs { nested_struct(32), wide_struct(1024) } do
        local bytes = ("ab"):rep(type.size)
        expect.bytes(bytes, gp.buffer(type, bytes):reverse():reverse():map "x":copy():bytes())
      end
    end)
  end)
end)

describe("at ten times the size, host memory grows at most tenfold #ci for", function()
  for _, case in ipairs {
    { "buffers alive at once", 20000,
      function(n) return arrays.build(n, function() return gp.empty("u8", 16) end) end },
    { "views alive at once", 20000, function(n)
      local x = three()
      return arrays.build(n, function(k) return x:map { "x + k", k = k } end)
    end },
    { "distinct operators", 5000, function(n)
      local x = three()
      return arrays.build(n, function(k) return x:map("x + " .. k) end)
    end },
    { "distinct structs", 5000, function(n)
      return arrays.build(n, function(k) return gp.struct("S" .. n + k, { { "a", "u8" } }) end)
    end },
    { "an operator's tokens", 10000, function(n) return three():map("x" .. ("+x"):rep(n)) end },
    { "a Lua table's items", 200000,
      function(n) return gp.buffer("f64", arrays.positions(n)):totable() end },
    { "a sort's items", 400000, function(n) return gp.random("u32", n, 1):copy():sort() end },
  } do
    local title, usual, make = table.unpack(case)
    it(title, function()
      scenario.run(machines.cpu {}, function()
        local function peak_bytes(n)
          collectgarbage()
          gp.trim()
          local _, before = host.allocations()
          make(n)
          return select(3, host.allocations()) - before
        end
        make(10)
        local small, large = peak_bytes(usual), peak_bytes(10 * usual)
        -- Arrays and size classes that double account for the factor of two.
        assert(large <= 2 * 10 * small, ("%d bytes, then %d"):format(small, large))
      end, CAPS)
    end)
  end
end)
