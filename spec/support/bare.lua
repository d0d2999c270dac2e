-- Runs specs where Busted's modules in C are not to be had, with the little of it that they need.
--
--   lua spec/support/bare.lua [--all] FILE...
local takes_all, passed, failed = arg[1] == "--all", 0, 0

local function is_left_out(name)
  return name:find "#luajit" or name:find "#huge"
    or not takes_all and (name:find "#slow" or name:find "#ci")
end

local befores, afters, teardowns = {}, {}, {}

local function run_with_hooks(body)
  for _, hook in ipairs(befores) do hook() end
  body()
  for _, hook in ipairs(afters) do hook() end
end

local globals = setmetatable({
  assert = require "luassert",
  setup = function(body) body() end,
  lazy_setup = function(body) body() end,
  lazy_teardown = function(hook) table.insert(teardowns, hook) end,
  before_each = function(hook) table.insert(befores, hook) end,
  after_each = function(hook) table.insert(afters, hook) end,
}, { __index = _G })

function globals.describe(name, body)
  local outer = { befores, afters, teardowns }
  befores, afters, teardowns = { table.unpack(befores) }, { table.unpack(afters) }, {}
  if not is_left_out(name) then body() end
  for _, hook in ipairs(teardowns) do hook() end
  befores, afters, teardowns = table.unpack(outer)
end

function globals.it(name, body)
  if not is_left_out(name) then
    local finished, problem = xpcall(run_with_hooks, debug.traceback, body)
    passed, failed = passed + (finished and 1 or 0), failed + (finished and 0 or 1)
    io.write(finished and "" or ("not ok: %s\n%s\n"):format(name, problem))
  end
end

for k = takes_all and 2 or 1, #arg do
  assert(loadfile(arg[k], "t", globals))()
end
print(("%d passed, %d failed"):format(passed, failed))
os.exit(failed == 0 and passed > 0)
