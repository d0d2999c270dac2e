-- A bundle is made where there is no GPU, and used where there is no compiler.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local catalogue = require "spec.support.catalogue"
local child = require "spec.support.child"
local driver = require "spec.faults.support.driver"
local expect = require "spec.support.expect"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"
local trial = require "spec.support.trial"
local work = require "spec.faults.support.work"

local TARGETS = { cpu = "cpu", sim = "sm_90" }
local BUILD_MACHINE = machines.cpu { GPUPRIM_LIBNVRTC = machines.sim({}).GPUPRIM_LIBNVRTC }

local function bundle(path, target, job)
  scenario.run(BUILD_MACHINE, function()
    gp.precompile(job, { targets = { target }, dir = path })
  end)
end

local function bundled(target, job)
  local folder = child.folder()
  bundle(folder.path, target, job)
  return folder
end

local function without_compilers(machine)
  machine.GPUPRIM_CXX, machine.GPUPRIM_LIBNVRTC = machines.nowhere, machines.nowhere
  return machine
end

local function shipped(machine, path, body)
  scenario.run(without_compilers(machine), function()
    gp.configure { bundles = { path }, compile = false }
    body()
    expect.same(0, gp.stats().compiles)
  end)
end

local function at_any_length(machine, target, names)
  local folder <close> = bundled(target, function()
    for _, name in ipairs(names) do
      trial.new(name, 3):check()
    end
  end)
  shipped(machine, folder.path, function()
    for _, name in ipairs(names) do
      trial.sweep(name, { 0, 1, 700, 5000, 40000 })
    end
  end)
end

local function shell_in(folder, command)
  local result = child.shell(("cd %s && %s"):format(child.quote(folder.path), command))
  assert(result.ok, result.output)
  return result.output
end

machines.each(describe, "a bundle", function(machine, device)
  local target = TARGETS[device]

  it("runs at any length with no compiler", function()
    at_any_length(machine {}, target, device == "cpu" and { "scan", "sort" } or { "scan" })
  end)

  it("does so for every primitive #slow", function()
    at_any_length(machine {}, target, arrays.map(catalogue, function(entry) return entry.name end))
  end)

  it("is the only code that runs, even if the cache has more", function()
    local folder <close> = bundled(target, work.add)
    scenario.run(machine {}, function() work.add(2) end)
    scenario.run(machine {}, function()
      gp.configure { bundles = { folder.path }, compile = false }
      expect.error("compile", function() work.add(2) end, "not in the bundle", "gpuprim bundle")
      work.add()
      gp.configure { compile = true }
      work.add(2)
    end)
  end)
end)

describe("a bundle", function()
  it("has the kernels that other data would need", function()
    local function find(wanted)
      return gp.range(1, 9):find { "x == wanted", wanted = wanted }
    end
    local folder <close> = bundled("cpu", function() find(0) end)
    shipped(machines.cpu {}, folder.path, function() expect.same({ 4, 4 }, { find(4) }) end)
  end)

  it("has the sort for a count, though it was made by a sort without one #ci", function()
    local folder <close> = bundled("sm_90", function() gp.buffer("u32", 1):sort() end)
    shipped(machines.sim {}, folder.path, function()
      local x = gp.buffer("u32", 3000000)
      x[1], x[2] = 9, 4
      expect.same({ 4, 9 }, x:first(gp.buffer("i64", { 2 })):sort())
    end)
  end)

  it("serves GPUs that it was not made for, through PTX", function()
    local folder <close> = bundled("sm_90", work.add)
    for _, arch in ipairs { 80, 120 } do
      shipped(machines.sim { GPUPRIM_SIM_GPUS = arch }, folder.path, function()
        work.add()
        expect.same("sm_" .. arch, gp.device().arch)
      end)
    end
  end)

  it("that is too new for the driver says so", function()
    local folder <close> = bundled("sm_90", work.add)
    shipped(machines.sim {}, folder.path, function()
      driver.fail { code = driver.NO_BINARY_FOR_GPU, call = "cuModuleLoadData" }
      expect.error("device", work.add, "bundle", "update the driver")
    end)
  end)

  it("for the CPU alone leaves a GPU unused, and one for a GPU says what the CPU lacks", function()
    local for_cpu <close> = bundled("cpu", work.add)
    shipped(machines.sim { GPUPRIM_DEVICE = false }, for_cpu.path, function()
      work.add()
      expect.contains(gp.info().no_gpu, "bundle")
    end)
    local for_gpu <close> = bundled("sm_90", work.add)
    shipped(machines.cpu {}, for_gpu.path, function()
      expect.error("compile", work.add, "no kernels for cpu", "targets")
    end)
  end)

  it("makes a GPU usable that was passed over for want of NVRTC", function()
    local folder <close> = bundled("sm_90", work.add)
    scenario.run(without_compilers(machines.sim { GPUPRIM_DEVICE = false }), function()
      expect.same(1, #gp.devices())
      gp.configure { bundles = { folder.path } }
      work.add()
      expect.same("cuda", gp.device().kind)
    end)
  end)

  it("grows by further calls, and is searched beside others", function()
    local first <close> = bundled("cpu", work.add)
    local second <close> = bundled("cpu", function() work.add(2) end)
    bundle(first.path, "sm_90", work.add)
    shipped(machines.sim {}, first.path, work.add)
    shipped(machines.cpu {}, first.path, function()
      local paths = { first.path, second.path }
      expect.same(paths, gp.configure({ bundles = paths }).bundles)
      work.add()
      work.add(2)
    end)
  end)

  it("is made by a script that already names it, and reports each kernel once", function()
    local folder <close> = child.folder()
    local path = folder.path .. "/new/it's here"
    local function script()
      gp.configure { bundles = { path }, compile = false }
      work.add()
      work.add()
    end
    scenario.run(BUILD_MACHINE, function()
      local seen = {}
      local report = gp.precompile(script, { targets = { "cpu", "sm_90" }, dir = path,
        progress = function(row) seen[#seen + 1] = row end })
      expect.same({ report, 2 }, { seen, #report })
      expect.error("argument", function()
        gp.precompile(work.add, { progress = function() error "no more" end })
      end, "progress", "no more")
      expect.same(1, #gp.precompile(work.add, { progress = function() work.add(2) end }))
    end)
    scenario.run(without_compilers(machines.cpu {}), script)
  end)

  it("has nothing in it for this processor alone", function()
    local folder <close> = bundled("cpu", work.add)
    shell_in(folder, [[tail -c +$(($(grep -abo ELF *.code | head -1 | cut -d: -f1))) *.code > lib]])
    local listing = shell_in(folder, "objdump -d lib")
    expect.contains(listing, "gp_kernel")
    assert.is_nil(listing:find "%%[yz]mm")
  end)

  for title, damage in pairs {
    ["a kernel cut short"] = "truncate -s -9 *.code",
    ["a kernel changed"] = "printf '\\125\\252' | dd of=$(ls *.code) bs=1 seek=3000 conv=notrunc",
    ["a kernel that is a pipe"] = "name=$(ls *.code); rm $name; mkfifo $name",
    ["an empty manifest"] = ": > manifest",
    ["a changed manifest"] = "sed -i s/cpu/gpu/ manifest",
  } do
    it("is called damaged with " .. title, function()
      local folder <close> = bundled("cpu", work.add)
      shell_in(folder, damage)
      scenario.run(machines.cpu {}, function()
        expect.error("compile", function()
          gp.configure { bundles = { folder.path } }
          work.add()
        end, "damaged", folder.path)
      end)
      bundle(folder.path, "cpu", work.add)
      shipped(machines.cpu {}, folder.path, work.add)
    end)
  end

  it("from another version is refused, and replaced when it is made again", function()
    local folder <close> = child.folder()
    folder:write("manifest", "gpuprim bundle\n0.0.1 (kernels 000000000000)\n sm_80 \n")
    folder:write(("0"):rep(32) .. ".code", "old")
    folder:write("notes.txt", "the user's")
    scenario.run(machines.cpu {}, function()
      expect.error("compile", function() gp.configure { bundles = { folder.path } } end,
        "version 0.0.1", gp._VERSION)
      assert(not pcall(gp.precompile, error, { dir = folder.path }))
    end)
    assert.equal("old", shell_in(folder, "cat *.code"))
    bundle(folder.path, "cpu", function() end)
    assert.equal("manifest\nnotes.txt\n", shell_in(folder, "ls"))
  end)

  it("that is not there changes no setting, and overwrites nobody's manifest", function()
    local folder <close> = child.folder()
    local file = folder:write("file", "")
    scenario.run(machines.cpu {}, function()
      for _, bundles in ipairs { { folder.path }, { machines.nowhere }, { "" }, { 1 }, file } do
        expect.error("argument", function() gp.configure { bundles = bundles, compile = false } end)
      end
      expect.same({ true, {} }, { gp.configure().compile, gp.configure().bundles })
      expect.error("argument", function() gp.precompile(work.add, { dir = file .. "/x" }) end, file)
    end)
    folder:write("manifest", "of another program")
    scenario.run(machines.cpu {}, function()
      expect.error("argument", function() gp.precompile(work.add, { dir = folder.path }) end,
        "manifest")
    end)
    assert.equal("of another program", shell_in(folder, "cat manifest"))
  end)
end)

local function contents(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "*a"
end

describe("a bundle in one file", function()
  local folder, path
  local function add_to_file(target, job)
    local file = path
    scenario.run(BUILD_MACHINE, function()
      gp.precompile(job, { targets = { target }, file = file })
    end)
  end

  before_each(function()
    folder = child.folder()
    path = folder.path .. "/new/game.gpb"
    add_to_file("cpu", work.add)
  end)
  after_each(function() local _ <close> = folder end)

  it("grows by further calls, and serves by its path or as bytes", function()
    local file, first = path, contents(path)
    add_to_file("cpu", work.add)
    assert(contents(path) == first, "the same kernel has changed it")
    add_to_file("sm_90", work.add)
    assert.equal("game.gpb\n", shell_in(folder, "ls -A new"))
    shipped(machines.sim {}, path, work.add)
    scenario.run(without_compilers(machines.cpu {}), function()
      local settings = gp.configure { bundles = { { bytes = contents(file) } }, compile = false }
      assert(settings.bundles[1].bytes == contents(file))
      work.add()
      expect.error("compile", function() work.add(2) end, "not in the bundle")
    end)
  end)

  it("is refused if it is cut or changed anywhere", function()
    local file = path
    scenario.run(machines.cpu {}, function()
      local whole = contents(file)
      local function refused(kind, bytes, ...)
        expect.error(kind, function() gp.configure { bundles = { { bytes = bytes } } } end, ...)
      end
      for at = #"gpuprim bundle\n" + 1, #whole, 7 do
        refused("compile", whole:sub(1, at - 1), "gpuprim bundle")
        refused("compile", whole:sub(1, at - 1) .. string.char(whole:byte(at) ~ 1 << at % 8)
          .. whole:sub(at + 1), "gpuprim bundle")
      end
      refused("compile", whole .. "\0", "the given bytes is damaged")
      refused("argument", "PK" .. whole, "no bundle")
      refused("argument", nil, "bytes must be a string")
      expect.same({}, gp.configure().bundles)
    end)
    shell_in(folder, "truncate -s -1 new/game.gpb")
    scenario.run(machines.cpu {}, function()
      expect.error("compile", function() gp.configure { bundles = { file } } end, file, "cut short")
    end)
    add_to_file("cpu", work.add)
    shipped(machines.cpu {}, path, work.add)
  end)

  it("takes the place of nothing else, and survives a script that fails", function()
    local file, other, before = path, folder:write("save.dat", "a player's"), contents(path)
    local place = folder.path
    shell_in(folder, "truncate -s 2G huge.npy") -- too large to be read
    scenario.run(machines.cpu {}, function()
      for wrong, why in pairs { [other] = "is no bundle", [place] = "is no file",
        [place .. "/huge.npy"] = "is no bundle", [other .. "/x"] = "cannot make" } do
        expect.error("argument", function() gp.precompile(work.add, { file = wrong }) end, why)
        expect.error("argument", function() gp.capture(wrong) end, why)
      end
      expect.error("argument", function() gp.precompile(work.add, { file = file, dir = place }) end)
      assert(not pcall(gp.precompile, error, { file = file }))
    end)
    assert(contents(other) == "a player's" and contents(path) == before)
  end)

  it("gives a GPU the cubins of an earlier one of its generation, before PTX", function()
    add_to_file("sm_80", work.add)
    for arch, takes_cubin in pairs { [89] = true, [87] = false, [90] = false } do
      shipped(machines.sim { GPUPRIM_SIM_GPUS = arch }, path, function()
        driver.fail { code = driver.UNKNOWN, call = "cuLinkCreate", times = 1 << 30 }
        expect.same({ takes_cubin, "sm_" .. arch }, { pcall(work.add), gp.device().arch })
      end)
    end
  end)

  it("has cubins that fit the shared memory of those later GPUs", function()
    local function count() return gp.range(1, 9):histogram { bins = 2, range = { 0, 10 } } end
    add_to_file("sm_80", count)
    shipped(machines.sim { GPUPRIM_SIM_GPUS = 86 }, path,
      function() expect.same({ 4, 5 }, count()) end)
  end)
end)

describe("a capture", function()
  it("says so if it cannot be written as the state closes", function()
    local folder <close> = child.folder()
    local result = child.run(("local gp = require 'gpuprim'; gp.capture %q; os.remove %q")
      :format(folder.path .. "/game.gpb", folder.path), { env = machines.cpu {} })
    assert(result.output:find "gpuprim .* error", result.output)
  end)

  it("is written by finish, by <close>, or at the end of the state", function()
    local folder <close> = child.folder()
    local path = folder.path .. "/game.gpb"
    scenario.run(BUILD_MACHINE, function()
      work.add(1)
      local capture = gp.capture(path, { targets = { "cpu", "sm_90" } })
      expect.error("state", function() gp.precompile(work.add) end, "capture")
      work.add(1)
      expect.same({ 2, "finished capture" }, { #capture:finish(), tostring(capture) })
      expect.error("state", function() capture:finish() end)
      work.add(2)
      local _ <close> = gp.capture(path)
      work.add(3)
    end)
    child.output(("local gp = require 'gpuprim'; gp.capture %q; collectgarbage() \z
      gp.range(1, 3):copy()"):format(path), { env = machines.cpu {} })
    shipped(machines.sim {}, path, function() work.add(1) end)
    shipped(machines.cpu {}, path, function()
      work.add(1)
      work.add(3)
      expect.same({ 1, 2 }, gp.range(1, 2):copy():totable())
      expect.error("compile", function() work.add(2) end, "not in the bundle")
    end)
  end)

  it("keeps the rest when an edit during play does not compile", function()
    local folder <close> = child.folder()
    local path = folder.path .. "/game.gpb"
    scenario.run(machines.cpu {}, function()
      local capture, x = gp.capture(path), gp.buffer("i32", 2)
      gp.record(function() x:map "x + slip":copy() end, { background = true })
      work.add()
      expect.error("compile", function() capture:finish() end, "was written without", "slip")
    end)
    shipped(machines.cpu {}, path, work.add)
  end)
end)

describe("a parameter's type", function()
  local function step(x, dt, drag)
    return x:map { "x * dt + drag", dt = dt, drag = drag }:copy():totable()
  end

  it("is named when it is why a kernel is not in the bundle", function()
    local function look_up(lut) return gp.range(0, 0):map { "i64(lut[x])", lut = lut }:copy() end
    local folder <close> = bundled("cpu", function()
      step(gp.buffer("f64", 1), gp.f64(1), gp.f64(1))
      look_up(gp.buffer("u8", 1))
    end)
    shipped(machines.cpu {}, folder.path, function()
      local x = gp.buffer("f64", 1)
      expect.error("compile", function() step(x, 0.5, gp.f32(1)) end, "'drag' is f32", "has f64")
      expect.error("compile", function() step(x, 0, 0) end, "'drag' is i64", "'dt' is i64")
      expect.error("compile", function() look_up(x) end, "'lut' is f64", "has u8")
    end)
  end)

  it("may turn from a fraction to a whole number #luajit", function()
    local folder <close> = bundled("cpu", function()
      step(gp.buffer("f64", 1), 0.5, 0.25)
      for _ = 1, 2 do -- this one cannot
        gp.range(1, 1):map({ "static_assert(decltype(f)(0.5) > 0); return f;", f = 0.5 }, "f64")
          :copy()
      end
    end)
    shipped(machines.cpu {}, folder.path, function()
      for _, pair in ipairs { { 0.5, 0.25 }, { 0, 0.25 }, { 0.5, 1 }, { 2, 1 } } do
        expect.same({ 3 * pair[1] + pair[2] }, step(gp.buffer("f64", { 3 }), pair[1], pair[2]))
      end
    end)
  end)
end)

describe("a loop outside record, with an NVRTC before 12.4", function()
  it("is bundled for the host to test, whichever driver runs it", function()
    local folder <close> = child.folder()
    local path = folder.path
    local function loop()
      local x = gp.buffer("i32", { -3 })
      gp.loop(x, function() x:map "x + 1":copy { out = x } end)
      expect.same({ 0 }, x)
    end
    local maker = machines.sim { GPUPRIM_DEVICE = "cpu", GPUPRIM_SIM_NVRTC_VERSION = 12000 }
    scenario.run(maker, function()
      for _, row in ipairs(gp.precompile(loop, { targets = { "sm_90", "cpu" }, dir = path })) do
        assert(row.target == "cpu" or not row.source:find "LoopTest")
      end
    end)
    shipped(machines.sim {}, path, loop)
    shipped(machines.cpu {}, path, loop)
  end)
end)
