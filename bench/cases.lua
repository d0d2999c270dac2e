-- gpuprim's side of every case. A case takes a length and a maker of inputs, and returns the call
-- to time with the buffers that it reads and writes. `count` holds the length of the outputs where
-- the data decides it; `tolerance` marks float sums.
local gp = require "gpuprim"

local function like(x, n) return gp.buffer(x.type, n or #x) end

local function tolerance_of_sums(x) return ({ f32 = 1e-4, f64 = 1e-10 })[x.type.name] end

local function segment_offsets(n, length)
  local segments = (n - 1) // length + 1
  local starts = gp.range(0, segments * length, length)
  return starts:map({ "min(x, n)", n = n }, "i32"):copy(), segments
end

local function copy(n, make)
  local x = make("random_u32", n)
  local out = like(x)
  return { reads = { x }, writes = { out }, call = function() x:copy { out = out } end }
end

local function reduce(input, op)
  return function(n, make)
    local x = make(input, n)
    local out = like(x, 1)
    local function call() x:reduce(op, { out = out }) end
    return { reads = { x }, writes = { out }, call = call, tolerance = tolerance_of_sums(x) }
  end
end

local function dot_product(n, make)
  local x, y = make("random_f32", n), make("other_random_f32", n)
  local out = like(x, 1)
  local function call()
    gp.zip({ p = x, q = y }):map("x.p * x.q", "f32"):reduce("sum", { out = out })
  end
  return { reads = { x, y }, writes = { out }, call = call, tolerance = tolerance_of_sums(x) }
end

local function scan(input, op)
  return function(n, make)
    local x = make(input, n)
    local out = like(x)
    local function call() x:scan(op, { out = out }) end
    return { reads = { x }, writes = { out }, call = call, tolerance = tolerance_of_sums(x) }
  end
end

local function select_if(predicate)
  return function(n, make)
    local x = make("random_u32", n)
    local out, count = like(x), gp.buffer("i64", 1)
    local function call() x:select(predicate, { out = out, count = count }) end
    return { reads = { x }, writes = { out }, count = count, call = call }
  end
end

local function unique(equal)
  return function(n, make)
    local x = make("run_keys", n)
    local out, count = like(x), gp.buffer("i64", 1)
    local function call() x:unique { equal = equal, out = out, count = count } end
    return { reads = { x }, writes = { out }, count = count, call = call }
  end
end

local function by_key(primitive)
  return function(n, make)
    local keys, values = make("run_keys", n), make("random_u32", n)
    local out, count = { like(keys), like(values) }, gp.buffer("i64", 1)
    local function call() primitive(keys, values, { out = out, count = count }) end
    return { reads = { keys, values }, writes = out, count = count, call = call }
  end
end

local function sort(input, less)
  return function(n, make)
    local x = make(input, n)
    local out = like(x)
    local function call() x:sort { less = less, out = out } end
    return { reads = { x }, writes = { out }, call = call }
  end
end

local function sort_in_place(n, make)
  local x = make("random_u32", n)
  return { reads = { x }, writes = { x }, call = function() x:sort { out = x } end }
end

local function sort_pairs(input)
  return function(n, make)
    local keys, values = make(input, n), make("offset_u32", n)
    local out = { like(keys), like(values) }
    local function call() keys:sort_by_key(values, { out = out }) end
    return { reads = { keys, values }, writes = out, call = call }
  end
end

local function histogram(input)
  return function(n, make)
    local x = make(input, n)
    local out, range = gp.buffer("i64", 256), { 0, 1 << 8 * x.type.size }
    local function call() x:histogram { bins = 256, range = range, out = out } end
    return { reads = { x }, writes = { out }, call = call }
  end
end

local function segmented_sum(length)
  return function(n, make)
    local x = make("random_f32", n)
    local offsets, segments = segment_offsets(n, length)
    local out = like(x, segments)
    local function call() x:segmented_reduce(offsets, "sum", { out = out }) end
    local tolerance = tolerance_of_sums(x)
    return { reads = { x, offsets }, writes = { out }, call = call, tolerance = tolerance }
  end
end

local function segmented_sort(length)
  return function(n, make)
    local x = make("random_f32", n)
    local offsets, out = segment_offsets(n, length), like(x)
    local function call() x:segmented_sort(offsets, { out = out }) end
    return { reads = { x, offsets }, writes = { out }, call = call }
  end
end

local function add(a, b) return a + b end

local compose = "{ a.m * b.m, a.c * b.m + b.c }"
local enclose = [[{ min(a.left, b.left), min(a.top, b.top),
                    max(a.right, b.right), max(a.bottom, b.bottom) }]]

return {
  copy_u32 = copy,
  reduce_u32 = reduce("random_u32", "sum"),
  reduce_f32 = reduce("random_f32", "sum"),
  reduce_u32_custom = reduce("random_u32", "a + b"),
  reduce_u32_function = reduce("random_u32", add),
  reduce_box16 = reduce("random_box<Box>", enclose),
  zip_map_reduce = dot_product,
  scan_u32 = scan("random_u32", "sum"),
  scan_f32 = scan("random_f32", "sum"),
  scan_f64 = scan("random_f64", "sum"),
  scan_u32_custom = scan("random_u32", "a + b"),
  scan_u32_function = scan("random_u32", add),
  scan_affine8 = scan("random_affine<Affine>", compose),
  scan_box16 = scan("random_box<Box>", enclose),
  select_u32 = select_if "x % 2 == 1",
  select_u32_function = select_if(function(x) return x % 2 == 1 end),
  unique_u32 = unique(),
  unique_u32_custom = unique "a == b",
  unique_by_key_u32_u32 = by_key(gp.unique_by_key),
  reduce_by_key_u32_u32 = by_key(gp.reduce_by_key),
  sort_u32 = sort "random_u32",
  sort_f32 = sort "random_f32",
  sort_u32_16bit = sort "short_keys",
  sort_u64 = sort "random_u64",
  sort_f64 = sort "random_f64",
  sort_u32_in_place = sort_in_place,
  sort_pairs_u32_u32 = sort_pairs "random_u32",
  sort_pairs_u64_u32 = sort_pairs "random_u64",
  sort_compare_u32 = sort("random_u32", "a < b"),
  sort_compare_u32_function = sort("random_u32", function(a, b) return a < b end),
  sort_u32_equal = sort "equal_keys",
  sort_u32_sorted = sort "sorted_keys",
  sort_u32_reversed = sort "reversed_keys",
  sort_u32_16_values = sort "sixteen_keys",
  sort_u32_zipf = sort "zipf_keys",
  sort_f32_normal = sort "normal_keys",
  sort_u32_anded = sort "anded_keys",
  histogram_u32_256 = histogram "random_u32",
  histogram_u8_256 = histogram "random_u8",
  segmented_reduce_f32_len4 = segmented_sum(4),
  segmented_reduce_f32_len256 = segmented_sum(256),
  segmented_reduce_f32_len4194304 = segmented_sum(4194304),
  segmented_sort_f32_len4 = segmented_sort(4),
  segmented_sort_f32_len256 = segmented_sort(256),
  segmented_sort_f32_len4194304 = segmented_sort(4194304),
}
