-- How long NCCL's links last. It takes two ranks, each with a GPU.
local gp = require "gpuprim"
local expect = require "spec.support.expect"
local host = require "sim.mpi_host"
local mpi = require "gpuprim.mpi"

describe("a link of NCCL's", function()
  local rank, _, everyone = host.start()
  lazy_teardown(host.finish)
  gp.use(mpi.world():device())
  local x = gp.buffer("i32", { rank })

  local function gathers_by_nccl(world, expected)
    expect.same(expected, world:allgather(x))
    expect.contains(tostring(world), "with NCCL")
  end

  it("is still made after a rank has failed just before the first move", function()
    local world = mpi.wrap(everyone)
    local transport = require "gpuprim.mpi.transport"
    local move = transport.move
    transport.move = rank == 1 and function() error "no room" end or move
    expect.error("state", function() world:allgather(x) end, "no room")
    transport.move = move
    gathers_by_nccl(world, { 0, 1 })
  end)

  it("leaves no rank waiting in its collector", function()
    collectgarbage "stop"
    gathers_by_nccl(mpi.wrap(everyone), { 0, 1 })
    for _ = 1, rank == 0 and 3 or 0 do
      collectgarbage()
    end
    mpi.world():barrier()
    collectgarbage "restart"
  end)

  it("serves later worlds of the same ranks", function()
    for _ = 1, 10 do
      gathers_by_nccl(mpi.wrap(everyone), { 0, 1 })
    end
  end)
end)
