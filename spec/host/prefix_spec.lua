-- A game may keep a copy of the library in a folder of its own.
local child = require "spec.support.child"
local expect = require "spec.support.expect"
local machines = require "spec.faults.support.machines"

local GAME = [[
  package.path, package.cpath = "./?.lua;./?/init.lua", %q
  local gp = require %q
  local x = gp.buffer("i32", { 1, 2 })
  print(x, rawequal(gp, require "gpuprim"))
  print(select(2, pcall(tostring, x:gather { 3 })))
  if _VERSION ~= "Lua 5.1" then assert(x:map(function(v) return -v end)[2] == -2) end
]]

describe("a copy under another prefix", function()
  local function play(name, cpath, change)
    local folder <close> = child.folder()
    assert(child.shell(("mkdir %s/libs && cp -rL lua/gpuprim %s/gpuprim/core.so %s/libs")
      :format(folder.path, machines.build, folder.path)).ok)
    folder:write("game.lua", GAME:format(cpath, name))
    return child.run_file("game.lua",
      { env = machines.cpu {}, before = ("cd %s && %s &&"):format(folder.path, change) }).output
  end

  it("works with its module beside it, or on package.cpath", function()
    for _, output in ipairs {
      play("libs.gpuprim", "", "mv libs/core.so libs/gpuprim"),
      play("libs.gpuprim.init", "bin/?.so", "mkdir -p bin/libs/gpuprim && mv libs/*.so bin/l*/g*"),
      play("libs.gp", "", "mv libs/gpuprim libs/gp && mv libs/core.so libs/gp"),
    } do
      expect.contains(output, "buffer i32[2] on cpu: 1 2\ttrue", "queued at game.lua:5")
      assert.is_nil(output:find "traceback", output)
    end
  end)

  it("says where its module belongs", function()
    expect.contains(play("libs.gpuprim", "", "true"), "no core.so for 'libs.gpuprim'")
  end)
end)
