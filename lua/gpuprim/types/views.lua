---@meta
-- Views

---A name such as "max", C++ source, `{ source, helper..., parameter = value... }`, or (in Lua 5.4
---and 5.5) a plain Lua function: `function(a, b)` where two items meet, `function(x, position)` on one
---item, and `function(position)` for `each`. It is translated to device code, and gives what Lua would.
---@alias gpuprim.Operator string|table|function

---@class gpuprim.BaseOptions
---@field base? 0|1 what positions count from; 1 by default

---@class gpuprim.PositionOptions: gpuprim.BaseOptions
---@field type? gpuprim.TypeName the type of the positions; i64 by default

---@class gpuprim.StencilOptions: gpuprim.TypeOptions
---@field width? integer the first size that is left out takes the rest of the items
---@field height? integer
---@field depth? integer
---@field edge? "clamp"|"wrap"|any what lies outside: the nearest cell, the far side's, or this value

---@class gpuprim
local gp = {}

---@class gpuprim.Methods
local methods = {}

---A view of `first + k * step`, up to and including `last`. Its type is i64 by default.
---```lua
---gp.range(1, 9, 4)                     --> 1 5 9
---gp.range(0, 1, 0.5, { type = "f32" }) --> 0 0.5 1
---```
---@param first number
---@param last number
---@param step? number 1 by default
---@param options? gpuprim.TypeOptions
---@return gpuprim.View
function gp.range(first, last, step, options) end

---A view of `n` evenly spaced items, with both ends exact. Its type is f64 by default.
---```lua
---gp.linspace(0, 1, 5) --> 0 0.25 0.5 0.75 1
---```
---@param first number
---@param last number
---@param n integer
---@param options? gpuprim.TypeOptions
---@return gpuprim.View
function gp.linspace(first, last, n, options) end

---A view of one value, `n` times.
---@param type gpuprim.TypeName
---@param value any
---@param n integer
---@return gpuprim.View
function gp.constant(type, value, n) end

---A view of uniform random numbers: over a whole integer type, or over [0, 1).
---An item depends on the seed and its position alone, on every device.
---@param type gpuprim.TypeName
---@param n integer
---@param seed? integer 0 by default
---@return gpuprim.View
function gp.random(type, n, seed) end

---A view of normal random floats, of mean 0 and deviation 1. Devices may differ in the last bits.
---@param type gpuprim.TypeName
---@param n integer
---@param seed? integer 0 by default
---@return gpuprim.View
function gp.random_normal(type, n, seed) end

---A view of the positions 1 to `n` in random order.
---```lua
---gp.shuffle(4, 42):sort() --> 1 2 3 4
---```
---@param n integer
---@param seed? integer 0 by default
---@param options? gpuprim.PositionOptions
---@return gpuprim.View
function gp.shuffle(n, seed, options) end

---An `out` that drops what is written to it.
---@param type gpuprim.TypeName
---@param n integer
---@return gpuprim.View
function gp.discard(type, n) end

---A view of one part after another. Each part keeps its own count.
---```lua
---gp.concat { gp.range(1, 2), gp.range(8, 9) } --> 1 2 8 9
---```
---@param parts gpuprim.View[]
---@return gpuprim.View
function gp.concat(parts) end

---A view of columns as structs. It can be written if they can.
---```lua
---gp.zip { p = gp.range(1, 3), q = gp.range(4, 6) }:map("x.p * x.q", "i64") --> 4 10 18
---```
---@param columns table<string, gpuprim.View|gpuprim.View[]> by field; a list for an array field
---@param struct? gpuprim.Type without it, fields go by alphabet
---@return gpuprim.View
function gp.zip(columns, struct) end

---A view of `op` of each item, computed inside the kernel that reads it.
---```lua
---gp.range(1, 3):map "x * x"           --> 1 4 9
---gp.range(1, 2):map("x / 4.0", "f32") --> 0.25 0.5
---gp.map({ p = gp.range(1, 2), v = gp.range(5, 6) }, "p + 10 * v") --> 51 62
---```
---@param x gpuprim.View|table<string, gpuprim.View> or several inputs, which `op` knows by name
---@param op gpuprim.Operator source sees the item `x` and its offset `i`
---@param type? gpuprim.TypeName of the results; that of `x`, or the inputs' common one
---@return gpuprim.View
function methods.map(x, op, type) end

---A view of `op` of each cell of a grid, whose x runs fastest.
---```lua
---gp.range(1, 4):stencil("at(1) - at(-1)", { edge = "wrap" }) --> -2 2 2 -2
---```
---@param x gpuprim.View
---@param op gpuprim.Operator source sees `x`, `i`, `at(dx, dy, dz)`, `ix`, `iy`, `iz` and the sizes
---@param options? gpuprim.StencilOptions
---@return gpuprim.View
function methods.stencil(x, op, options) end

---A view of a grid whose rows are the columns of `x`. It can be written if `x` can.
---```lua
---gp.range(1, 6):transpose(3) --> 1 4 2 5 3 6
---```
---@param x gpuprim.View
---@param width integer of `x`
---@return gpuprim.View
function methods.transpose(x, width) end

---An `out` that takes items of `type`, and stores `op` of them in `x`.
---@param x gpuprim.View
---@param op gpuprim.Operator
---@param type? gpuprim.TypeName
---@return gpuprim.View
function methods.onwrite(x, op, type) end

---A view of one field of each struct.
---@param x gpuprim.View
---@param name string
---@param element? integer which element of an array field
---@return gpuprim.View
function methods.field(x, name, element) end

---A view of the items, last first.
---@param x gpuprim.View
---@return gpuprim.View
function methods.reverse(x) end

---Items `i` to `j`, sharing the memory of `x`. Negative positions count from the end.
---```lua
---gp.range(1, 5):slice(2, -2) --> 2 3 4
---```
---@param x gpuprim.View
---@param i integer
---@param j? integer the last item by default
---@return gpuprim.View
function methods.slice(x, i, j) end

---The bytes of a buffer as items of another type, sharing its memory. `copy` converts values.
---```lua
---gp.buffer("f32", { 1 }):reinterpret "u32" --> 1065353216
---```
---@param x gpuprim.View a buffer or a slice of one
---@param type gpuprim.TypeName
---@return gpuprim.View
function methods.reinterpret(x, type) end

---A view of the items at `positions`. As an `out`, it scatters.
---```lua
---gp.buffer("i32", { 10, 20, 30 }):gather { 3, 1, 1 } --> 30 10 10
---```
---@param x gpuprim.View
---@param positions gpuprim.List
---@param options? gpuprim.BaseOptions
---@return gpuprim.View
function methods.gather(x, positions, options) end

---The same items, read and written with a GPU cache policy.
---@param x gpuprim.View
---@param policy "stream"|"keep"|"readonly"
---@return gpuprim.View
function methods.hint(x, policy) end

---A view of the first `count[1]` items, with the count read on the device when the work runs.
---@param x gpuprim.View
---@param count gpuprim.View a one-item integer buffer
---@return gpuprim.View
function methods.first(x, count) end
