---@meta
-- Sorting and searching

---@class gpuprim.OrderOptions: gpuprim.OutOptions
---@field descending? boolean largest first
---@field less? gpuprim.Operator whether `a` goes before `b`

---@alias gpuprim.Key string|gpuprim.View a field's name, or a key for each item

---@class gpuprim.SortOptions: gpuprim.OutOptions
---@field less? gpuprim.Operator whether `a` goes before `b`
---@field by? gpuprim.Key|gpuprim.Key[] with a list, each settles the ties of those before
---@field descending? boolean|boolean[] largest first; with a list, for each of `by`
---@field bits? integer[] with `{ lo, hi }`, only bits lo to hi - 1 of integer keys count

---@class gpuprim.ArgsortOptions: gpuprim.SortOptions, gpuprim.PositionOptions
---@class gpuprim.SearchOptions: gpuprim.OrderOptions, gpuprim.PositionOptions

---@class gpuprim.SegmentedSortOptions: gpuprim.SortOptions
---@field values? gpuprim.View these move with the keys

---@class gpuprim.TopOptions: gpuprim.OutOptions, gpuprim.PositionOptions, gpuprim.SegmentOptions
---@field smallest? boolean the least items, not the greatest
---@field by? gpuprim.Key|gpuprim.Key[] with a list, each settles the ties of those before
---@field count? gpuprim.View with `offsets`, takes the length, so that the call does not wait
---@field needed? gpuprim.View with `offsets`, takes the full length; a short `out` then gets what fits

---@class gpuprim.Methods
local methods = {}

---Sorts, and keeps equal items in order. NaN is the largest value. Structs go field by field.
---```lua
---local x = gp.buffer("i32", { 3, -4, 1 })
---x:sort()                            --> -4 1 3
---x:sort { less = "abs(a) > abs(b)" } --> -4 3 1
---```
---@param x gpuprim.View
---@param options? gpuprim.SortOptions
---@return gpuprim.View
function methods.sort(x, options) end

---Sorts keys, and moves their values with them.
---@param keys gpuprim.View
---@param values gpuprim.View
---@param options? gpuprim.SortOptions
---@return gpuprim.View keys
---@return gpuprim.View values
function methods.sort_by_key(keys, values, options) end

---The positions of the items in sorted order.
---```lua
---gp.buffer("i32", { 30, 10, 20 }):argsort() --> 2 3 1
---```
---@param x gpuprim.View
---@param options? gpuprim.ArgsortOptions
---@return gpuprim.View positions
function methods.argsort(x, options) end

---Sorts each segment. Items outside all segments are copied.
---@param x gpuprim.View
---@param offsets gpuprim.Offsets how many items lie before each segment, then the end; or one length
---@param options? gpuprim.SegmentedSortOptions
---@return gpuprim.View keys
---@return gpuprim.View? values
function methods.segmented_sort(x, offsets, options) end

---Up to `k` of the greatest items, best first. Ties go to the earlier.
---```lua
---gp.buffer("i32", { 5, 9, 2, 7 }):topk(2) --> 9 7, 2 4
---```
---@param x gpuprim.View
---@param k integer
---@param options? gpuprim.TopOptions
---@return gpuprim.View items
---@return gpuprim.View positions
---@return gpuprim.View? offsets with the option `offsets`, those of each segment's results
function methods.topk(x, k, options) end

---Merges two sorted inputs. Of equal items, those of `a` go first.
---@param a gpuprim.View
---@param b gpuprim.View
---@param options? gpuprim.OrderOptions
---@return gpuprim.View
function methods.merge(a, b, options) end

---Merges two sorted lists of keys, and their values with them.
---@param a_keys gpuprim.View
---@param a_values gpuprim.View
---@param b_keys gpuprim.View
---@param b_values gpuprim.View
---@param options? gpuprim.OrderOptions
---@return gpuprim.View keys
---@return gpuprim.View values
function methods.merge_by_key(a_keys, a_values, b_keys, b_values, options) end

---The position at which each needle would go, before any equal items.
---```lua
---gp.buffer("i32", { 10, 20, 20, 30 }):lower_bound { 20, 99 } --> 2 5
---```
---@param sorted gpuprim.View
---@param needles gpuprim.List
---@param options? gpuprim.SearchOptions
---@return gpuprim.View positions
function methods.lower_bound(sorted, needles, options) end

---The position at which each needle would go, after any equal items.
---@param sorted gpuprim.View
---@param needles gpuprim.List
---@param options? gpuprim.SearchOptions
---@return gpuprim.View positions
function methods.upper_bound(sorted, needles, options) end
