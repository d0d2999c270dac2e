-- The disk cache may be cold, damaged, raced or out of reach. The answer is right regardless.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local child = require "spec.support.child"
local driver = require "spec.faults.support.driver"
local expect = require "spec.support.expect"
local host = require "spec.faults.support.host"
local machines = require "spec.faults.support.machines"
local scenario = require "spec.faults.support.scenario"
local work = require "spec.faults.support.work"

local function misses()
  work.costs(1, 0, work.add)
end

local function hits()
  work.costs(0, 1, work.add)
end

local function shell(format, path)
  local result = child.shell(format:format(child.quote(path)))
  assert(result.ok, result.output)
  return result.output
end

local function files(folder)
  local paths = {}
  for path in shell("find %s -type f", folder):gmatch "[^\n]+" do
    table.insert(paths, path)
  end
  return paths
end

local function only_entry(folder)
  local paths = files(folder)
  assert.equal(1, #paths)
  return paths[1]
end

local function read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

local function flip(bytes, position)
  return bytes:sub(1, position - 1) .. string.char(bytes:byte(position) ~ 1)
    .. bytes:sub(position + 1)
end

machines.each(describe, "the disk cache", function(machine)
  local folder, cache

  before_each(function()
    folder = child.folder()
    cache = folder.path .. "/cache"
  end)

  after_each(function()
    local _ <close> = folder
  end)

  local function run(body)
    scenario.run(machine { GPUPRIM_CACHE_DIR = cache }, body)
  end

  it("spares a second process the compile, and is private", function()
    run(misses)
    run(hits)
    assert.equal("", shell("find %s -perm /077", cache))
  end)

  it("takes a damaged entry for a miss, and mends it", function()
    run(misses)
    local entry = only_entry(cache)
    local whole = read(entry)
    for _, damaged in ipairs { "", whole:sub(1, 20), whole:sub(1, -2), whole .. "\0",
      flip(whole, 12), flip(whole, 100), flip(whole, #whole // 2), flip(whole, #whole) } do
      folder:write(entry:sub(#folder.path + 2), damaged)
      run(misses)
    end
    run(hits)
  end)

  it("is not fooled by another kernel's entry under this one's name", function()
    run(function() work.add(2) end)
    local other = only_entry(cache)
    local bytes = read(other)
    os.remove(other)
    run(misses)
    folder:write(only_entry(cache):sub(#folder.path + 2), bytes)
    run(misses)
  end)

  it("takes a pipe or a folder in an entry's place for a miss", function()
    run(misses)
    local entry = only_entry(cache)
    for _, make in ipairs { "mkfifo -m 600 %s", "mkdir -m 700 %s" } do
      os.remove(entry)
      shell(make, entry)
      run(misses)
    end
  end)

  it("serves 16 cold processes at once #ci", function()
    run(function()
      for _, process in ipairs(arrays.build(16, function() return host.fork(work.add) end)) do
        expect.same(0, host.wait(process), "exit status")
      end
    end)
    only_entry(cache)
    run(hits)
  end)

  it("survives a process that is killed while it writes, and clears up after it", function()
    local killed = scenario.attempt(machine { GPUPRIM_CACHE_DIR = cache }, function()
      host.break_writes("killed", cache, 1000)
      work.add()
    end)
    assert.equal(128 + 9, killed.status)
    assert.equal(1000, #read(only_entry(cache)))
    shell("touch -d yesterday %s", only_entry(cache))
    run(misses)
    only_entry(cache)
    run(hits)
  end)

  it("is done without if the disk is full, and left clean", function()
    run(function()
      host.break_writes("full disk", cache, 1000)
      misses()
    end)
    assert.same({}, files(cache))
  end)

  it("is not read while others can write to it", function()
    run(misses)
    shell("chmod 606 %s", only_entry(cache))
    run(misses)
    for _, mode in ipairs { "707", "770" } do
      shell("chmod " .. mode .. " %s", cache)
      run(misses)
    end
    shell("chmod 700 %s", cache)
    run(hits)
  end)

  it("is done without if there is no home", function()
    local homeless = machine { GPUPRIM_CACHE_DIR = false, XDG_CACHE_HOME = false, HOME = false }
    scenario.run(homeless, misses)
  end)

  it("is done without if its folder cannot be made", function()
    cache = folder:write("file", "") .. "/cache"
    run(misses)
  end)

  it("takes paths with spaces, quotes and shell syntax", function()
    local odd = folder.path .. [[/it's a "folder"; $(exit 1) %s\n é]]
    shell("mkdir %s", odd)
    local compiler = odd .. "/c++"
    shell([[printf '#!/bin/sh\nexec c++ "$@"\n' > %s]], compiler)
    shell("chmod +x %s", compiler)
    local variables = machine { GPUPRIM_CACHE_DIR = odd .. "/cache", TMPDIR = odd,
      GPUPRIM_CXX = compiler }
    scenario.run(variables, misses)
    scenario.run(variables, hits)
  end)

  it("stays within cache_bytes, dropping the least recently used", function()
    run(misses)
    local limit = #read(only_entry(cache)) * 7 // 2
    -- One process each, since a kernel that is loaded already is not looked up on disk.
    for _, use in ipairs { { 2, 1, 0 }, { 3, 1, 0 }, { 1, 0, 1 }, { 4, 1, 0 }, { 1, 0, 1 },
      { 4, 0, 1 }, { 2, 1, 0 } } do
      run(function()
        gp.configure { cache_bytes = limit }
        work.costs(use[2], use[3], work.add, use[1])
      end)
      assert.is_true(#table.concat(arrays.map(files(cache), read)) <= limit)
    end
  end)
end)

describe("loaded kernels", function()
  -- A kernel is loaded once for each GPU, so many GPUs reach the limit with few compiles.
  it("are at most 2,048, and the least recently used go first #ci", function()
    local GPUS, STEPS = 64, 33
    scenario.run(machines.sim { GPUPRIM_SIM_GPUS = ("90 "):rep(GPUS) }, function()
      local function add(gpu, step)
        gp.use("cuda:" .. gpu)
        expect.same({ step }, gp.buffer("i32", 1):map("x + " .. step):copy())
      end
      local x = gp.buffer("i32", 1, { device = "cuda:2" })
      local graph = gp.record(function() x:map("x + 1"):copy { out = x } end)
      for step = 1, STEPS do
        for gpu = 0, GPUS - 1 do
          add(gpu, step)
        end
        add(0, 1)
      end
      expect.same(2048, driver.held().modules, "modules")
      work.costs(0, 0, add, 0, 1)
      work.costs(0, 1, add, 1, 1)
      work.costs(0, 0, add, 2, 1) -- a graph keeps its kernels
      graph:launch()
      expect.same({ 1 }, x)
    end)
  end)
end)
