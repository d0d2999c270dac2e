-- Shows that a spec reaches the sort path which it is about.
local gp = require "gpuprim"
local device = require "spec.support.device"
local expect = require "spec.support.expect"

local sort_paths = {}

local function in_order(names)
  local list = {}
  for name in names:gmatch "%S+" do
    table.insert(list, name)
  end
  table.sort(list)
  return table.concat(list, " ")
end

--- Runs `action`, and gives the paths that its sorts took, such as "buckets one_block", and then
--- its results.
function sort_paths.taken(action)
  local before = gp.stats "sorts"
  local results = { action() }
  local names = {}
  for name, count in pairs(gp.stats "sorts") do
    if count > before[name] then
      table.insert(names, name)
    end
  end
  return in_order(table.concat(names, " ")), table.unpack(results)
end

--- Gives the results of `action`, whose sorts must take just these paths on a GPU.
function sort_paths.expect(paths, action)
  local function check(taken, ...)
    if device.name ~= "cpu" then
      expect.same(in_order(paths), taken, "the sort's path")
    end
    return ...
  end
  return check(sort_paths.taken(action))
end

return sort_paths
