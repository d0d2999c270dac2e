---@meta
-- Buffers

---A buffer, or a view that computes its items. `#x` is its length, and `x[i]` counts from 1.
---Lua's arithmetic and bit operators work item by item, and give a new buffer.
---@class gpuprim.View: gpuprim.Methods
---@field type gpuprim.Type
---@field device gpuprim.Device
---@field [integer] any
---@operator len: integer
---@operator add(any): gpuprim.View
---@operator sub(any): gpuprim.View
---@operator mul(any): gpuprim.View
---@operator div(any): gpuprim.View
---@operator idiv(any): gpuprim.View
---@operator mod(any): gpuprim.View
---@operator pow(any): gpuprim.View
---@operator band(any): gpuprim.View
---@operator bor(any): gpuprim.View
---@operator bxor(any): gpuprim.View
---@operator shl(any): gpuprim.View
---@operator shr(any): gpuprim.View
---@operator unm: gpuprim.View
---@operator bnot: gpuprim.View

---@alias gpuprim.List gpuprim.View|any[]

---@class gpuprim.DeviceOptions
---@field device? gpuprim.DeviceName where the result lives

---@class gpuprim.OutOptions
---@field out? gpuprim.View|gpuprim.View[] where to write the result; a list for several

---@class gpuprim.TypeOptions
---@field type? gpuprim.TypeName the type of the result

---@class gpuprim.CopyOptions: gpuprim.OutOptions, gpuprim.TypeOptions, gpuprim.DeviceOptions

---@class gpuprim.LoadOptions: gpuprim.DeviceOptions
---@field name? string which array of a .npz archive; it may be left out if there is one
---@field fields? (string|table)[] those of a record to keep: `{ "id", { "long", as = "lon" } }`
---@field first? integer the first item to read
---@field last? integer the last; both are cut to the length

---@class gpuprim.SaveOptions
---@field shape? integer[] NumPy's, such as `{ height, width }`

---@class gpuprim.PlotOptions
---@field width? integer of a grid, to draw it as a picture

---@class gpuprim.FileInfo
---@field type gpuprim.Type? nil if gpuprim has none for the items
---@field problem string? why not
---@field length integer
---@field shape integer[] NumPy's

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

---Reads a NumPy .npy file, or an array of a .npz archive. It is flattened in C's order.
---@param path string
---@param options? gpuprim.LoadOptions
---@return gpuprim.View
function gp.load(path, options) end

---Describes a .npy file without reading its items; for an archive, each array by name.
---@param path string
---@return gpuprim.FileInfo|table<string, gpuprim.FileInfo>
function gp.file_info(path) end

---Writes a NumPy .npy file. If that fails, a file that was there stays as it was.
---```lua
---gp.range(1, 3):save "three.npy"
---gp.load "three.npy" --> 1 2 3
---```
---@param x gpuprim.View
---@param path string
---@param options? gpuprim.SaveOptions
function methods.save(x, path, options) end

---Draws a histogram of the items as text, in at most 20 bins with round bounds.
---With `width`, it draws a grid in shades instead.
---```lua
---print(gp.random("f32", 1e5):map("x * x"):plot())
---```
---@param x gpuprim.View
---@param options? gpuprim.PlotOptions
---@return string
function methods.plot(x, options) end
