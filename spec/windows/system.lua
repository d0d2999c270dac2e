-- What only Windows needs, for scripts/check-windows.
local gp = require "gpuprim"
local expect = require "spec.support.expect"
local internal = require "gpuprim.internal"

local folder = os.getenv "SPEC_FOLDER"
local far = folder .. "\\a b/Ελένη 世界" .. ("\\" .. ("long"):rep(20)):rep(4)

local function count_files(path, pattern)
  local count = 0
  for name in pairs(internal.list_folder(path) or {}) do
    count = count + (name:find(pattern) and 1 or 0)
  end
  return count
end

local function add(step) expect.same({ 1 + step }, gp.buffer("i32", { 1 }):map("x + " .. step)) end

describe("on Windows", function()
  it("the cache is under LOCALAPPDATA", function()
    assert.equal(os.getenv "LOCALAPPDATA" .. "\\gpuprim", gp.info().cache_dir)
  end)

  it("a cache and bundles may lie anywhere", function()
    gp.configure { cache_dir = far .. "\\cache" }
    gp.precompile(function() add(1) end, { dir = far .. "\\kernels" })
    gp.precompile(function() add(2) end, { file = far .. "\\κ.gpb" })
    gp.precompile(function() add(3) end, { file = far .. "/κ.gpb" })
    assert.equal(6, count_files(far .. "\\cache", "%.kernel$"))
    assert.equal(0, count_files(far, "^%.gpuprim"))
    assert.equal(2, #gp.configure({ bundles = { far .. "\\kernels", far .. "\\κ.gpb" } }).bundles)
    expect.error("argument", function() gp.configure { bundles = { far .. "\\none" } } end, "none")
  end)

  it("a file of any name is saved, replaced and loaded, with its bytes as they are", function()
    local path = folder .. "\\a b\\Ελένη 世界\\данные.npy"
    gp.buffer("u8", "old"):save(path)
    gp.buffer("u8", "\r\n\26\n"):save(path)
    assert.equal("\r\n\26\n", gp.load(path):bytes())
    for _, wrong in ipairs { path .. "\\x", folder, "" } do
      expect.error("argument", function() gp.buffer("u8", 1):save(wrong) end)
    end
  end)

  it("a compiler's error is quoted, and a division is trapped on any thread", function()
    expect.error("compile", function() gp.range(1, 2):map "x + slip":copy() end, "'slip'", "x + s")
    gp.configure { threads = 3 }
    expect.async_error(function() gp.range(-300000, 300000):map "7 / x":sum() end, "division")
  end)

  it("only one folder is left among the temporary ones, for the kernels in use", function()
    assert.equal(1, count_files(folder .. "\\Ελένη's", "^gpuprim"))
  end)
end)
