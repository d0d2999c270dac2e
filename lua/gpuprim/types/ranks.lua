---@meta
-- Several processes

---What `require "gpuprim.mpi"` gives.
---@class gpuprim.MPI
local mpi = {}

---All the ranks of the job. It starts MPI if the host has not, and then also ends it.
---@return gpuprim.World
function mpi.world() end

---The ranks of an engine's communicator. All of them must call it.
---@param handle integer as `MPI_Comm_c2f` gives it
---@return gpuprim.World
function mpi.wrap(handle) end

---MPI's ranks, whose buffers are one array in rank order. Every rank makes the same calls, in the
---same order.
---@class gpuprim.World
---@field rank integer this one's, from 0
---@field size integer how many there are
local World = {}

---The GPU that this rank should `gp.use`, or else the CPU.
---@return gpuprim.Device
function World:device() end

---The whole array's total, on every rank.
---@param x gpuprim.View
---@param op? gpuprim.Operator
---@param options? gpuprim.FoldOptions
---@return any total
function World:reduce(x, op, options) end

---The whole array's sum, on every rank.
---@param x gpuprim.View
---@param options? gpuprim.TotalOptions
---@return any total
function World:sum(x, options) end

---The whole array's least item, on every rank.
---@param x gpuprim.View
---@param options? gpuprim.TotalOptions
---@return any item
function World:min(x, options) end

---The whole array's greatest item, on every rank.
---@param x gpuprim.View
---@param options? gpuprim.TotalOptions
---@return any item
function World:max(x, options) end

---How many items of the whole array pass a test, on every rank.
---@param x gpuprim.View
---@param test? gpuprim.Operator
---@param options? gpuprim.TotalOptions
---@return any count
function World:count(x, test, options) end

---The whole array's histogram, on every rank.
---@param x gpuprim.View
---@param options gpuprim.HistogramOptions
---@return gpuprim.View counts
function World:histogram(x, options) end

---This rank's part of the whole array's scan.
---@param x gpuprim.View
---@param op? gpuprim.Operator
---@param options? gpuprim.ScanOptions
---@return gpuprim.View
function World:scan(x, op, options) end

---This rank's part of the sorted whole: as many items as it gave.
---@param x gpuprim.View
---@param options? gpuprim.SortOptions
---@return gpuprim.View
function World:sort(x, options) end

---Sorts the keys of all ranks, and moves their values with them.
---@param keys gpuprim.View
---@param values gpuprim.View
---@param options? gpuprim.SortOptions
---@return gpuprim.View keys
---@return gpuprim.View values
function World:sort_by_key(keys, values, options) end

---The first item of each run that starts on this rank.
---@param x gpuprim.View
---@param options? gpuprim.RunOptions
---@return gpuprim.View
function World:unique(x, options) end

---The key and the total of each run that starts on this rank.
---@param keys gpuprim.View
---@param values gpuprim.View
---@param op? gpuprim.Operator
---@param options? gpuprim.KeyedFoldOptions
---@return gpuprim.View keys
---@return gpuprim.View totals
function World:reduce_by_key(keys, values, op, options) end

---Sends each item to a rank, and gives those sent here, by sender and then in order.
---@param x gpuprim.View
---@param ranks gpuprim.List one for each item
---@return gpuprim.View
function World:exchange(x, ranks) end

---The whole array on one rank, and nil on the others.
---@param x gpuprim.View
---@param root? integer that rank; 0 by default
---@return gpuprim.View?
function World:gather(x, root) end

---The whole array, on every rank.
---@param x gpuprim.View
---@return gpuprim.View
function World:allgather(x) end

---Waits until all ranks are here, and their work is done.
function World:barrier() end
