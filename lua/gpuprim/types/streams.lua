---@meta
-- Streams and graphs

---@class gpuprim.StreamOptions
---@field device? string|gpuprim.Device by default the current one

---@class gpuprim.RecordOptions
---@field background? boolean return without compiling; the graph's `ready` says when it has

---@class gpuprim.LoopOptions
---@field max? integer more turns than this are an error; 2^24 by default

---@class gpuprim
local gp = {}

---A queue of work that can run beside others. Uses of one buffer from two streams are ordered.
---```lua
---local s, x = gp.stream(), gp.buffer("i32", { 3, 1, 2 })
---s:run(function() x:sort { out = x } end)
---x --> 1 2 3
---```
---@param handle? lightuserdata an engine's own `CUstream`
---@param options? gpuprim.StreamOptions
---@return gpuprim.Stream
---@overload fun(options: gpuprim.StreamOptions): gpuprim.Stream
function gp.stream(handle, options) end

---A graph of the calls that `fn` makes, which have not yet run. Lua's values are frozen, so what
---changes between launches goes in a buffer. A call that would wait is an error inside.
---```lua
---local x = gp.buffer("i32", { 3, 1, 2 })
---local g = gp.record(function() x:scan { out = x } end)
---g:launch()
---x --> 3 4 6
---```
---@param fn fun()
---@param options? gpuprim.RecordOptions
---@return gpuprim.Graph
function gp.record(fn, options) end

---Calls `fn` once, and replays its calls while `flag` is not zero. The flag is tested first.
---Inside `record` the loop is a part of the graph; outside, the call waits for it.
---@param flag gpuprim.View one number or bool
---@param fn fun()
---@param options? gpuprim.LoopOptions
function gp.loop(flag, fn, options) end

---@class gpuprim.Methods
local methods = {}

---@class gpuprim.FetchOptions
---@field out? gpuprim.View a buffer on the CPU to read into, in place of a new table

---Starts to read the items, and does not wait for them.
---@param x gpuprim.View
---@param options? gpuprim.FetchOptions
---@return gpuprim.Fetch
function methods.fetch(x, options) end

---A queue of work on one device, from `gp.stream`.
---@class gpuprim.Stream
---@field device gpuprim.Device
local Stream = {}

---Sends the calls that `fn` makes to this stream. Its device is current meanwhile.
---@param fn fun(): ...
---@return any ... what `fn` returns
function Stream:run(fn) end

---Waits for this stream's work.
function Stream:sync() end

---Whether this stream's work is done. It does not wait.
---@return boolean
function Stream:done() end

---Recorded calls, from `gp.record`.
---@class gpuprim.Graph
local Graph = {}

---Queues the graph on the current stream, like any call. It first waits until it is ready.
function Graph:launch() end

---Whether its kernels have compiled, so that a launch would not wait. It raises if one has failed.
---@return boolean
function Graph:ready() end

---Lets go of the graph's memory and inputs now. Results that the script still holds stay.
function Graph:free() end

---A read that is on its way, from `x:fetch`.
---@class gpuprim.Fetch
local Fetch = {}

---Whether the items have arrived. It does not wait.
---@return boolean
function Fetch:ready() end

---Waits for the items, as they were when `fetch` was called.
---@return any[]|gpuprim.View items a table, or `out`
---@return integer? count with `out`, how many were read
function Fetch:wait() end
