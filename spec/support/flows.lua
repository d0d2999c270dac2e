-- Seeded random flows, held against the same tasks run in order in plain Lua.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local random = require "spec.support.random"

local flows = {}

local LENGTH, DATA, MASK = 70, 12, 0xffffffff

--- One u32 that only a token can order, since tasks reach it through a raw pointer.
function flows.hidden_cell()
  local cell, address = gp.buffer("u32", 1), gp.buffer("i64", 1)
  gp.each(1, { "address[0] = i64(cell.data)", address = address, cell = cell })
  local at = address[1]
  return {
    buffer = cell,
    append = function(digit)
      gp.each(1, { "u32 *cell = (u32 *)at; *cell = *cell * 10 + digit", at = at, digit = digit })
    end,
    add_to = function(y) gp.each(y, { "y[i] += *(u32 *)at", y = y, at = at }) end,
  }
end

-- A kind names the access to each of its data, which all differ. `run` takes a random number and
-- buffers, and `model` the same with tables.
local KINDS = {
  {
    "read", "read", "write",
    run = function(k, x, y, z)
      gp.each(z, { "z[i] = x[i] * 3 + y[(i + k) % y.size]", x = x, y = y, z = z, k = k })
    end,
    model = function(k, x, y, z)
      for i = 1, LENGTH do
        z[i] = x[i] * 3 + y[(i - 1 + k) % LENGTH + 1] & MASK
      end
    end,
  },
  {
    "read", "rw",
    run = function(k, x, y)
      gp.zip({ p = x, q = y }):map({ "x.p + x.q * 5 + k", k = k }, "u32"):copy { out = y }
    end,
    model = function(k, x, y)
      for i = 1, LENGTH do
        y[i] = x[i] + y[i] * 5 + k & MASK
      end
    end,
  },
  {
    "rw", -- in two steps, through memory that is freed while they are queued
    run = function(_, x)
      local sums <close> = x:scan()
      sums:copy { out = x }
    end,
    model = function(_, x)
      for i = 2, LENGTH do
        x[i] = x[i - 1] + x[i] & MASK
      end
    end,
  },
  {
    "read", "write",
    run = function(_, x, y) x:copy { out = y } end,
    model = function(_, x, y) table.move(x, 1, LENGTH, 1, y) end,
  },
  {
    "rw",
    run = function(k, x) x[k % LENGTH + 1] = k end,
    model = function(k, x) x[k % LENGTH + 1] = k end,
  },
}

local Game = {}
Game.__index = Game

--- `sources` lists where data may come from: devices, "table" and "nothing".
local function new_game(seed, sources)
  local game = setmetatable({ generator = random.new(seed), models = {}, origins = {} }, Game)
  game.context = "seed " .. seed
  for k = 1, DATA do
    local source, values = sources[k % #sources + 1], game.generator:numbers("u32", LENGTH)
    game.models[k] = values
    game.origins[k] = source == "table" and arrays.slice(values, 1)
      or source ~= "nothing" and gp.buffer("u32", values, { device = source })
  end
  game.cell, game.cell_model = flows.hidden_cell(), 0
  return game
end

function Game:start()
  self.flow = gp.flow()
  self.token = self.flow:token()
  self.data = arrays.build(DATA, function(k)
    if self.origins[k] then
      return self.flow:data(self.origins[k], "u32")
    end
    local item, values = self.flow:empty("u32", LENGTH), self.models[k]
    self.flow:task { item:write(), function(x) x:set(values) end }
    return item
  end)
end

-- Each of these adds a task, and gives the step that does the same to the models.

function Game:add_task(devices)
  local kind, k = self.generator:pick(KINDS), self.generator:integer(0, 999)
  local chosen = arrays.slice(self.generator:permutation(DATA), 1, #kind)
  local task = arrays.map(chosen, function(which, place)
    return self.data[which][kind[place]](self.data[which])
  end)
  task.on, task[#task + 1] = self.generator:pick(devices), function(...) kind.run(k, ...) end
  self.flow:task(task)
  return function() kind.model(k, table.unpack(arrays.gather(self.models, chosen))) end
end

function Game:add_token_task()
  local which = self.generator:integer(1, DATA)
  if self.generator:integer(1, 2) == 1 then
    self.flow:task { self.token:rw(), function() self.cell.append(which) end }
    return function() self.cell_model = self.cell_model * 10 + which & MASK end
  end
  self.flow:task { self.token:read(), self.data[which]:rw(), self.cell.add_to }
  return function()
    self.models[which] =
      arrays.map(self.models[which], function(x) return x + self.cell_model & MASK end)
  end
end

function Game:add_any_task(devices)
  return self.generator:integer(1, 8) == 1 and self:add_token_task() or self:add_task(devices)
end

function Game:check_origins()
  gp.sync()
  expect.same({ self.cell_model }, self.cell.buffer, self.context .. ", the token's cell")
  for k, origin in ipairs(self.origins) do
    if origin then
      expect.same(self.models[k], origin, ("%s, data %d"):format(self.context, k))
    end
  end
end

--- Plays a flow of `tasks` tasks on `devices`, and looks at its data on the way.
function flows.play(seed, tasks, devices)
  local game = new_game(seed, arrays.join(devices, { "table", "nothing" }))
  game:start()
  for number = 1, tasks do
    game:add_any_task(devices)()
    if game.generator:integer(1, 40) == 1 then
      local k = game.generator:integer(1, DATA)
      expect.same(game.models[k], game.flow:wait(game.data[k]),
        ("%s, data %d after task %d"):format(game.context, k, number))
    end
  end
  assert(game.flow:finish())
  game:check_origins()
end

--- Records a flow on the current device, and launches it several times.
function flows.replay(seed, tasks, launches)
  local devices = { gp.device().name }
  local game, steps = new_game(seed, devices), nil
  local graph = gp.record(function()
    game:start()
    steps = arrays.build(tasks, function() return game:add_any_task(devices) end)
    game.flow:finish()
  end)
  game:check_origins()
  for _ = 1, launches do
    graph:launch()
    for _, step in ipairs(steps) do
      step()
    end
  end
  game:check_origins()
  graph:free()
end

return flows
