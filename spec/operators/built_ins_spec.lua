-- What source can name beside its operands: functions, structs among its helpers, and views.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"

describe("a helper that has a built-in function's name", function()
  it("takes the calls that it can, even by conversion, and leaves it the rest", function()
    local HELPERS = [[
      struct V { f32 a; V(f32 a, f32 b = 0) : a(a + b) {} };
      struct W { f32x2 v; };
      f32 length(W w) { return 100 + length(w.v); }
      W min(W p, W q) { return { min(p.v, q.v) }; }
      f32 sqrt(V v) { return -v.a; }
      i32 abs(i32 n) { return 7; }
      f32 abs(f32 n) { return 8; }
      template <class A> A dot(A p, A q) { return p; }
      void clamp(f32 &n, f32 low, f32 high) { n = 9; }
      template <class A> auto mix(A p, A q, f32 t) { return p + q * t; }]]
    local Results = gp.struct("Results", { { "n", "f32", 9 } })
    expect.same({ { n = { 105.0, 5.0, 1.0, -4.0, 7.0, 2.0, 3.0, 9.0, 3.0 } } },
      gp.range(4, 4):map({ [[
        f32x2 v = { 3, 4 };
        f32 changed = 0;
        clamp(changed, 0, 1);
        return { { length(min(W{ v }, W{ v + 1 })), length(v), min(1, 2.5), sqrt(x), abs(u8(1)),
                   abs(-v + 1).x, dot(v, v).x, changed, mix(1.0f, 4.0f, 0.5) } };]], HELPERS },
        Results))
  end)

  it("still takes arrays, and can be passed by its name #ci", function()
    local SOURCE = "i32 p[2] = { 1, 2 }; return apply(max, x) + mix(p, 2.0);"
    expect.same({ 7 }, gp.range(4, 4):map { SOURCE, [[
      i64 max(i64 n) { return n + 1; }
      i32 mix(const i32 (&p)[2], f32 t) { return p[0] * t; }
      template <class F> i64 apply(F f, i64 n) { return f(n); }]] })
  end)
end)

describe("source #ci", function()
  it("has rsqrt, bit_cast, saturate_cast and random_normal", function()
    local Results = gp.struct("Results", { { "n", "f64", 7 } })
    local normal = gp.random_normal("f64", 6, 9)[6]
    expect.same({ { n = { expect.near(0.5, 1e-6), 1065353216.0, 255.0, 0.0, -128.0, 0.0,
      normal } } },
      gp.range(4, 4):map([[{ { rsqrt(f32(x)), f64(bit_cast<u32>(1.0f)), f64(saturate_cast<u8>(1e9)),
        f64(saturate_cast<u8>(-x)), f64(saturate_cast<i8>(-300)), f64(saturate_cast<i32>(NAN)),
        random_normal<f64>(9, 5) } }]], Results))
  end)

  it("has bitwise atomics, on narrow integers too", function()
    local words, bytes = gp.buffer("u32", { 0, 0xffff, 0 }), gp.buffer("u8", 2)
    gp.each(1001, { [[
      atomicOr(&words[0], 1 << i % 8); atomicAnd(&words[1], ~(1 << i % 4)); atomicXor(&words[2], 5);
      atomicOr(&bytes[i % 2], 1 << i % 4);]], words = words, bytes = bytes })
    expect.same({ { 0xff, 0xfff0, 5 }, { 5, 10 } }, { words, bytes })
  end)

  it("knows a struct that is among its helpers", function()
    local function twice(type)
      local Body = gp.struct("Body", { { "mass", type } })
      return gp.range(300, 300):map { "weigh({ x })", Body, "i64 weigh(Body b) { return b.mass; }" }
    end
    expect.same({ { 300 }, { 44 } }, { twice "i32", twice "u8" })
  end)
end)

describe("a view as a parameter #ci", function()
  local x, count = gp.buffer("i32", { 1, 2, 3, 4 }), gp.buffer("i32", { 3 })
  local squares = x:first(count):map "x * x"

  it("is read by index, and has its count as its size", function()
    expect.same({ 19, 14, 11 },
      gp.range(1, 3):map { "v[v.size - x] + ten[0]", v = squares, ten = gp.constant("i32", 10, 1) })
    expect.async_error(function() gp.range(1, 4):map { "v[i]", v = squares }:copy() end, "index 3")
  end)

  it("is read-only in each, but for first and hint of a buffer", function()
    local y = gp.buffer("i32", 4)
    gp.each(squares, { "y[i] = v[i];", y = y:hint "keep":first(count), v = squares })
    expect.same({ 1, 4, 9, 0 }, y)
    expect.error("compile", function() gp.each(1, { "v[i] = 1;", v = y:reverse() }) end)
    local points = gp.buffer("i32x2", 1):reverse()
    expect.error("compile", function() gp.each(1, { "v[i] = i32x2{ 1, 2 };", v = points }) end)
    expect.error("argument", function() x:map { "v[0]", v = gp.discard("i32", 1) } end, "written")
  end)

  it("may not overlap an output", function()
    expect.error("argument", function() x:map { "v[0]", v = squares }:copy { out = x } end, "'v'")
  end)

  it("serves a Lua function, which may not write to it #lua54", function()
    expect.same({ 4, 7, 12 }, gp.range(1, 3):map(function(k) return squares[k] + #squares end))
    local y, backward = gp.buffer("i32", 4), x:reverse()
    gp.each(4, function(k) y[k] = backward[k] end)
    expect.same(arrays.reverse { 1, 2, 3, 4 }, y)
    expect.error("argument", function() gp.each(1, function(k) backward[k] = 1 end) end, "view")
  end)
end)
