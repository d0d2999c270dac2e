-- Modules under NVIDIA's own compiler, with no GPU.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local matrix = require "spec.support.matrix"

local function rows_of(source, options, targets)
  local rows = gp.precompile(function() gp.module(source, options) end,
    { targets = targets or { "sm_80" } })
  table.sort(rows, function(a, b) return a.target .. a.name < b.target .. b.name end)
  return rows
end

local function column(rows, name)
  return arrays.map(rows, function(row) return row[name] end)
end

describe("precompiling a module", function()
  matrix.it("gives a row for each kernel and GPU", function()
    local rows = rows_of([[
      template <int n> __global__ void keep(f32 *x) {
        __shared__ f32 kept[n];
        kept[threadIdx.x] = *x;
        __syncthreads();
        *x = kept[n - 1 - threadIdx.x];
      }
      __global__ void spill(int *x, int j, int k) {
        int all[100] = {};
        all[j] = 1;
        *x = all[k];
      }
    ]], { kernels = { "keep<64>", "keep<8>" } }, { "sm_75", "cpu", "sm_90" })
    expect.same({ "keep<64>", "keep<8>", "spill", "keep<64>", "keep<8>", "spill" },
      column(rows, "name"))
    expect.same({ "sm_75", "sm_75", "sm_75", "sm_90", "sm_90", "sm_90" }, column(rows, "target"))
    expect.same({ 256, 32, 0, 256, 32, 0 }, column(rows, "shared_bytes"))
    expect.same({ 0, 0, 400, 0, 0, 400 }, column(rows, "local_bytes"))
    expect.contains(rows[1].source, "void spill")
  end)

  matrix.it("finds kernels however they are declared", function()
    local names = { "hidden", "local", "made", "max", "norm", "space::inner" }
    expect.same(names, column(rows_of [[
      #define KERNEL extern "C" __global__ void
      KERNEL made() {}
      __global__ void norm(f32 *) {}
      __global__ void max(f32 *, int) {}
      static __global__ void local(f16 *, __int128) {}
      namespace { __global__ void hidden() {} }
      namespace space { __global__ void inner() {} }
      template <class T> __global__ void unlisted() {}
      template __global__ void unlisted<int>();
      #if __CUDA_ARCH__ >= 900
      __global__ void newer() {}
      #endif
    ]], "name"))
    expect.same({}, rows_of "")
  end)

  matrix.it("checks launches on the CPU device, and runs none", function()
    local previous, module = gp.device(), nil
    gp.use "cpu"
    finally(function() gp.use(previous) end)
    local x, one = gp.buffer("i32", { 5 }), { blocks = 1, threads = 1 }
    local function launch() module:launch("clear", one, x) end
    gp.precompile(function()
      module = gp.module [[
        __device__ f64 scale = 2;
        __constant__ i16 grid[3][5];
        __device__ f64 *places[2] = { &scale, &scale };
        __global__ void clear(i32 *x) { *x = 0; }]]
      launch()
      expect.error("argument", function() module:launch("clear", one, x, 1) end, "clear(i32*)")
      expect.error("argument", function() module:launch("clear", { blocks = 1 }, x) end, "threads")
      expect.error("argument", function() module:global("grid", "i32") end, "30 bytes")
      expect.error("argument", function() module:global("scale", "i64") end, "holds f64")
      expect.error("argument", function() module:global("grid", "f16") end, "holds i16")
      module:global("grid", "i16")[15] = 9
      expect.same({ { 5 }, { 0.0 }, 9, 2 }, { x, module:global("scale", "f64"),
        module:global("grid", "i16")[15], #module:global("places", "u64") })
      assert.is_true(module:kernel "clear".registers > 0)
    end, { targets = { "cpu", "sm_80" } })
    expect.same("module, not loaded", tostring(module))
    expect.error("device", launch, "GPU")
    expect.error("device", function() gp.precompile(launch, { targets = { "cpu" } }) end, "GPU")
  end)

  matrix.it("says what is wrong with its source", function()
    for source, parts in pairs {
      ["__global__ void k(int *x) {\n  *x = missing;\n}"] = { "line 2, column 8", "*x = missing;" },
      ["__global__ void k() {"] = { "line 1", "}" },
      ["#include <vector>"] = { "line 1", "vector" },
      ["__global__ void k() {}\n__global__ void k(int) {}"] = { "'k'", "a name of its own" },
      ["__constant__ int big[20000];\n__global__ void k(int *x) { *x = big[*x]; }"] =
        { "module: File uses too much global constant data" },
      ["int f();\n__global__ void k(int *x) { *x = f(); }"] = { "module: Unresolved extern" },
      ["#include <gpuprim/block.cuh>\n__global__ void k() {\n  gp::Block<1000> block;\n}"] =
        { "line 3", "whole warps" },
      ["#include <gpuprim/warp.cuh>\n__global__ void k(f32 x, int before) {\n"
        .. "  gp::Warp<>().exclusive_scan(x, gp::Sum(), before);\n}"] =
        { "line 3", "the items' type" },
    } do
      expect.error("compile", function() rows_of(source) end, table.unpack(parts))
    end
  end)
end)

describe("no local memory in", function()
  matrix.it("the warp and block collectives", function()
    matrix.check(function()
      gp.module([[
        #include <gpuprim/block.cuh>
        template <class Group> __global__ void all(f32 *x, i64 *y, i64 n) {
          const auto tile = Group().first(n);
          f32 keys[4];
          i64 values[4], prefix = 0;
          tile.load(keys, x);
          tile.load_striped(values, y);
          tile.to_blocked(values);
          tile.radix_sort_by_key(keys, values);
          tile.exclusive_scan(values, gp::Sum(), prefix);
          keys[0] = tile.reduce(keys, gp::Max());
          tile.merge_sort(keys);
          tile.scatter(keys, values);
          tile.store(keys, x);
        }]], { kernels = { "all<gp::Block<128>>", "all<gp::Warp<128>>" } })
    end)
  end)
end)
