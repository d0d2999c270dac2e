-- The ways in which a segmented sort treats segments of each length. segmented_spec.lua has what it
-- shares with the other calls on segments.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local kinds = require "spec.support.kinds"
local lengths = require "spec.support.lengths"
local random = require "spec.support.random"
local reference = require "spec.support.reference"

local less = kinds.usual.less
-- With more offsets than this, a GPU checks them in a launch of its own.
local FEW_OFFSETS = 16384

local function offsets_of(first, sizes)
  local offsets = { first }
  for k, size in ipairs(sizes) do
    offsets[k + 1] = offsets[k] + size
  end
  return offsets
end

--- Under a bound of millions, a GPU checks even few offsets in a launch of its own.
local function among_millions(x)
  local room = gp.empty(x.type, 1 << 21)
  x:copy { out = room:slice(1, #x) }
  return room:first(gp.buffer("i64", { #x }))
end

--- Sorts alone, and then in place and downward with values.
local function check(type, keys, offsets)
  local positions = arrays.positions(#keys)
  local x, values = gp.buffer(type, keys), kinds.words(positions)
  expect.same(reference.segmented_sort(keys, offsets), x:segmented_sort(offsets))
  x:segmented_sort(offsets, { values = values, descending = true, out = { x, values } })
  expect.same({ reference.segmented_sort(keys, offsets, reference.reversed(), positions) },
    { x, values })
end

it("a segmented sort takes segments on either side of its windows and tiles #sanitize", function()
  for _, options in ipairs { {}, { less = less.source } } do
    local tiles = lengths.tiles(function() kinds.words(1):segmented_sort({ 0, 1 }, options) end)
    local window = tiles.sort_windows or tiles.merge_sort or tiles.radix_sort
    local tile = window * 8 // 7
    local offsets = offsets_of(5, { window - 5, 0, 0, tile, 16, 17, tile + 1, 1, 2 * window, 300,
      33, 2 * window + 1, tile - 1 })
    local keys = random.new(1):numbers("u32", offsets[#offsets] + 9)
    options.values = kinds.words(arrays.positions(#keys))
    local expected = { reference.segmented_sort(keys, offsets, options.less and less.lua,
      arrays.positions(#keys)) }
    expect.same(expected, { kinds.words(keys):segmented_sort(offsets, options) })
    options.values = nil
    expect.same(expected[1], among_millions(kinds.words(keys)):segmented_sort(offsets, options))
  end
end)

for _, type in ipairs { "u8", "i16" } do
  it(("long segments of %s are sorted by digits, also in place #sanitize"):format(type), function()
    local tiles = lengths.tiles(function() gp.buffer(type, 1):segmented_sort { 0, 1 } end)
    local chunk = tiles.sort_windows or tiles.radix_sort
    local tile = chunk * 8 // 7
    -- The longest has more chunks than a thread sums at once.
    local offsets = offsets_of(5, { tile + 1, 2 * chunk, 0, 40, 10 * chunk + 1, tile })
    local keys = random.new(2):numbers(type, offsets[#offsets] + 9)
    local positions = arrays.positions(#keys)
    expect.same({ reference.segmented_sort(keys, offsets, nil, positions) },
      { gp.buffer(type, keys):segmented_sort(offsets, { values = kinds.words(positions) }) })
    check(type, keys, offsets)
  end)
end

describe("segments of 32-bit keys that are long enough to go by digits", function()
  -- That takes a mean length of 2^17, or of 2^18 with values.
  local offsets = offsets_of(3, { 3 << 18, 0, 77 })

  it("are sorted, also in place #sanitize", function()
    check("f32", random.new(3):numbers("f32", offsets[#offsets] + 9), offsets)
  end)

  it("take a pass for each digit of `bits`, however many those are #ci", function()
    local keys = random.new(4):numbers("u32", offsets[#offsets] + 9)
    for _, bits in ipairs { { 5, 5 }, { 3, 10 }, { 9, 20 }, { 4, 27 } } do
      local mask = (1 << bits[2]) - (1 << bits[1])
      local expected = reference.segmented_sort(keys, offsets, function(a, b)
        return a & mask < b & mask
      end)
      local x = gp.buffer("u32", keys)
      expect.same(expected, x:segmented_sort(offsets, { bits = bits }))
      expect.same(expected, x:segmented_sort(offsets, { bits = bits, out = x }))
    end
  end)
end)

it("long segments of bytes share a tile, and are sorted also in place #sanitize", function()
  local offsets = offsets_of(3, { 4096, 0, 4097, 2001, 31, 6000, 8704, 2500, 2500, 2500, 1 })
  local keys = random.new(3):numbers("i8", offsets[#offsets] + 4)
  check("i8", keys, offsets)
  local x, sorted = gp.buffer("i8", keys), reference.segmented_sort(keys, offsets)
  expect.same(sorted, among_millions(x):segmented_sort(offsets))
  expect.same(sorted, x:segmented_sort(offsets, { out = x }))
end)

describe("tiny segments", function()
  for _, type in ipairs { "u32", "f64 #ci", "u8 #ci" } do
    it("keep the order of ties, also beside longer ones: #sanitize " .. type, function()
      local rng, name = random.new(4), type:match "%w+"
      local sizes = arrays.build(FEW_OFFSETS + 9, function(k)
        return k <= 3000 and rng:integer(0, 16) or rng:integer(0, 1)
      end)
      sizes[900], sizes[2000], sizes[9000] = 17, 9000, 300
      local offsets = offsets_of(2, sizes)
      check(name, rng:picks(offsets[#offsets] + 3, rng:numbers(name, 12)), offsets)
    end)
  end

  it("may lie among many more empty ones #sanitize", function()
    local rng = random.new(5)
    local offsets = offsets_of(1, arrays.build(100000, function(k)
      return k % 997 == 0 and rng:integer(1, 40) or 0
    end))
    check("u32", rng:numbers("u32", offsets[#offsets] + 1), offsets)
  end)
end)

it("a bad offset costs no item, wherever it is among few or many", function()
  for _, count in ipairs { 3, 2500, FEW_OFFSETS + 1 } do
    local keys = random.new(count):numbers("u32", count)
    local x = kinds.words(keys)
    for _, bad in ipairs { 1, count // 2 + 1, count } do
      local offsets = arrays.build(count, function(k) return k == bad and -1 or k // 3 * 3 end)
      expect.async_error(function() x:segmented_sort(offsets, { out = x }) end, "offset")
      expect.same(keys, x)
    end
  end
end)
