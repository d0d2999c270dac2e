-- The specs are written in Lua 5.4. Under LuaJIT, this has them translated as they load. The
-- product and its examples are not: they must work as they are.
if not rawget(_G, "jit") then
  return
end

local translate = require "spec.support.lua54.translate"

rawset(_G, "LUA54", require "spec.support.lua54.library")

local plain_loadfile = loadfile

local function load_spec(path, ...)
  local file = path and ("/" .. path):find "/spec/" and io.open(path, "rb")
  if not file then
    return plain_loadfile(path, ...)
  end
  local source = file:read "*a"
  file:close()
  return load(translate(source), "@" .. path)
end

rawset(_G, "loadfile", load_spec)
table.insert(rawget(package, "loaders"), 1, function(name)
  local path = name:find "^spec%." and package.searchpath(name, package.path)
  return path and assert(load_spec(path))
end)
