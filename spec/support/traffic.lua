-- Seeded programs that hop between streams over a few shared buffers, beside a plain-Lua model.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local traffic = {}

local combine = kinds.usual.combine
local LENGTH, BUFFERS = device.choose { gpu = 20000, default = 300 }, 5

--- Keeps the current stream busy, so that work which fails to wait for it gets ahead. The stand-in
--- holds work back by itself.
function traffic.dawdle(turns)
  if device.name == "gpu" then
    gp.each(1, { "u64 v = x[0]; for (i64 k = 0; k < turns; k++) v = v * v + k; x[0] = v;",
      x = gp.empty("u64", 1), turns = turns or 50000 })
  end
end

local function add(a, b)
  return arrays.map(a, function(item, k) return item + b[k] & 0xffffffff end)
end

-- Each gets the buffers, then where to write and read, and gives how to do the same to the model.
local STEPS = {
  function(x, to, a)
    x[a]:scan(combine.source, { out = x[to] })
    return function(model) return reference.scan(model[a], combine.lua) end
  end,
  function(x, to, a)
    x[a]:copy { out = x[to] }
    return function(model) return model[a] end
  end,
  function(x, to, a, b)
    gp.zip({ p = x[a], q = x[b] }):map("x.p + x.q", "u32"):copy { out = x[to] }
    return function(model) return add(model[a], model[b]) end
  end,
  function(x, to, a)
    gp.each(x[to], { "y[i] += x[i];", x = x[a]:copy(), y = x[to] })
    return function(model) return add(model[to], model[a]) end
  end,
  function(x, to, a)
    local reversed <close> = x[a]:reverse():copy()
    reversed:copy { out = x[to] }
    return function(model) return arrays.reverse(model[a]) end
  end,
  function(x, to, _, _, number)
    x[to]:fill(number)
    return function() return arrays.filled(LENGTH, number) end
  end,
  function(x, to, _, _, number)
    local items = random.new(number):numbers("u32", LENGTH)
    x[to]:set(items)
    return function() return items end
  end,
  function(x, to, _, _, number)
    x[to][7] = number
    return function(model)
      local items = arrays.slice(model[to], 1)
      items[7] = number
      return items
    end
  end,
}

local Program = {}
Program.__index = Program

function traffic.new(seed, streams)
  local rng = random.new(seed)
  local model = arrays.build(BUFFERS, function() return rng:numbers("u32", LENGTH) end)
  return setmetatable({ rng = rng, streams = streams, model = model, seed = seed,
    buffers = arrays.map(model, function(items) return gp.buffer("u32", items) end) }, Program)
end

--- Makes `count` calls. Gives a function that plays them on the model.
function Program:issue(count)
  local rng, effects = self.rng, {}
  for k = 1, count do
    local step, to = rng:pick(STEPS), rng:integer(1, BUFFERS)
    local function call()
      if rng:integer(1, 4) == 1 then
        traffic.dawdle()
      end
      effects[k] = { to, step(self.buffers, to, rng:integer(1, BUFFERS), rng:integer(1, BUFFERS),
        rng:integer(0, 1000)) }
    end
    local stream = self.streams[rng:integer(0, #self.streams)]
    if stream then
      stream:run(call)
    else
      call()
    end
  end
  return function()
    for _, effect in ipairs(effects) do
      self.model[effect[1]] = effect[2](self.model)
    end
  end
end

function Program:check()
  expect.same(self.model, self.buffers, "seed " .. self.seed)
end

return traffic
