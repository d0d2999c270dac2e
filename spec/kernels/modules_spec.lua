local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local kernels = require "spec.support.kernels"
local numbers = require "spec.support.numbers"

local Box = gp.struct("Box", { { "low", "f32" }, { "high", "f32" } })
local Body = gp.struct("Body", { { "pos", "f32", 3 }, { "id", "u32" }, { "box", Box } })
local BODY = { pos = { 1.0, 2.0, 3.0 }, id = 7, box = { low = -1.0, high = 0.5 } }
local ONE = { blocks = 1, threads = 1 }

local function instance(type)
  return ("put<%s>"):format(type)
end

local module = kernels.lazy([=[
  #include <gpuprim/block.cuh>
  __device__ i32 total;
  __device__ u16 table[5] = {1, 2, 3, 4, 5};
  __constant__ f32 weights[3];
  __device__ Body champion;
  namespace outer::inner { __device__ i64 deep = 42; }

  __global__ void add(const i32 *x, i64 n) {
    const i64 start = blockIdx.x * 256LL;
    const auto tile = gp::Block<256>().first(n - start);
    i32 item;
    tile.load(item, x + start);
    const i32 sum = tile.reduce(item);
    if (tile.rank() == 0) atomicAdd(&total, sum);
  }

  template <class T> __global__ void put(T *to, T value) { *to = value; }

  enum class Mode : u8 { off, on };
  __global__ void spelt(size_t *__restrict__ to, const long a, unsigned b, Mode c,
                        const volatile char *text, const void *raw, const f32 (*rows)[2]) {
    *to = a + b + int(c) + text[1] + *static_cast<const u16 *>(raw) + int(rows[1][0]);
  }

  struct Own { int a; };
  __global__ void own(Own *) {}

  __global__ void where(u32 *to) {
    const u32 block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const u32 thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    to[block * blockDim.x * blockDim.y * blockDim.z + thread] =
        ((((blockIdx.z * 10 + blockIdx.y) * 10 + blockIdx.x) * 10 + threadIdx.z) * 10 +
         threadIdx.y) * 10 + threadIdx.x;
  }

  __global__ void shape(u32 *to) { to[0] = gridDim.x, to[1] = blockDim.x; }
  __global__ void __launch_bounds__(96) bounded(u32 *to) { to[0] = gridDim.x, to[1] = blockDim.x; }
  __noinline__ __device__ u32 count_threads() { return gp::Block<64>().reduce(1U); }
  __global__ void indirect(u32 *to) { to[0] = gridDim.x, to[1] = count_threads(); }
  __global__ void warps(u32 *to) { to[0] = gridDim.x, to[1] = gp::Warp<128>().reduce(blockDim.x); }
  __global__ void torn(u32 *to) { *to = gp::Block<64>().reduce(1) + gp::Block<128>().reduce(1); }

  __global__ void reverse(i32 *x, int n) {
    extern __shared__ i32 staged[];
    for (int k = threadIdx.x; k < n; k += blockDim.x) staged[k] = x[k];
    __syncthreads();
    for (int k = threadIdx.x; k < n; k += blockDim.x) x[k] = staged[n - 1 - k];
  }

  __global__ void weigh(f32 *to) { *to = weights[0] + 10 * weights[1] + 100 * weights[2]; }
  __global__ void crown(Body body) { champion = body; champion.id += table[4]; }
]=], {
  types = { Body },
  kernels = arrays.join(arrays.map(numbers.all, instance), { "put<Body>" }),
})

local function launch(...)
  module():launch(...)
end

local function refuses(arguments, ...)
  module()
  local launches = gp.stats().launches
  expect.error("argument", function() launch(table.unpack(arguments, 1, arguments.n)) end, ...)
  expect.same(launches, gp.stats().launches)
end

local function shape_of(kernel, shape)
  local seen = gp.buffer("u32", 2)
  launch(kernel, shape, seen)
  return seen:totable()
end

kernels.describe("a module's kernel #sanitize", function()
  it("sums 1,000 ones with a block reduce and an atomic add", function()
    local total = module():global("total", "i32")
    for _, shape in ipairs { { blocks = 4, threads = 256 }, { items = 1000 }, { blocks = 9 } } do
      total:fill(0)
      launch("add", shape, gp.buffer("i32", 1200):fill(1), 1000)
      expect.same({ 1000 }, total)
    end
  end)

  it("takes every number type by pointer and by value", function()
    for _, type in ipairs(numbers.all) do
      local value = type == "bool" or numbers.is_float(type) and -2.5 or 100
      local x = gp.buffer(type, 3)
      launch(instance(type), ONE, x:slice(2), value)
      local zero = gp.buffer(type, 1)[1]
      expect.same({ zero, value, zero }, x, type)
    end
  end)

  it("converts whole floats, integers and typed values to its parameters", function()
    local x, y = gp.buffer("i64", 1), gp.buffer("f64", 2)
    launch("put<i64>", ONE, x, 1e15)
    launch("put< f64 >", ONE, y, 3)
    launch("put<f64>", ONE, y:slice(2), gp.f32(0.5))
    expect.same({ { 1000000000000000 }, { 3.0, 0.5 } }, { x, y })
  end)

  it("takes structs by pointer and by value", function()
    local bodies = gp.buffer(Body, 1)
    launch("put<Body>", ONE, bodies, BODY)
    expect.same({ BODY }, bodies)
  end)

  it("may spell its parameters as C does", function()
    local sum = gp.buffer("u64", 1)
    launch("spelt", ONE, sum, 100000, 20000, 1, gp.buffer("u8", "\1\40"),
      gp.buffer("u16", { 300 }), gp.buffer("f32", { 0, 0, 4000, 0 }))
    expect.same({ 124341 }, sum)
  end)

  it("runs in three dimensions", function()
    local expected = {}
    for block = 0, 23 do
      for thread = 0, 29 do
        table.insert(expected, tonumber(("%d%d%d%d%d%d"):format(block // 6, block // 2 % 3,
          block % 2, thread // 15, thread // 5 % 3, thread % 5)))
      end
    end
    local seen = gp.buffer("u32", #expected)
    launch("where", { blocks = { 2, 3, 4 }, threads = { 5, 3, 2 } }, seen)
    expect.same(expected, seen)
  end)

  it("gets a shape for its items that suits it", function()
    expect.same({ 1, 256 }, shape_of("shape", { items = 256 }))
    expect.same({ 2, 256 }, shape_of("shape", { items = 257 }))
    expect.same({ 10, 100 }, shape_of("shape", { items = 1e3, threads = 100 }))
    expect.same({ 3, 96 }, shape_of("bounded", { items = 200 }))
    expect.same({ 4, 64 }, shape_of("indirect", { items = 200 }))
    expect.same({ 2, 32 * 128 }, shape_of("warps", { items = 200 }))
    expect.same({ 0, 0 }, shape_of("shape", { items = 0 }))
  end)

  it("gets dynamic shared memory, also past 48 KiB", function()
    for _, n in ipairs { 100, 14000, 50 } do
      local x = gp.buffer("i32", arrays.positions(n))
      launch("reverse", { blocks = 1, threads = 64, shared = 4 * n }, x, n)
      expect.same(arrays.reverse(arrays.positions(n)), x)
    end
  end)

  it("tells what it takes", function()
    local add = module():kernel "add"
    assert.is_true(add.registers > 0 and add.shared_bytes >= 32)
    expect.same(0, add.local_bytes)
    expect.contains(tostring(module()), "kernels on " .. gp.device().name)
  end)
end)

kernels.describe("a launch is refused", function()
  local function x()
    return gp.buffer("i32", 4)
  end

  it("with too few or too many arguments", function()
    refuses({ "add", { items = 4 }, x() }, "add(const i32*, i64) takes 2 arguments, not 1")
    refuses({ "add", { items = 4 }, x(), 4, 4 }, "not 3")
  end)

  it("with an argument of the wrong kind or type", function()
    local items = { items = 4 }
    refuses({ "add", items, 4, 4 }, "argument 1", "must be a buffer, not 4")
    refuses(table.pack("add", items, nil, 4), "argument 1", "not nil")
    refuses({ "add", items, x(), x() }, "argument 2", "by value")
    refuses({ "add", items, gp.buffer("u32", 4), 4 }, "const i32*", "buffer of u32")
    refuses({ "add", items, x(), 1.5 }, "argument 2 is 1.5", "i64")
    refuses({ "add", items, x(), "4" }, "argument 2")
    refuses({ "put<u8>", ONE, gp.buffer("u8", 1), 256 }, "256", "u8")
    refuses({ "put<Body>", ONE, gp.buffer(Box, 3), BODY }, "Body*", "Box")
    refuses({ "crown", ONE, { id = 1 } }, "argument 1.pos")
    refuses({ "own", ONE, x() }, "gp.struct", "types")
  end)

  it("with a view for a pointer", function()
    refuses({ "add", { items = 4 }, x():reverse(), 4 }, "view", "copy")
    refuses({ "add", { items = 4 }, x():first(gp.buffer("i32", 1)), 4 }, "first()")
  end)

  it("with a freed buffer", function()
    local freed = x()
    freed:free()
    expect.error("state", function() launch("add", { items = 4 }, freed, 4) end, "freed")
  end)

  it("with a shape that cannot run", function()
    local seen = gp.buffer("u32", 2)
    for _, case in ipairs {
      { {}, "either" },
      { { threads = 32 }, "either" },
      { { blocks = 1, threads = 1, items = 1 }, "either" },
      { { blocks = 1 }, "threads" },
      { { blocks = 0, threads = 1 }, "at least 1" },
      { { blocks = 1, threads = { 4, -1 } }, "at least 1" },
      { { blocks = 1.5, threads = 1 }, "whole number" },
      { { blocks = { 1, 1, 1, 1 }, threads = 1 }, "one to three" },
      { { blocks = { 1, 65536 }, threads = 1 }, "65535" },
      { { blocks = 2 ^ 31, threads = 1 }, "2147483647" },
      { { items = 2 ^ 48 }, "2147483647" },
      { { items = -1 }, "negative" },
      { { blocks = 1, threads = 1025 }, "1024" },
      { { blocks = 1, threads = { 2 ^ 32, 2 ^ 32 } }, "1024" },
      { { blocks = 1, threads = { 33, 32 } }, "1,024" },
      { { blocks = 1, threads = { 1, 1, 65 } }, "64" },
      { { items = 1, shared = 2 ^ 32 + 4 }, "shared" },
      { { block = 1, threads = 1 }, "did you mean 'blocks'" },
      { 256, "shape" },
    } do
      refuses({ "shape", case[1], seen }, case[2])
    end
  end)

  it("with blocks that the kernel was not written for", function()
    local seen = gp.buffer("u32", 2)
    refuses({ "add", { blocks = 1, threads = 128 }, x(), 4 }, "256 threads, not 128")
    refuses({ "indirect", { blocks = 1, threads = 96 }, seen }, "64 threads, not 96")
    refuses({ "warps", { blocks = 1, threads = 48 }, seen }, "whole warps")
    refuses({ "warps", { blocks = 1, threads = 160 }, seen }, "up to 128")
    refuses({ "torn", { items = 1 }, seen }, "128", "64")
    refuses({ "bounded", { blocks = 1, threads = 128 }, seen }, "launch bounds", "96")
  end)

  it("of a kernel that is not there", function()
    refuses({ "ad", ONE }, "no kernel 'ad'", "did you mean 'add'")
    refuses({ "put<Box>", ONE }, "option kernels")
    refuses({ "total", ONE }, "no kernel")
  end)
end)

kernels.describe("a module's variable #sanitize", function()
  it("is a buffer that starts as declared, and that primitives take", function()
    local table = module():global("table", "u16")
    expect.same({ 1, 2, 3, 4, 5 }, table)
    table:sort { descending = true, out = table }
    expect.same({ 5, 9, 12, 14, 15 }, module():global("table", "u16"):scan())
    table:sort { out = table }
    expect.same({ 42 }, module():global("outer::inner::deep", "i64"))
  end)

  it("may be constant, and still change between launches", function()
    local weights, result = module():global("weights", "f32"), gp.buffer("f32", 2)
    weights:set { 1, 2, 3 }
    launch("weigh", ONE, result)
    gp.range(4, 6):copy { out = weights }
    launch("weigh", ONE, result:slice(2))
    expect.same({ 321.0, 654.0 }, result)
  end)

  it("may be a struct", function()
    launch("crown", ONE, BODY)
    local champion = module():global("champion", Body)
    expect.same({ 1, 12, BODY.box }, { #champion, champion[1].id, champion[1].box })
  end)

  it("may be a kernel's argument, and outlasts a free of its buffer", function()
    module():global("total", "i32"):free()
    launch("put<i32>", ONE, module():global("total", "i32"), -5)
    expect.same({ -5 }, module():global("total", "i32"))
  end)

  it("may be seen as other items only if they are the same numbers, or bytes", function()
    for _, case in ipairs {
      { "weights", "i32" }, { "total", "f32" }, { "total", "u32" }, { "table", "f16" },
      { "outer::inner::deep", "f64" }, { "outer::inner::deep", "i32" }, { "champion", "f32" },
    } do
      expect.error("argument", function() module():global(case[1], case[2]) end, case[1],
        "reinterpret")
    end
    local Triple = gp.struct("Triple", { { "box", Box }, { "rest", "f32" } })
    module():global("weights", "f32"):set { 1, 2, 3 }
    expect.same({ { box = { low = 1.0, high = 2.0 }, rest = 3.0 } },
      module():global("weights", Triple))
    expect.same(0x3f800000, module():global("weights", "f32"):reinterpret "i32"[1])
    expect.same(12, #module():global("weights", "u8"))
  end)

  it("must exist, and fit the type", function()
    expect.error("argument", function() module():global("totl", "i32") end, "did you mean 'total'")
    expect.error("argument", function() module():global("total", "i64") end, "4 bytes", "i64")
    expect.error("argument", function() module():global("table", "u32") end, "10 bytes")
    expect.error("argument", function() module():global("add", "i32") end, "variable 'add'")
  end)
end)

local COUNTER = [[
  __device__ u64 state = 1;
  __global__ void step(const u64 *digit) { state = state * 10 + *digit; }
  __global__ void copy(u64 *to, const u64 *from) { *to = *from; }
]]

local function digit(value)
  return gp.buffer("u64", { value })
end

kernels.describe("a module #sanitize", function()
  it("has state of its own, but shares its compile", function()
    local first = gp.module(COUNTER)
    local compiles = gp.stats().compiles
    local second = gp.module(COUNTER)
    first:launch("step", ONE, digit(2))
    expect.same({ { 12 }, { 1 } }, { first:global("state", "u64"), second:global("state", "u64") })
    expect.same(compiles, gp.stats().compiles)
  end)

  it("lives as long as a buffer over its variable", function()
    local counter = gp.module(COUNTER)
    counter:launch("step", ONE, digit(3))
    local state = counter:global("state", "u64")
    counter = nil -- luacheck: ignore 311
    collectgarbage()
    gp.trim()
    expect.same(13, state[1])
  end)

  it("is ordered across streams by its arguments and its variables", function()
    local counter, streams = gp.module(COUNTER), { gp.stream(), gp.stream(), gp.stream() }
    local state, next = counter:global("state", "u64"), digit(0)
    local seen = gp.buffer("u64", 9)
    for k = 1, 9 do
      streams[k % 3 + 1]:run(function() counter:launch("copy", ONE, next, digit(k)) end)
      streams[(k + 1) % 3 + 1]:run(function() counter:launch("step", ONE, next) end)
      streams[(k + 2) % 3 + 1]:run(function() state:copy { out = seen:slice(k, k) } end)
    end
    expect.same(arrays.build(9, function(k) return 1123456789 // math.tointeger(10 ^ (9 - k)) end),
      seen)
  end)

  it("can be recorded on two streams, and lives as long as the graph", function()
    local first, second, result = digit(2), digit(3), digit(0)
    local graph = gp.record(function()
      local counter = gp.module(COUNTER)
      gp.stream():run(function() counter:launch("step", ONE, first) end)
      gp.stream():run(function() counter:launch("step", ONE, second) end)
      counter:global("state", "u64"):copy { out = result }
    end)
    collectgarbage()
    gp.trim()
    graph:launch()
    first[1] = 7
    graph:launch()
    expect.same({ 12373 }, result)
  end)
end)

kernels.describe("a module's source", function()
  it("may declare kernels in any way", function()
    local odd = gp.module([[
      #define KERNEL(name, k) extern "C" __global__ void make_##name(int *to) { *to = k; }
      KERNEL(one, 1)
      namespace space { __global__ void two(int *to) { *to = 2; } }
      namespace other { extern "C" __global__ void three(int *to) { *to = 3; } }
      __global__ void four(int *);
      __global__ void four(int *to) { *to = 4; }
      // __global__ void remark(int *to) {}
      #if 0
      __global__ void absent(int *to) {}
      #endif
    ]], { kernels = { "other::three" } })
    local x = gp.buffer("i32", 4)
    for k, name in ipairs { "make_one", "space::two", "other::three", "four" } do
      odd:launch(name, ONE, x:slice(k))
    end
    expect.same({ 1, 2, 3, 4 }, x)
    expect.error("argument", function() odd:kernel "absent" end, "no kernel")
  end)

  it("is quoted where it is wrong", function()
    expect.error("compile", function()
      gp.module "\xef\xbb\xbf// a remark\r\n__global__ void k(int *x) {\r\n\t*x = missing;\r\n}"
    end, "line 3, column 7", "*x = missing;")
    expect.error("compile", function()
      gp.module("template <class T> __global__ void k() {}", { kernels = { "k<f33>" } })
    end, "k<f33>")
  end)
end)

describe("gp.module", function()
  it("refuses what is no source, type or name", function()
    local Other = gp.struct("Box", { { "side", "i32" } })
    for _, case in ipairs {
      { 42, nil, "string" },
      { "", { type = {} }, "did you mean 'types'" },
      { "", { types = Body }, "list" },
      { "", { types = { Body, Other } }, "two different structs are named Box" },
      { "", { kernels = { 1 } }, "string" },
      { "", { kernels = { "" } }, "names such as" },
      { "", { kernels = { "k); int x = (1" } }, "names such as" },
      { "", { kernels = { "k<int" } }, "names such as" },
      { "", { kernels = { "k\n#error" } }, "names such as" },
    } do
      expect.error("argument", function() gp.module(case[1], case[2]) end, case[3])
    end
    expect.error("compile", function() gp.module "int\0x;" end, "zero byte")
  end)

  it("gives something that cannot run on the CPU device", function()
    local previous = gp.device()
    gp.use "cpu"
    finally(function() gp.use(previous) end)
    local counter, one = gp.module(COUNTER), digit(1)
    expect.same("module, not loaded", tostring(counter))
    expect.error("device", function() counter:launch("step", ONE, one) end, "GPU", "CPU")
    expect.error("device", function() counter:global("state", "u64") end, "GPU")
    expect.error("device", function() counter:kernel "step" end, "GPU")
    if device.name ~= "cpu" then
      gp.use(previous)
      expect.error("device", function() counter:launch("step", ONE, one) end, "CPU")
      counter:launch("step", ONE, digit(4))
      expect.same({ 14 }, counter:global("state", "u64"))
    end
  end)
end)
