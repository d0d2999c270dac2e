-- Every example checks its own answers against plain Lua, and fails if they differ.
local child = require "spec.support.child"
local expect = require "spec.support.expect"
local machines = require "spec.faults.support.machines"

-- An example that says "Needs a GPU" runs on the stand-in, where this machine has none.
local function environment_for(path)
  local needs_gpu = child.shell("grep -q 'Needs a GPU' " .. child.quote(path)).ok
  return needs_gpu and require("gpuprim").device().kind ~= "cuda" and machines.sim {} or {}
end

local function run(name, ...)
  local path = "examples/" .. name
  local result = child.run_file(path, { args = { ... }, env = environment_for(path) })
  assert(result.ok, result.output)
  return result.output
end

local function count_words(text)
  local folder <close> = child.folder()
  return run("words.lua", folder:write("a text.txt", text), 1000)
end

describe("the example", function()
  for name in child.shell("ls examples").output:gmatch "%S+%.lua" do
    it(name .. " agrees with plain Lua" .. (name == "words.lua" and " #ci" or ""), function()
      assert.matches("%d", run(name))
    end)
  end

  it("words.lua counts the file that it is given, and names the device", function()
    expect.contains(count_words "The cat, the hat.\r\nTHE END; the\tcat", "8 words, 4 of them",
      "4  the\n", "2  cat\n", "Running on c")
  end)

  it("words.lua keeps accented words whole, and apart from their punctuation", function()
    local output = count_words "\u{feff}naïve “naïve”—naïve\u{a0}café"
    expect.contains(output, "4 words, 2 of", "3  naïve")
  end)

  it("words.lua takes a file with no words", function()
    expect.contains(count_words "", "0 words, 0 of them")
    expect.contains(count_words "1 + 1 = 2\0", "0 words, 0 of them")
  end)

  it("words.lua names a file that it cannot open", function()
    local result = child.run_file("examples/words.lua", { args = { "no-such-file" } })
    assert.is_false(result.ok)
    expect.contains(result.output, "no-such-file")
  end)
end)
