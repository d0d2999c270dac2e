---@meta
-- Task flows

---@class gpuprim.TaskOptions
---@field name? string for the picture
---@field on? gpuprim.DeviceName where it runs; by default the current device
---@field [integer] gpuprim.Access|function what it reads and writes, and then its function

---What a task does with some data.
---@class gpuprim.Access

---@class gpuprim
local gp = {}

---Starts a flow: tasks that are written in order, and run side by side where their data allows.
---```lua
---local flow, values = gp.flow(), { 1, 2, 3 }
---local X = flow:data(values, "i32")
---flow:task { X:rw(), function(x) x:scan { out = x } end }
---flow:finish()
---values --> 1 3 6
---```
---@return gpuprim.Flow
function gp.flow() end

---Tasks, and the data that they share.
---@class gpuprim.Flow
local Flow = {}

---Data that starts as a table or buffer, and is written back to it by `finish`.
---@param origin table|gpuprim.View a table or a buffer; leave it alone until `finish`
---@param type? gpuprim.TypeName of a table's items
---@return gpuprim.Data
function Flow:data(origin, type) end

---Data that has no values until a task writes them.
---@param type gpuprim.TypeName
---@param n integer
---@return gpuprim.Data
function Flow:empty(type, n) end

---Data with no values, which only orders the tasks that name it. It gives a task no argument.
---@return gpuprim.Data
function Flow:token() end

---Adds a task. Its function is called at once, with a buffer for each access, and queues its work.
---@param task gpuprim.TaskOptions
function Flow:task(task) end

---Waits for the last task that wrote the data, and gives its values.
---@param data gpuprim.Data
---@return table? values nothing for a token
function Flow:wait(data) end

---Waits for all tasks, and writes changed data back to where it came from.
---@return boolean written false if a task had failed, in which case nothing is written
function Flow:finish() end

---The tasks and the edges between them, in Graphviz's language.
---@return string
function Flow:dot() end

---One value of a flow, with a copy on each device that uses it.
---@class gpuprim.Data
local Data = {}

---The task reads the data, and may not write it.
---@return gpuprim.Access
function Data:read() end

---The task writes every item, and needs none of the old values.
---@return gpuprim.Access
function Data:write() end

---The task reads the data, and changes all or part of it.
---@return gpuprim.Access
function Data:rw() end
