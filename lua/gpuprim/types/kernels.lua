---@meta
-- Your own kernels

---@class gpuprim.ModuleOptions
---@field types? gpuprim.Type[] structs, which the source then knows by their names
---@field kernels? string[] the instances of template kernels, such as `"add<f32>"`

---@class gpuprim.LaunchOptions
---@field blocks? integer|integer[] the grid: a number, or up to three
---@field threads? integer|integer[] of each block: a number, or up to three
---@field items? integer in place of `blocks`: enough of them for this many threads
---@field shared? integer bytes of dynamic shared memory

---@class gpuprim.GlobalOptions
---@field device? string|gpuprim.Device whose instance to take; by default the current device's

---@class gpuprim.KernelInfo
---@field registers integer of each thread
---@field shared_bytes integer of each block, without dynamic shared memory
---@field local_bytes integer of each thread

---@class gpuprim
local gp = {}

---Compiles CUDA source of your own. Its kernels run only on a GPU, and each GPU has its own copy of
---its variables.
---```lua
---local mod = gp.module [[
---  __global__ void square(i32 *x, int n) {
---    const int i = blockIdx.x * blockDim.x + threadIdx.x;
---    if (i < n) x[i] *= x[i];
---  }]]
---local x = gp.buffer("i32", { 1, 2, 3 })
---mod:launch("square", { items = #x }, x, #x)
---x:totable() --> 1 4 9
---```
---@param source string
---@param options? gpuprim.ModuleOptions
---@return gpuprim.Module
function gp.module(source, options) end

---@class gpuprim.Module
local Module = {}

---Queues a kernel. A pointer takes a buffer of its item type, and Lua values convert to the other
---parameters.
---@param name string
---@param shape gpuprim.LaunchOptions
---@param ... any the kernel's arguments
function Module:launch(name, shape, ...) end

---Gives a buffer over a `__device__` or `__constant__` variable. It keeps the module alive.
---@param name string
---@param type gpuprim.Type|string that of its numbers, or `u8` for its bytes
---@param options? gpuprim.GlobalOptions
---@return gpuprim.View
function Module:global(name, type, options) end

---Tells what a kernel takes on the current GPU.
---@param name string
---@return gpuprim.KernelInfo
function Module:kernel(name) end
