-- Random sequences of calls, right and wrong, against plain-Lua references. SPEC_ROUNDS says how
-- many sequences to play, and SPEC_SEED which comes first.
local gp = require "gpuprim"
local expect = require "spec.support.expect"
local machines = require "spec.faults.support.machines"
local moves = require "spec.faults.support.moves"
local random = require "spec.support.random"
local scenario = require "spec.faults.support.scenario"

local ROUNDS = tonumber(os.getenv "SPEC_ROUNDS") or 4
local FIRST_SEED = tonumber(os.getenv "SPEC_SEED") or 1
local ROUNDS_A_PROCESS, MOVES_A_ROUND = 20, 150

-- Repeats make a move likelier.
local DECK = { "create", "slice", "write", "write", "read", "read", "read", "free", "tidy", "call",
  "call", "call", "call_with_out", "call_with_out", "call_after_free", "call_with_junk",
  "any_function_with_junk" }

local function play(seed)
  local game = { rng = random.new(seed), handles = {} }
  moves.create(game)
  for turn = 1, MOVES_A_ROUND do
    local move = game.rng:pick(DECK)
    game.note = ""
    local finished, message = xpcall(moves[move], debug.traceback, game)
    assert(finished, ("SPEC_SEED=%d, move %d, %s %s: %s"):format(seed, turn, move, game.note,
      not finished and message))
  end
  for _, handle in ipairs(game.handles) do
    local finished, message = pcall(handle.check, handle)
    assert(finished, ("SPEC_SEED=%d, at the end: %s"):format(seed, message))
  end
end

machines.each(describe, "random sequences of calls", function(machine)
  local last_seed = FIRST_SEED + ROUNDS - 1
  for first = FIRST_SEED, last_seed, ROUNDS_A_PROCESS do
    local last = math.min(first + ROUNDS_A_PROCESS - 1, last_seed)
    it(("match the references and leak nothing: seeds %d to %d"):format(first, last), function()
      scenario.run(machine { GPUPRIM_SIM_SEED = first }, function()
        for seed = first, last do
          play(seed)
          collectgarbage()
          collectgarbage()
          gp.sync()
          expect.same(0, gp.stats().bytes_live, "bytes_live after seed " .. seed)
        end
      end)
    end)
  end
end)
