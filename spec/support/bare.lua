-- Runs specs under a Lua for which Busted is not packaged, with the little of it that they need.
--
--   lua spec/support/bare.lua [--all] FILE...
local takes_slow, passed, failed = arg[1] == "--all", 0, 0

local function call(_, ...) return assert(...) end
local function equal(expected, actual)
  if expected ~= actual then
    error(("expected %s, got %s"):format(expected, actual), 2)
  end
end

local globals = setmetatable({
  assert = setmetatable({ equal = equal, is_nil = function(value) equal(nil, value) end },
    { __call = call }),
  describe = function(_, body) body() end,
  setup = function(body) body() end,
  it = function(name, body)
    if takes_slow or not name:find "#slow" then
      local finished, problem = xpcall(body, debug.traceback)
      passed, failed = passed + (finished and 1 or 0), failed + (finished and 0 or 1)
      io.write(finished and "" or ("not ok: %s\n%s\n"):format(name, problem))
    end
  end,
}, { __index = _G })

for k = takes_slow and 2 or 1, #arg do
  assert(loadfile(arg[k], "t", globals))()
end
print(("%d passed, %d failed"):format(passed, failed))
os.exit(failed == 0 and passed > 0)
