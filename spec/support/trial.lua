-- Runs a primitive of the catalogue on seeded inputs, and holds it against its reference.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local catalogue = require "spec.support.catalogue"
local columns = require "spec.support.columns"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local random = require "spec.support.random"

local Trial = {}
Trial.__index = Trial

local trial = {}

--- Draws inputs of about `n` items for the primitive `name`. `setup` may hold:
---   kind    from kinds.lua
---   seed    by default the length
---   input   function(type, values) that gives a buffer or view of those values
---   output  function(type, n) that gives an `out`, and a function that reads what it holds
--- The trial has `values` (Lua arrays), `inputs` (on the device), and `options` to call with.
function trial.new(name, n, setup)
  setup = setup or {}
  local primitive, kind = assert(catalogue[name], name), setup.kind or kinds.usual
  local self = setmetatable({ primitive = primitive, kind = kind, values = {}, inputs = {} }, Trial)
  self.context = ("%s of %d %s"):format(name, n, kind.name)
  self.options = primitive.options and primitive.options(kind) or {}
  local rng = random.new(setup.seed or n)
  for k, column in ipairs(primitive.inputs) do
    local values, type = columns[column](kind, rng, n)
    self.values[k] = values
    self.inputs[k] = (setup.input or gp.buffer)(type or kind.type, values)
  end
  if setup.output and primitive.writes then
    self:write_to(setup.output)
  end
  return self
end

--- The reference's results, as a list.
function Trial:expected()
  self.answer = self.answer or { self.primitive.expected(self.kind, table.unpack(self.values)) }
  return self.answer
end

function Trial:result_type(k)
  local name = self.primitive.writes[k]
  return name == "item" and self.kind.type or gp[name]
end

--- Passes the list `outs` as the option `out`.
function Trial:set_out(outs)
  self.outs = outs
  self.options.out = #outs == 1 and outs[1] or outs
end

--- The length of an `out` for result `k`.
function Trial:room_for(k)
  return math.max(self.primitive.filled and #self.values[1] or 0, #self:expected()[k])
end

--- Makes each `out` with `output`, as in `trial.new`.
function Trial:write_to(output)
  local outs = {}
  self.readers = {}
  for k in ipairs(self.primitive.writes) do
    outs[k], self.readers[k] = output(self:result_type(k), self:room_for(k))
  end
  self:set_out(outs)
end

--- Calls the primitive, and gives its results as a list.
function Trial:call()
  return { self.primitive.call(self.kind, self.options, table.unpack(self.inputs)) }
end

--- Calls the primitive, unless it is given `results`, and checks them.
function Trial:check(results)
  results = results or self:call()
  for k, read in ipairs(self.readers or {}) do
    results[k] = arrays.slice(read(), 1, #results[k])
  end
  expect.same(self:expected(), results, self.context)
  for k in ipairs(not self.outs and self.primitive.writes or {}) do
    expect.same(self:result_type(k).name, results[k].type.name, self.context .. ", type")
  end
  return self
end

function Trial:check_inputs_intact()
  expect.same(self.values, self.inputs, self.context .. ", inputs")
end

--- Checks the primitive at each of `sizes`.
function trial.sweep(name, sizes, setup)
  for _, n in ipairs(sizes) do
    trial.new(name, n, setup):check()
  end
end

return trial
