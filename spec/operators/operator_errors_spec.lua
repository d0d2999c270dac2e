local gp = require "gpuprim"
local expect = require "spec.support.expect"

-- What the lexer catches and what the compiler catches may differ in kind.
local EITHER = "compile|argument"

local function mapping(operator, type)
  return function() return gp.buffer("i32", { 1, 2, 3 }):map(operator, type):totable() end
end

local function reducing(operator)
  return function() return gp.buffer("i32", { 1, 2, 3 }):reduce(operator) end
end

local function expect_place(message, line, column)
  expect.contains(message, ("line %d, column %d"):format(line, column))
end

describe("a compile error", function()
  local function expect_only_user_code(message)
    for _, ours in ipairs { "%.cuh", "%.hpp", "%.h%f[%W]", "%.cpp", "gp::", "template <" } do
      assert.is_nil(message:find(ours), message)
    end
    assert.is_true(#message < 1000, message)
  end

  it("quotes the user's line, with its line and column", function()
    local message = expect.error("compile", reducing "a + bee", "reduce", "a + bee", "bee")
    expect_place(message, 1, 5)
    expect_only_user_code(message)
  end)

  for name, line_end in pairs { LF = "\n", CRLF = "\r\n", CR = "\r" } do
    it("counts lines that end in " .. name, function()
      local source = table.concat({ "// first", "T y = x;", "return y + nope;" }, line_end)
      local message = expect.error("compile", mapping(source), "return y + nope;")
      expect_place(message, 3, 12)
      assert.is_nil(message:find("T y = x", 1, true))
    end)
  end

  it("points into a helper", function()
    local helper = "int twice(int v) {\n  return 2 * w;\n}"
    local message = expect.error("compile", mapping { "twice(x)", helper }, "return 2 * w;")
    expect_place(message, 2, 14)
    expect_only_user_code(message)
  end)

  it("points at the guilty operator among several", function()
    local message = expect.error("compile", function()
      gp.range(1, 3):map("x + 100"):map("x.mass"):reduce "a ^ b"
    end, "x.mass")
    assert.is_nil(message:find("x + 100", 1, true))
  end)

  it("blames an unclosed bracket on the user's source", function()
    for _, source in ipairs { "min(x, (1 + 2)", "if (x) { return 1; return 2;", "x + 1)" } do
      expect_only_user_code(expect.error("compile", mapping(source), source))
    end
  end)

  it("comes again on a second try, and the module works on", function()
    local first = expect.error("compile", reducing "a + bee")
    assert.equal(first, expect.error("compile", reducing "a + bee"))
    expect.same(6, reducing "sum" ())
  end)

  it("gives a hint for Lua's habits", function()
    expect.error("compile", mapping("x ~= 1", "bool"), "hint", "!=")
    expect.error("compile", mapping "x .. 1", "hint")
    expect.error("compile", mapping "x + 1 -- one more", "hint", "/*")
    expect.error("compile", mapping "if x > 1 then return 1 else return 2 end", "hint")
  end)

  it("gives a hint for powers and remainders of floats, and for writes outside each", function()
    local x, counts = gp.buffer("f32", 1), gp.buffer("i32", 1)
    for source, hint in pairs {
      ["x ^ 2"] = "pow(x, 2)", ["x ** 2"] = "pow(x, 2)", ["x % 2"] = "fmod",
    } do
      expect.error("compile", function() x:map(source):copy() end, "hint: ", hint)
    end
    for _, source in ipairs {
      "atomicAdd(&counts[0], x)", "atomicMax(&counts[0], x)", "counts[0] = 1; return x;",
    } do
      expect.error("compile", mapping { source, counts = counts }, "hint: ", "gp.each")
    end
  end)

  it("is what a helper gets for using T or a parameter", function()
    expect.error("compile", mapping { "same(x)", "T same(T v) { return v; }" }, "T same(T v)")
    expect.error("compile", mapping { "add(x) + dx", "int add(int v) { return v + dx; }", dx = 1 },
      "return v + dx;")
  end)

  it("is what writing to a buffer parameter gets, outside each", function()
    expect.error("compile", mapping { "lut[0] = x", lut = gp.buffer("i32", 1) }, "lut[0] = x")
  end)
end)

describe("source that would compile and surprise is refused:", function()
  it("// in one line", function()
    expect.error(EITHER, mapping "x // 2", "//")
    expect.error(EITHER, mapping "  x // 2\n", "//")
    expect.error(EITHER, mapping "return x // 2;", "//")
  end)

  it("a comma at the top of an expression", function()
    expect.error(EITHER, mapping "x * 1,5", "comma")
  end)

  it("a missing return", function()
    expect.error(EITHER, mapping "T y = x + 1; y;", "return")
    expect.error("compile", mapping "if (x > 1) return 1;", "return")
  end)

  it("a float result for an integer type, unless the call names the type", function()
    expect.error("compile", mapping "x * 0.5", "x * 0.5", "type")
    expect.error("compile", reducing "a + b * 0.5", "a + b * 0.5")
    expect.same({ 0, 1, 1 }, mapping("x * 0.5", "i32")())
  end)

  it("a bool result for a number, unless the call names the type", function()
    expect.error("compile", mapping "x > 1", "x > 1", "bool")
    expect.same({ 0, 1, 1 }, mapping("x > 1", "i32")())
  end)

  it("an assignment where a comparison was meant", function()
    expect.error("compile", mapping "x = 5", "x = 5")
  end)

  it("an #include", function()
    expect.error("compile", mapping "#include <cmath>\nreturn x;", "no #include")
  end)

  it("nothing at all", function()
    for _, source in ipairs { "", " \n", "/* later */", ";" } do
      expect.error(EITHER, mapping(source))
    end
  end)

  it("a zero byte", function()
    expect.error(EITHER, mapping "x\0 + 1")
  end)
end)

describe("a parameter is refused", function()
  it("if the source never mentions it", function()
    expect.error("argument", reducing { "a + b", init = 0 }, "init")
    expect.error("argument", mapping { "x + limits", limit = 1, limits = 2 }, "limit")
    expect.error("argument", mapping { "x /* limit */", limit = 1 }, "limit")
  end)

  it("if its name is a keyword or no identifier", function()
    for _, name in ipairs { "new", "int", "class", "two words", "2x", "a.b" } do
      expect.error("argument", mapping { "x + " .. name, [name] = 1 }, name)
    end
  end)

  it("if it hides an operand or T", function()
    for _, name in ipairs { "x", "i", "T" } do
      expect.error("argument", mapping { "x + " .. name, [name] = 1 }, name)
    end
    for _, name in ipairs { "a", "b", "T" } do
      expect.error("argument", reducing { "a + b + " .. name, [name] = 1 }, name)
    end
  end)

  it("if it is no number, boolean, typed value or buffer", function()
    for _, value in ipairs { "1", { 1 }, print, io.stdout } do
      expect.error("argument", mapping { "x + shift", shift = value }, "shift")
    end
  end)
end)

describe("an operator is refused", function()
  it("if it is no string or table of source", function()
    for _, operator in ipairs { 42, true, { 42 }, { "x", 42 }, { k = 1 } } do
      expect.error("argument", mapping(operator), "map")
    end
  end)

  it("if it is a name that does not suit the items", function()
    local Pair = gp.struct("Pair", { { "first", "u32" }, { "second", "u32" } })
    expect.error(EITHER, function() gp.buffer("f32", 3):reduce "xor" end, "xor", "f32")
    expect.error(EITHER, function() gp.buffer(Pair, 3):reduce "sum" end, "Pair")
  end)
end)
