-- The prompt is the interpreter's own, started again with gp and help at hand.
local gp = require "gpuprim"
local internal = require "gpuprim.internal"
local pretty = require "gpuprim.cli.pretty"
local progress = require "gpuprim.cli.progress"
local text = require "gpuprim.cli.text"

local prompt = {}

local IS_WINDOWS = package.config:sub(1, 1) == "\\"

---@return string
local function banner()
  local found, device = pcall(gp.device)
  local lines = { ("gpuprim %s on %s"):format(gp._VERSION,
    found and ("%s (%s)"):format(device.name, text.device(device)) or "no device") }
  local info = gp.info()
  if not found or device.kind == "cpu" and info.no_cpu then
    lines[2] = text.wrap("", text.problem(found and info.no_cpu or device))
  elseif device.kind == "cpu" and info.no_gpu then
    lines[2] = text.wrap("", ("No GPU is in use: %s."):format(info.no_gpu))
  end
  lines[#lines + 1] = ("gp is loaded. help() lists its functions, and %s leaves.")
    :format(IS_WINDOWS and "Ctrl-Z" or "Ctrl-D")
  lines[#lines + 1] = "Use globals here, as a `local` lasts for only one line."
  if _VERSION == "Lua 5.1" then
    lines[#lines + 1] = "To see a value, start the line with =, as in  = gp.range(1, 9):scan()"
  end
  return table.concat(lines, "\n")
end

---@param topic any
---@return string
local function help_text(topic)
  return (require "gpuprim.cli.help"(topic))
end

---@param ... any
---@return string[]
local function texts_of(...)
  local texts = {}
  for k = 1, select("#", ...) do
    local value = select(k, ...)
    texts[k] = rawequal(value, gp) and help_text() or pretty(value)
  end
  return texts
end

---The interpreter shows each line's results through the global `print`. Printing a view is what
---compiles it. The interpreter would word that error as a fault of `print`, and by then it has
---stopped catching Ctrl-C.
---@param ... any
local function print_tables_too(...)
  local is_for_interpreter = not debug.getinfo(3, "")
  if is_for_interpreter then
    internal.catch_interrupt(true)
  end
  local finished, texts = pcall(texts_of, ...)
  if is_for_interpreter then
    internal.catch_interrupt(false)
  end
  if finished then
    local are_long = is_for_interpreter and #table.concat(texts) > text.WIDTH / 2
    io.stdout:write(table.concat(texts, are_long and "\n" or "\t"), "\n")
    io.stdout:flush()
  elseif is_for_interpreter then
    io.stderr:write(tostring(texts), "\n")
  else
    error(texts, 0)
  end
end

local main_thread = coroutine.running() -- nil under LuaJIT, whose hooks are for all threads

---The interpreter answers Ctrl-C with a hook on the main thread, which a coroutine does not see.
---@return boolean
local function is_interrupted()
  return internal.was_interrupted()
    or main_thread ~= nil and debug.gethook(main_thread) == "external hook"
end

---@param seconds? number that a call has waited for the compiler; nil once it is over
local function show_compiling(seconds)
  if not seconds then
    progress.clear()
  elseif is_interrupted() then
    error("interrupted!", 0)
  elseif seconds >= 0.5 then
    progress.show(("Compiling, %.1f s. Ctrl-C stops it."):format(seconds))
  end
end

---Runs in the new interpreter, before its first prompt.
function prompt.prepare()
  print(banner())
  internal.watch_compiles(show_compiling)
  rawset(_G, "gp", gp)
  rawset(_G, "print", print_tables_too)
  rawset(_G, "help", setmetatable({}, {
    __call = function(_, topic) print(help_text(topic)) end,
    __tostring = function() return help_text() end,
  }))
end

-- A Lua string in which cmd.exe finds no quote, and no variable to expand.
local function literal(bytes)
  local escaped = bytes:gsub("[^%w/?.;]", function(byte) return ("\\%03d"):format(byte:byte()) end)
  return "'" .. escaped .. "'"
end

local function command_for(interpreter, code)
  if IS_WINDOWS then -- cmd.exe takes the outer quotes off
    return ('""%s" -e "%s" -i"'):format(interpreter, code)
  end
  local function quote(word) return "'" .. word:gsub("'", [['\'']]) .. "'" end
  return ("exec %s -e %s -i"):format(quote(interpreter), quote(code))
end

---@param interpreter string
---@return integer status
function prompt.run(interpreter)
  local command = command_for(interpreter,
    ("package.path, package.cpath = %s, %s; require('gpuprim.cli.prompt').prepare()")
      :format(literal(package.path), literal(package.cpath)))
  local result, how, code = os.execute(command)
  if type(result) == "number" and IS_WINDOWS then
    return result
  elseif type(result) == "number" then -- LuaJIT's is the status that `wait` gives
    return result % 128 > 0 and 128 + result % 128 or math.floor(result / 256)
  end
  return (how == "signal" and 128 + code or code) --[[@as integer]]
end

return prompt
