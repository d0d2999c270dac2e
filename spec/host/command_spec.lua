-- The gpuprim command, run as a user would.
local gp = require "gpuprim"
local child = require "spec.support.child"
local expect = require "spec.support.expect"
local gate = require "spec.faults.support.gate"
local machines = require "spec.faults.support.machines"

local folder

-- A copy, since the checkout's own would prefer the module in build/ to the one under test.
before_each(function()
  folder = child.folder()
  assert(child.shell(("cp -r bin %s"):format(folder.path)).ok)
end)
after_each(function() local _ <close> = folder end)

local function command(args, env)
  return child.command(folder.path .. "/bin/gpuprim", { args = args, env = env or machines.cpu {} })
end

-- Gives the output with its line breaks and padding as single spaces, and then as it is.
local function run(status, args, env)
  local result = child.shell(command(args, env))
  assert.equal(status, result.status, result.output)
  return result.output:gsub("%s+", " "), result.output
end

local function output(status, args, env)
  return (run(status, args, env))
end

describe("gpuprim", function()
  it("gives its version and usage", function()
    assert.equal(("gpuprim %s "):format(gp._VERSION), output(0, { "--version" }))
    for _, args in ipairs { { "--help" }, { "-h" }, { "bundle", "x.lua", "--help" } } do
      expect.contains(output(0, args), "Usage:", "doctor", "cache", "bundle")
    end
  end)

  it("says what is wrong with a command line", function()
    for words, problem in pairs {
      docter = "did you mean 'doctor'", ["x.lua"] = "'run x.lua'", run = "needs a script",
      ["doctor now"] = "no arguments", ["cache claer"] = "the word clear",
      ["bundle x.lua"] = "a script and a folder", ["bundle x.lua -o"] = "-o needs a value",
      ["bundle x.lua -o k --target cpu"] = "no option --target", ["bundle x y -o k"] = "after --",
    } do
      local args = {}
      for word in words:gmatch "%S+" do
        args[#args + 1] = word
      end
      expect.contains(output(2, args), problem, "--help")
    end
  end)

  it("finds a module beside it, also through a link", function()
    local link = ("cd %s && mkdir -p a/b && ln -s ../../bin/gpuprim a/b && ln -s $OLDPWD/lua . && "
      .. "ln -s $(realpath -m %s) build &&"):format(folder.path, child.quote(machines.build))
    local result = child.run_file("a/b/gpuprim",
      { args = { "--version" }, before = link, env = { LUA_PATH = "", LUA_CPATH = "" } })
    expect.contains(result.output, gp._VERSION)
  end)

  it("runs a script with its arguments, and reports its failure", function()
    local script = folder:write("a script.lua", "print(gp.buffer('u8', arg[1]), ...)")
    assert.equal("buffer u8[1] on cpu: 65 A --help ", output(0, { "run", script, "A", "--help" }))
    local failure = output(1, { "run", script })
    expect.contains(failure, "a script.lua:1: gpuprim argument error")
    assert.falsy(failure:find "/cli/")
    expect.contains(output(1, { "run", "none.lua" }), "none.lua")
    output(7, { "run", folder:write("exit.lua", "os.exit(7)") })
  end)
end)

describe("the prompt", function()
  local function session(lines, env)
    local typed = table.concat(lines, "\n"):gsub("%?", _VERSION == "Lua 5.1" and "=" or "")
    local result = child.shell(command({}, env) .. " < " .. folder:write("typed", typed .. "\n"))
    assert(not result.output:find "error calling", result.output)
    return result
  end

  it("names the device, has gp, and goes on after an error", function()
    local result = session({ "x = gp.buffer('i32', { 4, 5 })", "x:sort { up = 1 }", "?x",
      "os.exit(3)" }, machines.sim {})
    expect.contains(result.output, "gpuprim " .. gp._VERSION .. " on cuda:0", "sm_90",
      "unknown option 'up'", "buffer i32[2] on cuda:0: 4 5")
    assert.equal(3, result.status)
  end)

  it("reports a view that does not compile as just that", function()
    local shown = session {
      "?gp.range(1, 3):map 'x +* 1'", "?'caught', (pcall(print, gp.range(1, 3):map 'x +* 1'))",
    }.output
    expect.contains(shown, "gpuprim compile error", "caught\tfalse")
  end)

  for place, line in pairs {
    ["a call"] = "print(gp.range(1, 3):sum())",
    ["a view that is being shown"] = "=gp.range(1, 3):map 'x + 1'",
    ["a coroutine"] = "coroutine.wrap(gp.sum)(gp.range(1, 3))",
  } do
    it("shows a long compile on a terminal, and comes back at Ctrl-C from " .. place, function()
      local own <close> = child.folder()
      local machine, screen = gate.install(machines.cpu, own), own.path .. "/screen"
      machine.TERM = "xterm"
      local typist = ([[
        await() { for _ in $(seq 600); do grep -qs "$1" %s && return; sleep 0.05; done; }
        await "gp is loaded"; echo %s
        await Compiling; printf '\003'
        await interrupted; echo "print(6 * 7 .. '!') os.exit()"]]):format(screen, child.quote(line))
      child.shell(("(%s) | script -qfec %s %s")
        :format(typist, child.quote("exec" .. command({}, machine)), screen))
      local shown = child.shell("cat " .. screen).output
      expect.contains(shown, "\r\27[KCompiling, ", "interrupted", "42!")
      assert.is_nil(shown:find "compile error")
    end)
  end

  it("says why a GPU is unused, with the command that mends it", function()
    local machine = machines.sim { GPUPRIM_DEVICE = false, GPUPRIM_LIBNVRTC = machines.nowhere }
    local mend = "pip install nvidia-cuda-nvrtc-cu12"
    expect.contains(session({}, machine).output, "No GPU is in use: NVRTC", mend)
    machine.GPUPRIM_CXX = machines.nowhere -- so that the doctor has no device to check
    expect.contains(select(2, run(1, { "doctor" }, machine)), mend)
  end)

  it("starts even with no device, and says why", function()
    local result = session({ "?6 * 7" }, machines.cpu { GPUPRIM_DEVICE = "cuda" })
    expect.contains(result.output, "on no device", "NVIDIA driver", "42")
    assert.is_true(result.ok)
  end)

  it("shows what is in tables, however long or tangled", function()
    expect.contains(session {
      "?{ 1, 'a\\n', id = { x = true }, [0.5] = {} }", "?gp.buffer('u8', 1000):totable()",
      "t = {}; t.t = t", "?t", "?gp.info()",
    }.output, '{ 1, "a\\n", [0.5] = {}, id = { x = true } }', "0, ... 980 more }",
      "{ t = { t = { t = { t = { ... } } } } }", '\n  device = "cpu",\n')
  end)

  it("has help for a function, a name, an object and a slip", function()
    expect.contains(session {
      "help()", "help(gp.sort)", "help 'x:topk'", "help(gp.f32)", "help(gp.range(1, 2))",
      "help 'srot'", "help(print)", "help 'operators'",
    }.output, "Sorting and searching", "x:sort([options])", ".descending", "x:topk(k, [options])",
      "An item type", "A buffer, or a view", "did you mean 'sort'", "no help for this function",
      "limit = 2")
  end)
end)

describe("help", function()
  it("knows what other libraries call things", function()
    for name, ours in pairs {
      cumsum = "x:scan(op)", ["np.searchsorted"] = "x:lower_bound",
      ["thrust::copy_if"] = "x:select",
      ExclusiveScan = "exclusive = true", names = "NumPy: flip.",
    } do
      expect.contains(output(0, { "help", name }), ours)
    end
  end)

  it("fails for an unknown topic, and suggests only what is near", function()
    expect.contains(output(1, { "help", "srot" }), "did you mean 'sort'")
    assert.falsy(output(1, { "help", "fourier" }):find "did you mean")
    expect.contains(output(2, { "frobnicate" }), "the commands are run, help")
  end)

  it("has a page for every function, that fits a terminal", function()
    local help = require "gpuprim.cli.help"
    for name, export in pairs(gp) do
      if type(export) == "function" then
        expect.contains(help(), " " .. name)
        expect.contains(help(export), "gp." .. name .. "(")
        assert.falsy(help(export):find(("[^\n]"):rep(101)), name)
      end
    end
  end)
end)

describe("gpuprim doctor", function()
  it("passes with only the CPU, and says how to get a GPU", function()
    expect.contains(output(0, { "doctor" }), "driver missing", "install one for CUDA 12",
      "cpu passed", "gpuprim works, and runs on cpu")
  end)

  it("checks a GPU, and finds a compiler that does not work", function()
    expect.contains(output(1, { "doctor" }, machines.sim { GPUPRIM_CXX = "false" }),
      "libcuda.so, for CUDA 13", "(the default)", "cuda:0 passed", "cpu FAILED")
  end)

  it("fails if nothing can run, and says what to install", function()
    local env = machines.cpu { GPUPRIM_CXX = machines.nowhere, GPUPRIM_LIBNVRTC = machines.nowhere,
      GPUPRIM_DEVICE = "cuda" }
    expect.contains(output(1, { "doctor" }, env), "C++ missing", "NVRTC missing", "cuda-nvrtc",
      "install a C++ compiler", "GPUPRIM_DEVICE=", "cannot work")
  end)
end)

describe("gpuprim cache", function()
  it("counts and clears its kernels, and no other file", function()
    local cache = folder.path .. "/it's a cache"
    local env = machines.cpu { GPUPRIM_CACHE_DIR = cache }
    expect.contains(output(0, { "cache" }, env), cache, " 0 kernels")
    output(0, { "run", folder:write("sum.lua", "gp.range(1, 3):sum()") }, env)
    folder:write("it's a cache/notes.kernel", "mine")
    expect.contains(output(0, { "cache" }, env), " 1 kernel,", "KiB of at most 1 GiB")
    expect.contains(output(0, { "cache", "clear" }, env), "Removed 1 kernel ")
    assert.equal("notes.kernel\n", child.shell("ls " .. child.quote(cache)).output)

    assert(child.shell("chmod 777 " .. child.quote(cache)).ok)
    expect.contains(output(1, { "cache" }, env), "another user")
  end)

  it("says if there is none", function()
    local env = machines.cpu { GPUPRIM_CACHE_DIR = false, HOME = false, XDG_CACHE_HOME = false }
    expect.contains(output(1, { "cache", "clear" }, env), "there is no cache")
  end)
end)

describe("gpuprim bundle", function()
  local GAME = [[
    local gp = require "gpuprim"
    gp.configure { bundles = { arg[1] }, compile = false }
    print("total", gp.range(1, 100):sum())
    os.exit(0)]]

  it("writes what a script needs to run with no compiler, on each target", function()
    local script, dir = folder:write("game.lua", GAME), folder.path .. "/my kernels"
    local text, raw = run(0, { "bundle", script, "--targets=sm_90,cpu", "-o", dir, "--", dir },
      machines.sim {})
    expect.contains(text, "total 5050", "Wrote", "sm_90", "cpu")
    assert.falsy(raw:find "[\r\27]")
    for _, device in ipairs { "cpu", "cuda" } do
      assert.equal("total 5050 ", output(0, { "run", script, dir }, machines.sim {
        GPUPRIM_DEVICE = device, GPUPRIM_CACHE_DIR = folder.path .. "/empty",
        GPUPRIM_CXX = machines.nowhere, GPUPRIM_LIBNVRTC = machines.nowhere,
      }))
    end
  end)

  it("takes a script's own kernels with no GPU, and says that they did not run", function()
    local script = folder:write("own.lua", [[
      gp.module "__global__ void k() {}":launch("k", { items = 1 })]])
    local words = { "bundle", script, "--targets=sm_90", "-o", folder.path .. "/kernels" }
    expect.contains(output(0, words, machines.sim { GPUPRIM_DEVICE = "cpu" }), "did not run",
      "Wrote 1 kernel")
  end)

  it("shows progress on a terminal", function()
    local dir = folder.path .. "/kernels"
    local bundle = command { "bundle", folder:write("game.lua", GAME), "-o", dir, "--", dir }
    local result = child.shell(("TERM=xterm script -qec %s /dev/null </dev/null")
      :format(child.quote(bundle)))
    expect.contains(result.output, "\r\27[KCompiled 1 kernel in ", "for cpu\r\27[Ktotal", "Wrote")
  end)

  it("fails if the script does, needs no kernel, or has a wrong target", function()
    local function failure(source, ...)
      return output(1, { "bundle", folder:write("x.lua", source), "-o", folder.path .. "/k", ... })
    end
    expect.contains(failure "error 'oops'", "x.lua:1: oops")
    expect.contains(failure "os.exit(3)", "exited with a failure")
    expect.contains(failure "", "nothing to bundle")
    expect.contains(failure("", "--targets", "gpu"), '"gpu" is no target')
  end)
end)
