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
