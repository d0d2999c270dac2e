local gp = require "gpuprim"
local child = require "spec.support.child"
local expect = require "spec.support.expect"
local matrix = require "spec.support.matrix"

describe("precompile", function()
  local function scan()
    return gp.buffer("u32", { 1, 2, 3 }):scan "a + b + 0 * 4711"
  end

  matrix.it("reports every kernel for every target, with no GPU", function()
    local targets = {}
    for _, row in ipairs(gp.precompile(scan, { targets = { "sm_80", "sm_90" } })) do
      targets[row.target] = (targets[row.target] or 0) + 1
      assert.is_string(row.name)
      expect.contains(row.source, "a + b + 0 * 4711")
      assert.is_true(row.registers > 0 and row.registers <= 255)
      assert.is_true(row.shared_bytes >= 0)
      assert.equal(0, row.local_bytes)
    end
    assert.is_true(targets.sm_80 >= 1)
    assert.same({ sm_80 = targets.sm_80, sm_90 = targets.sm_80 }, targets)
  end)

  matrix.it("takes views as deep as the limit, past NVRTC's own recursion #ci", function()
    local view = gp.buffer("i32", { 1, 2, 3 })
    for _ = 1, 256 do
      view = view:map "x + 1"
    end
    assert.equal(1, #gp.precompile(function() view:scan() end, { targets = { "sm_90" } }))
  end)

  matrix.it("has a kernel call a heavy operator, and inline a light one", function()
    local WAVE, SQUARE = "f32 wave(f32 v) { return sin(v); }", "f32 square(f32 v) { return v * v; }"
    local function is_called(op)
      local x = gp.buffer("f32", { 1, 2 })
      local report = gp.precompile(function() x:map(op):sum() end, { targets = { "sm_90" } })
      return report[1].source:find "GP_OUTLINE" ~= nil
    end
    assert.is_true(is_called { "wave(x) + square(x)", WAVE .. SQUARE })
    assert.is_false(is_called { "square(x) + sqrtf(x)", WAVE .. SQUARE })
  end)

  matrix.it("has a kernel with a thread for each item, if an operator may be slow", function()
    local function spreads(op)
      local view, count = gp.buffer("f32", { 1, 2 }):map(op):map "x + 1", 0
      local report = gp.precompile(function() return view:copy(), view:sum() end,
        { targets = { "sm_90" } })
      for _, kernel in ipairs(report) do
        count = count + (kernel.tile_items == kernel.threads and 1 or 0)
      end
      return count
    end
    assert.equal(2, spreads "f32 v = x; while (v > 1) v /= 2; return v;")
    assert.equal(2, spreads { "up(x)", "f32 up(f32 v) { for (; v < 9;) v *= 2; return v; }" })
    assert.equal(2, spreads "sin(x)")
    assert.equal(0, spreads "sqrtf(x) /* for now */")
  end)

  matrix.it("reports the local memory that a user's operator needs", function()
    local report = gp.precompile(function()
      gp.buffer("u32", 1):map([[
        u32 table[500];
        #pragma unroll 1
        for (u32 k = 0; k < 500; k++) table[k] = k * x;
        for (u32 k = 0; k < x % 500; k++) table[table[k] % 500] += k;
        return table[x % 500];]]):copy()
    end, { targets = { "sm_80" } })
    assert.is_true(report[1].local_bytes >= 2000)
  end)

  it("runs its function, and takes the CPU as a target", function()
    local result
    local report = gp.precompile(function() result = scan() end, { targets = { "cpu" } })
    expect.same({ 1, 3, 6 }, result)
    assert.equal("cpu", report[1].target)
  end)

  it("refuses a target that it does not know", function()
    expect.error("argument", function()
      gp.precompile(scan, { targets = { "voodoo" } })
    end, "voodoo")
  end)

  it("leaves nothing to compile at any length", function()
    local folder <close> = child.folder()
    local output = child.output([[
      local gp = require "gpuprim"
      local function work(n)
        gp.random("u32", n, 1):copy():sort():unique():sum()
      end
      gp.precompile(function() work(3) end, { targets = { gp.device().arch } })
      local before = gp.stats().compiles
      for power = 0, 22 do work(2 ^ power) end
      print(before > 0, gp.stats().compiles - before)
    ]], { env = { GPUPRIM_CACHE_DIR = folder.path } })
    assert.equal("true\t0\n", output)
  end)
end)
