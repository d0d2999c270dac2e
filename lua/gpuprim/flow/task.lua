-- Runs a task: finds the tasks that it comes after, brings its data, and calls its function.
local data = require "gpuprim.flow.data"
local streams = require "gpuprim.flow.streams"

local unpack = table.unpack or rawget(_G, "unpack")

---@class (private) gpuprim.flow.Task
---@field number integer its place in the flow
---@field name string
---@field device gpuprim.Device
---@field stream gpuprim.Stream
---@field after gpuprim.flow.Task[]

---A reader waits for the last writer, and a writer for all readers since.
---@param access gpuprim.flow.Access
---@return gpuprim.flow.Task[]
local function awaited_by(access)
  local item = access.data
  return access.writes and item.readers[1] and item.readers or { item.writer }
end

---@param task gpuprim.flow.Task
---@param accesses gpuprim.flow.Access[]
local function link(task, accesses)
  local is_linked = {}
  for _, access in ipairs(accesses) do
    local item = access.data
    for _, earlier in ipairs(awaited_by(access)) do
      if not is_linked[earlier] then
        task.after[#task.after + 1], is_linked[earlier] = earlier, true
      end
      -- Between devices, data is ordered by its moves; a token has none.
      if not item.type and earlier.device ~= task.device then
        earlier.stream:sync()
      end
    end
    if access.writes then
      item.writer, item.readers = task, {}
    else
      item.readers[#item.readers + 1] = task
    end
  end
end

---What was declared then holds for all the task's work, whichever buffers that is seen to use.
---@param accesses gpuprim.flow.Access[]
---@param buffer_of table<gpuprim.flow.Data, gpuprim.View>
local function touch_all(accesses, buffer_of)
  for _, access in ipairs(accesses) do
    streams.touch(buffer_of[access.data], access.writes)
  end
end

---@param task gpuprim.flow.Task
---@param request gpuprim.flow.Request
---@return table<gpuprim.flow.Data, gpuprim.View>
local function prepare(task, request)
  local buffer_of = {}
  for _, access in ipairs(request.accesses) do
    buffer_of[access.data] = data.acquire(access, task.device)
  end
  link(task, request.accesses)
  touch_all(request.accesses, buffer_of)
  return buffer_of
end

---@param task gpuprim.flow.Task
---@param request gpuprim.flow.Request
local function perform(task, request)
  local buffer_of, arguments = prepare(task, request), {}
  for _, access in ipairs(request.declared) do
    if access.data.type then
      local buffer = buffer_of[access.data]
      arguments[#arguments + 1] = access.writes and buffer or streams.read_only(buffer)
    end
  end
  request.body(unpack(arguments))
  touch_all(request.accesses, buffer_of)
end

---@param flow gpuprim.flow.Flow
---@param request gpuprim.flow.Request
return function(flow, request)
  local number = #flow.tasks + 1
  local task = {
    number = number,
    name = request.name or ("task " .. number),
    device = request.device,
    stream = streams.take(flow.taken, request.device),
    after = {},
  }
  flow.tasks[number] = task
  task.stream:run(function() perform(task, request) end)
end
