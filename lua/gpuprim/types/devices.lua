---@meta
-- Devices and memory

---A GPU, or the CPU.
---@class gpuprim.Device
---@field name string such as "cuda:0" or "cpu"
---@field kind "cuda"|"cpu"
---@field model string
---@field arch string
---@field memory integer bytes

---@alias gpuprim.DeviceName gpuprim.Device|string

---@class gpuprim.Library
---@field path string
---@field version string

---@class gpuprim.Info
---@field version string of gpuprim
---@field lua string
---@field device? string the current one
---@field driver? gpuprim.Library NVIDIA's driver, with `path` and `version`
---@field nvrtc? gpuprim.Library the GPU's compiler, likewise
---@field cxx? string the CPU's compiler
---@field cache_dir? string
---@field no_gpu? string why no GPU is in use
---@field no_cpu? string why the CPU cannot compile
---@field no_device? string why there is no current device

---@class gpuprim.Stats
---@field compiles integer
---@field disk_hits integer kernels that came from the disk cache
---@field launches integer
---@field bytes_live integer
---@field bytes_peak integer
---@field bytes_pooled integer freed, and kept for reuse

---@class gpuprim
local gp = {}

---Lists the usable GPUs, and then the CPU.
---@return gpuprim.Device[]
function gp.devices() end

---The current device, on which new buffers are made.
---@return gpuprim.Device
function gp.device() end

---Makes a device the current one.
---@param device gpuprim.DeviceName "cuda:0", "cuda" or "cpu"
---@return gpuprim.Device
function gp.use(device) end

---Waits for all queued work, and raises any async error that it found.
function gp.sync() end

---Measures the time that the current device spends on a function's work.
---Pauses to compile count too, so call the function once beforehand.
---@param fn function
---@return number seconds
function gp.time(fn) end

---Gives pooled memory back to the system.
function gp.trim() end

---Says what was found on this machine, and why no GPU is in use if none is.
---@return gpuprim.Info
function gp.info() end

---Counts compiles, launches and bytes of device memory.
---With "sorts", waits, and counts the current device's sorts by the path that each took.
---@param what? "sorts"
---@return gpuprim.Stats|table<string, integer>
function gp.stats(what) end
