-- Kernels compile side by side, and beside the script. A gate holds the compiler up, so that
-- nothing here depends on how long it takes.
local gp = require "gpuprim"
local child = require "spec.support.child"
local driver = require "spec.faults.support.driver"
local expect = require "spec.support.expect"
local gate = require "spec.faults.support.gate"
local holdings = require "spec.faults.support.holdings"
local host = require "spec.faults.support.host"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"

local function record_adding(x)
  return gp.record(function() gp.each(x, { "x[i] += 1;", x = x }) end, { background = true })
end

machines.each(describe, "compiling", function(machine, name)
  local function run_gated(crowd, body)
    local folder <close> = child.folder()
    local path = folder.path
    scenario.run(gate.install(machine, folder, crowd), function()
      gp.configure { threads = 8 }
      body(path)
    end)
  end

  it("takes the requests of one call side by side", function()
    run_gated(2, function()
      expect.same({ 2, 1 }, gp.buffer("i32", { 1, 2, 9 }):histogram { bins = 2 })
    end)
  end)

  it("takes the targets of a bundle side by side", function()
    run_gated(name == "cpu" and 2 or 3, function(path)
      local x = gp.buffer("i32", { 1, 2 })
      local rows = gp.precompile(function() x:reverse():copy() end,
        { dir = path .. "/bundle", targets = { name == "cpu" and "cpu" or "sm_80" } })
      expect.same({ 1, "copy" }, { #rows, rows[1].name })
    end)
  end)

  it("in the background holds up neither record nor ready, nor a fork's parent or child", function()
    run_gated(nil, function(path)
      local x = gp.buffer("i32", { 1, 2 })
      local handlers = host.signal_state()
      local graph, twin = record_adding(x), record_adding(x)
      gate.await_arrival(path)
      expect.same({ false, false }, { graph:ready(), twin:ready() })
      expect.same(handlers, host.signal_state(), "signals")
      gate.open(path)
      host.apart(function()
        if name == "cpu" then
          graph:launch()
          expect.same({ 2, 3 }, x)
        end
        os.exit(0, true)
      end)
      graph:launch()
      twin:launch()
      expect.same({ { 3, 4 }, 1 }, { x, gp.stats().compiles })
    end)
  end)

  it("in the background leaves nothing behind a graph that is freed, or a closed state", function()
    run_gated(nil, function(path)
      local source = ([[
        package.cpath = %q
        local gp, gate = require "gpuprim", require "spec.faults.support.gate"
        local x = gp.buffer("i32", 2)
        local function record(op)
          return gp.record(function() x:map(op):copy() end, { background = true })
        end
        local freed = record "x + 1"
        kept = record "x + 2"
        gate.await_arrival(%q)
        freed:free()
        if gp.device().kind == "cuda" then gate.open(%q) end -- the stand-in cannot be stopped
      ]]):format(package.cpath, path, path)
      local before = holdings.count()
      host.in_new_state(source)
      expect.same(before, holdings.count(), "held")
      expect.same("", child.shell("ls " .. path .. " | grep gpuprim").output)
    end)
  end)
end)

describe("compiling", function()
  it("takes the kernels of one launch plan side by side, and no others", function()
    local folder <close> = child.folder()
    scenario.run(gate.install(machines.sim, folder, 2), function()
      gp.configure { threads = 8 }
      local x = gp.empty("u8", 1 << 26)
      gp.record(function() x:sort { out = x } end)
      gp.configure { compile = false }
      expect.error("compile", function() x:slice(1, 9):sort() end, "not in the cache")
    end)
  end)

  it("that is waited for does not queue behind another, if there is a spare thread", function()
    local folder <close> = child.folder()
    local path = folder.path
    scenario.run(gate.install(machines.cpu, folder, 3), function()
      gp.configure { threads = 2 } -- of which the background takes one
      local x = gp.buffer("i32", { 1, 2 })
      gate.open(path)
      x:reverse():copy()
      gate.close(path)
      local _ = gp.record(function() x:map "x + 1":copy() end, { background = true })
      local queued = record_adding(x)
      gp.precompile(function()
        x:reverse():copy()
        gate.await_arrival(path, 2)
        queued:launch()
      end, { dir = path .. "/bundle" })
      expect.same({ 2, 3 }, x)
    end)
  end)

  it("in the background is stopped by an exit", function()
    local folder <close> = child.folder()
    local path = folder.path
    local result = scenario.attempt(gate.install(machines.cpu, folder), function()
      local graph = record_adding(gp.buffer("i32", 2))
      gate.await_arrival(path)
      os.exit(graph:ready() and 1 or 7)
    end)
    assert.same({ ok = false, status = 7, output = "" }, result)
    assert.equal("", child.shell("ls " .. path .. " | grep gpuprim").output)
  end)

  it("gives way to Ctrl-C, and leaves out as it was", function()
    local folder <close> = child.folder()
    local path = folder.path
    scenario.run(gate.install(machines.cpu, folder), function()
      local x, out = gp.buffer("i32", { 1, 2, 9 }), gp.buffer("i64", { 7, 7 })
      local interrupter = assert(io.popen(
        ("until ls %s/arrived.* >/dev/null 2>&1; do sleep 0.02; done; kill -INT $PPID")
          :format(path)))
      local finished, message = pcall(x.histogram, x, { bins = 2, out = out })
      interrupter:close()
      assert(not finished)
      expect.contains(message, "interrupted")
      expect.same({ 7, 7 }, out)
      gate.open(path)
      expect.same({ 2, 1 }, x:histogram { bins = 2, out = out })
    end)
  end)

  it("in the background leaves a graph fit for another try when memory runs out", function()
    local folder <close> = child.folder()
    scenario.run(machines.sim { GPUPRIM_CACHE_DIR = folder.path }, function()
      local x, y = gp.buffer("i32", { 1, 2, 3 }), gp.buffer("i32", 3)
      local graph = gp.record(function() x:scan { out = y } end, { background = true })
      for _, call in ipairs { "cuModuleLoadData", "cuMemAlloc", "cuGraphInstantiate" } do
        driver.fail { code = driver.OUT_OF_MEMORY, call = call, times = 1 << 30 }
        expect.error("memory", function() graph:launch() end)
        driver.heal()
      end
      graph:launch()
      expect.same({ 1, 3, 6 }, y)
    end)
  end)
end)
