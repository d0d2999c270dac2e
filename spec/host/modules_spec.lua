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
