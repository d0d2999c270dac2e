-- After each of these mistakes, the error says what to type next.
local gp = require "gpuprim"
local expect = require "spec.support.expect"

local function without(message, part)
  assert(not message:find(part, 1, true), message)
end

describe("an unknown name", function()
  local x = gp.buffer("i32", 3)

  it("is taken for a slip only if it is near a known one", function()
    for word, meant in pairs {
      decending = "descending", desc = "descending", Less = "less", otu = "out",
    } do
      expect.error("argument", function() x:sort { [word] = true } end,
        ("mean '%s'?"):format(meant))
    end
  end)

  it("otherwise gets a list", function()
    local Body = gp.struct("Body", { { "pos", "f32" }, { "id", "u32" } })
    for list, action in pairs {
      ["options are out, type, init"] = function() x:sum { axis = 1 } end,
      descending = function() x:sort { reverse = true } end,
      ["fields are pos, id"] = function() gp.buffer(Body, 1):field "mass" end,
      ["options are name, on"] = function() gp.flow():task { device = "cpu", print } end,
    } do
      without(expect.error("argument", action, list), "did you mean")
    end
  end)
end)

describe("a map of structs that computes numbers", function()
  it("is told to name its type, whatever reads it", function()
    local x = gp.buffer("f32", 3)
    local products = gp.zip { a = x, b = x }:map "x.a * x.b"
    for _, name in ipairs { "sum", "max", "scan", "sort", "argmin", "count", "copy" } do
      without(expect.error("argument|compile", function() products[name](products) end,
        "name the result's type in map"), "give an operator as source")
    end
    without(expect.error("argument", function() gp.zip { a = x }:sum() end, "as source"), "hint")
  end)

  it("is told so in the terms of a stencil, or of flat_map", function()
    local zipped = gp.zip { a = gp.buffer("f32", 3) }
    expect.error("argument", function() zipped:stencil "at(1).a":sum() end, 'type = "f64"')
    expect.error("compile", function() zipped:flat_map "emit(x.a);" end, 'flat_map(op, "f64")')
  end)

  it("is not told so for a slip on a line that names the struct", function()
    local view = gp.buffer("f32x3", 1):map "f32x3 v; return v + x;"
    without(expect.error("compile", function() view:copy() end, "ever set"), "hint")
  end)

  it("is told so for a Lua function too #lua54", function()
    local zipped = gp.zip { a = gp.buffer("f32", 3) }
    expect.error("compile", function() zipped:map(function(v) return v.a end) end,
      "name the result's type")
  end)
end)

describe("an output that overlaps a parameter", function()
  local f = gp.buffer("f32", 3)

  it("names it", function()
    local view = f:map { "d[(i + 1) % 3] + e[0]", d = f, e = gp.buffer("f32", 1) }
    without(expect.error("argument", function() view:copy { out = f } end, "parameter 'd'"),
      "only copy")
  end)

  it("speaks of a stencil's grid, which the script gave no name", function()
    without(expect.error("argument", function() f:stencil "at(1)":copy { out = f } end,
      "grid of a stencil", "second buffer"), "parameter")
  end)

  it("names a function's capture #lua54", function()
    expect.error("argument", function() f:map(function() return f[1] end):copy { out = f } end,
      "'f'")
  end)
end)

describe("indexing by a mask or a list", function()
  it("points to select and gather", function()
    local x = gp.buffer("i32", 2)
    for _, key in ipairs { gp.buffer("bool", 2), x:map("x > 0", "bool"), { 1, 2 } } do
      expect.error("argument", function() return x[key] end, "select", "gather")
      expect.error("argument", function() x[key] = 0 end, "select", "gather")
    end
    assert.is_nil(x.nonesuch)
  end)
end)
