-- A message that MPI's own counts cannot hold. It takes about 5 GB.
local gp = require "gpuprim"
local expect = require "spec.support.expect"
local world = require("spec.mpi.parts").world

it("a part of over 2^31 bytes arrives whole", function()
  local length = (1 << 31) + 12345
  local x = gp.empty("u8", world.rank == 1 and length or 0)
  local marks = { 1, 1 << 30, (1 << 30) + 1, 1 << 31, (1 << 31) + 1, length }
  for k, position in ipairs(#x > 0 and marks or {}) do
    x[position] = k
  end
  local whole = world:gather(x)
  for k, position in ipairs(whole and marks or {}) do
    expect.same({ length, k }, { #whole, whole[position] })
  end
end)
