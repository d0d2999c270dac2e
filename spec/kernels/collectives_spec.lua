-- gp::Warp and gp::Block. Each kernel gives every group one tile, of which `counts[k]` items exist.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local device = require "spec.support.device"
local expect = require "spec.support.expect"
local kernels = require "spec.support.kernels"
local numbers = require "spec.support.numbers"
local random = require "spec.support.random"

local SOURCE = [=[
  #include <gpuprim/block.cuh>

  template <class Group, int rows> struct Tile {
    Group whole;
    const int index = (blockIdx.x * blockDim.x * blockDim.y + threadIdx.y * blockDim.x +
                       threadIdx.x) / Group::threads;
    const i64 start = i64(index) * Group::threads * rows;
    const Group part;
    Tile(const i64 *counts) : part(whole.first(counts[index])) {}
  };

  // One item is held as a plain value.
  template <class T, int rows> struct Holder { using Type = T[rows]; };
  template <class T> struct Holder<T, 1> { using Type = T; };
  template <class T, int rows> using Items = typename Holder<T, rows>::Type;

  enum Move { blocked, striped, to_striped, to_blocked, scatter, transposed };
  template <class Group, int rows, class T>
  __global__ void move(const i64 *counts, T *x, const i32 *places, T fill, Move how) {
    const Tile<Group, rows> tile(counts);
    Items<T, rows> items;
    Items<i32, rows> to;
    x += tile.start;
    if (how == striped || how == to_blocked || how == transposed)
      tile.part.load_striped(items, x, fill);
    else
      tile.part.load(items, x, fill);
    tile.whole.load(to, places + tile.start);
    tile.whole.sync();
    if (how == to_striped) tile.part.to_striped(items);
    if (how == to_blocked) tile.part.to_blocked(items);
    if (how == scatter) tile.part.scatter(items, to);
    if (how == blocked || how == transposed) tile.whole.store(items, x);
    if (how == striped) tile.whole.store_striped(items, x);
    if (how == to_striped) tile.part.store_striped(items, x);
    if (how == to_blocked || how == scatter) tile.part.store(items, x);
  }

  // Composition, which does not commute. It counts the operands that are no items.
  __device__ u32 strays;
  struct Compose {
    Line operator()(const Line &a, const Line &b) const {
      if (a.real != 77 || b.real != 77) atomicAdd(&strays, 1U);
      return {a.m * b.m, a.c * b.m + b.c, 77};
    }
  };

  // Each collective follows another at once, as in a loop over tiles.
  template <class Group, int rows>
  __global__ void combine(const i64 *counts, const Line *x, Line first, Line *plain,
                          Line *inclusive, Line *exclusive, Line *totals) {
    const Tile<Group, rows> tile(counts);
    Items<Line, rows> a, b, c;
    tile.part.load(a, x + tile.start);
    tile.part.load(b, x + tile.start);
    tile.part.load(c, x + tile.start);
    const Line total = tile.part.reduce(a, Compose());
    Line prefix = first;
    tile.part.inclusive_scan(a, Compose());
    tile.part.inclusive_scan(b, Compose(), prefix);
    tile.part.exclusive_scan(c, Compose(), prefix);
    tile.part.store(a, plain + tile.start);
    tile.part.store(b, inclusive + tile.start);
    tile.part.store(c, exclusive + tile.start);
    const Line both[] = {total, prefix};
    tile.whole.store(both, totals + 2 * tile.index * Group::threads);
  }

  enum Sort { radix, merge, radix_pairs, merge_pairs, not_strict };
  template <class Group, int rows, class Key, class Value, Sort how>
  __global__ void sort(const i64 *counts, Key *x, Value *y, int low, int high) {
    const Tile<Group, rows> tile(counts);
    Items<Key, rows> keys;
    Items<Value, rows> values;
    tile.whole.load(keys, x + tile.start);
    tile.whole.load(values, y + tile.start);
    if constexpr (how == radix) tile.part.radix_sort(keys);
    if constexpr (how == merge) tile.part.merge_sort(keys);
    if constexpr (how == radix_pairs)
      tile.part.radix_sort_by_key(keys, values, gp::descending, low, high);
    if constexpr (how == merge_pairs) tile.part.merge_sort_by_key(keys, values, gp::Greater());
    if constexpr (how == not_strict)
      tile.part.merge_sort(keys, [](Key a, Key b) { return !(b < a); });
    tile.whole.store(keys, x + tile.start);
    tile.whole.store(values, y + tile.start);
  }
]=]

local BLOCKED, STRIPED, TO_STRIPED, TO_BLOCKED, SCATTER, TRANSPOSED = 0, 1, 2, 3, 4, 5
local SORTS = { "radix", "merge", "radix_pairs", "merge_pairs", "not_strict" }

local Line = gp.struct("Line", { { "m", "u32" }, { "c", "u32" }, { "real", "u8" } })

-- `block` is the launch's threads, where they are not simply the group's.
local CREWS = {
  { group = "Block<256>", threads = 256, rows = 4, key = "f32", value = "i32", block = { 16, 16 } },
  { group = "Block<96>", threads = 96, rows = 3, key = "i16", value = "i64" },
  { group = "Warp<64>", threads = 32, rows = 2, key = "i64", value = "i32", block = { 8, 8 } },
  { group = "Warp<>", threads = 32, rows = 1, key = "u8", value = "u16", block = { 96 } },
  { group = "Block<1024>", threads = 1024, rows = 1, key = "u32", value = "u16", slow = true },
  { group = "Block<32>", threads = 32, rows = 8, key = "f64", value = "u16", slow = true },
  { group = "Block<128>", threads = 128, rows = 5, key = "f16", value = "u64", slow = true },
  { group = "Block<320>", threads = 320, rows = 2, key = "u64", value = "i32", slow = true },
}

local function compose(a, b)
  return { m = a.m * b.m & 0xffffffff, c = a.c * b.m + b.c & 0xffffffff, real = 77 }
end

-- NaN is the largest, and equals itself.
local function precedes(a, b, type)
  if type == "u64" then
    return math.ult(a, b)
  end
  return a < b or (b ~= b and a == a)
end

local function stable_order(count, before)
  local order = arrays.positions(count)
  table.sort(order, function(j, k) return before(j, k) or (j < k and not before(k, j)) end)
  return order
end

local function define(crew)
  local size, rng = crew.threads * crew.rows, random.new(crew.threads + crew.rows)
  local block = crew.block or { crew.threads }
  local counts = { size, size + 1, 2 ^ 40, size - 1, 0, -2 ^ 40, 1, crew.rows + 1,
    32 * crew.rows - 1, 32 * crew.rows + 1, rng:integer(1, size), rng:integer(1, size) }
  local n = #counts * size

  local prefix = ("gp::%s, %d"):format(crew.group, crew.rows)
  local names = {
    move = ("move<%s, %s>"):format(prefix, crew.key),
    combine = ("combine<%s>"):format(prefix),
  }
  local listed = { names.move, names.combine }
  for _, how in ipairs(SORTS) do
    names[how] = ("sort<%s, %s, %s, %s>"):format(prefix, crew.key, crew.value, how)
    table.insert(listed, names[how])
  end
  local module = kernels.lazy(SOURCE, { types = { Line }, kernels = listed })

  local function launch(kernel, ...)
    module():launch(names[kernel], { items = #counts * crew.threads, threads = block },
      gp.buffer("i64", counts), ...)
  end

  -- `change(tile, count, start)` edits a copy of each tile of `items`.
  local function by_tile(items, change)
    return arrays.join(table.unpack(arrays.map(counts, function(count, k)
      local tile = arrays.slice(items, (k - 1) * size + 1, k * size)
      local existing = math.tointeger(math.max(0, math.min(count, size)))
      return change(tile, existing, (k - 1) * size) or tile
    end)))
  end

  local function reorder(items, order_of)
    return by_tile(items, function(tile, count, start)
      table.move(arrays.gather(tile, order_of(count, start)), 1, count, 1, tile)
    end)
  end

  local function random_keys()
    local pool = numbers.is_float(crew.key) and rng:awkward_floats(crew.key, size // 2)
      or rng:numbers(crew.key, size // 2)
    return rng:picks(n, pool)
  end

  local keys, fill = random_keys(), rng:number(crew.key)

  local function moved(how, places, offset)
    local x = gp.buffer(crew.key, n + offset):slice(1 + offset):set(keys)
    launch("move", x, gp.buffer("i32", places or n), fill, how)
    return x
  end

  local function padded(tile, count)
    return arrays.map(tile, function(item, k) return k <= count and item or fill end)
  end

  it("loads and stores partial tiles, aligned or not", function()
    for offset = 0, 1 do
      expect.same(by_tile(keys, padded), moved(BLOCKED, nil, offset), "blocked")
      expect.same(by_tile(keys, padded), moved(STRIPED, nil, offset), "striped")
    end
    expect.same(by_tile(keys, function(tile, count)
      return arrays.gather(padded(tile, count), arrays.build(size, function(k)
        return (k - 1) % crew.rows * crew.threads + (k - 1) // crew.rows + 1
      end))
    end), moved(TRANSPOSED, nil, 0), "striped in, blocked out")
  end)

  it("exchanges items", function()
    expect.same(keys, moved(TO_STRIPED, nil, 0), "to striped")
    expect.same(keys, moved(TO_BLOCKED, nil, 0), "to blocked")
    local places = by_tile(keys, function(_, count)
      return arrays.join(arrays.map(rng:permutation(count), function(k) return k - 1 end),
        arrays.filled(size - count, 0))
    end)
    expect.same(by_tile(keys, function(tile, count, start)
      for k = 1, count do
        tile[places[start + k] + 1] = keys[start + k]
      end
    end), moved(SCATTER, places, 0), "scattered")
  end)

  it("reduces and scans in order, with a running prefix, and sees only real items", function()
    local function line()
      return { m = rng:number "u32" | 1, c = rng:number "u32", real = 77 }
    end
    local lines, first, nothing = arrays.build(n, line), line(), { m = 0, c = 0, real = 0 }
    local expected = { plain = {}, inclusive = {}, exclusive = {}, totals = {} }
    by_tile(lines, function(tile, count, start)
      local function scan(into, running, exclusive)
        for k = 1, size do
          local through = k <= count and (running and compose(running, tile[k]) or tile[k])
          into[start + k] = through and (exclusive and running or through) or nothing
          running = through or running
        end
        return running
      end
      local total = scan(expected.plain) or nothing
      local last = scan(expected.exclusive, scan(expected.inclusive, first), true)
      for _ = 1, crew.threads do
        table.insert(expected.totals, total)
        table.insert(expected.totals, last)
      end
    end)
    local actual = {}
    for name, items in pairs(expected) do
      actual[name] = gp.buffer(Line, #items)
    end
    launch("combine", gp.buffer(Line, lines), first, actual.plain, actual.inclusive,
      actual.exclusive, actual.totals)
    expect.same(expected, actual)
    expect.same({ 0 }, module():global("strays", "u32"))
  end)

  local values = arrays.positions(n)

  local function sorted(how, low, high)
    local x, y = gp.buffer(crew.key, keys), gp.buffer(crew.value, values)
    launch(how, x, y, low or 0, high or 64)
    return x, y
  end

  local function order_by(before)
    return function(count, start)
      return stable_order(count, function(j, k) return before(keys[start + j], keys[start + k]) end)
    end
  end

  it("sorts keys by radix and by merging", function()
    local expected = reorder(keys, order_by(function(a, b) return precedes(a, b, crew.key) end))
    expect.same(expected, (sorted("radix")), "radix")
    expect.same(expected, (sorted("merge")), "merge")
  end)

  it("sorts pairs downward, and keeps ties in order", function()
    local order = order_by(function(a, b) return precedes(b, a, crew.key) end)
    local expected = { reorder(keys, order), reorder(values, order) }
    expect.same(expected, { sorted("radix_pairs") }, "radix")
    expect.same(expected, { sorted("merge_pairs") }, "merge")
    expect.same({ keys, values }, { sorted("radix_pairs", 5, 5) }, "no bits")
    if not numbers.is_float(crew.key) then
      order = order_by(function(a, b) return a & 0x7e > b & 0x7e end)
      expect.same(reorder(values, order), select(2, sorted("radix_pairs", 1, 7)), "some bits")
    end
  end)

  it("loses no item to a comparison that is no strict order", function()
    local balance, size_of = {}, gp[crew.key].size
    local before, after = gp.buffer(crew.key, keys):bytes(), sorted("not_strict"):bytes()
    for sign, bytes in pairs { [1] = before, [-1] = after } do
      for k = 0, n - 1 do
        local item = k // size .. ":" .. bytes:sub(k * size_of + 1, (k + 1) * size_of)
        balance[item] = (balance[item] or 0) + sign
      end
    end
    for _, surplus in pairs(balance) do
      expect.same(0, surplus)
    end
  end)
end

for _, crew in ipairs(CREWS) do
  local tag = crew.slow and device.name == "sim" and "#slow" or "#sanitize"
  kernels.describe(("gp::%s with %d %s a thread %s"):format(crew.group, crew.rows, crew.key, tag),
    function() define(crew) end)
end

kernels.describe("collectives #sanitize", function()
  local Wide = gp.struct("Wide", { { "key", "i32" }, { "rest", "f64", 8 } })
  local module = kernels.lazy([=[
    #include <gpuprim/block.cuh>
    __global__ void named(const f32 *x, f32 *to) {
      const gp::Block<64> block;
      f32 item = x[block.rank()], rank = 1;
      block.exclusive_scan(rank, gp::Sum(), 0);
      const f32 all[] = {block.reduce(item), block.reduce(item, gp::Min()),
                         block.reduce(item, gp::Max()), rank};
      for (int k = 0; k < 4 && block.rank() == 63; k++) to[k] = all[k];
    }

    __global__ void wide(Wide *x, Wide *seen) {
      const gp::Warp<64> warp;
      const gp::Block<64> block;
      Wide item = x[block.rank()];
      const Wide others[] = {warp.shuffle(item, 5 + warp.index()), warp.shuffle_up(item, 2),
                             warp.shuffle_down(item, 3)};
      block.store(others, seen);
      block.merge_sort(item, [](const Wide &a, const Wide &b) { return a.key % 10 < b.key % 10; });
      i32 key = item.key / 10;
      block.radix_sort_by_key(key, item);
      block.store(item, x);
    }
  ]=], { types = { Wide } })

  it("have named operators, in which NaN wins", function()
    local x, results = gp.buffer("f32", arrays.positions(64)), gp.buffer("f32", 4)
    module():launch("named", { blocks = 1 }, x, results)
    expect.same({ 2080.0, 1.0, 64.0, 63.0 }, results)
    x[40] = numbers.NAN
    module():launch("named", { blocks = 1 }, x, results)
    expect.same({ numbers.NAN, numbers.NAN, numbers.NAN, 63.0 }, results)
  end)

  it("shuffle and sort large structs", function()
    local function wide(key)
      return { key = key, rest = arrays.build(8, function(k) return key + k / 16 end) }
    end
    local items, expected = arrays.map(random.new(1):permutation(64), wide), {}
    for k = 1, 64 do
      local warp, lane = (k - 1) // 32, (k - 1) % 32
      table.insert(expected, items[33 * warp + 6])
      table.insert(expected, items[lane >= 2 and k - 2 or k])
      table.insert(expected, items[lane + 3 < 32 and k + 3 or k])
    end
    local x, seen = gp.buffer(Wide, items), gp.buffer(Wide, 3 * 64)
    module():launch("wide", { blocks = 1 }, x, seen)
    expect.same({ arrays.build(64, wide), expected }, { x, seen })
  end)
end)
