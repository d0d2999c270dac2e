-- Damaged .npy files, and saves that fail. SPEC_ROUNDS says how many mutations to try, and
-- SPEC_SEED which.
local gp = require "gpuprim"
local child = require "spec.support.child"
local expect = require "spec.support.expect"
local random = require "spec.support.random"

local ROUNDS = math.max(tonumber(os.getenv "SPEC_ROUNDS") or 0, 10000)
local SEED = tonumber(os.getenv "SPEC_SEED") or 1

local folder

local function file_of(header, items, major)
  local length = string.pack(major == 1 and "<I2" or "<I4", #header)
  return "\147NUMPY" .. string.char(major or 2, 0) .. length .. header .. (items or "")
end

local function header_of(descr, shape)
  return ("{'descr': %s, 'fortran_order': False, 'shape': %s, }\n"):format(descr, shape)
end

local function load_bytes(bytes)
  os.remove(folder.path .. "/x.npy") -- ext4 waits for the disk when a file is overwritten
  return gp.load(folder:write("x.npy", bytes), { device = "cpu" })
end

local function contents(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "*a"
end

before_each(function() folder = child.folder() end)
after_each(function()
  gp.configure { memory_limit = false }
  local _ <close> = folder
end)

describe("gp.load", function()
  local RECORD = "[('a', '>u2', (2,)), ('', '|V1'), (('t', 'b'), [('c', '|b1'), ('d', '<f4')])]"
  local GOOD = {
    { header_of("'<i4'", "(2, 3)"), ("\1\0\0\0"):rep(6) },
    { header_of(RECORD, "(3,)"), ("0123456789"):rep(3) },
    { header_of("'|u1'", "(0,)"), "" },
  }

  -- An allocation would be a memory error.
  local function refuses(bytes, ...)
    gp.configure { memory_limit = 1 }
    expect.error("argument", function() load_bytes(bytes) end, "load: " .. folder.path, ...)
  end

  it("flattens a field that is an array of arrays", function()
    local floats = string.pack("<ffffff", 1, 2, 3, 4, 5, 6)
    local fields = { "('<f4', (3,)), (2,)", "(('<f4', (1, 3)), (2,))", "('<f4', ()), (6,)" }
    for _, field in ipairs(fields) do
      expect.same({ { c = { 1.0, 2.0, 3.0, 4.0, 5.0, 6.0 } } },
        load_bytes(file_of(header_of(("[('c', %s)]"):format(field), "(1,)"), floats)))
    end
    local pairs_of_records = "[('c', ([('a', '|u1'), ('b', '|u1')], (1,)), (2,))]"
    expect.same({ { c = { { a = 1, b = 2 }, { a = 3, b = 4 } } } },
      load_bytes(file_of(header_of(pairs_of_records, "(1,)"), "\1\2\3\4")))
  end)

  it("refuses a file that is cut anywhere, before it allocates", function()
    local whole = file_of(GOOD[2][1], GOOD[2][2], 1)
    assert.equal(3, #load_bytes(whole))
    for length = 0, #whole - 1 do
      refuses(whole:sub(1, length), "cut short")
    end
  end)

  it("refuses a header that lies, before it allocates", function()
    refuses(file_of(header_of("'<f8'", "(1000000000000,)"), "12345678"), "8000000000000 bytes")
    refuses(file_of(header_of("'<f8'", "(1,)"), "123456789"), "and 9 follow")
    refuses(file_of(header_of("'<f8'", "(4294967296, 4294967296)")), "2^48")
    refuses(file_of(header_of("'<f8'", "(18446744073709551617,)"), "12345678"), "2^48")
    refuses(file_of(header_of("[('a', '|u1', (4294967296, 4294967296))]", "(1,)")), "1,024")
    refuses(file_of(header_of("[('a', '|u1'), ('', '|V99999999999')]", "(1,)"), "1"), "cut short")
    refuses("\147NUMPY\2\0\255\255\255\255{", "4294967295 bytes", "1 MiB")
  end)

  it("refuses a header that is no dictionary of the three facts", function()
    for _, header in ipairs {
      "", "[]", "{}", "7", header_of("'<i4'", "(-1,)"), header_of("'<i4'", "0"),
      header_of("'<i4'", "(0.0,)"), header_of("'<i4'", "(False,)"), header_of("'<i4'", "{'a': 0}"),
      header_of("7", "(0,)"), header_of("['a']", "(0,)"), header_of("'<i4", "(0,)"),
      header_of("'<i4'", "(0,), 'more': 1"), header_of("'<i4'", "(1,), 'shape': (0,)"),
      header_of("'<i4'", "(0,)") .. "x", header_of("__import__('os')", "(0,)"),
    } do
      refuses(file_of(header), "header is damaged")
    end
    refuses("id,mass\n1,2\n", "no .npy file")
    refuses(file_of(GOOD[3][1], "", 4), "version 4.0")
  end)

  it("takes a header of 1 MiB, and no more", function()
    local header = header_of("'|u1'", "(1,)")
    header = header .. (" "):rep((1 << 20) - #header)
    expect.same({ 65 }, load_bytes(file_of(header, "A")))
    refuses(file_of(header .. " ", "A"), "1 MiB")
    refuses(file_of(("["):rep(1 << 20)), "depth")
    refuses(file_of(header_of("[" .. ("('a', '|u1'),"):rep(70000) .. "]", "(0,)")), "1,024")
    refuses(file_of(header_of(("[('a', "):rep(33) .. "'|u1'" .. (")]"):rep(33), "(0,)")), "32")
  end)

  it("takes the headers of Python 2 and of other writers", function()
    for _, header in ipairs {
      "{u'descr': u'>u2', u'fortran_order': False, u'shape': (1L, 2L), }  \n",
      '{"shape":(2,1),"fortran_order":True,"descr":">u2"}',
    } do
      expect.same({ 1, 258 }, load_bytes(file_of(header, "\0\1\1\2", 1)))
    end
  end)

  it("says why it cannot read a path", function()
    expect.error("argument", function() gp.load(folder.path .. "/no") end, "/no: No such file")
    expect.error("argument", function() gp.load(folder.path) end, "directory")
    local path = folder:write("x.npy", file_of(GOOD[3][1]))
    expect.contains(child.run("require('gpuprim').load '/dev/stdin'",
      { before = ("cat %s |"):format(path) }).output, "not a pipe")
  end)

  it("loads or refuses any mutation of a good file", function()
    local WORDS = {
      "(", ")", "[", "]", "{", "}", ",", ":", "'", '"', "\\", "0", "1", "2", "99999999999", "-",
      "True", "'|V2'", "'>f8'", "''", "(1,)", "()", "('e', '|b1')", ">", "\0", "\27", "\255", "%s",
    }
    local rng, loaded = random.new(SEED), 0
    local function mutated(text)
      local at, other = rng:integer(1, #text + 1), rng:integer(1, #text + 1)
      local insert = rng:pick { "", rng:pick(WORDS), string.char(rng:integer(0, 255)),
        text:sub(other, other + rng:integer(0, 20)) }
      return text:sub(1, at - 1) .. insert .. text:sub(at + rng:pick { 0, 1, 1, 2, 6 })
    end
    for _ = 1, ROUNDS do
      local header, items = table.unpack(rng:pick(GOOD))
      for _ = 1, rng:pick { 0, 1, 1, 2, 4 } do
        header = mutated(header)
      end
      local bytes = file_of(header, items, rng:integer(1, 3))
      bytes = rng:integer(1, 4) == 1 and mutated(bytes) or bytes
      local live = gp.stats().bytes_live
      local finished, result = pcall(load_bytes, bytes)
      if finished then
        assert(#result <= #bytes and #result:totable() == #result, bytes)
        result:free()
        loaded = loaded + 1
      elseif expect.kind_of(result) ~= "argument" or result:find "[^ -~]" then
        error(("%q gave %q"):format(bytes, result))
      end
      assert(gp.stats().bytes_live <= live, bytes)
    end
    assert.is_true(loaded > ROUNDS / 20 and loaded < ROUNDS / 2)
  end)
end)

describe("x:save", function()
  local function listing()
    return child.shell("ls -A " .. folder.path).output
  end

  it("leaves the old file whole, and nothing else, if there is no room", function()
    local path = folder:write("x.npy", "old")
    local result = child.run("require('gpuprim').buffer('u8', 1e6):save(arg[1])",
      { args = { path }, before = "trap '' XFSZ; ulimit -f 100;" })
    expect.contains(result.output, "gpuprim argument error: save: " .. path .. ": File too large")
    assert.equal("old", contents(path))
    assert.equal("x.npy\n", listing())
  end)

  it("leaves the old file whole if the process is killed while it writes", function()
    local path = folder:write("x.npy", "old")
    local result = child.run("require('gpuprim').buffer('u8', 1e6):save(arg[1])",
      { args = { path }, before = "ulimit -c 0; ulimit -f 100;" })
    assert.is_true(result.status > 128)
    assert.equal("old", contents(path))
  end)

  it("leaves the old file whole if the items cannot be computed", function()
    local path = folder:write("x.npy", "old")
    local stray = gp.buffer("i32", 3):gather { 1, 4 }
    expect.error("argument", function() stray:save(path) end, "save: ", "out of range")
    assert.equal("old", contents(path))
    assert.equal("x.npy\n", listing())
  end)

  it("writes through a link, and keeps the file's permissions", function()
    local path = folder:write("x.npy", "old")
    assert(child.shell(("chmod 640 %s && ln -s x.npy %s/link"):format(path, folder.path)).ok)
    gp.buffer("u8", "new"):save(folder.path .. "/link")
    assert.equal("new", gp.load(path):bytes())
    assert.equal("640\n", child.shell("stat -c %a " .. path).output)
    assert.equal("link\nx.npy\n", listing())
  end)

  it("follows links to a file that is not there yet", function()
    assert(child.shell(("cd %s && mkdir in && ln -s in/next link && ln -s ../x.npy in/next")
      :format(folder.path)).ok)
    gp.buffer("u8", "new"):save(folder.path .. "/link")
    assert.equal("new", gp.load(folder.path .. "/x.npy"):bytes())
    assert.equal("in/next\n", child.shell("readlink " .. folder.path .. "/link").output)
  end)

  it("writes into a pipe, and does not replace it", function()
    local output = child.output "require('gpuprim').buffer('u8', 'new'):save '/dev/stdout'"
    assert.equal("new", load_bytes(output):bytes())
  end)

  it("says why it cannot write a path", function()
    local x = gp.buffer("u8", 1)
    expect.error("argument", function() x:save(folder.path .. "/no/x.npy") end, "No such file")
    expect.error("argument", function() x:save(folder.path) end, "directory")
    expect.error("argument", function() x:save "" end, "No such file")
    assert.equal("", listing())
  end)
end)
