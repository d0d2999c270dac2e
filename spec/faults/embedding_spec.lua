-- gpuprim.h, through the engine in embedder/. With SPEC_ENGINE_GPU set, a real GPU takes the place
-- of the stand-in.
-- luacheck: read globals engine
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local child = require "spec.support.child"
local expect = require "spec.support.expect"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"

local EMBEDDER = os.getenv "SPEC_EMBEDDER" or machines.build .. "/faults/embedder"
local REAL_GPU = os.getenv "SPEC_ENGINE_GPU" and { GPUPRIM_DEVICE = "cuda" }
local N = 20000

local function embedded(machine, body)
  machine.SPEC_LUA = EMBEDDER
  scenario.run(machine, body)
end

local function gpu()
  return REAL_GPU or machines.sim {}
end

local function packed(values)
  return table.concat(arrays.map(values, function(value) return string.pack("I4", value) end))
end

local function falling()
  return packed(arrays.reverse(arrays.positions(N)))
end

local function collect()
  collectgarbage()
  collectgarbage()
  engine.sync()
end

for device, kind in pairs { cpu = "host", ["cuda:0"] = "device" } do
  local function run(body)
    embedded(device == "cpu" and machines.cpu {} or gpu(), function()
      if device ~= "cpu" then
        engine.use_stream(device, (select(2, engine.start())))
      end
      body()
    end)
  end

  describe("an engine with memory on " .. device, function()
    it("may still be writing it when a script wraps it, and reads it on another stream", function()
      run(function()
        local other = gp.stream()
        for k = 1, 20 do
          local x = gp.wrap(engine.store(kind, packed { k }), "u32", 1)
          expect.same({ k }, other:run(function() return x:totable() end))
        end
      end)
    end)

    it("has a script sort it in place, and gets it back once that is done", function()
      run(function()
        local data = engine.store(kind, falling())
        local x = engine.push_buffer { data = data, length = N, type = "u32", item_size = 4 }
        local slice = x:sort { out = x }:slice(2)
        expect.bytes(packed(arrays.positions(N)), engine.read(kind, data, 4 * N))
        expect.same({ engine.offset(data, 4), "19999 u32 of 4 bytes on " .. device },
          { engine.to_buffer(slice) })
        expect.same(0, engine.releases())
        x:free()
        engine.sync()
        expect.same(1, engine.releases())
        expect.error("state", function() engine.to_buffer(slice) end, "gpuprim_to_buffer")
      end)
    end)

    it("reads a result that was made on another stream, with no wait of ours", function()
      run(function()
        local x = gp.buffer("u32", falling())
        gp.stream():run(function() x:sort { out = x } end)
        expect.bytes(packed(arrays.positions(N)), engine.read(kind, engine.to_buffer(x), 4 * N))
      end)
    end)

    it("lends structs and read-only items, and keeps what is refused", function()
      run(function()
        local Pair = gp.struct("Pair", { { "a", "u32" }, { "b", "u32" } })
        local data = engine.store(kind, packed { 1, 2, 3, 4 })
        local function lend(item_size, name)
          return engine.push_buffer { data = data, length = 2, type = Pair, item_size = item_size,
            read_only = true, device = name }
        end
        expect.error("argument", function() lend(12) end, "12 bytes", "Pair has 8")
        expect.error("argument", function() lend(8, "tpu") end, "tpu")
        expect.error("argument", function() engine.push_buffer { length = 1, type = "u8" } end)
        expect.error("argument", function() engine.to_buffer {} end, "gpuprim_to_buffer")
        collect()
        expect.same(0, engine.releases())
        local x = lend(8)
        expect.error("argument", function() x[1] = { a = 0, b = 0 } end, "read")
        expect.same({ { a = 1, b = 2 }, { a = 3, b = 4 } }, x)
        expect.contains(select(2, engine.to_buffer(x)), "2 Pair", "read-only")
      end)
    end)

    it("lends a tensor of any dimensions, whose deleter runs once", function()
      run(function()
        local data = engine.store(kind, packed { 9, 1, 2, 3, 4, 5, 6 })
        local x = engine.push_dlpack(engine.tensor { data = data, offset = 4, flags = 1,
          shape = { 2, 1, 3 }, strides = { 3, 77, 1 }, device = kind == "host" and 1 or 2 })
        expect.same({ "i32", device, { 1, 2, 3, 4, 5, 6 } }, { x.type.name, x.device.name, x })
        local passed_on = engine.to_dlpack(x)
        x:free()
        collect()
        local _, facts = engine.describe_tensor(passed_on)
        expect.same({ 0, 1 }, { engine.releases(), facts.flags })
        engine.delete_tensor(passed_on)
        expect.same(1, engine.releases())
      end)
    end)

    it("holds a tensor after its state is closed, and deletes it on another thread", function()
      run(function()
        local tensor = engine.in_states(1, [[return gp.buffer("u32", { 3, 1, 2 }):sort():dlpack()]])
        gp.buffer("u32", 3)
        local data, facts = engine.describe_tensor(tensor)
        expect.same({ major = 1, flags = 0, device = kind == "host" and 1 or 2, code = 1, bits = 32,
          length = 3 }, facts)
        expect.bytes(packed { 1, 2, 3 }, engine.read(kind, data, 12))
        engine.delete_tensor(tensor)
      end)
    end)

    it("gets a copy of memory that a Lua value owns", function()
      run(function()
        local x = gp.buffer("u32", { 4, 5 })
        local tensor = gp.wrap(x:pointer(), "u32", 2, { owner = x }):dlpack()
        x:set { 0, 0 }
        local data, facts = engine.describe_tensor(tensor)
        expect.same({ 2, packed { 4, 5 } }, { facts.flags, engine.read(kind, data, 8) })
        engine.delete_tensor(tensor)
      end)
    end)

    it("closes a state with work queued: that is done before owners are finalized", function()
      run(function()
        local data = engine.store(kind, falling())
        engine.read(kind, data, 4)
        engine.in_states(1, ([[
          local data, kind = ..., %q
          local function check()
            if engine.read(kind, data, 4) ~= "\1\0\0\0" then print "the owner went first" end
          end
          local owner = newproxy and newproxy(true) or setmetatable({}, { __gc = check })
          getmetatable(owner).__gc = check
          lent = engine.push_buffer { data = data, length = 1, type = "u32" }
          x = gp.wrap(data, "u32", %d, { owner = owner })
          x:sort { out = x }]]):format(kind, N), data)
        expect.same(1, engine.releases())
      end)
    end)
  end)
end

describe("a tensor", function()
  it("that can be no buffer is refused, and stays its maker's", function()
    embedded(machines.cpu {}, function()
      local data = engine.store("host", packed { 1, 2, 3, 4 })
      for reason, fields in pairs {
        ["version 2"] = { major = 2 }, ["device type is 8"] = { device = 8 },
        ["code 5"] = { code = 5, bits = 64 }, ["4 lanes"] = { lanes = 4 },
        ["24 bits"] = { bits = 24 }, ["is -1"] = { shape = { -1 } }, aligned = { offset = 1 },
        ["2^48"] = { shape = { 1 << 40, 1 << 40 } }, ["stride 2"] = { strides = { 2 } },
        contiguous = { shape = { 2, 2 }, strides = { 1, 2 } },
      } do
        fields.data, fields.shape = data, fields.shape or { 2 }
        local tensor, before = engine.tensor(fields), engine.releases()
        expect.error("argument", function() gp.from_dlpack(tensor) end, reason)
        collect()
        engine.delete_tensor(tensor)
        expect.same(before + 1, engine.releases())
      end
      expect.same({ 1 }, gp.from_dlpack(engine.tensor { data = data, shape = {} }))
      expect.same({}, gp.from_dlpack(engine.tensor { shape = { 3, 0 }, strides = { 5, 5 } }))
    end)
  end)
end)

describe("an engine with a GPU", function()
  it("is told where its memory is, and kept from using it elsewhere", function()
    embedded(gpu(), function()
      engine.start()
      local on_gpu, pinned = engine.store("device", packed { 1 }), engine.store("pinned", falling())
      expect.same({ kind = "device", device = "cuda:0", reachable = { "cuda:0" } },
        gp.pointer_info(on_gpu))
      local info = gp.pointer_info(pinned)
      expect.same({ "pinned", "cpu", "cuda:0" }, { info.kind, info.device, info.reachable[1] })
      expect.error("argument", function() gp.wrap(on_gpu, "u8", 1, { device = "cpu" }) end, "reach")
      expect.error("argument", function() gp.wrap(on_gpu, "u32", 1 << 30) end, "allocation ends")

      local pageable = engine.store("host", falling())
      for _, data in ipairs { pinned, pageable } do
        local function sort()
          local x = gp.wrap(data, "u32", N, { device = "cuda" })
          x[N] = 0
          expect.same({ 0, 2 }, x:sort { out = x }:slice(1, 2))
          expect.bytes(packed { 0, 2 }, engine.read("host", data, 8))
        end
        if gp.pointer_info(data).reachable[1] == "cuda:0" then
          sort()
        else
          expect.error("argument", sort, "pageable")
        end
        expect.same("cpu", gp.wrap(data, "u32", N).device.name)
      end
    end)
  end)

  it("names its context only before any work", function()
    embedded(gpu(), function()
      local context, stream = engine.start()
      expect.error("argument", function() engine.use_context("cpu", context) end, "GPU")
      engine.use_context("cuda:0", context)
      expect.same({ 1, 2 }, gp.buffer("u32", { 2, 1 }):sort())
      expect.error("state", function() engine.use_context("cuda:0", stream) end, "before")
    end)
  end)

  it("finds its current context and its stream as it left them", function()
    embedded(machines.sim { GPUPRIM_SIM_GPUS = "90 90" }, function()
      local context, stream = engine.start(1)
      engine.in_states(1, [[
        engine.use_stream("cuda:1", ...)
        gp.use "cuda:1"
        gp.buffer("u32", 9):sort()]], stream)
      local x = gp.buffer("u32", { 2, 1 }):sort()
      expect.error("argument", function() gp.wrap(x:pointer(), "u8", 1, { device = "cuda:1" }) end)
      expect.error("compile", function() x:reduce "a + nonesuch" end)
      gp.from_dlpack(x:dlpack()):free()
      x:free()
      gp.trim()
      expect.bytes("kept", engine.read("device", engine.store("device", "kept"), 4))
      expect.same({ context }, { engine.pop_context() })
    end)
  end)
end)

describe("a host", function()
  it("whose Lua was built as C++ sees errors unwind through gpuprim", function()
    local libraries = child.shell("ldd " .. child.quote(EMBEDDER)).output
    if not libraries:find "lua[%d.]*%-c%+%+" and not libraries:find "luajit" then
      return pending "needs a Lua that was built as C++"
    end
    embedded(machines.cpu {}, function()
      local function refuse() gp.buffer("u8", { 300 }) end
      local x = gp.buffer("u32", { 2, 1 })
      expect.error("argument", function()
        engine.guarded(function() gp.time(function() engine.guarded(refuse) end) end)
      end, "300")
      expect.same({ 2, { 1, 2 } }, { engine.destructions(), x:sort() })
    end)
  end)

  it("needs none of gpuprim's files", function()
    embedded(machines.cpu {}, function()
      package.path, package.cpath = "", ""
      expect.contains(tostring(gp.buffer("u8", { 7 })), "u8[1]", "7")
    end)
  end)

  it("is given no names but gpuprim's", function()
    local nm = ("cd %s && nm --defined-only "):format(child.quote(machines.build))
    for _, listing in ipairs { "-g libgpuprim.a", "-D gpuprim/core.so" } do
      local names = child.shell(nm .. listing).output
      expect.contains(names, "luaopen_gpuprim_core")
      for name in names:gmatch "%x [TDBRC] (%S+)" do
        assert(name:find "^gpuprim_" or name:find "^luaopen_" or name:find "^__odr_asan", name)
      end
    end
  end)

  it("runs eight threads with a state each, from a cold cache", function()
    local machine = REAL_GPU and { GPUPRIM_DEVICE = "cuda" } or machines.cpu {}
    local cache <close> = child.folder()
    machine.GPUPRIM_CACHE_DIR = cache.path
    embedded(machine, function()
      engine.in_states(8, [[
        gp.configure { threads = 3 }
        for round = 1, 10 do
          local n = 150000 + round
          local x = gp.from_dlpack(gp.range(1, n):copy():dlpack())
          assert(x:scan()[n] == n * (n + 1) / 2)
          assert(not pcall(x.scan, x, { nonesuch = 1 }))
          assert(gp.info().version and gp.pointer_info(x:pointer()))
        end]])
    end)
  end)
end)

describe("an engine's pinned and managed memory", function()
  local function plain_gpu()
    return REAL_GPU or machines.sim { GPUPRIM_SIM_PLAIN_MEMORY = 1 }
  end

  it("is found by each device at its own address, and exported as what it is", function()
    embedded(plain_gpu(), function()
      engine.start()
      for kind, device_type in pairs { pinned = 3, ["write-combined"] = 3, managed = 13 } do
        local data = engine.offset(engine.store(kind, packed { 9, 1, 2, 3 }), 4)
        local x = gp.wrap(data, "u32", 3, { device = "cuda" })
        x:set { 4, 5, 6 }
        expect.same(15, x:sum())
        expect.bytes(packed { 4, 5, 6 }, engine.read("host", data, 12))
        local on_cpu = gp.wrap(x:pointer(), "u32", 3, { device = "cpu" })
        expect.same({ data, { 4, 5, 6 } }, { on_cpu:pointer(), on_cpu })
        for _, buffer in ipairs { x, on_cpu } do
          local tensor = buffer:dlpack()
          local address, facts = engine.describe_tensor(tensor)
          expect.same({ data, device_type }, { address, facts.device }, kind)
          engine.delete_tensor(tensor)
        end
      end
    end)
  end)

  it("is left alone by the GPU when the host looks, where the two cannot share it", function()
    embedded(machines.sim { GPUPRIM_SIM_PLAIN_MEMORY = 1 }, function()
      engine.start()
      local data = engine.store("managed", packed { 1 })
      local on_gpu, on_cpu = gp.wrap(data, "u32", 1), gp.wrap(data, "u32", 1, { device = "cpu" })
      local other, stream = gp.buffer("u32", 1), gp.stream()
      for value = 2, 20, 2 do
        stream:run(function() on_gpu[1] = value end)
        other:sum()
        expect.bytes(packed { value }, engine.read("host", data, 4))
        stream:run(function() on_gpu[1] = value + 1 end)
        expect.same({ value + 1 }, on_cpu)
      end
    end)
  end)
end)
