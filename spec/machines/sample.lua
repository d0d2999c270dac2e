-- For scripts/check-machines, on machines that have no Busted.
--
--   sample.lua cpu       holds a sample of the primitives against their references
--   sample.lua sm_86     compiles every primitive for that GPU, with the NVRTC at hand
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local catalogue = require "spec.support.catalogue"
local expect = require "spec.support.expect"
local trial = require "spec.support.trial"

local function loop()
  local x = gp.buffer("i32", { -3 })
  gp.loop(x, function() x:map "x + 1":copy { out = x } end)
  expect.same({ 0 }, x)
end

local function compile_for(target)
  local report = gp.precompile(function()
    for _, primitive in ipairs(catalogue) do
      trial.new(primitive.name, 3):check()
    end
    loop()
    gp.buffer("f32", 1):map(function(v) return v ^ 0.5 end):histogram { bins = 2 }
    gp.module [[
      #include <gpuprim/block.cuh>
      __device__ i32 total;
      __global__ void add(i32 *x) { total = gp::Block<64>().reduce(x[threadIdx.x]); }]]
  end, { targets = { target } })
  for _, row in ipairs(report) do
    assert(row.registers > 0, row.name)
  end
  print(("NVRTC %s compiles %d kernels for %s"):format(gp.info().nvrtc.version, #report, target))
end

local function check_arithmetic()
  local ends = gp.buffer("i32", { 0x7fffffff, -0x80000000, 200 })
  expect.same({ 0x7ffffffd, -0x80000000, 600 }, ends:map "x * 2 - -x")
  expect.same({ -1, 0, -56 }, ends:map "char(x)")
  for _, divisor in ipairs { -1, 0 } do
    expect.async_error(function() ends:map { "x / d", d = gp.i32(divisor) }:copy() end, "division")
  end
  expect.same(arrays.filled(19, math.huge),
    gp.buffer("f64", arrays.filled(19, -math.huge)):map "pow(x, 0.5)")
  local counts = gp.buffer("i32", 1)
  gp.each(5000, { "atomicAdd(&counts[0], 1)", counts = counts })
  expect.same({ 5000 }, counts)
end

local function check_system()
  expect.error("compile", function() gp.range(1, 2):map "x + nonesuch":copy() end, "nonesuch")
  local path = os.tmpname()
  gp.buffer("u8", "abc"):save(path)
  expect.same("abc", gp.load(path):bytes())
  expect.error("argument", function() gp.buffer("u8", 1):save(path .. "/x") end, "Not a directory")
  os.remove(path)
end

if arg[1] ~= "cpu" then
  return compile_for(arg[1])
end
gp.configure { threads = 3 }
-- One for each of the CPU's algorithms.
for _, name in ipairs {
  "sum", "scan", "select", "reduce_by_key", "segmented_reduce", "histogram", "sort",
  "sort with less", "merge",
} do
  trial.new(name, 20000):check()
end
loop()
check_arithmetic()
check_system()
print(("the sample agrees with plain Lua, under %s"):format(gp.info().cxx))
