-- Checks the table that describes a task.
local gp = require "gpuprim.core"
local data = require "gpuprim.flow.data"
local errors = require "gpuprim.errors"
local internal = require "gpuprim.internal"
local origins = require "gpuprim.flow.origins"

---@class (private) gpuprim.flow.Request
---@field name? string
---@field device gpuprim.Device
---@field body function
---@field declared gpuprim.flow.Access[] as they were written
---@field accesses gpuprim.flow.Access[] one for each data, with all that was declared of it

local OPTIONS = { "name", "on" }

---@param description table
---@return integer length of its list
local function check_keys(description)
  local length = 0
  for key in pairs(description) do
    if type(key) == "number" then
      length = length + 1
    elseif key ~= "name" and key ~= "on" then
      local meant = internal.nearest(tostring(key), OPTIONS)
      errors.refuse("unknown option %s; %s", errors.quote(tostring(key)),
        meant and ("did you mean '%s'?"):format(meant)
          or "the options are " .. table.concat(OPTIONS, ", "))
    end
  end
  return length
end

---@param flow gpuprim.flow.Flow
---@param access any
---@param position integer
local function check_access(flow, access, position)
  if not data.is_access(access) then
    errors.refuse("item %d is %s; before the function, list X:read(), X:write() or X:rw() "
      .. "of data from flow:data, flow:empty or flow:token", position, errors.describe(access))
  elseif access.data.flow ~= flow then
    errors.refuse("item %d is another flow's data; finish that flow, and use its origin here",
      position)
  elseif flow.scope and access.writes and type(access.data.origin) == "table" then
    errors.forbid("item %d writes data from a table, which a graph cannot write back; use a buffer",
      position)
  elseif access.data.type and access.reads and not data.has_values(access.data) then
    errors.refuse("item %d reads data that no task has written; declare X:write() first", position)
  elseif access.writes and not access.data.writer then
    origins.check_replaceable(access.data)
  end
end

---@param declared gpuprim.flow.Access[]
---@return gpuprim.flow.Access[]
local function merge(declared)
  local accesses, access_to = {}, {}
  for _, access in ipairs(declared) do
    local merged = access_to[access.data]
    if merged then
      merged.reads, merged.writes = merged.reads or access.reads, merged.writes or access.writes
    else
      merged = { data = access.data, reads = access.reads, writes = access.writes }
      accesses[#accesses + 1], access_to[access.data] = merged, merged
    end
  end
  return accesses
end

---@param flow gpuprim.flow.Flow
---@param description any
---@return gpuprim.flow.Request
return function(flow, description)
  if type(description) ~= "table" then
    errors.refuse("expected a table such as { X:read(), function(x) ... end }, not %s",
      errors.describe(description))
  end
  local length = check_keys(description)
  local name, on, body = description.name, description.on, description[length]
  if name ~= nil and type(name) ~= "string" then
    errors.refuse("the name must be a string, not %s", errors.describe(name))
  end
  local declared = {}
  for position = 1, length - 1 do
    check_access(flow, description[position], position)
    declared[position] = description[position]
  end
  if type(body) ~= "function" then
    errors.refuse("the last item must be the task's function, not %s", errors.describe(body))
  end
  local device = on == nil and gp.device() or gp.empty("u8", 0, { device = on }).device
  local accesses = merge(declared)
  return { name = name, device = device, body = body, declared = declared, accesses = accesses }
end
