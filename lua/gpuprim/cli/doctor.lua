-- gpuprim doctor
local gp = require "gpuprim"
local cache = require "gpuprim.cli.cache"
local text = require "gpuprim.cli.text"

local doctor = {}

local CHECKED_ITEMS = 50000 -- several tiles

---@param name string
---@param result gpuprim.View|any[]
---@param expected any[]
local function compare(name, result, expected)
  local found = type(result) == "table" and result or result:totable()
  for k = 1, math.max(#found, #expected) do
    if found[k] ~= expected[k] then
      error(("%s gave %s for item %d, not %s; this is a fault in gpuprim, its compiler or the "
        .. "device"):format(name, tostring(found[k]), k, tostring(expected[k])), 0)
    end
  end
end

---@param device gpuprim.Device
local function check(device)
  local items, totals, odd, sorted, state = {}, {}, {}, {}, 1
  for k = 1, CHECKED_ITEMS do
    state = state * 48271 % 2147483647
    local item = state % 2001 - 1000
    items[k], sorted[k], totals[k] = item, item, (totals[k - 1] or 0) + item
    odd[#odd + 1] = item % 2 == 1 and item or nil
  end
  table.sort(sorted)
  local x = gp.buffer("i32", items, { device = device })
  compare("reduce", { x:reduce "a + b" }, { totals[CHECKED_ITEMS] })
  compare("scan", x:scan(), totals)
  compare("select", x:select "x % 2 != 0", odd)
  compare("sort", x:sort(), sorted)
end

---@param info gpuprim.Info
---@param gpus gpuprim.Device[]
---@param contents gpuprim.CacheContents
---@return string
local function findings(info, gpus, contents)
  local function library(found)
    return found and ("%s, for CUDA %s"):format(found.path, found.version) or "missing"
  end
  local rows = {
    { "gpuprim", ("%s, under %s"):format(info.version, info.lua) },
    { "driver", library(info.driver) },
    { "NVRTC", library(info.nvrtc) },
    { "C++", info.cxx or "missing" },
    { "cache", (contents.folder and contents.folder .. ": " or "") .. contents.summary },
  }
  rows[#rows + 1] = #gpus == 0 and { "GPU", "none that can be used" } or nil
  for _, device in ipairs(gp.devices()) do
    local note = device.name == info.device and " (the default)" or ""
    rows[#rows + 1] = { device.name, text.device(device) .. note }
  end
  return text.table(rows)
end

---@param info gpuprim.Info
---@param gpus gpuprim.Device[]
---@param contents gpuprim.CacheContents
---@return string[][]
local function advice(info, gpus, contents)
  local rows = {}
  local function add(subject, words)
    rows[#rows + 1] = words and { subject, words } or nil
  end
  add("default", info.no_device and text.problem(info.no_device))
  add("GPU", #gpus == 0 and info.no_gpu)
  add("NVRTC", not info.nvrtc and not (info.no_gpu or ""):find "NVRTC"
    and "a GPU, and bundles for one, need NVIDIA's run-time compiler; in an active virtual or "
    .. "conda environment, run `pip install nvidia-cuda-nvrtc-cu12`")
  add("CPU", info.no_cpu)
  add("cache", contents.problem)
  return rows
end

---@param words string[]
---@return integer? status 0 if the default device works, and none fails its check
---@return string? misuse
function doctor.run(words)
  if words[1] then
    return nil, "doctor takes no arguments"
  end
  local info, gpus, contents = gp.info(), gp.devices(), cache.inspect()
  local cpu = table.remove(gpus)
  print("Found\n" .. findings(info, gpus, contents))
  local to_do = advice(info, gpus, contents)
  if #to_do > 0 then
    print("\nMissing\n" .. text.table(to_do))
  end

  print "\nSelf-check: compile a reduce, a scan, a select and a sort, and compare with Lua"
  gp.configure { cache_dir = false }
  local devices, passed, is_well = gpus, {}, true
  devices[#devices + 1] = info.cxx and cpu
  for _, device in ipairs(devices) do
    io.stdout:write(("  %-7s  "):format(device.name))
    io.stdout:flush()
    local problem
    passed[device.name], problem = pcall(check, device)
    is_well = is_well and passed[device.name]
    print(passed[device.name] and "passed" or "FAILED: " .. tostring(problem))
  end
  is_well = is_well and passed[info.device]
  print(is_well and ("\ngpuprim works, and runs on %s."):format(info.device)
    or "\ngpuprim cannot work here until the above is mended.")
  return is_well and 0 or 1
end

return doctor
