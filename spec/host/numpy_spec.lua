-- .npy and .npz files, both ways against NumPy itself.
local gp = require "gpuprim"
local child = require "spec.support.child"
local expect = require "spec.support.expect"

local function find_python(module)
  for _, python in ipairs { "python3", "/usr/bin/python3" } do
    if child.shell(python .. (" -c 'import %s'"):format(module)).ok then
      return python
    end
  end
  return nil
end

local python = find_python "numpy"
if not python then
  pending ".npy files against NumPy's: install NumPy for python3"
  return
end

local function numpy(command, path, other_python)
  local result =
    child.shell(("%s spec/host/numpy_peer.py %s %s"):format(other_python or python, command,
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
    c8 = "complex numbers ('<c8')", U3 = "text", S3 = "byte strings",
    O = "Python objects", V4 = "raw bytes", longdouble = "long doubles",
    inner_text = "text ('<U8')", spaced_name = "'first name' is no identifier",
    greek_name = "is no identifier", huge_item = "1,024 bytes",
    two_arrays = "more than one array",
  } do
    it("writes what gp.load refuses by name: " .. name, function()
      expect.error("argument", function() gp.load(path(name)) end, "load: " .. path(name), reason)
    end)
  end
end)

describe("of NumPy's other files,", function()
  local folder = child.folder()
  teardown(function() local _ <close> = folder end)
  numpy("extras", folder.path)
  local function read(name, options)
    return gp.load(folder.path .. "/" .. name, options)
  end
  local function refuses(name, options, ...)
    expect.error("argument", function() read(name, options) end, ...)
  end

  it("dates and durations load as i64", function()
    expect.same({ { 2, -1 }, { 90 } }, { read "dates.npy", read "durations.npy" })
  end)

  it("`fields` picks and renames, in the file's order", function()
    local cities = read("cities.npy",
      { fields = { "at", "id", { "long", as = "lon" } }, first = 2 })
    expect.same({ { lon = -77.0, id = 2, at = 6 } }, cities)
    expect.same({ "lon", 24 }, { cities.type.fields[1][1], cities.type.size })
    refuses("cities.npy", nil, "text", "fields")
    refuses("cities.npy", { fields = { "long" } }, "keyword", "as =")
    refuses("cities.npy", { fields = { "lat" } }, "'lat'", "'name', 'long'")
    refuses("cities.npy", { fields = { "id", { "id", as = "n" } } }, "twice")
    for _, fields in ipairs { "id", {}, { "id", long = "lon" }, { "id", nil, "at" },
      { { "long", as = "lon", type = "f32" } } } do
      refuses("cities.npy", { fields = fields }, "list")
    end
    refuses("dates.npy", { fields = { "id" } }, "no records")
  end)

  it("`first` and `last` are cut to the length", function()
    gp.range(1, 5):save(folder.path .. "/five.npy")
    expect.same({ { 2, 3 }, { 4, 5 }, { 1 }, {}, {} }, {
      read("five.npy", { first = 2, last = 3 }), read("five.npy", { first = 4, last = math.huge }),
      read("five.npy", { last = 1 }), read("five.npy", { first = 9 }),
      read("five.npy", { first = 4, last = 1 }) })
    refuses("five.npy", { first = 0 }, "first")
    refuses("five.npy", { last = 1.5 }, "last")
    refuses("five.npy", { name = "x" }, "archive")
    refuses("five.npy", { feilds = {} }, "fields")
  end)

  it("save keeps a shape", function()
    local path = folder.path .. "/shaped.npy"
    gp.range(1, 6):save(path, { shape = { 2, 3 } })
    assert.equal("(2, 3) [[1, 2, 3], [4, 5, 6]]\n", numpy("shape", path))
    expect.same({ type = gp.i64, length = 6, shape = { 2, 3 } }, gp.file_info(path))
    expect.error("argument", function() gp.range(1, 6):save(path, { shape = { 4 } }) end, "4", "6")
    gp.range(7, 7):save(path, { shape = {} })
    assert.equal("() 7\n", numpy("shape", path))
  end)

  it("an archive asks for libzip, if that is missing", function()
    expect.contains(child.run(("require('gpuprim').load(%q)"):format(folder.path .. "/packed.npz"),
      { env = { GPUPRIM_LIBZIP = folder.path .. "/absent.so" } }).output, "apt-get install libzip")
  end)

  if tostring(select(2, pcall(read, "none.npz"))):find "libzip" then
    pending "archives are read (install libzip)"
    return
  end

  it("archives are read, compressed or not, whole or in part", function()
    expect.same({ 0, 1, 2, 3, 4, 5 }, read("plain.npz", { name = "grid" }))
    expect.same({ 0, 3, 1, 4, 2, 5 }, read("plain.npz", { name = "turned" }))
    expect.same({ 1999, 2000 }, read("packed.npz", { first = 2000000, last = 2000001 }))
    local whole = read "packed.npz"
    expect.same({ 3000000, 0, 2999 }, { #whole, whole[1], whole[3000000] })
    refuses("plain.npz", nil, "name", "'grid', 'label', 'turned'")
    refuses("plain.npz", { name = "gird" }, "no array 'gird'")
    refuses("plain.npz", { name = "turned", last = 2 }, "Fortran")
    refuses("none.npz", nil, "none")
  end)

  it("file_info describes each array of an archive, even one that cannot be loaded", function()
    local info = gp.file_info(folder.path .. "/plain.npz")
    expect.same({ type = gp.i32, length = 6, shape = { 3, 2 } }, info.turned)
    assert.is_nil(info.label.type)
    expect.contains(info.label.problem, "text")
  end)

  it("an archive that is damaged, or claims more than it holds, takes no memory", function()
    collectgarbage()
    local live = gp.stats().bytes_live
    refuses("liar.npz", nil, "liar.npz")
    local file <close> = assert(io.open(folder.path .. "/plain.npz", "rb"))
    local bytes = file:read "*a"
    folder:write("short.npz", bytes:sub(1, -30))
    refuses("short.npz", nil, "damaged")
    folder:write("flipped.npz", (bytes:gsub("\4%z%z%z\5%z%z%z", "\4\0\0\0\6\0\0\0")))
    refuses("flipped.npz", { name = "grid" }, "CRC")
    assert.is_true(gp.stats().bytes_live <= live)
  end)

  local scipy = find_python "scipy.sparse"
  local it_with_scipy = scipy and it or pending
  it_with_scipy("SciPy's sparse matrices are read", function()
    numpy("sparse", folder.path .. "/matrix.npz", scipy)
    local function part(name)
      return read("matrix.npz", { name = name })
    end
    expect.same({ { 1.0, 2.0, 3.0 }, { 0, 2, 1 }, { 0, 2, 2, 3 }, { 3, 3 } },
      { part "data", part "indices", part "indptr", part "shape" })
  end)
end)
