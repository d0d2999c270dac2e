-- The stand-in is only worth trusting if it minds what a real driver and GPU mind.
local child = require "spec.support.child"
local machines = require "spec.faults.support.machines"

-- The last line that spec/sim/misuse.cpp prints for this use.
local function outcome(use, seed)
  local words = { "env" }
  local variables = machines.sim { GPUPRIM_SIM_GPUS = "90 80", GPUPRIM_SIM_SEED = seed or 1 }
  for name, value in pairs(variables) do
    table.insert(words, child.quote(name .. "=" .. value))
  end
  local command = ("%s %s %s"):format(table.concat(words, " "),
    child.quote(machines.build .. "/sim/misuse"), child.quote(use))
  return child.shell(command).output:match "([^\n]*)\n$"
end

local BLOCK_SUMS = tostring(20 * 127 * 128 // 2)
local POISON = tostring(0xa5a5a5a5)
local EITHER_ORDER, IN_ORDER = "12", "2"

describe("the stand-in", function()
  for _, case in ipairs {
    { "block sum", BLOCK_SUMS },
    { "turns by ticket", "200" },
    { "six blocks meet", "6" },
    { "division by zero", "7" },
    { "fresh memory", POISON },
    { "fresh shared memory", POISON },
    { "turns by block index", "CUDA_ERROR_LAUNCH_TIMEOUT" },
    { "divergent barrier", "CUDA_ERROR_LAUNCH_TIMEOUT" },
    { "write past the end", "CUDA_ERROR_ILLEGAL_ADDRESS" },
    { "write before the start", "CUDA_ERROR_ILLEGAL_ADDRESS" },
    { "memory of another GPU", "CUDA_ERROR_ILLEGAL_ADDRESS" },
    { "misaligned atomic", "CUDA_ERROR_MISALIGNED_ADDRESS" },
    { "misaligned load", "CUDA_ERROR_ILLEGAL_INSTRUCTION" },
    { "no blocks", "CUDA_ERROR_INVALID_VALUE" },
    { "threads past the launch bounds", "CUDA_ERROR_INVALID_VALUE" },
    { "shared memory without asking", "CUDA_ERROR_INVALID_VALUE" },
    { "more shared memory than there is", "CUDA_ERROR_INVALID_VALUE" },
    { "too much static shared memory", "does not compile" },
    { "cubin for another architecture", "CUDA_ERROR_NO_BINARY_FOR_GPU" },
    { "no context", "CUDA_ERROR_INVALID_CONTEXT" },
    { "stream of another context", "CUDA_ERROR_INVALID_HANDLE" },
    { "copy past the end", "CUDA_ERROR_INVALID_VALUE" },
    { "two streams", EITHER_ORDER },
    { "two streams and an event", IN_ORDER },
    { "two nodes", EITHER_ORDER },
    { "two nodes and an edge", IN_ORDER },
    { "pinned memory reused early", EITHER_ORDER },
    { "a loop", "5" },
    { "an edge given twice", "CUDA_ERROR_INVALID_VALUE" },
    { "a graph that outlives its memory", "CUDA_ERROR_ILLEGAL_ADDRESS" },
    { "double free", "CUDA_ERROR_INVALID_VALUE" },
  } do
    local use, expected = table.unpack(case)
    it(("gives %s for: %s"):format(expected, use), function()
      assert.equal(expected, outcome(use))
    end)
  end

  it("shows a missing barrier, in a way that the seed decides", function()
    local use = "block sum without a barrier"
    local first = outcome(use, 1)
    assert.matches("^%d+$", first)
    assert.not_equal(BLOCK_SUMS, first)
    assert.equal(first, outcome(use, 1))
    assert.not_equal(first, outcome(use, 2))
  end)
end)
