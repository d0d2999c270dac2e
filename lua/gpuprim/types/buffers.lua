---@meta
-- Buffers

---A buffer, or a view that computes its items. `#x` is its length, and `x[i]` counts from 1.
---@class gpuprim.View: gpuprim.Methods
---@field type gpuprim.Type
---@field device gpuprim.Device
---@field [integer] any
---@operator len: integer

---@alias gpuprim.List gpuprim.View|any[]

---@class gpuprim.DeviceOptions
---@field device? gpuprim.DeviceName where the result lives

---@class gpuprim.OutOptions
---@field out? gpuprim.View|gpuprim.View[] where to write the result; a list for several

---@class gpuprim.TypeOptions
---@field type? gpuprim.TypeName the type of the result

---@class gpuprim.CopyOptions: gpuprim.OutOptions, gpuprim.TypeOptions, gpuprim.DeviceOptions

---@class gpuprim
local gp = {}

---What is both a function of the module and a method of buffers and views.
---@class gpuprim.Methods
local methods = {}

---Makes a buffer of zeros, of values or of raw bytes.
---```lua
---gp.buffer("i32", { 3, 1, 2 }) --> 3 1 2
---gp.buffer("u8", "abc")        --> 97 98 99
---gp.buffer("f32", 2)           --> 0 0
---```
---@param type gpuprim.TypeName
---@param items integer|any[]|string a length, a list of values, or bytes
---@param options? gpuprim.DeviceOptions
---@return gpuprim.View
function gp.buffer(type, items, options) end

---Makes a buffer whose items are not initialised.
---@param type gpuprim.TypeName
---@param n integer
---@param options? gpuprim.DeviceOptions
---@return gpuprim.View
function gp.empty(type, n, options) end

---Reads the items into a Lua array.
---@param x gpuprim.View
---@return any[]
function methods.totable(x) end

---Reads the items as raw bytes.
---@param x gpuprim.View
---@return string
function methods.bytes(x) end

---Overwrites every item, from a list or from bytes.
---@param x gpuprim.View
---@param items any[]|string as many as `x` has
---@return gpuprim.View x
function methods.set(x, items) end

---Sets every item to one value.
---@param x gpuprim.View
---@param value any
---@return gpuprim.View x
function methods.fill(x, value) end

---Copies, converts, moves to another device, or evaluates a view.
---```lua
---gp.buffer("f32", { 1.9, 300 }):copy { type = "u8" } --> 1 255
---```
---@param x gpuprim.View
---@param options? gpuprim.CopyOptions
---@return gpuprim.View
function methods.copy(x, options) end

---Frees a buffer's memory now, without waiting for the collector. Later use is an error.
---@param x gpuprim.View
function methods.free(x) end

---Reads a NumPy .npy file. An array of several dimensions is flattened.
---@param path string
---@param options? gpuprim.DeviceOptions
---@return gpuprim.View
function gp.load(path, options) end

---Writes a NumPy .npy file. If that fails, a file that was there stays as it was.
---```lua
---gp.range(1, 3):save "three.npy"
---gp.load "three.npy" --> 1 2 3
---```
---@param x gpuprim.View
---@param path string
function methods.save(x, path) end

---Draws a histogram of the items as text, in at most 20 bins with round bounds.
---```lua
---print(gp.random("f32", 1e5):map("x * x"):plot())
---```
---@param x gpuprim.View
---@return string
function methods.plot(x) end
