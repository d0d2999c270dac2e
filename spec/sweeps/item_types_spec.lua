-- Every primitive on every type. CI takes a sample that touches each type.
local arrays = require "spec.support.arrays"
local catalogue = require "spec.support.catalogue"
local kinds = require "spec.support.kinds"
local numbers = require "spec.support.numbers"
local trial = require "spec.support.trial"

local SAMPLE = {
  i8 = "sort", i16 = "argsort", i32 = "merge", i64 = "sort", u16 = "scan", u64 = "sort_by_key",
  f16 = "unique", bf16 = "max", f32 = "segmented_reduce", f64 = "select",
  Record8 = "merge_by_key", Record12 = "scan, sort with less", Record32 = "reduce_by_key, sort",
  Record384 = "scan", Record1024 = "select, reduce",
}

local KINDS = arrays.join(
  arrays.map(numbers.all, kinds.number),
  arrays.map({ 8, 12, 32, 384, 1024 }, kinds.record)
)

for _, kind in ipairs(KINDS) do
  describe(("on %s items,"):format(kind.name), function()
    local sample = (", %s,"):format(SAMPLE[kind.name])
    local long = math.min(200000 // kind.type.size, 70000) + 1
    for _, primitive in ipairs(catalogue) do
      if kind.is_number or not primitive.numbers then
        local tag = sample:find(", " .. primitive.name .. ",", 1, true) and " #ci" or " #slow"
        it(primitive.name .. tag, function()
          trial.sweep(primitive.name, { 0, 1, 33, long // 10, long }, { kind = kind })
        end)
      end
    end
  end)
end
