local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local child = require "spec.support.child"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local lengths = require "spec.support.lengths"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

-- Evaluates many expressions in one kernel, to spare compiles. Each case is { source, value }.
local function check_expressions(cases, tolerance)
  local lines = arrays.map(cases, function(case, k)
    return ("if (x == %d) return f64(%s);"):format(k, case[1])
  end)
  local results = gp.range(1, #cases):map(table.concat(lines, "\n") .. "\nreturn 0.0;", "f64")
  for k, result in ipairs(results:totable()) do
    local source, value = cases[k][1], cases[k][2] * 1.0
    expect.same(value, math.abs(result - value) < (tolerance or 0) and value or result, source)
  end
end

describe("operator source", function()
  local x
  setup(function() x = gp.buffer("i32", { 7, -7, 2 }) end)

  it("means what C++ says", function()
    check_expressions {
      { "6 ^ 3", 5 }, { "-7 / 2", -3 }, { "-7 % 2", -1 }, { "1u - 2u", 0xffffffff },
      { "1 != 2 && !0", 1 }, { "'a'", 97 }, { "1'000", 1000 }, { "x - -1", 9 },
      { 'sizeof("a, b // return ~= ..")', 21 }, { "[](int v) { return 2 * v; }(4)", 8 },
    }
  end)

  it("knows the types by their names, and those of <stdint.h>", function()
    local cases = { { "sizeof(T) + sizeof(i)", 16 }, { "sizeof(f32) + sizeof(f64)", 12 },
      { "sizeof(f16) + sizeof(bf16) + sizeof(bool)", 5 }, { "sizeof(uintptr_t)", 8 } }
    for _, type in ipairs(numbers.integers) do
      local c_name = type:gsub("^u", "ui"):gsub("i(%d+)", "int%1_t")
      local signed_size = type:find "^i" and -gp[type].size or gp[type].size
      for _, name in ipairs { type, c_name } do
        table.insert(cases, { ("(%s(-1) < 0 ? -1.0 : 1.0) * sizeof(%s)"):format(name, name),
          signed_size })
      end
    end
    check_expressions(cases)
  end)

  it("has C's math functions, on any number type", function()
    local e, cases = math.exp(1), {}
    local OF_ONE = {
      sqrt = 1, cbrt = 1, exp = e, exp2 = 2, expm1 = e - 1, log = 0, log2 = 0, log10 = 0,
      log1p = math.log(2), sin = math.sin(1), cos = math.cos(1), tan = math.tan(1),
      asin = math.pi / 2, acos = 0, atan = math.pi / 4, sinh = (e - 1 / e) / 2,
      cosh = (e + 1 / e) / 2, tanh = (e * e - 1) / (e * e + 1), asinh = math.log(1 + 2 ^ 0.5),
      acosh = 0, erf = 0.8427007929, erfc = 0.1572992071, tgamma = 1, lgamma = 0, fabs = 1,
    }
    for name, value in pairs(OF_ONE) do
      table.insert(cases, { ("%s(1) + %s(1.0f) + %s(1.0) + %sf(1)"):format(name, name, name, name),
        4 * value })
    end
    table.sort(cases, function(a, b) return a[1] < b[1] end)
    check_expressions(arrays.join(cases, {
      { "sqrt(u8(16)) + sqrt(i64(9)) + sqrt(u64(4))", 9 }, { "atanh(0.5)", math.log(3) / 2 },
      { "pow(2.0f, 0.5)", 2 ^ 0.5 }, { "pow(2, 10)", 1024 }, { "hypot(3, 4.0f)", 5 },
      { "atan2(1, -1.0)", 0.75 * math.pi }, { "fmod(7, 2.5f)", 2 }, { "remainder(7, 2)", -1 },
      { "fma(2, 3.0f, 4.0)", 10 }, { "copysign(2, -1.0)", -2 }, { "ldexp(1.5, 3)", 12 },
      { "floor(-1.5)", -2 }, { "ceil(-1.5f)", -1 }, { "trunc(-1.5)", -1 }, { "round(2.5)", 3 },
      { "rint(2.5)", 2 }, { "nearbyint(3.5f)", 4 }, { "lround(2.5)", 3 }, { "fdim(5, 3)", 2 },
      { "fmin(NAN, 1)", 1 }, { "fmax(2.0f, 1.0)", 2 }, { "nextafter(1.0, 2.0) > 1", 1 },
      { "isnan(NAN) && !isnan(1)", 1 }, { "isinf(-INFINITY) && isfinite(1.0f)", 1 },
      { "signbit(-0.0) != 0", 1 },
    }), 1e-5)
  end)

  it("has min, max, abs, clamp, popcount, clz and the constants", function()
    check_expressions {
      { "min(2, 1.5f)", 1.5 }, { "max(2.5, 3)", 3 }, { "max(u8(200), i64(-1))", 200 },
      { "min(NAN, 1.0f)", numbers.NAN }, { "min(1.0, NAN)", numbers.NAN },
      { "max(NAN, 1)", numbers.NAN }, { "max(1.0f, NAN)", numbers.NAN },
      { "abs(-3)", 3 }, { "abs(-2.5f)", 2.5 }, { "abs(-0.0)", 0 }, { "abs(3u)", 3 },
      { "abs(-(i64(1) << 40))", 1 << 40 }, { "clamp(5, 0, 2.5)", 2.5 }, { "clamp(-1.5f, 0, 1)", 0 },
      { "clamp(u8(7), 1, i64(9))", 7 }, { "popcount(0xf0f0u)", 8 }, { "popcount(~u64(0))", 64 },
      { "popcount(i8(-1))", 8 }, { "clz(1u)", 31 }, { "clz(u64(1))", 63 }, { "clz(0u)", 32 },
      { "INFINITY", math.huge }, { "M_PI", math.pi },
      { "NAN == NAN || NAN < 1 || 1 < NAN", 0 }, { "-0.0 == 0.0", 1 },
    }
  end)

  it("may be a body, with helpers that need no __device__", function()
    local helpers = [[
      constexpr int TEN = 10;
      struct Range { int low, high; int width() const { return high - low; } };
      template <class V> V square(V v) { return v * v; }]]
    local body = "T d = x - 1;\nif (d < 0) return -1;\nreturn square(d) + Range{ 0, TEN }.width();"
    expect.same({ 46, -1, 11 }, x:map { body, helpers, "int unused() { return 0; }" })
  end)

  it("keeps apart the helpers of two operators in one kernel", function()
    local once = x:map { "f(x)", "int f(int v) { return v + 1; }" }
    expect.same({ 16, -12, 6 }, once:map { "f(x)", "int f(int v) { return v * 2; }" })
  end)

  it("takes comments, any line ends, a byte-order mark and a trailing semicolon", function()
    local SPELLINGS = {
      "x + 1;", "x + 1 ; \n", "\239\187\191x + 1", "\n\n\tx\n  + 1\n", "x /* return, ~= */ + 1",
      "// don't return\nx + 1 // one, more", "// a\r\nT y = x;\r\nreturn y + 1;\r\n",
      "// a\rT y = x; // b\rreturn y + 1;", "x +\n1; // caf\195\169\n", "return x + 1; /* done */",
      "return x + 1",
      { "next(x)", "\239\187\191int next(int v) {\r\n  return v + 1;\r\n} // no line end" },
    }
    local view = x
    for _, source in ipairs(SPELLINGS) do
      view = view:map(source)
    end
    expect.same({ 7 + #SPELLINGS, -7 + #SPELLINGS, 2 + #SPELLINGS }, view)
  end)

  it("is not a body just for a name that holds `return`", function()
    expect.same({ 8, -6, 3 }, x:map { "x + returns", returns = 1 })
  end)

  it("sees i, the offset in what it was applied to", function()
    local n = lengths.several_tiles
    local offsets = gp.buffer("i32", n + 5):slice(6):map "i"
    expect.same(arrays.build(n, function(k) return k - 1 end), offsets)
    expect.same({ 12, 11, 10 }, offsets:slice(11, 13):reverse())
  end)
end)

describe("an operator with a loop", function()
  local DIGIT_SUM = "u32 sum = 0; for (u32 n = x; n; n /= 10) sum += n % 10; return sum;"

  for _, case in ipairs { { 257, " #sanitize" }, { 1 << 20, " #ci" }, { (1 << 20) + 1, " #ci" } } do
    local n, tag = table.unpack(case)
    it(("is right for each of %d items, and in reductions%s"):format(n, tag), function()
      local sums, total = {}, 0
      for k = 1, n do
        sums[k] = k % 10 + (sums[k // 10] or 0)
        total = total + sums[k]
      end
      local view = gp.range(1, n):map(DIGIT_SUM, "u32")
      expect.same(sums, view:copy())
      expect.same(total, view:sum())
      expect.same(sums[n], view:reduce "b")
      expect.same((reference.argmin(sums, reference.reversed())), (view:argmax()))
    end)
  end
end)

describe("a parameter", function()
  it("has the type of its Lua value", function()
    local sizes = gp.range(0, 5):map({ [[
      f64 facts[] = { f64(whole / 2), real / 2, f64(sizeof(flag) * flag), f64(sizeof(byte) + byte),
                      f64(sizeof(single) * single), f64(sizeof(half) * half) };
      return facts[x];]],
      whole = (1 << 40) + 1, real = 0.1, flag = true, byte = gp.u8(200), single = gp.f32(0.1),
      half = gp.f16(0.5),
    }, "f64")
    expect.same({ 2 ^ 39, 0.05, 1.0, 201.0, 4 * numbers.round("f32", 0.1), 2.0 }, sizes)
  end)

  it("is never stale, and a new value compiles nothing", function()
    local x = gp.buffer("i32", { 1, 5, 9 })
    expect.same({ 5, 9 }, x:select { "x > k", k = 4 })
    local compiles = gp.stats().compiles
    local operator = { "x > k" }
    for k = 0, 99 do
      operator.k = k
      expect.same(arrays.slice({ 1, 5, 9 }, (k + 7) // 4), x:select(operator))
    end
    assert.equal(compiles, gp.stats().compiles)
  end)

  it("of another type gets a kernel of its own #lua54", function()
    local x = gp.range(7, 7)
    expect.same({ 3.0 }, x:map({ "x / k", k = 2 }, "f64"))
    expect.same({ 3.5 }, x:map({ "x / k", k = 2.0 }, "f64"))
  end)

  it("may be a buffer, with [], .size and .data; another buffer compiles nothing", function()
    local rng, compiles = random.new(1), nil
    for _, size in ipairs { 1, 2, 100, 5000 } do
      local values = rng:numbers("i16", size)
      local lut = gp.buffer("i16", arrays.join({ 0 }, values)):slice(2)
      local view = gp.range(0, size - 1):map { "lut[x] + lut.data[lut.size - 1 - x]", lut = lut }
      expect.same(arrays.map(values, function(v, k) return v + values[size + 1 - k] end), view)
      compiles = compiles or gp.stats().compiles
    end
    assert.equal(compiles, gp.stats().compiles)
  end)

  it("belongs to its own operator, whatever its name", function()
    local view = gp.range(1, 2):map({ "x + n", n = 10 }):map { "x * n + count + out + a + b",
      n = 3, count = 100, out = 1000, a = 0, b = 0 }
    expect.same({ 1133, 1136 }, view)
  end)

  it("may be one of more buffers than fit a launch's arguments #sanitize", function()
    local op, terms = {}, {}
    for k = 1, 120 do
      op["p" .. k], terms[k] = gp.buffer("i64", { k, -k }), ("p%d.data[x]"):format(k)
    end
    op[1] = table.concat(terms, " + ")
    expect.same({ 7260, -7260 }, gp.range(0, 1):map(op))
  end)

  it("reaches binary operators too", function()
    local x = gp.buffer("u32", { 5, 6, 7 })
    expect.same({ 5, 1, 8 }, x:scan { "(a + b) % x + 0 * i", x = gp.u32(10), i = gp.u32(0) })
  end)
end)

describe("a clamp that is compared with its bound", function()
  it("is compiled rightly, though CUDA 13.0 gets such code wrong for sm_90", function()
    local x = gp.buffer("i32", { -7, 0, 5, 511, 512, 900 })
    for _, clamped in ipairs { "clamp(x - 1, 0, 511)", "max(min(x - 1, 511), 0)" } do
      expect.same({ 0, 0, 4, 510, -512, -900 },
        x:map(("i32 c = %s; if (c == 511) return -x; return c;"):format(clamped)))
    end
  end)

  if device.name ~= "cpu" then
    it("is right from a bundle's PTX too, which the driver compiles #ci", function()
      local folder <close> = child.folder()
      local script = ([[
        local gp, folder = require "gpuprim", %q
        local function clamp()
          return gp.buffer("i32", { -5, 1, 7, 511, 512, 600 })
            :map "i32 c = max(min(x - 1, 511), 0); if (c == 511) return -x; return c;":totable()
        end
      ]]):format(folder.path)
      child.output(script .. "gp.precompile(clamp, { targets = { 'sm_86' }, dir = folder })")
      expect.same("0 0 6 510 -512 -600", child.output(script .. [[
        gp.configure { bundles = { folder }, compile = false }
        io.write(table.concat(clamp(), " "))]]))
    end)
  end
end)

describe("a negation inside a nested min or max", function()
  local rng, N = random.new(4), 5000
  local a, b, c = rng:integers(N, -99, 99), rng:integers(N, -99, 99), rng:integers(N, -99, 99)
  local min, max = math.min, math.max

  for _, case in ipairs {
    { "min(min(x.a, -x.b), x.c)", function(p, q, r) return min(p, -q, r) end },
    { "max(max(-x.a, -x.b), -x.c)", function(p, q, r) return max(-p, -q, -r) end },
    { "max(max(x.a, -x.a), x.c)", function(p, _, r) return max(p, -p, r) end },
    { "min(min(x.a * -256 | 1, x.b * -256), x.c * -256 | 2)",
      function(p, q, r) return min(p * -256 + 1, q * -256, r * -256 + 2) end },
  } do
    it("is kept, though CUDA 13.0 drops it for sm_90: " .. case[1], function()
      local expected = {}
      for k = 1, N do
        expected[k] = case[2](a[k], b[k], c[k]) + 0 -- LuaJIT negates 0 to -0
      end
      local x = gp.zip { a = gp.buffer("i32", a), b = gp.buffer("i32", b), c = gp.buffer("i32", c) }
      expect.same(expected, x:map(case[1], "i32"))
    end)
  end

  it("is kept when a primitive does the nesting", function()
    local x = gp.buffer("i32", arrays.filled(N, 7))
    for position = 1, 40 do
      x[position] = 7 - position
      expect.same(position - 7, x:map "-x":reduce "max(a, b)")
    end
  end)
end)

describe("source that is used again", function()
  it("means the same after many others have come and gone", function()
    local x = gp.buffer("i32", { 1, 2 })
    local kept = x:map "x + 7"
    for k = 1, 200 do
      x:map("x + " .. k)
      if k % 50 == 0 then
        collectgarbage()
      end
    end
    expect.same({ 8, 9 }, kept)
    expect.same({ 8, 9 }, x:map "x + 7")
    expect.same({ 201, 202 }, x:map "x + 200")
  end)
end)
