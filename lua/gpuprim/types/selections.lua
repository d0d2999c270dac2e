---@meta
-- Selecting

---@class gpuprim.SelectOptions: gpuprim.OutOptions
---@field count? gpuprim.View|gpuprim.View[] a one-item integer buffer that takes the length, so that the call does not wait
---@field needed? gpuprim.View|gpuprim.View[] takes the full length; an `out` that is too short then gets what fits

---@class gpuprim.EqualOptions
---@field equal? gpuprim.Operator whether neighbours `a` and `b` belong to one run

---@class gpuprim.RunOptions: gpuprim.SelectOptions, gpuprim.EqualOptions
---@class gpuprim.RunOffsetsOptions: gpuprim.RunOptions, gpuprim.TypeOptions

---@class gpuprim.Methods
local methods = {}

---The items that pass a test, in order.
---```lua
---gp.range(1, 6):select { "x > limit", limit = 4 } --> 5 6
---```
---@param x gpuprim.View
---@param test gpuprim.Operator|gpuprim.List a predicate, or a flag for each item
---@param options? gpuprim.SelectOptions
---@return gpuprim.View
function methods.select(x, test, options) end

---Splits the items into those that pass and the rest; with two tests, into three parts.
---```lua
---gp.range(1, 5):partition "x % 2 == 0" --> 2 4, 1 3 5
---```
---@param x gpuprim.View
---@param first gpuprim.Operator|gpuprim.List a predicate, or a flag for each item
---@param second? gpuprim.Operator|gpuprim.List for the items that fail the first
---@param options? gpuprim.SelectOptions
---@return gpuprim.View
---@return gpuprim.View
---@return gpuprim.View?
function methods.partition(x, first, second, options) end

---The first of each run of equal neighbours. Sort first to get each value once.
---```lua
---gp.buffer("i32", { 3, 3, 1, 3 }):unique() --> 3 1 3
---```
---@param x gpuprim.View
---@param options? gpuprim.RunOptions
---@return gpuprim.View
function methods.unique(x, options) end

---The first key and value of each run of equal keys.
---@param keys gpuprim.View
---@param values gpuprim.View
---@param options? gpuprim.RunOptions
---@return gpuprim.View keys
---@return gpuprim.View values
function methods.unique_by_key(keys, values, options) end

---The first item and the length of each run of equal neighbours.
---```lua
---gp.buffer("i32", { 7, 7, 9 }):run_lengths() --> 7 9, 2 1
---```
---@param x gpuprim.View
---@param options? gpuprim.RunOptions
---@return gpuprim.View items
---@return gpuprim.View counts
function methods.run_lengths(x, options) end

---The offsets of the runs of equal neighbours, for the calls that take segments.
---```lua
---gp.buffer("i32", { 7, 7, 9 }):run_offsets() --> 0 2 3
---```
---@param keys gpuprim.View
---@param options? gpuprim.RunOffsetsOptions
---@return gpuprim.View
function methods.run_offsets(keys, options) end
