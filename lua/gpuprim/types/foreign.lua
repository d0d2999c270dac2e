---@meta
-- Foreign memory

---A light userdata. Where one is taken, a pointer or array of LuaJIT's FFI serves too.
---@alias gpuprim.Pointer lightuserdata|any

---@class gpuprim.WrapOptions
---@field device? gpuprim.DeviceName where to work on it; by default, where the memory lives
---@field owner? any kept alive until the buffer is gone and the work queued on it is done

---@class gpuprim.PointerInfo
---@field kind "host"|"pinned"|"managed"|"device"
---@field device? string where it lives; nil for managed memory, which moves
---@field reachable string[] the devices that can work on it where it is

---A buffer object of OpenGL, from `gp.gl_buffer`.
---@class gpuprim.GLBuffer
local GLBuffer = {}

---Calls `fn` with a buffer over it, which is valid only until `fn` returns.
---Later drawing sees what was written.
---@param fn fun(x: gpuprim.View): ...
---@return any ... what `fn` returns
function GLBuffer:run(fn) end

---Stops sharing it, as `<close>` does. OpenGL's own buffer stays.
function GLBuffer:free() end

---@class gpuprim
local gp = {}

---Gives a buffer that borrows the memory at a pointer.
---Nothing is copied. The memory must stay valid for as long as the buffer is in use.
---```lua
---local x = gp.buffer("u8", { 1, 0, 0, 0 })
---gp.wrap(x:pointer(), "u32", 1, { owner = x }) --> 1
---```
---@param pointer gpuprim.Pointer
---@param type gpuprim.TypeName
---@param n number
---@param options? gpuprim.WrapOptions
---@return gpuprim.View
function gp.wrap(pointer, type, n, options) end

---Says where memory lives, and which devices can reach it.
---Memory that a GPU can reach need not be resident on it.
---@param pointer gpuprim.Pointer
---@return gpuprim.PointerInfo
function gp.pointer_info(pointer) end

---Gives a buffer over a DLPack tensor, flattened, and takes over the call to its deleter.
---After an error the tensor is still the caller's.
---@param pointer gpuprim.Pointer to a contiguous DLManagedTensorVersioned
---@return gpuprim.View
function gp.from_dlpack(pointer) end

---Shares a buffer object of the current OpenGL context with the current device.
---On the GPU that OpenGL runs on, nothing is copied.
---@param name integer as glGenBuffers gave it
---@param type gpuprim.TypeName
---@param n number
---@return gpuprim.GLBuffer
function gp.gl_buffer(name, type, n) end

---@class gpuprim.Methods
local methods = {}

---Gives the address of a buffer's first item, on its device.
---It does not wait: the items are there for later work on the current stream, or after gp.sync().
---@param x gpuprim.View
---@return lightuserdata
function methods.pointer(x) end

---Waits, and gives a DLManagedTensorVersioned that shares the buffer's memory.
---It outlives free and the Lua state, until its deleter is called. A view is copied, and so is
---memory that a Lua value owns.
---@param x gpuprim.View
---@return lightuserdata
function methods.dlpack(x) end
