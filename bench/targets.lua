-- The cells that are always run, and the ratio that each is held to: its rival's time over ours.
--
-- The rival is CUB unless `against` names another: "copy", for a copy that moves as many bytes, or
-- one of our own cells. `allowance` is added to the rival's time, in microseconds.
local targets = {}

local function add(list, must, texts, options)
  for _, text in ipairs(texts) do
    table.insert(list, { cell = text, must = must, against = options and options.against,
      allowance = options and options.allowance })
  end
end

-- `format`, filled with each word in turn.
local function each(format, words)
  local texts = {}
  for word in words:gmatch "%S+" do
    table.insert(texts, (format:gsub("%%s", word)))
  end
  return texts
end

--- A sweep's mean caps each ratio, so that a few huge wins hide nothing.
targets.sweep = { cap = 3, mean = 1.35, large = 0.95, small = 0.8, large_items = 1 << 22 }

local large = {}
add(large, 0.95, each("reduce %s 2^28", "u32 f32 s16"))
add(large, 0.95, { "dot f32 2^28" })
add(large, 0.95, each("running_sum %s 2^28", "u32 f32 f64"))
add(large, 0.95, each("scan %s 2^28", "u32 s8 s16"))
add(large, 0.95, { "select u32 2^28 share=0.5" })
add(large, 0.95, each("%s u32 2^28 run=4", "unique unique_by_key reduce_by_key"))
add(large, 1.4, each("sort %s 2^28", "u32 f32 u64 f64"))
add(large, 1.4, { "sort u32 2^28 shape=short" })
add(large, 1.3, each("sort_pairs %s 2^28", "u32 u64"))
add(large, 1.2, { "sort_less u32 2^28" })
add(large, 0.95, each("histogram %s 2^28 bins=256", "i32 u8"))
add(large, 0.95, each("segmented_reduce f32 2^28 length=%s", "4 256 2^22"))
add(large, 0.95, each("segmented_sort f32 2^24 length=%s", "4 256 2^22"))
targets.large = large

local cliffs, copy = {}, { against = "copy" }
add(cliffs, 0.97, each("%s f32 2^26", "map each each_lua stencil"))
add(cliffs, 0.8, each("update %s 2^26", "s32 s48 s128"), copy)
add(cliffs, 0.8, each("select %s 2^26 share=0.7", "s32 s48 s128"), copy)
add(cliffs, 1.8, each("topk f32 2^26 k=%s unsorted=true", "100 50000"))
add(cliffs, 1, { "segmented_scan f32 2^26 length=2^12", "run_lengths u32 2^26 run=300",
  "scan_by_key f32 2^26 run=300", "merge u32 2^26" })
add(cliffs, 0.98, { "sum u8 2^26", "argmin f32 2^26" })
add(cliffs, 0.9, { "sum f32 2^26 skip=1" }, { against = "sum f32 2^26" })
add(cliffs, 3, { "search_sorted u32 2^26" })
targets.cliffs = cliffs

local sorts = {}
add(sorts, 1.1, each("sort_structs %s 2^24", "s24 s32 s48 s128"))
for _, job in ipairs { "sort_pairs u32", "argsort f32" } do
  add(sorts, 1.8, each(job .. " 2^%s", "13 14 16 17 18"))
  add(sorts, 1.15, each(job .. " 2^%s", "19 20 21"))
  add(sorts, 1.3, each(job .. " 2^%s", "22 24 26"))
end
add(sorts, 1.4, each("sort u32 2^%s", "24 26 29 30"))
add(sorts, 1.4, each("sort f32 2^26 shape=%s", "uniform one_nan binades normal"))
add(sorts, 1.2, each("sort_less u32 2^%s", "13 16 18 20 22 24"))
add(sorts, 1.2, each("sort_fields u32 2^%s", "16 20 24"))
add(sorts, 1.2, each("segmented_sort f32 2^24 length=%s", "1000 2^12 10000 30000"))
add(sorts, 1 / 1.6, { "sort_counted u32 2^24 live=1000" }, { against = "sort u32 1000" })
for _, size in ipairs { "2^17", "2^20", "2^24" } do
  add(sorts, 0.9, each("sort_pairs u32 " .. size .. " shape=%s",
    "equal two_clusters one_outlier periodic sorted few zipf anded cells"))
end
targets.sorts = sorts

local arrays = {}
add(arrays, 0.8, each("%s f32 2^26", "add concat grid_stencil transpose dot_call mean variance"),
  copy)
add(arrays, 0.6, each("expand i32 2^26 counts=%s", "ones small sparse large one_huge"), copy)
add(arrays, 1, each("%s u32 2^26", "union intersection difference symmetric_difference"))
add(arrays, 1 / 4, { "exact_sum f32 2^26" }, { against = "sum f32 2^26" })
add(arrays, 1 / 10, { "exact_scan f32 2^26" }, { against = "running_sum f32 2^26" })
targets.arrays = arrays

-- So few items that the host's time is all. CUB's call is then a bare launch.
local calls = {}
add(calls, 1, { "each f32 2^10", "map f32 2^10" }, { allowance = 2 })
add(calls, 1, { "each_lua f32 2^10" }, { allowance = 3 })
targets.calls = calls

local cpu = {}
add(cpu, 1 / 1.5, { "each f32 2^22" }, { against = "map f32 2^22" })
add(cpu, 1, { "segmented_sort f32 2^22 length=2^12", "argmin f32 2^22" })
targets.cpu = cpu

--- Seconds for a call with all caches cold.
targets.first = {
  ["reduce u32 2^20"] = 0.3,
  ["scan u32 2^20"] = 0.3,
  ["sort u32 2^24"] = 0.8,
  ["argsort f32 2^24"] = 0.8,
  ["sort_less u32 2^20"] = 0.8,
  ["topk f32 2^24 k=100"] = 0.8,
  ["histogram f32 2^24 bins=256"] = 0.8,
  ["segmented_sort f32 2^24 length=1000"] = 0.8,
}
targets.from_disk = 0.02

--- Tasks of child.lua. The budget is `seconds`, and so many `times` the second figure of the task.
targets.first_tasks = {
  { name = "plot f32 2^24", task = { "first_plot" }, seconds = 0.8 },
  { name = "sum of twelve sines, in processor time", task = { "first_sines" }, seconds = 2 },
  { name = "Lua helpers five deep, on the CPU", task = { "first_helpers" }, times = 4 },
  { name = "longest frame during an edit", task = { "longest_frame", "cuda" },
    seconds = 0.01, times = 1 },
  { name = "longest frame during an edit, on the CPU", task = { "longest_frame", "cpu" },
    seconds = 0.01, times = 1 },
}

--- Memory beyond input and output, as copies of the input; and 16 MB more.
targets.memory = {
  ["reduce u32 2^28"] = 0.01,
  ["scan s16 2^28"] = 0.01,
  ["sort u32 2^28"] = 1.15,
  ["sort_pairs u64 2^28"] = 1.15,
  ["sort_less u32 2^28"] = 1.15,
}

return targets
