-- The values that <gpuprim/ptx.cuh> moves. Only a real GPU runs its instructions.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local forms = require "spec.support.ptx_forms"
local kernels = require "spec.support.kernels"
local random = require "spec.support.random"

local function check_forms(list)
  forms.in_parts(list, function(part)
    local bytes = gp.random("u8", 32 * #part, #part):copy()
    local from, to = bytes:bytes(), gp.buffer("u8", #bytes)
    gp.module(forms.source(part)):launch("run", { blocks = 1, threads = 1 }, bytes, to)
    expect.bytes(table.concat(arrays.map(part, function(form, k)
      return from:sub(32 * k - 31, 32 * k - 32 + form.bytes) .. ("\0"):rep(32 - form.bytes)
    end)), to:bytes())
  end)
end

local module = kernels.lazy([[
  #include <gpuprim/ptx.cuh>
  using namespace gp::ptx;

  template <class T, Option... options>
  __global__ void update(const T *x, T *results, T *swapped, f64 *real, f32 *narrow) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomic_add<options...>(results, x[i] & 0xffff);
    atomic_min<options...>(results + 1, x[i]);
    atomic_max<options...>(results + 2, x[i]);
    atomic_and<options...>(results + 3, x[i] | 0x50);
    atomic_or<options...>(results + 4, x[i] & 0x50);
    atomic_xor<options...>(results + 5, x[i]);
    T guess = 0, seen;
    while ((seen = atomic_cas<options...>(results + 6, guess, guess + 3)) != guess) guess = seen;
    swapped[i] = atomic_exchange<options...>(results + 7, i + 1);
    atomic_add<options...>(real, 0.5);
    atomic_add<options...>(narrow, 0.25);
  }

  // Each block totals in shared memory and publishes that; the last to finish reads them all.
  __device__ u32 finished, totals[40];
  __global__ void hand_over(u32 *sum) {
    __shared__ u32 total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    atomic_add<block>(&total, blockIdx.x);
    __syncthreads();
    if (threadIdx.x != 0) return;
    totals[blockIdx.x] = total;
    if (atomic_add<acq_rel>(&finished, 1) != gridDim.x - 1) return;
    for (u32 k = 0; k < gridDim.x; k++) *sum += totals[k];
  }

  // Blocks take turns in the order of their tickets, so each waits only for one that is running.
  __device__ u32 tickets, turn;
  __global__ void relay(u64 *baton) {
    const u32 mine = atomic_add(&tickets, 1);
    while (load<acquire>(&turn) != mine) {}
    *baton = *baton * 2 + mine % 2;
    store<release>(&turn, mine + 1);
  }
]], { kernels = { "update<i32>", "update<u32, gp::ptx::acq_rel, gp::ptx::block>",
  "update<i64, gp::ptx::release, gp::ptx::system>", "update<u64, gp::ptx::acquire>" } })

kernels.describe("gp::ptx", function()
  it("moves the right bytes with each option #sanitize", function()
    check_forms(forms.sample())
  end)

  it("does so in every form #slow", function()
    check_forms(forms.all())
  end)

  for type, case in pairs {
    i32 = { "", 4 },
    u32 = { ", gp::ptx::acq_rel, gp::ptx::block", 1 },
    i64 = { ", gp::ptx::release, gp::ptx::system", 4 },
    u64 = { ", gp::ptx::acquire", 4 },
  } do
    it(("updates %s atomically #sanitize"):format(type), function()
      local options, blocks = case[1], case[2]
      local items = random.new(blocks):numbers(type, 32 * blocks)
      local below = type == "u64" and math.ult or function(a, b) return a < b end
      local start = { 0, items[1], items[1], items[1] | 0x50, 0, 0, 0, 0 }
      local expected = arrays.slice(start, 1, 7)
      for _, item in ipairs(items) do
        expected = { expected[1] + (item & 0xffff),
          below(item, expected[2]) and item or expected[2],
          below(expected[3], item) and item or expected[3], expected[4] & (item | 0x50),
          expected[5] | item & 0x50, expected[6] ~ item, expected[7] + 3 }
      end
      local results, swapped = gp.buffer(type, start), gp.buffer(type, #items + 1)
      local real, narrow = gp.buffer("f64", 1), gp.buffer("f32", 1)
      module():launch(("update<%s%s>"):format(type, options), { blocks = blocks, threads = 32 },
        gp.buffer(type, items), results, swapped, real, narrow)
      expect.same({ expected, { #items / 2 }, { #items / 4 } },
        { results:slice(1, 7), real, narrow })

      swapped[#swapped] = results[8]
      local each_once = swapped:totable()
      table.sort(each_once)
      expect.same(arrays.build(#swapped, function(k) return k - 1 end), each_once)
    end)
  end

  it("passes data between blocks #sanitize", function()
    local sum, baton = gp.buffer("u32", 1), gp.buffer("u64", 1)
    module():launch("hand_over", { blocks = 40, threads = 64 }, sum)
    module():launch("relay", { blocks = 40, threads = 1 }, baton)
    expect.same({ { 64 * 40 * 39 // 2 }, { 0x5555555555 } }, { sum, baton })
  end)
end)
