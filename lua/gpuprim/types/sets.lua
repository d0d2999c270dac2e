---@meta
-- Expansions, joins and sets

---@class gpuprim.ExpandOptions: gpuprim.SelectOptions, gpuprim.PositionOptions
---@field ranks? boolean also give each item's place among the repeats of its position

---@class gpuprim.SetOptions: gpuprim.SelectOptions, gpuprim.OrderOptions
---@class gpuprim.JoinOptions: gpuprim.SetOptions, gpuprim.PositionOptions

---@class gpuprim.Methods
local methods = {}

---Each position, as often as its count. Gather at those to repeat items.
---```lua
---gp.expand({ 2, 0, 1 }, { ranks = true }) --> 1 1 3, 1 2 1
---```
---@param counts gpuprim.List
---@param options? gpuprim.ExpandOptions
---@return gpuprim.View positions
---@return gpuprim.View? ranks
function methods.expand(counts, options) end

---All that the statements pass to `emit`, in order. They may run twice for an item.
---```lua
---gp.range(1, 3):flat_map "if (x != 2) { emit(x); emit(-x); }" --> 1 -1 3 -3
---```
---@param x gpuprim.View
---@param op gpuprim.Operator source sees `x`, `i` and `emit`; a function gets `item, position, emit`
---@param type? gpuprim.TypeName of the results; that of `out` or of `x` by default
---@param options? gpuprim.SelectOptions
---@return gpuprim.View
function methods.flat_map(x, op, type, options) end

---The positions in `a` and in `sorted` of every equal pair, in order.
---```lua
---gp.inner_join(gp.buffer("i32", { 9, 5, 7 }), gp.buffer("i32", { 7, 9, 9 })) --> 1 1 3, 2 3 1
---```
---@param a gpuprim.View
---@param sorted gpuprim.View
---@param options? gpuprim.JoinOptions
---@return gpuprim.View left
---@return gpuprim.View right
function methods.inner_join(a, sorted, options) end

---Whether each needle is among the items.
---```lua
---gp.range(1, 5):contains { 3, 9 } --> true false
---```
---@param sorted gpuprim.View
---@param needles gpuprim.List
---@param options? gpuprim.OrderOptions
---@return gpuprim.View
function methods.contains(sorted, needles, options) end

---The items of either input, each as often as the one that has it more.
---```lua
---gp.buffer("i32", { 1, 2, 2 }):union(gp.buffer("i32", { 2, 3 })) --> 1 2 2 3
---```
---@param a gpuprim.View sorted, as is `b`
---@param b gpuprim.View
---@param options? gpuprim.SetOptions
---@return gpuprim.View
function methods.union(a, b, options) end

---The items of `a` that are matched by one of `b`.
---```lua
---gp.buffer("i32", { 1, 2, 2 }):intersection(gp.buffer("i32", { 2, 3 })) --> 2
---```
---@param a gpuprim.View sorted, as is `b`
---@param b gpuprim.View
---@param options? gpuprim.SetOptions
---@return gpuprim.View
function methods.intersection(a, b, options) end

---The items of `a` that are left once each of `b` has taken away one.
---```lua
---gp.buffer("i32", { 1, 2, 2 }):difference(gp.buffer("i32", { 2, 3 })) --> 1 2
---```
---@param a gpuprim.View sorted, as is `b`
---@param b gpuprim.View
---@param options? gpuprim.SetOptions
---@return gpuprim.View
function methods.difference(a, b, options) end

---The items of either input that the other does not match.
---```lua
---gp.buffer("i32", { 1, 2, 2 }):symmetric_difference(gp.buffer("i32", { 2, 3 })) --> 1 2 3
---```
---@param a gpuprim.View sorted, as is `b`
---@param b gpuprim.View
---@param options? gpuprim.SetOptions
---@return gpuprim.View
function methods.symmetric_difference(a, b, options) end
