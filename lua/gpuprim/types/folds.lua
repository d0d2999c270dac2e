---@meta
-- Reductions and scans

---@class gpuprim.FoldOptions: gpuprim.OutOptions
---@field init? any applied once, on the left; a value, or a one-item buffer
---@field type? gpuprim.TypeName the type to compute in
---@field exact? boolean of a sum of floats: round only once, so that all devices agree

---@alias gpuprim.Offsets gpuprim.List|integer

---@class gpuprim.SegmentOptions
---@field offsets? gpuprim.Offsets gives a buffer, with a result for each segment

---@class gpuprim.TotalOptions: gpuprim.FoldOptions, gpuprim.SegmentOptions
---@class gpuprim.StatisticOptions: gpuprim.OutOptions, gpuprim.SegmentOptions

---@class gpuprim.VarianceOptions: gpuprim.StatisticOptions
---@field ddof? number taken off the count that divides; 0 by default, and 1 for a sample

---@class gpuprim.FindOptions: gpuprim.BaseOptions
---@field out? gpuprim.View[] `{ position, item }`, so that the call does not wait

---@class gpuprim.ExtremeOptions: gpuprim.FindOptions, gpuprim.SegmentOptions
---@field type? gpuprim.TypeName of a buffer of positions, and signed; i64 by default
---@field by? gpuprim.Key|gpuprim.Key[] with a list, each settles the ties of those before
---@field less? gpuprim.Operator whether `a` goes before `b`

---@class gpuprim.ScanOptions: gpuprim.FoldOptions
---@field exclusive? boolean leave each item out of its own result; needs `init`, except to add or multiply

---@class gpuprim.KeyedScanOptions: gpuprim.ScanOptions, gpuprim.EqualOptions
---@class gpuprim.KeyedFoldOptions: gpuprim.FoldOptions, gpuprim.RunOptions
---@class gpuprim.DifferenceOptions: gpuprim.OutOptions, gpuprim.TypeOptions

---@class gpuprim.HistogramOptions: gpuprim.OutOptions
---@field bins? integer how many, of equal width
---@field range? number[] `{ lo, hi }`, with hi left out; by default all finite items
---@field edges? gpuprim.List in place of `bins` and `range`
---@field weights? gpuprim.List one for each item, to add up in place of counting

---@class gpuprim.Methods
local methods = {}

---Combines all items with an associative operator. With no items it gives `init`, else 0 for
---"sum" and 1 for "product", else nil. With a one-item `out` it does not wait.
---```lua
---gp.buffer("i32", { 3, 1, 4 }):reduce "max(a, b)" --> 4
---```
---@param x gpuprim.View
---@param op? gpuprim.Operator source sees `a` and the later `b`; "sum" by default
---@param options? gpuprim.FoldOptions
---@return any
function methods.reduce(x, op, options) end

---Adds the items up. Integers add in 64 bits.
---@param x gpuprim.View
---@param options? gpuprim.TotalOptions
---@return any
function methods.sum(x, options) end

---The least item, or nil if there is none. NaN wins.
---@param x gpuprim.View
---@param options? gpuprim.TotalOptions
---@return any
function methods.min(x, options) end

---The greatest item, or nil if there is none. NaN wins.
---@param x gpuprim.View
---@param options? gpuprim.TotalOptions
---@return any
function methods.max(x, options) end

---Counts the items that pass a test.
---```lua
---gp.range(1, 100):count "x % 7 == 0" --> 14
---```
---@param x gpuprim.View
---@param predicate? gpuprim.Operator not zero, by default
---@param options? gpuprim.TotalOptions
---@return any
function methods.count(x, predicate, options) end

---The sum of the products of two inputs, in one pass.
---```lua
---gp.range(1, 3):dot(gp.range(4, 6)) --> 32
---```
---@param x gpuprim.View
---@param y gpuprim.View
---@param options? gpuprim.TotalOptions
---@return any
function methods.dot(x, y, options) end

---The mean, in f64. With no items it is NaN.
---```lua
---gp.range(1, 4):mean()               --> 2.5
---gp.range(1, 4):mean { offsets = 2 } --> 1.5 3.5
---```
---@param x gpuprim.View
---@param options? gpuprim.StatisticOptions
---@return any
function methods.mean(x, options) end

---The mean squared deviation from the mean, in f64.
---@param x gpuprim.View
---@param options? gpuprim.VarianceOptions
---@return any
function methods.variance(x, options) end

---The value that lies a share `q` of the way through the sorted items, by NumPy's linear rule.
---```lua
---gp.range(1, 4):quantile(0.5)        --> 2.5
---gp.range(1, 5):quantile { 0, 0.75 } --> 1 4
---```
---@param x gpuprim.View
---@param q number|gpuprim.List from 0 to 1; a list gives a buffer
---@param options? gpuprim.StatisticOptions
---@return any
function methods.quantile(x, q, options) end

---Finds the first least item.
---@param x gpuprim.View
---@param options? gpuprim.ExtremeOptions
---@return any position nil if there is no item
---@return any item
function methods.argmin(x, options) end

---Finds the first greatest item.
---@param x gpuprim.View
---@param options? gpuprim.ExtremeOptions
---@return any position nil if there is no item
---@return any item
function methods.argmax(x, options) end

---Finds the first item that passes a test, or gives nil.
---```lua
---gp.range(10, 20):find "x % 7 == 0" --> 5, 14
---```
---@param x gpuprim.View
---@param predicate? gpuprim.Operator not zero, by default
---@param options? gpuprim.FindOptions
---@return any position
---@return any item
function methods.find(x, predicate, options) end

---Running results of an associative operator.
---```lua
---gp.buffer("i32", { 3, 1, 4 }):scan()                    --> 3 4 8
---gp.buffer("i32", { 3, 1, 4 }):scan { exclusive = true } --> 0 3 4
---```
---@param x gpuprim.View
---@param op? gpuprim.Operator source sees `a` and the later `b`; "sum" by default
---@param options? gpuprim.ScanOptions
---@return gpuprim.View
function methods.scan(x, op, options) end

---Combines the values of each run of equal keys. Sort first to bring equal keys together.
---```lua
---gp.buffer("i32", { 7, 7, 9 }):reduce_by_key(gp.range(1, 3)) --> 7 9, 3 3
---```
---@param keys gpuprim.View
---@param values gpuprim.View
---@param op? gpuprim.Operator "sum" by default
---@param options? gpuprim.KeyedFoldOptions
---@return gpuprim.View keys
---@return gpuprim.View totals
function methods.reduce_by_key(keys, values, op, options) end

---Running results that start anew with each run of equal keys.
---@param keys gpuprim.View
---@param values gpuprim.View
---@param op? gpuprim.Operator "sum" by default
---@param options? gpuprim.KeyedScanOptions
---@return gpuprim.View
function methods.scan_by_key(keys, values, op, options) end

---Combines the items of each segment.
---```lua
---gp.range(1, 5):segmented_reduce { 0, 2, 2, 5 } --> 3 0 12
---```
---@param x gpuprim.View
---@param offsets gpuprim.Offsets how many items lie before each segment, then the end; or one length
---@param op? gpuprim.Operator "sum" by default
---@param options? gpuprim.FoldOptions
---@return gpuprim.View
function methods.segmented_reduce(x, offsets, op, options) end

---Running results within each segment. Items outside all segments are copied.
---@param x gpuprim.View
---@param offsets gpuprim.Offsets how many items lie before each segment, then the end; or one length
---@param op? gpuprim.Operator "sum" by default
---@param options? gpuprim.ScanOptions
---@return gpuprim.View
function methods.segmented_scan(x, offsets, op, options) end

---The first item, then `op` of each pair of neighbours.
---@param x gpuprim.View
---@param op? gpuprim.Operator "b - a" by default
---@param options? gpuprim.DifferenceOptions
---@return gpuprim.View
function methods.adjacent_difference(x, op, options) end

---Counts the items in each bin. Bins are half open; NaN and outliers are dropped.
---```lua
---gp.range(0, 9):histogram { bins = 3, range = { 0, 12 } } --> 4 4 2
---```
---@param x gpuprim.View
---@param options gpuprim.HistogramOptions
---@return gpuprim.View counts
function methods.histogram(x, options) end

---Runs statements once for each offset `i` below `n`, in any order. They may write parameters.
---Over a grid, source also sees `ix`, `iy`, `iz` and the sizes.
---```lua
---local y = gp.buffer("i32", 3)
---gp.each(#y, { "y[i] = 10 * i", y = y })
---y:totable() --> 0 10 20
---```
---@param n integer|gpuprim.View|table a number, what has that length, or `{ width, height, depth }`
---@param op gpuprim.Operator
function methods.each(n, op) end
