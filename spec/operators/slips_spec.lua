-- Source that compilers take without a word, and the sound source that looks most like it.
local gp = require "gpuprim"
local expect = require "spec.support.expect"

local Body = gp.struct("Body", { { "pos", "f32", 3 }, { "id", "u32" } })

local function mapping(operator, type)
  return function() return gp.buffer("i32", { 1, 5, 9 }):map(operator, type):totable() end
end

local function on_bodies(operator, type)
  local bodies = gp.buffer(Body, { { pos = { 1, 2, 3 }, id = 4 } })
  return function() return bodies:map(operator, type):totable() end
end

-- Slips are found before any compiler runs. So sound source need not be compiled to show that it
-- passes: it is enough that it gets as far as the search for its kernel.
local function passes(action)
  local settings = gp.configure()
  gp.configure { compile = false, cache_dir = false }
  local finished, message = pcall(action)
  gp.configure { compile = settings.compile, cache_dir = settings.cache_dir }
  assert(finished or message:find "is not in the cache", message)
end

describe("Lua's // in source of several lines", function()
  it("is refused as it is in one", function()
    for _, source in ipairs {
      "T y = x + 2;\nreturn y // 2;", "T y = x + 2;\r\nreturn y//2", "x +\nx // 2",
      "// Halves it.\nT y = x;\nreturn (y + 1) // 2; // rounds up", "T n = 3;\nreturn x // n;",
      "T n = 3;\nreturn x // (n + 1)\n;", "if (x) {\n  return x // 2;\n}\nreturn 0;",
      "T y = x;\nreturn min(y // 2, 3);", "T y = x;\nreturn y // -2;",
      "T y = x;\nreturn y // 2 % 2;", "T y = x + 2; // add two\nreturn y // 2",
      "T y = x + 2;\nreturn y // 2 -- half", "T y = x;\nreturn y * 60 // 7;", "x // 2\n+ 1",
      "T y = x;\nreturn (3 * y + 1) // 2", "T y = x;\nreturn y // 2 == 1",
      "T n = 3;\nreturn x // n", "T lo = x - 1, hi = x + 5;\nreturn (lo + hi) // 2",
      "T y = x;\nif (y) return y // 2; else return 1;",
      { "T y = x;\nreturn y // k;", k = 2 },
      { "half(x)", "int half(int v) {\n  return v // 2;\n}" },
    } do
      expect.error("compile", mapping(source), "'//' starts a comment")
    end
    expect.error("compile", function()
      gp.each(1, { "y[i] += 1;\ny[i] //= 2;", y = gp.buffer("i32", 1) })
    end, "'//' starts a comment")
    for _, source in ipairs {
      "T y = x // 2;\nreturn y;", "min(x // 2, 3) +\n1", "if (x // 2 > 1) {\nx++;\n}\nreturn x;",
    } do
      expect.error("compile", mapping(source), "'//' starts a comment")
    end
  end)

  it("is refused after a column or a coordinate, as after an operand", function()
    local x = gp.buffer("i32", 4)
    for _, action in ipairs {
      function() gp.map({ p = x, q = x }, "(p +\nq) // 2"):copy() end,
      function() gp.map({ p = x }, "T unused = 0;\nreturn p // 2"):copy() end,
      function() x:stencil "x +\nix // 2":copy() end,
      function() gp.each({ 2, 2 }, { "g[i] = ix +\niy // 2", g = x }) end,
    } do
      expect.error("compile", action, "'//' starts a comment")
    end
    passes(function() gp.map({ p = x }, { "p +\nq // 2", q = 2 }):copy() end)
    passes(function() x:stencil "x +\nwidth // 4":copy() end)
    passes(mapping { "x +\nix // 2", ix = 2 })
  end)

  it("stays a comment where it is one", function()
    for _, source in ipairs {
      "T y = x + 2; // 2;\nreturn y;", "T y = x;\nreturn y // the result;", "x +\nx // doubled",
      "x * // 2\nx // x^2", "x // first\n+ 1 // 2", "if (x > 1) // x > 1\n  return 1;\nreturn 0;",
      "T y = x;\nreturn y // + 1;", "T y = x;\n// 2;\nreturn y;", "x +\n1 // 1st",
      "x &\n255 // 0..255", "x * 2 // doubled;\n + 1",
      { "x * gain // gain\n + bias // bias", gain = 2, bias = 1 },
      "x > 0 ? x // x > 0\n: 0", "x +\n1 // (see above)", "x +\n1 // 1 is the base",
      "x +\n1 //= 2", "#define N 4 // 2\nreturn x * N;",
      { "f(x)", "int f(int v) // v\n{ return v; }" },
    } do
      passes(mapping(source))
    end
  end)

  it("stays a comment where it may give a value, a range or a line's number", function()
    for _, source in ipairs {
      "x * 60 * 60 // 3600\n + 1", "x * 3600 // 3600 seconds\n+ 1", "60 * 60 *\nx // 3600",
      "x *\n3600 // 60 * 60", "x * 3 * 4 // 12\n+ 1", "(x << 10) // 1024\n| 1", "x &\n0xff // 255",
      "x * 0.5 // 1/2\n+ 1", "x * M_PI // 3.14159\n/ 180", "x * 60 // 60; seconds\n+ 1",
      "T h = x * 60;\nreturn h * 60 // 3600", "T n = 4;\nreturn x * n // 4", "x + 1 // 2\n+ 1",
      "x // 10-20\n+ 1", "x // 100 = 1\n+ 1", "x // 1\n+ x * x // 2", "x // 2\n+ 1 // 3",
      "T t[2] = {\n7,\n1 << 4 // 16\n};\nreturn t[1];",
      { "x * gain // 2\n+ bias // 3", gain = 2, bias = 3 },
      { "x * B", "enum {\nA = 1,\nB = A << 1 // 2\n};" },
    } do
      passes(mapping(source))
    end
  end)

  it("stays a comment where it names or restates its line, or keeps old code", function()
    for _, source in ipairs {
      "x + x +\nx // 3 * x", "T d = x - 1;\nreturn abs(d) // x - 1", "x * 2 // x * 3;\n+ 1",
      "x +\n1 // one;", { "x +\nbias // bias", bias = 1 },
      { "x +\nbias // bias; may be 0", bias = 1 },
    } do
      passes(mapping(source))
    end
  end)
end)

describe("a constant index outside an array", function()
  it("is refused in a field, read or written, and in a local array", function()
    local bodies = gp.buffer(Body, 1)
    for _, action in ipairs {
      on_bodies("x.pos[3]", "f32"), on_bodies("x.pos[ 4u ]", "f32"), on_bodies("x.pos[-1]", "f32"),
      on_bodies("x.pos[1 + 2]", "f32"),
      on_bodies("f32 s = 0; for (int k = 1; k <= 3; k++) s += x.pos[k]; return s;", "f32"),
      mapping "T t[3]; for (int k = 0; k <= 3; ++k) { t[k] = k > 1; } return t[0];",
      on_bodies "x.pos[3] = 0; return x;", mapping "T t[3] = { 1, 2, x }; return t[3];",
      on_bodies({ "last(x)", "f32 last(Body v) { return v.pos[3]; }" }, "f32"),
      function() gp.each(1, { "all[i].pos[3] = 1;", all = bodies }) end,
      function() bodies:sort { less = "a.pos[3] < b.pos[3]" } end,
      function() bodies:sort { less = "a.pos[0x3] < b.pos[2]" } end,
    } do
      expect.error("compile", action, "out of range", "from 0 to 2")
    end
  end)

  it("is let through where it is sound", function()
    local Wide = gp.struct("Wide", { { "data", "f32", 2 } })
    for _, action in ipairs {
      on_bodies("x.pos[2]", "f32"), on_bodies("&x.pos[3] - &x.pos[0]", "i32"),
      on_bodies("x.pos[3 - 1] + x.pos[1 + 2 * 0]", "f32"),
      on_bodies("f32 s = 0; for (int k = 1; k <= 3; k++) s += x.pos[k - 1]; return s;", "f32"),
      on_bodies("f32 s = 0; for (int k = 0; k <= 3; k++) s += k < 3 ? x.pos[k] : 1; return s;",
        "f32"),
      on_bodies("int k; for (k = 0; k <= 3; k++) x.id++; k = 0; return x.pos[k];", "f32"),
      on_bodies("sizeof x.pos > 12 ? x.pos[3] : 0", "f32"),
      on_bodies({ "Four v = {}; return v.pos[3];", "struct Four { f32 pos[4]; };" }, "f32"),
      mapping "T t[2] = { 1, x }; { T t[4] = {}; x += t[3]; } return t[1] + x;",
      mapping "T t[2] = {}, u[4] = {}; { auto &t = u; x += t[3]; } return t[1] + x;",
      function()
        gp.buffer(Wide, 1):map({ "x.data[1] + k.data[5]", k = gp.buffer("f32", 6) }, "f32"):copy()
      end,
    } do
      passes(action)
    end
  end)
end)

describe("a chain of comparisons", function()
  it("is refused", function()
    for _, source in ipairs {
      "2 < x < 8", "2 <= x <= 8", "8 > x + 1 >= 2", "x != 3 && (0 < abs(x) < 8)",
      "T lo = 2, v = x; if (lo < v < 8) return true; return false;",
      { "lo < x < hi && x > lo", lo = 2, hi = 8 },
      { "f(x)", "bool f(int v) { return 2 < v < 8; }" },
    } do
      expect.error("compile", mapping(source, "bool"), "do not chain", "&&")
    end
  end)

  it("is not seen in templates, shifts, or comparisons that stand apart", function()
    for _, source in ipairs {
      "2 < x && x < 8", "(2 < x) < (x < 8)", "x > 2 == x > 8", "x >> 1 > 2", "1 << x < 8",
      "static_cast<f32>(x) > 2", "0.1 < uniform<f32>(1, i)", "x < 2 ? x < 1 : x > 8",
      "x < 2 | x > 8", "x > 2 and x < 8", "x >>= 1; return x > 2;",
      "for (int k = 0; k < 2; k++) if (x < k) return k < 1; return x > 0;",
      "int k = 0; while (k < 31 && x >> k > 0) k++; return k > 1;",
      { "Box<Box<int>>{}.n < x", "template <class V> struct Box { int n = 1; };" },
      { "f<(1 < 2) && true>(x) > 0", "template <bool B> int f(int v) { return v; }" },
      { "P{x} < P{2}", "struct P { int v; bool operator<(P o) const { return v < o.v; } };" },
    } do
      passes(mapping(source, "bool"))
    end
  end)
end)

describe("a comparison that answers as qsort's", function()
  local function sorting(less)
    return function() gp.buffer("i32", { 2, 1, 3 }):sort { less = less } end
  end

  it("is refused", function()
    for _, less in ipairs {
      "a - b", "(b - a)", "abs(a) - abs(b)", "(a > b) - (a < b)", "a < b ? -1 : a > b",
      "T d = a - b; return d;", "if (a < b) return -1; return a > b ? 1 : 0;",
      "a % 2 != b % 2 ? a % 2 - b % 2 : a < b", "static_cast<i64>(a) - static_cast<i64>(b)",
    } do
      expect.error("compile", sorting(less), "true or false", "a < b")
    end
    local x = gp.buffer("f32", { 1, 2 })
    expect.error("compile", function() x:unique { equal = "a - b" } end, "a == b")
    expect.error("compile", function() x:merge(x, { less = "a - b" }) end, "a < b")
    expect.error("compile", function() x:lower_bound(x, { less = "a - b" }) end, "a < b")
  end)

  it("is told from one that only gives a number", function()
    for _, less in ipairs {
      "a - b < 0", "a < b ? 1 : 0", "a < b ? -1 : 0", "(a < b) | (a == b) & 0", "1 - (a >= b)",
      "T d = a - b; d = d < 0; return d;", "bool d = a < b; return d;", "-a < -b", "(a - b) >> 31",
      "signbit(a - b)", "T p = a / 2, q = b / 2; return a - p < b - q || a - p == b - q && p > q;",
      "T p = a / 2, q = b / 2; return p != q ? a - p < b - q : p > q;",
      "auto d = [](T p, T q) { return p - q; }; return d(a, b) < 0;",
      { "order(a, b) < 0", "int order(int p, int q) { return p - q; }" },
    } do
      passes(sorting(less))
    end
    passes(function() gp.buffer("bool", 2):scan("a - b", { type = "bool" }) end)
  end)
end)

describe("a local that is never set", function()
  it("is refused", function()
    for _, source in ipairs {
      "T y; return y + x;", "T y; return y;", "int k = 1, y; return min(y, k);",
      "T y; for (int k = 0; k < x; k++) y += k; return y;", "T y; y = y + x; return y;",
      "T y = y + 1; return y;", "f16 y; return y > x;", "T y[2]; return y[0] * x;",
      "for (int y; y < 3; y++) x++; return x;",
      "T y; if (x > 0 && x < 9) return max(y, x); return 0;",
      { "f(x)", "int f(int v) { unsigned int y; return y * v; }" },
    } do
      expect.error("compile", mapping(source), "'y' is used before it is ever set", "= ")
    end
    expect.error("compile", on_bodies "Body y; return y;", "= {}")
    expect.error("compile", function() gp.each(1, "f32 y; y++;") end, "ever set")
  end)

  it("is refused as a vector, or as any struct that source can name", function()
    local bodies = gp.buffer(Body, 3)
    local Crew = gp.struct("Crew", { { "leader", Body } })
    for _, action in ipairs {
      mapping "f32x3 y; return length(y) > x;", on_bodies("T y; return y.pos[0] + x.id;", "f32"),
      mapping "i32x3 y; return y.x + x;", mapping "u8x2 y; y += 1; return y.x;",
      mapping { "Body y; return y.id;", Body }, mapping { "Body y; return y.id;", Crew },
      mapping { "Body y; return y.id + all[i].id;", all = bodies },
      function() gp.map({ p = bodies }, "Body y; return y.id + p.id;", "u32"):copy() end,
      function() gp.each(3, { "Body y; all[i].id = y.id;", all = bodies }) end,
    } do
      expect.error("compile", action, "'y' is used before it is ever set", "= {}")
    end
    for _, source in ipairs {
      "i32x3 y; y.x = x; return y.x;", "i32x2 y, z; (x ? y : z).x = 1; return x ? y.x : z.x;",
      "i32x2 y; auto &[p, q] = y; p = q = x; return y.x + y.y;",
      { "Body y; f32 *p = y.pos + 1; *p = x; return y.pos[1] + x;", Body },
      { "i32x2 y; set(y.x); return y.x + x;", "void set(int &v) { v = 1; }" },
    } do
      passes(mapping(source, "i32"))
    end
    passes(mapping { "i32x3 y; return y.x;", "struct i32x3 { int x = 0; };" })
  end)

  it("is told from one that is set later, or by other means", function()
    for _, source in ipairs {
      "T y; if (x) y = 1; else y = 2; return y;", "int e; frexp(x, &e); return e;",
      "T y; T &r = y; r = x; return y;", "T y[2]; T *p = y; p[0] = x; return y[0];",
      "T y[2]; *y = x; return y[0];", "T y[2]; for (T &v : y) v = x; return y[1];",
      "T y; for (int k = 0; k < 3; k++) y = k ? y + x : 0; return y;", "T y; return sizeof(y);",
      "T y, z; (x ? y : z) = 1; return x ? y : z;", "static T y; return y;",
      "T y; (void)y; return x;",
      "T y = sizeof(y); return y;", "T y, z; y = z = x; return y + z;",
      "T y; [&] { y = x; }(); return y;", "T y[2][2]; T *p = y[0] + 1; *p = x; return y[0][1];",
      { "T y; set(y); return y;", "void set(int &v) { v = 1; }" },
      { "T y; SET(y); return y + 1;", "#define SET(v) v = 1" },
      { "x + f()", "int y; int f() { return y; }" },
    } do
      passes(mapping(source))
    end
    passes(on_bodies "Body y; y.id = 1; for (int k = 0; k < 3; k++) y.pos[k] = k; return y;")
    passes(on_bodies("Body y[1]; y->id = 1; return y[0].id;", "u32"))
  end)
end)
