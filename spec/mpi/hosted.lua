-- An engine that has started MPI itself, and ends it.
local gp = require "gpuprim"
local expect = require "spec.support.expect"
local host = require "sim.mpi_host"
local mpi = require "gpuprim.mpi"

describe("an engine's MPI", function()
  expect.error("state", function() mpi.wrap(0) end, "has not started MPI")
  local rank, size, everyone = host.start()
  local x = gp.buffer("i32", { rank })

  it("lends a communicator, with its own ranks", function()
    local half, members = mpi.wrap(host.split(rank % 2, -rank)), {}
    for other = size - 1, 0, -1 do
      members[#members + 1] = other % 2 == rank % 2 and other or nil
    end
    expect.same(members, half:allgather(x))
    expect.same({ rank, #members }, { members[half.rank + 1], half.size })
  end)

  it("keeps its messages apart from ours", function()
    host.listen(everyone)
    expect.same(size, #mpi.wrap(everyone):allgather(x))
    expect.same(size, #mpi.world():allgather(x))
    collectgarbage()
    expect.same((rank - 1) % size, host.pass(everyone, (rank + 1) % size, rank))
  end)

  it("keeps its error handler, though a bad handle is an error that can be caught", function()
    for _, handle in ipairs { 12345, -1, 0.5, 1 << 40, "world" } do
      expect.error("argument", function() mpi.wrap(handle) end, "MPI_Comm_c2f")
    end
    assert.is_true(host.are_errors_fatal(everyone))
  end)

  it("may end before the script does", function()
    host.finish()
    expect.error("state", function() mpi.world():barrier() end, "has ended MPI")
    expect.error("state", function() mpi.wrap(everyone) end, "has ended MPI")
  end)
end)
