-- The moves of the property test. Each takes a game: `rng`, and `handles` from model.lua.
-- Results join the handles unread, so that work is still queued when later moves free its buffers.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local catalogue = require "spec.support.catalogue"
local columns = require "spec.support.columns"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local model = require "spec.faults.support.model"
local trial = require "spec.support.trial"

local KIND, MAX_HANDLES = kinds.usual, 12

local moves = {}

local function keep(game, handle)
  game.handles[math.min(#game.handles + 1, game.rng:integer(1, MAX_HANDLES))] = handle
  return handle
end

local function some_length(rng)
  return rng:integer(0, rng:pick { 3, 40, 40, 600, 600, 600, 5000, 30000 })
end

function moves.create(game)
  local column = columns[game.rng:pick { "items", "tied", "runs" }]
  local values = column(KIND, game.rng, some_length(game.rng))
  return keep(game, model.buffer(gp.buffer(KIND.type, values), values))
end

local function live_handle(game)
  local handle = game.rng:pick(game.handles)
  return handle:is_alive() and handle or moves.create(game)
end

-- A slice of `n` items of some buffer, which is new if the one drawn is too short.
local function live_slice(game, n)
  local whole = live_handle(game)
  if whole.length < n then
    local values = columns.tied(KIND, game.rng, n + 5)
    whole = keep(game, model.buffer(gp.buffer(KIND.type, values), values))
  end
  local first = game.rng:integer(1, whole.length - n + 1)
  return whole:slice(first, first + n - 1)
end

function moves.slice(game)
  keep(game, live_slice(game, some_length(game.rng)))
end

function moves.write(game)
  local handle, value = live_handle(game), KIND.draw(game.rng)
  local way = game.rng:pick { "set", "fill", handle.length > 0 and "item" or nil }
  if way == "set" then
    local values = columns.items(KIND, game.rng, handle.length)
    handle.object:set(values)
    handle:wrote(values)
  elseif way == "fill" then
    handle.object:fill(value)
    handle:wrote(arrays.filled(handle.length, value))
  else
    local position = game.rng:integer(1, handle.length)
    handle.object[position] = value
    handle:wrote({ value }, position)
  end
end

function moves.read(game)
  game.rng:pick(game.handles):check()
end

function moves.free(game)
  game.rng:pick(game.handles):free()
end

function moves.tidy(game)
  game.rng:pick { collectgarbage, gp.trim, gp.sync }()
end

-- A trial of some primitive, reading the game's own buffers wherever any items will do.
local function some_trial(game)
  local attempt = trial.new(game.rng:pick(catalogue).name, math.max(some_length(game.rng), 1),
    { seed = game.rng:bits() })
  local handles = {}
  for k, column in ipairs(attempt.primitive.inputs) do
    if column:find "items" or column:find "tied" then
      local handle = live_slice(game, #attempt.values[k])
      attempt.inputs[k], attempt.values[k] = handle.object, handle:values()
      table.insert(handles, handle)
    end
  end
  game.note = attempt.context
  return attempt, handles
end

function moves.call(game)
  local attempt = some_trial(game)
  local results = attempt:call()
  if not attempt.primitive.writes or attempt.primitive.writes[1] ~= "item" then
    attempt:check(results)
    return
  end
  for k, name in ipairs(attempt.primitive.writes) do
    local handle = model.buffer(results[k], attempt:expected()[k])
    if name == "item" then
      keep(game, handle)
    else
      handle:check()
    end
  end
end

-- Gives one of the game's buffers as `out`, which may well overlap an input.
function moves.call_with_out(game)
  local attempt, inputs = some_trial(game)
  local primitive = attempt.primitive
  if not primitive.writes or #primitive.writes > 1 or primitive.writes[1] ~= "item" then
    return
  end
  local expected = attempt:expected()[1]
  local out = live_slice(game, attempt:room_for(1))
  if inputs[1] and inputs[1].length == out.length and game.rng:integer(1, 3) == 1 then
    out = inputs[1]
  end
  attempt:set_out { out.object }
  for _, input in ipairs(inputs) do
    local is_allowed = primitive.overlaps or primitive.in_place and out.offset == input.offset
    if out:overlaps(input) and not is_allowed then
      expect.error("argument", function() attempt:call() end, "overlap")
      return
    end
  end
  attempt:call()
  out:wrote(expected)
end

function moves.call_after_free(game)
  local attempt = some_trial(game)
  game.rng:pick(attempt.inputs):free()
  expect.error("state", function() attempt:call() end)
end

local function junk(game)
  return game.rng:pick {
    true, false, 0, -1, 3, 0.5, 0 / 0, math.huge, 2 ^ 60, math.mininteger, math.maxinteger,
    "", "\0", "u32", "(", {}, { {} }, { 1, 2, "3" }, { 1, false }, { out = 1 }, { [true] = 1 },
    print, io.stdout, coroutine.running(), gp.u32, gp.u32(1), gp.device(), gp,
  }
end

-- Junk may happen to make sense. Otherwise it must give an error of ours, and harm nothing.
local function survive(action, ...)
  local finished, message = pcall(action, ...)
  assert(finished or expect.kind_of(message), message)
  finished, message = pcall(gp.sync)
  assert(finished or expect.kind_of(message) == "argument", message)
end

local OPTIONS = { "out", "init", "type", "count", "by", "less", "bits", "base", "equal", "values",
  "exclusive", "descending", "bins", "range", "edges", "smallest", "device", "otu" }

function moves.call_with_junk(game)
  local attempt = some_trial(game)
  if game.rng:integer(1, 2) == 1 then
    attempt.inputs[game.rng:integer(1, #attempt.inputs)] = junk(game)
  else
    attempt.options[game.rng:pick(OPTIONS)] = junk(game)
  end
  if attempt.primitive.name ~= "each" then -- whose entry in the catalogue itself takes a length
    survive(attempt.call, attempt)
  end
end

-- These would change the picture in the model, or the settings that the other moves run under.
local NOT_FOR_JUNK = { free = true, set = true, fill = true, use = true, configure = true,
  time = true, precompile = true }

function moves.any_function_with_junk(game)
  local names = {}
  for name, value in pairs(gp) do
    names[#names + 1] = type(value) == "function" and not NOT_FOR_JUNK[name] and name or nil
  end
  table.sort(names)
  game.note = game.rng:pick(names)
  local arguments = arrays.build(game.rng:integer(0, 4), function(k)
    return k == 1 and game.rng:integer(1, 3) > 1 and live_handle(game).object or junk(game)
  end)
  survive(gp[game.note], table.unpack(arguments))
end

return moves
