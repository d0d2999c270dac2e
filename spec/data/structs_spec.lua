local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"

local Box = gp.struct("Box", { { "solid", "bool" }, { "size", "f64" } })
local Body = gp.struct("Body", { { "pos", "f32", 3 }, { "id", "u16" }, { "box", Box } })

local function body(id)
  return { pos = { 1.0, 2.5, id + 0.0 }, id = id, box = { solid = id % 2 == 1, size = id / 4 } }
end

describe("a struct", function()
  it("has C's layout", function()
    expect.same({ "Box", 16, 8 }, { Box.name, Box.size, Box.align })
    expect.same({ "Body", 32, 8 }, { Body.name, Body.size, Body.align })
    local format = "fff I2 xx B xxxxxxx d"
    expect.same({ body(7) }, gp.buffer(Body, string.pack(format, 1, 2.5, 7, 7, 1, 1.75)))
    expect.same({ 1.0, 2.5, 7.0, 7, 1, 1.75, 33 },
      { string.unpack(format, gp.buffer(Body, { body(7) }):bytes()) })
  end)

  it("is its buffers' type, though it lies where a dropped one did", function()
    for k = 1, 60 do
      local x = gp.empty(gp.struct("Turn" .. k, { { "v", "u8", k } }), 1)
      if k % 3 == 0 then -- the buffer then outlives the type's Lua object
        collectgarbage()
      elseif k % 3 == 1 then
        getmetatable(x.type).__gc(x.type)
        x:free()
        x = gp.empty(gp.struct("Other" .. k, { { "v", "u8", k } }), 1)
      end
      expect.same(k, x.type.size)
      assert(x.type == gp.struct(x.type.name, { { "v", "u8", k } }))
      x:free()
      collectgarbage()
    end
  end)

  it("is known by name and layout in source, nested ones too", function()
    local bodies = gp.buffer(Body, arrays.build(100, body))
    local next_bodies = bodies:map [[
      static_assert(sizeof(Body) == 32 && alignof(Body) == 8 && sizeof(Box) == 16, "layout");
      Box box = { !x.box.solid, x.box.size + 0.25 };
      return Body{ { x.pos[0], x.pos[1], x.pos[2] + 1 }, u16(x.id + 1), box };]]
    expect.same(arrays.build(100, function(k) return body(k + 1) end), next_bodies)
  end)

  it("matches an engine's own offsets, size and alignment", function()
    local fields = { { "id", "u16", offset = 2 }, { "mass", "f32", offset = 20 } }
    local Actor = gp.struct("Actor", fields, { size = 48, align = 16 })
    expect.same({ 48, 16 }, { Actor.size, Actor.align })
    local function actor(id)
      return string.pack("c2 I2 c16 f c24", "??", id, ("?"):rep(16), id / 2, ("?"):rep(24))
    end
    local actors = gp.buffer(Actor, actor(3) .. actor(5))
    expect.same({ { id = 3, mass = 1.5 }, { id = 5, mass = 2.5 } }, actors)
    expect.same({ { id = 4, mass = 48.0 }, { id = 6, mass = 48.0 } },
      actors:map "{ u16(x.id + 1), f32(sizeof(T)) }")
  end)

  it("may share its name with one of another layout", function()
    local Narrow = gp.struct("Twin", { { "v", "u8" } })
    local Wide = gp.struct("Twin", { { "w", "u8" }, { "v", "u32" } })
    expect.same({ 7 }, gp.buffer(Narrow, { { v = 7 } }):field "v")
    expect.same({ 70000 }, gp.buffer(Wide, { { w = 1, v = 70000 } }):field "v")
  end)

  it("reaches Lua as a copy", function()
    local x = gp.buffer(Body, { body(1) })
    x[1].box.size = 9
    expect.same(body(1), x[1])
    x[1] = body(2)
    expect.same({ body(2) }, x)
  end)

  it("makes typed values, which serve as parameters", function()
    local grown = gp.buffer(Box, 1):map { "{ by.solid, x.size + by.size }", by = Box(body(3).box) }
    expect.same({ body(3).box }, grown)
  end)

  describe("item is refused, with its position and field,", function()
    local SPOILERS = {
      { "without a field", "id", function(item) item.id = nil end },
      { "without a nested field", "size", function(item) item.box.size = nil end },
      { "with a value that does not fit", "id", function(item) item.id = 70000 end },
      { "with a short array", "pos", function(item) item.pos[3] = nil end },
      { "with a long array", "pos", function(item) item.pos[4] = 0 end },
      { "with a number for an array", "pos", function(item) item.pos = 1 end },
      { "with a number for a struct", "box", function(item) item.box = 1 end },
    }
    for _, case in ipairs(SPOILERS) do
      local name, field, spoil = table.unpack(case)
      it(name, function()
        local items = arrays.build(50, body)
        spoil(items[43])
        expect.error("argument", function() gp.buffer(Body, items) end, "43", field)
      end)
    end
  end)

  describe("is refused", function()
    local function refused(fields, layout, ...)
      expect.error("argument", function() gp.struct("Bad", fields, layout) end, "struct", ...)
    end

    it("with a field name that is a keyword or no identifier", function()
      for _, name in ipairs { "class", "int", "new", "two words", "2d", "a-b", "a;int b", "" } do
        refused({ { name, "i32" } }, nil, name)
      end
    end)

    it("with such a name of its own", function()
      for _, name in ipairs { "class", "My Struct", "" } do
        expect.error("argument", function() gp.struct(name, { { "v", "i32" } }) end, name)
      end
    end)

    it("with no fields, or a field twice", function()
      refused {}
      refused({ { "mass", "f32" }, { "mass", "f32" } }, nil, "mass")
    end)

    it("with a field of no type or no length", function()
      refused({ { "v", "vec3" } }, nil, "vec3")
      refused { { "v" } }
      refused { { "v", "f32", 0 } }
      refused { { "v", "f32", 1.5 } }
    end)

    it("with a layout that C cannot have", function()
      refused({ { "early", "u32" }, { "late", "u32", offset = 0 } }, nil, "late")
      refused({ { "skewed", "u32", offset = 2 } }, nil, "skewed")
      refused({ { "v", "f64" } }, { size = 4 })
      refused({ { "v", "f64" } }, { size = 12 })
      refused({ { "v", "u8" } }, { align = 3 })
      refused({ { "v", "f64" } }, { align = 4 })
    end)

    it("with an unknown option", function()
      refused({ { "v", "u8" } }, { allign = 4 }, "allign", "align")
      refused({ { "v", "u8", ofset = 4 } }, nil, "ofset")
    end)
  end)
end)
