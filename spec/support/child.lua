-- Runs Lua in a process of its own, with this one's interpreter and module paths.
local arrays = require "spec.support.arrays"

local child = {}

function child.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

local function interpreter()
  local index = -1
  while arg[index - 1] do
    index = index - 1
  end
  return arg[index] or "lua5.4"
end

-- `env` wants the names to remove before those to set.
local function environment_words(env)
  local words = { "LUA_PATH=" .. package.path, "LUA_CPATH=" .. package.cpath }
  for name, value in pairs(env) do
    if value then
      table.insert(words, name .. "=" .. value)
    else
      table.insert(words, 1, "--unset=" .. name)
    end
  end
  return words
end

--- The shell command that runs the script at `path`. Options: `args`, a list; `env`, where `false`
--- removes a variable; `before`, shell text to put in front, such as "ulimit -v 1000000;". The
--- variable SPEC_LUA names another interpreter.
function child.command(path, options)
  options = options or {}
  local words = arrays.join(environment_words(options.env or {}),
    { options.env and options.env.SPEC_LUA or interpreter(), path }, options.args or {})
  return (options.before or "") .. " env " .. table.concat(arrays.map(words, child.quote), " ")
end

--- Runs a shell command. Gives `{ ok, status, output }`, with standard error in the output.
function child.shell(command)
  -- LuaJIT's pipes do not tell the status.
  local pipe <close> = assert(io.popen("(" .. command .. "\n) 2>&1; printf ' %d' $?"))
  local output, status = pipe:read "*a":match "^(.*) (%d+)$"
  return { ok = status == "0", status = tonumber(status), output = output }
end

function child.run_file(path, options)
  return child.shell(child.command(path, options))
end

--- A new folder, removed when the value is closed: `local folder <close> = child.folder()`.
--- It has `.path`, and `:write(name, contents)`, which gives the file's path.
function child.folder()
  local folder = { path = assert(child.shell("mktemp -d").output:match "^(/.-)\n") }
  function folder:write(name, contents)
    local path = self.path .. "/" .. name
    local file <close> = assert(io.open(path, "wb"))
    assert(file:write(contents))
    return path
  end
  return setmetatable(folder, {
    __close = function() child.shell("rm -rf " .. child.quote(folder.path)) end,
  })
end

--- Runs Lua source text, with the options of `child.command`.
function child.run(source, options)
  local folder <close> = child.folder()
  return child.run_file(folder:write("child.lua", source), options)
end

--- The output of a child that must succeed.
function child.output(source, options)
  local result = child.run(source, options)
  if not result.ok then
    error(("the child ended with status %d:\n%s"):format(result.status, result.output), 2)
  end
  return result.output
end

return child
