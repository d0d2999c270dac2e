-- The zero-spill matrix: no kernel may use local memory, for any item of up to 32 bytes, on any
-- architecture. It needs NVRTC but no GPU. By default it takes a sample of types on sm_90;
-- SPEC_MATRIX=some gives each case two more architectures in turn, SPEC_MATRIX=targets all of them,
-- and SPEC_MATRIX=all every type as well.
local busted = require "busted"
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local catalogue = require "spec.support.catalogue"
local kinds = require "spec.support.kinds"
local numbers = require "spec.support.numbers"
local trial = require "spec.support.trial"

local matrix = {}

matrix.ARCHITECTURES = { "sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120" }

local OTHERS = { { "sm_75", "sm_100" }, { "sm_86", "sm_80" }, { "sm_120", "sm_89" } }
local turn = 0

local function next_targets()
  local breadth = os.getenv "SPEC_MATRIX"
  turn = turn % #OTHERS + 1
  if breadth == "some" then return arrays.join({ "sm_90" }, OTHERS[turn]) end
  return breadth and matrix.ARCHITECTURES or { "sm_90" }
end

local KINDS = arrays.join(
  arrays.map(numbers.all, kinds.number),
  arrays.map({ 8, 12, 16, 24, 32 }, kinds.record)
)

--- Why nothing can be compiled for a GPU here, or nil if it can.
function matrix.obstacle()
  local nvrtc = gp.info().nvrtc
  return not (nvrtc and nvrtc.version) and "NVRTC is not installed" or nil
end

--- Compiles all that `action` could need for each target, and fails if any of it spills.
function matrix.check(action)
  local spills, compiled, targets = {}, {}, next_targets()
  for _, row in ipairs(gp.precompile(action, { targets = targets })) do
    compiled[row.target] = row.registers > 0
    if row.local_bytes ~= 0 then
      table.insert(spills, ("%s on %s: %d bytes"):format(row.name, row.target, row.local_bytes))
    end
  end
  for _, target in ipairs(targets) do
    assert(compiled[target], "nothing was compiled for " .. target)
  end
  assert(#spills == 0, "local memory is used by\n" .. table.concat(spills, "\n"))
end

--- Like busted's `it`, but pending where there is no NVRTC.
function matrix.it(name, body)
  if matrix.obstacle() then
    busted.pending(("%s (%s)"):format(name, matrix.obstacle()))
  else
    busted.it(name, body)
  end
end

local function add_primitive(primitive, sampled)
  for _, kind in ipairs(KINDS) do
    local wanted = kind.name == sampled or os.getenv "SPEC_MATRIX" == "all"
    if wanted and (kind.is_number or not primitive.numbers) then
      matrix.it(("%s of %s"):format(primitive.name, kind.name), function()
        local run = trial.new(primitive.name, 100, { kind = kind })
        if primitive.name == "copy" then -- a plain buffer's copy needs no kernel
          run.inputs[1] = run.inputs[1]:reverse()
        end
        matrix.check(function() run:call() end)
      end)
    end
  end
end

--- Adds the specs of one family of the catalogue. `sample` names a kind for each primitive.
function matrix.add_family(family, sample)
  for _, primitive in ipairs(catalogue) do
    if primitive.family == family then
      add_primitive(primitive, (assert(sample[primitive.name], primitive.name .. " has no sample")))
    end
  end
end

return matrix
