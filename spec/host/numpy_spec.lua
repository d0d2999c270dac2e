-- .npy files, both ways against NumPy itself.
local gp = require "gpuprim"
local child = require "spec.support.child"
local expect = require "spec.support.expect"

local function find_python()
  for _, python in ipairs { "python3", "/usr/bin/python3" } do
    if child.shell(python .. " -c 'import numpy'").ok then
      return python
    end
  end
  return nil
end

local python = find_python()
if not python then
  pending ".npy files against NumPy's: install NumPy for python3"
  return
end

local function numpy(command, path)
  local result = child.shell(("%s spec/host/numpy_peer.py %s %s"):format(python, command,
    child.quote(path)))
  assert(result.ok, result.output)
  return result.output
end

describe("NumPy", function()
  local folder = child.folder()
  teardown(function() local _ <close> = folder end)
  local cases = numpy("write", folder.path)

  local function path(name)
    return ("%s/%s.npy"):format(folder.path, name)
  end

  for name, items in cases:gmatch "(%S+) ([^\n]*)" do
    it("writes what gp.load reads: " .. name, function()
      expect.same(assert(load("return " .. items))(), gp.load(path(name)), name)
    end)
  end

  it("reads each of those back from x:save", function()
    for name in cases:gmatch "(%S+) [^\n]*" do
      gp.load(path(name)):save(path(name .. ".again"))
    end
    assert.equal((cases:gsub(" [^\n]*", "")), numpy("check", folder.path))
  end)

  it("maps a struct that gpuprim laid out", function()
    local Body = gp.struct("Body", { { "id", "u8" }, { "pos", "f32", 2 } }, { align = 16 })
    gp.buffer(Body, { { id = 7, pos = { 0.5, -2 } } }):save(path "body")
    assert.equal("[('id', '|u1'), ('', '|V3'), ('pos', '<f4', (2,)), ('', '|V4')] 0 "
      .. "{{id = 7, pos = {0.5, -2.0}}}\n", numpy("show", path "body"))
  end)

  it("has its aligned structs kept as they are, and its packed ones laid out as C's", function()
    assert.equal(20, gp.load(path "gaps").type.size)
    assert.equal(8, gp.load(path "gaps").type.fields[2].offset)
    assert.equal(gp.load(path "aligned").type, gp.load(path "version_1").type)
  end)

  for name, reason in pairs {
    c8 = "complex numbers ('<c8')", U3 = "text", S3 = "byte strings", M8 = "dates",
    m8 = "time spans", O = "Python objects", V4 = "raw bytes", longdouble = "long doubles",
    inner_text = "text ('<U8')", spaced_name = "'first name' is no identifier",
    greek_name = "is no identifier", huge_item = "1,024 bytes", fortran = "Fortran order",
    archive = ".npz", two_arrays = "more than one array",
  } do
    it("writes what gp.load refuses by name: " .. name, function()
      expect.error("argument", function() gp.load(path(name)) end, "load: " .. path(name), reason)
    end)
  end
end)
