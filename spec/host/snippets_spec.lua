-- Every ```lua block in the README, the docs and the stubs runs, and gives the results it shows.
local child = require "spec.support.child"
local expect = require "spec.support.expect"
local machines = require "spec.faults.support.machines"
local snippets = require "spec.support.snippets"

-- These compile many kernels.
local COSTLY = { ["docs/recipes.md"] = true, ["lua/gpuprim/types/sets.lua"] = true }

local function run(code, machine)
  local folder <close> = child.folder()
  local source = 'gp = require "gpuprim"; ' .. snippets.instrument(code) .. "\ngp.sync()"
  return child.run_file(folder:write("snippet.lua", source),
    { env = (machine or machines.cpu) {}, before = "cd " .. folder.path .. " &&" })
end

local function must_run(code, printed, machine)
  local result = run(code, machine)
  assert(result.ok, result.output)
  expect.contains(result.output, table.unpack(printed))
end

describe("the snippet", function()
  for path in child.shell("ls README.md docs/*.md lua/gpuprim/types/*.lua").output:gmatch "%S+" do
    for _, snippet in ipairs(path == "docs/tutorial.md" and {} or snippets.find(path)) do
      local needs_gpu = path:find "/kernels%." or snippet.code:find "gp%.module"
      local needs_54 = path == "docs/functions.md" or snippet.code:find "Lua 5%.4"
      local tags = (needs_54 and " #lua54" or "") .. (COSTLY[path] and " #ci" or "")
      it(("at %s:%d runs%s"):format(path, snippet.line, tags), function()
        must_run(snippet.code, { snippet.printed }, needs_gpu and machines.sim)
      end)
    end
  end

  it("fails if it shows another result", function()
    must_run("gp.buffer('f32', { 1, 0.126 }), true --> 1 0.13, true", {})
    for _, shown in ipairs { "1", "1 0.12", "1 0.13 0", "2 0.13" } do
      expect.contains(run("gp.buffer('f32', { 1, 0.126 }) --> " .. shown).output, "the text shows")
    end
  end)
end)

describe("the tutorial", function()
  local parts, printed = {}, {}
  for _, snippet in ipairs(snippets.find "docs/tutorial.md") do
    local can_run = _VERSION == "Lua 5.4" or not snippet.code:find "Lua 5%.4"
    parts[#parts + 1] = can_run and snippet.code or nil
    printed[#printed + 1] = can_run and snippet.printed or nil
  end

  it("runs from top to bottom", function()
    assert.is_true(#parts > 5 and #printed > 1)
    must_run(table.concat(parts), printed)
  end)

  it("can be pasted into the prompt #lua54", function()
    local folder <close> = child.folder()
    local result = child.run(
      "os.exit(require('gpuprim.cli').main(arg))",
      { env = machines.cpu {}, before = ("cd %s && cat %s |"):format(folder.path,
        folder:write("typed", table.concat(parts))) })
    assert(result.ok and not result.output:find "stdin:%d+:", result.output)
    expect.contains(result.output, table.unpack(printed))
  end)
end)
