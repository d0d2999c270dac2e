local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local catalogue = require "spec.support.catalogue"
local disguises = require "spec.support.disguises"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local lengths = require "spec.support.lengths"
local random = require "spec.support.random"
local reference = require "spec.support.reference"
local trial = require "spec.support.trial"

-- u32 shares its kernels with other specs, so it is free.
for _, case in ipairs { { "u8", " #ci" }, { "i16", " #slow" }, { "u32", "" } } do
  local type, tag = table.unpack(case)
  describe(("on %s slices 1 to 15 items in, neighbours untouched:%s"):format(type, tag), function()
    local kind = kinds.number(type)
    for primitive, rest in catalogue.sample("reduce", "copy", "each", "scan", "select", "sort") do
      it(primitive.name .. (type == "u32" and " #sanitize" or "") .. rest, function()
        for shift = 1, 15 do
          local setup = disguises.unaligned(shift)
          setup.kind = kind
          local long = shift == 3 and lengths.several_tiles or 150 * shift
          trial.sweep(primitive.name, { 17 - shift, long }, setup)
        end
      end)
    end
  end)
end

for _, case in ipairs { { "u8", 0xff }, { "u16", 0xffff } } do
  local type, most = table.unpack(case)
  it(("unaligned %s slices are read to their very end #sanitize"):format(type), function()
    -- A load reads up to 16 items past a warp's share.
    for k, n in ipairs { 16384, 16384 + 15, 16384 + 16, lengths.several_tiles } do
      local rng = random.new(k)
      local a, b = rng:numbers(type, n), rng:numbers(type, n)
      local x = gp.buffer(type, n + k):slice(k + 1):set(a)
      local y = gp.buffer(type, n + 3 * k):slice(3 * k + 1):set(b)
      local sums = arrays.map(a, function(item, i) return item + b[i] & most end)
      expect.same(sums, gp.zip { x = x, y = y }:map("x.x + x.y", type):copy())
      expect.same(reference.reduce(a, function(p, q) return p + q end), x:sum())
      expect.same({ a[3], a[n - 40], a[n] },
        gp.buffer(type, a):segmented_reduce({ 0, 3, n - 40, n }, "b"))
    end
  end)
end
