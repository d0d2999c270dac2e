-- For a copy that is required under another name, such as "libs.gpuprim". The library's files ask
-- for each other as "gpuprim.x", and a searcher then gives them this copy's.
local package, require = package, require

---@param name string that init.lua was required by
---@param init_source string the name of its chunk
return function(name, init_source)
  local prefix = name:gsub("%.init$", "")
  local suffix = package.config:sub(1, 1) == "\\" and ".dll" or ".so"
  local beside = init_source:match "^@(.*)init%.lua$"

  -- `require` would look in it for a function that is named after the prefix.
  local function find_library(rest)
    local path = package.searchpath(prefix .. rest, package.cpath)
      or beside and package.searchpath(rest:sub(2), beside .. "?" .. suffix)
    if not path then
      return ("\n\tno core%s for '%s' on package.cpath, or beside init.lua"):format(suffix,
        prefix .. rest:gsub("%.core$", ""))
    end
    return assert(package.loadlib(path, "luaopen_gpuprim" .. rest:gsub("%.", "_")))
  end

  table.insert(package.searchers or rawget(package, "loaders"), 2, function(wanted)
    local rest = wanted == "gpuprim" and "" or wanted:match "^gpuprim(%..+)"
    if rest == ".core" or rest == ".mpi.core" then
      return find_library(rest)
    end
    return rest and function() return (require(rest == "" and name or prefix .. rest)) end
  end)
end
