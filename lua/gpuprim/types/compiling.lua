---@meta
-- Settings and compiling

---@class gpuprim.Settings
---@field cache_dir? string|false where compiled kernels are kept; false for nowhere
---@field cache_bytes? integer how much is kept there; 1 GiB by default
---@field compile? boolean if false, a kernel that is not at hand is an error
---@field bundles? (string|{ bytes: string })[] that `precompile` or `capture` wrote
---@field threads? integer of the CPU device, and how many kernels compile at once
---@field memory_limit? integer|false on live bytes, over all devices
---@field auto_collect? boolean run Lua's collector as device memory grows

---@class gpuprim.PrecompileOptions
---@field targets? string[] such as "sm_80", "cpu" and "cpu-windows"; by default, this device
---@field dir? string a folder to write them to, as a bundle
---@field file? string a file to write them to, as a bundle
---@field progress? fun(kernel: gpuprim.Kernel) told of each kernel as the work goes on

---@class gpuprim.Kernel
---@field name string
---@field target string
---@field source string
---@field registers integer
---@field shared_bytes integer
---@field local_bytes integer
---@field threads integer in a block; 0 on the CPU, and for a module's kernel
---@field tile_items integer the most that a block or task takes at a time; 0 for a module's kernel

---@class gpuprim.CaptureOptions
---@field targets? string[] as for `precompile`

---A bundle that is being gathered, from `gp.capture`.
---@class gpuprim.Capture
local Capture = {}

---Waits for the kernels, and writes the bundle. So do `<close>` and the end of the Lua state.
---@return gpuprim.Kernel[]
function Capture:finish() end

---@class gpuprim
local gp = {}

---Changes the given settings, and returns them all.
---@param settings? gpuprim.Settings
---@return gpuprim.Settings
function gp.configure(settings) end

---Runs a function, and compiles every kernel that its calls could need at any length.
---It needs no GPU.
---@param fn function
---@param options? gpuprim.PrecompileOptions
---@return gpuprim.Kernel[]
function gp.precompile(fn, options) end

---Gathers the kernels of every call from now on, for a bundle in one file.
---@param file string
---@param options? gpuprim.CaptureOptions
---@return gpuprim.Capture
function gp.capture(file, options) end
