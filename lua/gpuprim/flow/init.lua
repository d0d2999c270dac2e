-- gp.flow: tasks that are written in order, and run side by side wherever their data allows.
local gp = require "gpuprim.core"
local check_request = require "gpuprim.flow.request"
local data = require "gpuprim.flow.data"
local draw = require "gpuprim.flow.dot"
local errors = require "gpuprim.errors"
local origins = require "gpuprim.flow.origins"
local run_task = require "gpuprim.flow.task"
local streams = require "gpuprim.flow.streams"

---@class (private) gpuprim.flow.Flow
---@field state "open"|"in a task"|"failed"|"finished"
---@field scope? integer the `record` or `loop` that it was made in
---@field async_errors? integer how many had been raised when its first task began
---@field tasks gpuprim.flow.Task[]
---@field imported gpuprim.flow.Data[] all that has an origin
---@field data_of table<table|gpuprim.View, gpuprim.flow.Data> the same, by origin
---@field taken table<gpuprim.Device, integer> see streams.take

local methods = {}

local Flow = { __name = "gpuprim flow", __index = methods }

---@param flow gpuprim.flow.Flow
---@return string
function Flow.__tostring(flow)
  return ("flow of %d task%s, %s"):format(#flow.tasks, #flow.tasks == 1 and "" or "s", flow.state)
end

local WHY_NOT = {
  ["in a task"] = "a task may not call its own flow; use the buffers that it was given",
  failed = "a task of this flow has failed; start another flow",
  finished = "this flow is finished; start another",
}

---@param flow any
local function check_flow(flow)
  if getmetatable(flow) ~= Flow then
    errors.refuse("expected a flow, not %s; call methods with ':'", errors.describe(flow))
  end
end

---@param flow any
---@param also_allowed? string a state other than "open"
local function check_usable(flow, also_allowed)
  check_flow(flow)
  if flow.state ~= "open" and flow.state ~= also_allowed then
    errors.forbid(WHY_NOT[flow.state])
  elseif flow.scope ~= streams.recording() then
    errors.forbid("a flow cannot cross the start or end of gp.record or gp.loop; make it and "
      .. "finish it on the same side")
  elseif flow.state == "open" and flow.async_errors
    and flow.async_errors ~= streams.async_errors() then
    flow.state = "failed"
    errors.forbid("another call has raised a mistake that may have been a task's, so this flow has "
      .. "failed; start another")
  end
end

---Gives what `action` gives. If it raises, nothing that the flow holds can be trusted.
---@param flow gpuprim.flow.Flow
---@param action function
---@param ... any
---@return any
local function or_fail(flow, action, ...)
  local state = flow.state
  flow.state = "in a task"
  local finished, result = pcall(action, ...)
  flow.state = finished and state or "failed"
  if not finished then
    error(result, 0)
  end
  return result
end

---@param origin any
---@param item_type any
---@return gpuprim.View
local function buffer_from(origin, item_type)
  local description = errors.describe(origin)
  if type(origin) == "table" and not description:find "^a gpuprim " then
    -- A graph has one device. Otherwise the values wait on the host for the first task.
    return gp.buffer(item_type, origin, { device = not streams.recording() and "cpu" or nil })
  elseif description ~= "a gpuprim buffer" then
    errors.refuse("expected a table and its type, or a buffer, not %s", description)
  elseif getmetatable(origin).kind_of(origin) ~= "buffer" then
    errors.refuse "a view cannot be a flow's data; hand over a buffer, and make views in tasks"
  end
  return origin
end

local actions = {}

function actions.data(flow, origin, item_type)
  check_usable(flow)
  local item = flow.data_of[origin] or data.from(flow, origin, buffer_from(origin, item_type))
  if item_type ~= nil and gp.discard(item_type, 0).type ~= item.type then
    errors.refuse("its items are %s; convert them in a task", item.type.name)
  elseif not flow.data_of[origin] then
    flow.imported[#flow.imported + 1], flow.data_of[origin] = item, item
  end
  return item
end

function actions.empty(flow, item_type, length)
  check_usable(flow)
  local shape = gp.discard(item_type, length) -- checks both, and takes no memory
  return data.new(flow, shape.type, #shape)
end

function actions.token(flow)
  check_usable(flow)
  return data.new(flow, nil, 1)
end

function actions.wait(flow, item)
  check_usable(flow, "finished")
  if not data.is_data(item) or item.flow ~= flow then
    errors.refuse("expected this flow's data, not %s",
      data.is_data(item) and "another's" or errors.describe(item))
  elseif flow.scope then
    errors.forbid "nothing can wait inside gp.record or gp.loop; read a buffer after the launch"
  end
  origins.check_apart(flow.imported)
  if not item.type then
    return item.writer and or_fail(flow, item.writer.stream.sync, item.writer.stream)
  elseif not data.has_values(item) then
    errors.refuse "no task has written this data yet"
  end
  return or_fail(flow, gp.totable, data.current(item))
end

---@param flow gpuprim.flow.Flow
local function settle(flow)
  if not flow.scope then
    streams.sync(flow.taken)
  end
end

function actions.finish(flow)
  check_flow(flow)
  if flow.state == "failed" then
    check_usable(flow, "failed")
    settle(flow)
  elseif flow.state ~= "finished" then
    check_usable(flow)
    or_fail(flow, settle, flow) -- a task's async error must show before anything is written
    or_fail(flow, origins.check_apart, flow.imported)
    or_fail(flow, data.write_back, flow)
    or_fail(flow, settle, flow)
    flow.state = "finished"
  end
  return flow.state == "finished"
end

function actions.dot(flow)
  check_flow(flow)
  return draw(flow.tasks)
end

for name, action in pairs(actions) do
  local call = "flow:" .. name
  methods[name] = function(...) return (errors.run(call, action, ...)) end
end

local function check_task(flow, description)
  check_usable(flow)
  flow.async_errors = flow.async_errors or streams.async_errors()
  return check_request(flow, description)
end

-- What the task's function raises is passed on as it is.
function methods.task(flow, description)
  or_fail(flow, run_task, flow, errors.run("flow:task", check_task, flow, description))
end

---@param ... any
---@return gpuprim.flow.Flow
local function new(...)
  if select("#", ...) > 0 then
    errors.run("flow", errors.refuse, "it takes no argument; choose a task's device with `on`")
  end
  return setmetatable({
    state = "open", scope = streams.recording(),
    tasks = {}, imported = {}, data_of = {}, taken = {},
  }, Flow)
end

return { new = new }
