local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"

local N = lengths.several_tiles

describe("each", function()
  it("runs once for each i below a number, or below a length #sanitize", function()
    for _, n in ipairs(lengths.classes) do
      local visits = gp.buffer("u32", n + 1)
      for _, length in ipairs { n, n + 0.0, gp.empty("u8", n), gp.range(1, n) } do
        gp.each(length, { "visits[i] += 1", visits = visits })
      end
      expect.same(arrays.join(arrays.filled(n, 4), { 0 }), visits)
    end
  end)

  it("runs once for each of a million i", function()
    local n = 1000003
    local visits = gp.buffer("u32", n + 1)
    gp.each(n, { "visits[i] += 1", visits = visits })
    assert.is_true(("\1\0\0\0"):rep(n) .. "\0\0\0\0" == visits:bytes())
  end)

  it("takes statements, helpers, an early return, and structs to change", function()
    local Ball = gp.struct("Ball", { { "height", "f32" }, { "bounces", "u8" } })
    local balls = gp.buffer(Ball, { { height = 5, bounces = 0 }, { height = 1, bounces = 0 } })
    gp.each(balls, { [[
      balls[i].height -= drop;
      if (balls[i].height >= 0) return;
      bounce(balls[i]);]],
      "void bounce(Ball& ball) { ball.height *= -1; ball.bounces++; }",
      balls = balls, drop = 1.5,
    })
    expect.same({ { height = 3.5, bounces = 0 }, { height = 0.5, bounces = 1 } }, balls)
  end)

  local ATOMIC_TYPES = { "i32", "u32", "i64", "u64", "f32", "f64" }
  for type, tag in numbers.sample(ATOMIC_TYPES, "i32", "u64", "f32") do
    it(("has atomics on %s%s"):format(type, tag), function()
      local n = 5000
      local cells, taken = gp.buffer(type, { 0, 100, 0, 0, 0, 0 }), gp.buffer("i32", n)
      gp.each(n, { ([[
        using V = %s;
        taken[i64(atomicAdd(&cells[0], 1))] = 1;
        atomicMin(&cells[1], V(i + 7));
        atomicMax(&cells[2], V(i));
        atomicAdd(&cells[4], atomicExch(&cells[3], V(2)));
        for (V seen = 0, found; (found = atomicCAS(&cells[5], seen, seen + 3)) != seen;)
          seen = found;
      ]]):format(type), cells = cells, taken = taken })
      assert.same({ n, 7, n - 1, 2, 2 * (n - 1), 3 * n }, cells:totable())
      expect.same(arrays.filled(n, 1), taken)
    end)
  end

  it("loses no atomic add between threads", function()
    local totals = gp.buffer("i64", 3)
    gp.each(4 * N, { "atomicAdd(&totals[i % 3], i);", totals = totals })
    expect.same(2 * N * (4 * N - 1), totals[1] + totals[2] + totals[3])
  end)

  describe("of so many indexes that a thread takes several #sanitize", function()
    local n = (1 << 19) + 777
    local a = gp.range(1, n):map("uniform<u16>(1, i)", "i32"):copy()
    local items = a:totable()

    it("holds their items, and stores those that change", function()
      local out = gp.buffer("i32", n + 1)
      gp.each(n, { "if (a[i] % 2) out[i] = 3 * a[i] + i;", a = a, out = out })
      expect.same(arrays.build(n + 1, function(k)
        return k <= n and items[k] % 2 == 1 and 3 * items[k] + k - 1 or 0
      end), out)
    end)

    it("holds narrow items, aligned or not, beside wider ones #ci", function()
      for _, skip in ipairs { 0, 1 } do
        local bytes, halves = gp.buffer("u8", n + 1), a:map("x", "u16"):copy()
        local out = bytes:slice(1 + skip, n + skip)
        gp.each(n, { "if (i % 999 == 0) return; out[i] = a[i] + i; halves[i] |= i % 50 == 0;",
          a = a, out = out, halves = halves })
        expect.same(arrays.build(n, function(k)
          return (k - 1) % 999 == 0 and 0 or (items[k] + k - 1) % 256
        end), out)
        expect.same(arrays.build(n, function(k)
          return (k - 1) % 50 == 0 and (k - 1) % 999 > 0 and items[k] // 2 * 2 + 1 or items[k]
        end), halves)
      end
    end)

    it("reads their neighbours, and reports one that is out of range", function()
      local out = gp.buffer("i32", n)
      local source = "out[i] = i + 9 >= a.size ? 0 : a[i + (i == slip ? -i - 5 : 9)] - a[i];"
      gp.each(n, { source, a = a, out = out, slip = -1 })
      expect.same(arrays.build(n, function(k)
        return k + 9 > n and 0 or items[k + 9] - items[k]
      end), out)
      expect.error("argument", function()
        gp.each(n, { source, a = a, out = out, slip = 70001 })
        gp.sync()
      end, "-5")
      expect.error("argument", function()
        gp.each(n, { "out[i] = i == 70001 ? a[i - 70001] + a[i - i] : 0;", out = out,
          a = gp.buffer("i32", 0) })
        gp.sync()
      end, "index")
    end)

    -- A GPU leaves out the check of a constant step of up to 4,096, away from the ends.
    for _, step in ipairs { -4097, -4096, -1, 1, 4096, 4097 } do
      local tag = math.abs(step) == 1 and " #ci" or ""
      it(("checks a constant step of %d, wherever the buffer ends%s"):format(step, tag), function()
        local outside, padding = -1, 5000
        local edge = 2 * 4096 + 6144 -- just long enough for the first two or three tiles
        for _, size in ipairs { n, edge, edge - 1, 100 } do
          local padded = gp.empty("i32", size + 2 * padding):fill(outside)
          local slice = a:slice(1, size):copy { out = padded:slice(padding + 1, padding + size) }
          local function run(source, b)
            expect.error("argument", function()
              gp.each(n, { source:format(step), a = slice, b = b })
              gp.sync()
            end, "index")
          end

          local out = gp.buffer("i32", n)
          run("b[i] = a[i + (%d)];", out)
          local read = out:totable()
          expect.same(arrays.build(n, function(k) -- a bad index may give anything but the padding
            return 1 <= k + step and k + step <= size and items[k + step] or math.max(read[k], 0)
          end), read)

          run("a[i + (%d)] = b[i] + 1;", a)
          expect.same(arrays.build(#padded, function(k)
            if k <= padding or k > padding + size then return outside end
            local written = items[k - padding - step]
            return written and written + 1 or items[k - padding]
          end), padded)
        end
      end)
    end
  end)

  it("refuses a length that is none", function()
    for _, n in ipairs { -1, 1.5, "3", {}, io.stdout } do
      expect.error("argument", function() gp.each(n, "i;") end, "each")
    end
  end)
end)
