-- The speed that each case is held to, as its rival's time over ours: { name, must, goal }.
local targets = {}

targets.large_items = 1 << 28

-- `items` is the most that a case is run with, where that is less than large_items.
targets.large = {
  { "reduce_u32", 0.99, 1.02 },
  { "reduce_f32", 0.99, 1.02 },
  { "reduce_box16", 0.98, 1.02 },
  { "scan_u32", 1.12, 1.19 },
  { "scan_f32", 1.12, 1.19 },
  { "scan_u32_custom", 1.3, 1.38 },
  { "scan_f64", 1.05, 1.13 },
  { "scan_affine8", 2.1, 2.4 },
  { "scan_box16", 2.2, 3.0 },
  { "select_u32", 1.1, 1.25 },
  { "unique_u32", 1.15, 1.3 },
  { "unique_by_key_u32_u32", 1.05, 1.15 },
  { "reduce_by_key_u32_u32", 1.0, 1.12 },
  { "sort_u32", 1.5, 2.0 },
  { "sort_f32", 1.2, 1.7 },
  { "sort_u32_16bit", 2.0, 5 },
  { "sort_u64", 2.1, 2.8 },
  { "sort_f64", 1.7, 2.5 },
  { "sort_pairs_u32_u32", 1.0, 1.4 },
  { "sort_pairs_u64_u32", 1.5, 2.2 },
  { "sort_compare_u32", 1.2, 2.0 },
  { "histogram_u32_256", 2.5, 3.6 },
  { "histogram_u8_256", 1.0, 1.4 },
  { "segmented_reduce_f32_len4", 50, 110 },
  { "segmented_reduce_f32_len256", 2.5, 3.2 },
  { "segmented_reduce_f32_len4194304", 1.3, 1.6 },
  { "segmented_sort_f32_len4", 1.5, 3, items = 1 << 24 },
  { "segmented_sort_f32_len256", 10, 30, items = 1 << 24 },
  { "segmented_sort_f32_len4194304", 10, 30, items = 1 << 24 },
}

targets.awkward = {
  { "sort_u32_equal", 0.9 },
  { "sort_u32_sorted", 0.9 },
  { "sort_u32_reversed", 0.9 },
  { "sort_u32_16_values", 0.9 },
  { "sort_u32_zipf", 0.9 },
  { "sort_f32_normal", 0.9 },
  { "sort_u32_anded", 0.9 },
}

-- Against a copy that moves as many bytes.
targets.fusion = { "zip_map_reduce", 0.9, 1 }

-- The large cases again, at the sizes of a frame's work.
targets.frame_sizes = { 1 << 12, 1 << 16, 1 << 20, 1 << 24 }
targets.uneven_sizes = { 5003, 100003, 1500007, 10000019 }
targets.small_case = { must = 0.9, goal = 1.1 }
targets.small_mean = { must = 1.4, goal = 2 }

targets.sum_read = { "sum_read_in_lua", 1.1, 1.7, items = 4096 }

-- Against NVRTC on one cub::BlockScan kernel. `like` is CUB's case with the same result.
targets.first_call_items = 1 << 20
targets.first_call = {
  { "reduce_u32_custom", 5, 12, like = "reduce_u32" },
  { "scan_u32_custom", 5, 12 },
  { "unique_u32_custom", 5, 12, like = "unique_u32" },
  { "sort_u32", 2, 5 },
  { "sort_compare_u32", 2, 5 },
}
targets.cached_call_microseconds = { must = 20e3, goal = 3e3 }

-- Memory beyond input and output may be `copies` of the input, plus `megabytes`.
targets.memory = {
  { "reduce_u32", item_bytes = 4, copies = 0.01, megabytes = 1 },
  { "scan_u32", item_bytes = 4, copies = 0.01, megabytes = 1 },
  { "scan_box16", item_bytes = 16, copies = 0.01, megabytes = 1 },
  { "sort_u32", item_bytes = 4, copies = 1.15, megabytes = 16 },
  { "sort_pairs_u64_u32", item_bytes = 12, copies = 1.15, megabytes = 16 },
  { "sort_compare_u32", item_bytes = 4, copies = 1.15, megabytes = 16 },
  { "sort_u32_in_place", item_bytes = 4, copies = 2.15, megabytes = 16, like = "sort_u32" },
}

-- What a frame costs the host: recorded, against a budget and against its calls made one by one.
targets.recorded_frame = { "frame_as_graph", 5, items = 1 << 14, microseconds = 10 }

-- By the wall clock, until the results are in place, against `like`. A flow's own making counts.
targets.flows = {
  { "four_loops_in_a_flow", 2, like = "four_loops_on_one_stream", items = 1 << 12 },
  { "four_sorts_in_a_flow", like = "four_sorts_on_one_stream", items = 1 << 16 },
  { "four_sorts_in_a_recorded_flow", 2, like = "four_sorts_in_a_graph", items = 1 << 16 },
}

-- From a Lua string, against a plain copy from pageable memory.
targets.upload = { "upload_u32", 1, items = 1 << 26 }

-- Against our own case `source`, which may be at most 10% faster. `like` is CUB's, for the result.
targets.function_slowdown = 1.1
targets.functions = {
  { "reduce_u32_function", source = "reduce_u32_custom", like = "reduce_u32" },
  { "scan_u32_function", source = "scan_u32_custom", like = "scan_u32_custom" },
  { "select_u32_function", source = "select_u32", like = "select_u32" },
  { "sort_compare_u32_function", source = "sort_compare_u32", like = "sort_compare_u32" },
}

targets.cpu = {
  { "sort_u32", 8, rival = "std::sort", items = 1 << 24 },
  { "sort_u32", nil, 1, rival = "vqsort", items = 1 << 24 },
  { "sort_u32", rival = "table.sort", items = 1 << 24 },
  { "reduce_u32", 1, rival = "std::reduce", items = 1 << 26 },
  { "scan_u32", 1, rival = "std::inclusive_scan", items = 1 << 26 },
}

return targets
