local gp = require "gpuprim"
local expect = require "spec.support.expect"
local parts = require "spec.mpi.parts"

local world = parts.world
local last = world.size - 1
local is_last = world.rank == last

-- Every rank raises the same error, at its own line, and the next call works.
local function fails_everywhere(kind, action, ...)
  local message = expect.error(kind, action, "spec/mpi/failures.lua:", ...):match "on rank.*"
  local text = gp.buffer("u8", message)
  expect.bytes(message:rep(world.size), world:allgather(text):bytes())
end

describe("a failure on one rank", function()
  local x = gp.buffer("i32", { 3, 1, 2 })
  local on_last = ("on rank %d: "):format(last)

  it("to compile is raised on all", function()
    fails_everywhere("compile", function() world:count(x, is_last and "x ~= 2" or "x == i % 3") end,
      "world:count: " .. on_last, "write '!='")
  end)

  it("to find memory is raised on all, at whichever step, and loses no item", function()
    local items, refusals = gp.range(20000, 1, -1, { type = "i32" }):copy(), 0
    local before = items:bytes()
    for room = 0, math.huge, 8192 do
      collectgarbage()
      gp.configure { memory_limit = is_last and gp.stats().bytes_live + math.floor(room) or 0 }
      local is_sorted, problem = pcall(world.sort, world, items, { out = items })
      gp.configure { memory_limit = 0 }
      if is_sorted then
        break
      end
      expect.contains(problem, "gpuprim memory error: world:sort: " .. on_last)
      expect.bytes(before, items:bytes())
      refusals = refusals + 1
    end
    assert.is_true(refusals > 10)
    expect.same(1, world:min(items))
  end)

  it("that a kernel finds is raised on all", function()
    local positions = gp.buffer("i32", { is_last and 4 or 3 })
    fails_everywhere("argument", function() world:allgather(x:gather(positions)) end, on_last,
      "out of range")
  end)

  it("in an argument is raised on all", function()
    local function own(good, bad) return is_last and bad or good end
    fails_everywhere("argument", function() world:exchange(x, { 0, own(0, world.size), 0 }) end,
      on_last .. ("item 2 is to go to rank %d"):format(world.size))
    fails_everywhere("argument", function() world:sort_by_key(x, own(x, x:slice(2))) end,
      on_last .. "values has 2 items")
    fails_everywhere("argument", function() world:scan(x, { out = own(x, x:slice(2)) }) end,
      on_last .. "out has room for 2 items")
    expect.same({ 3, 1, 2 }, x)

    local freed = gp.buffer("i32", 1)
    freed:free()
    fails_everywhere("state", function() world:sum(own(x, freed)) end, on_last)
  end)

  it("is raised for calls, types or options that differ", function()
    local wide = gp.struct("Affine", { { "m", "u32" }, { "c", "u32", offset = 8 } })
    for _, action in ipairs(world.size == 1 and {} or {
      function() world:sum(is_last and gp.buffer("f32", 3) or x) end,
      function() world:allgather(gp.buffer(is_last and wide or parts.Affine, 1)) end,
      function() world[is_last and "barrier" or "sort"](world, not is_last and x or nil) end,
      function() world:sort(x, { descending = is_last or nil }) end,
      function() world:gather(x, is_last and 1 or 0) end,
      function() world:reduce(x, is_last and "min" or "max") end,
    }) do
      fails_everywhere("argument", action, on_last .. "it calls", "but rank 0 calls")
    end
    expect.same(6 * world.size, world:sum(x, is_last and {} or nil))
  end)
end)

describe("a world", function()
  local x = gp.buffer("i32", 100)

  it("refuses what a plain call does", function()
    local function refuses(problem, call, ...)
      local arguments = { ... }
      expect.error("argument", function() world[call](world, table.unpack(arguments)) end, problem)
    end
    refuses("did you mean 'descending'", "sort", x, { decending = true })
    refuses("make one with gp.buffer", "sum", { 1, 2 })
    refuses("one too many", "allgather", x, 0)
    refuses("the ranks are 0 to", "gather", x, world.size)
    refuses("ranks must be integers", "exchange", x, x:reinterpret "f32")
    refuses("starts with init", "scan", x, "max", { exclusive = true })
    refuses("must be a list of 2", "sort_by_key", x, x, { out = x })
    refuses("must rise from 0", "sum", x, { offsets = { 0, 100 * world.size + 1 } })
    refuses("i8 cannot hold a count", "count", gp.buffer("i32", 128), { type = "i8" })
    expect.error("argument", world.barrier, "call methods with ':'")
  end)

  it("cannot be recorded", function()
    expect.error("state", function() gp.record(function() world:barrier() end) end)
    expect.same(0, world:sum(x))
  end)

  it("is one object, which says where it stands", function()
    assert.equal(world, require("gpuprim.mpi").world())
    world:allgather(x)
    assert.equal(("rank %d of %d%s"):format(world.rank, world.size,
      os.getenv "SPEC_NCCL" and ", with NCCL" or ""), tostring(world))
  end)
end)
