-- gpuprim cache
local gp = require "gpuprim"
local internal = require "gpuprim.internal"
local text = require "gpuprim.cli.text"

local cache = {}

local ENTRY = "^" .. ("[0-9a-f]"):rep(32) .. "%.kernel$" -- other files are not ours

---@class (private) gpuprim.CacheContents
---@field folder string|false
---@field paths string[] of the entries
---@field summary string
---@field problem? string

---@return gpuprim.CacheContents
function cache.inspect()
  local settings = gp.configure()
  local folder, paths, bytes = settings.cache_dir, {}, 0
  if not folder then
    return { folder = false, paths = paths, summary = "none",
      problem = "there is no cache, so every run compiles; set HOME or GPUPRIM_CACHE_DIR" }
  end
  local sizes, problem = internal.list_folder(folder)
  for name, size in pairs(sizes or {}) do
    if name:find(ENTRY) then
      paths[#paths + 1], bytes = folder .. "/" .. name, bytes + size
    end
  end
  return {
    folder = folder,
    paths = paths,
    summary = ("%s, %s of at most %s"):format(text.count(#paths, "kernel"), text.bytes(bytes),
      text.bytes(settings.cache_bytes)),
    problem = problem and ("%s cannot serve as the cache (%s); make it private and writable, or "
      .. "set GPUPRIM_CACHE_DIR"):format(folder, problem),
  }
end

---@param contents gpuprim.CacheContents
local function clear(contents)
  for _, path in ipairs(contents.paths) do
    local removed, problem, code = os.remove(internal.path_for_io(path))
    local NO_SUCH_FILE = 2 -- another process was first
    if not removed and code ~= NO_SUCH_FILE then
      error(problem, 0)
    end
  end
  print(("Removed %s from %s"):format(text.count(#contents.paths, "kernel"), contents.folder))
end

---@param words string[]
---@return integer? status
---@return string? misuse
function cache.run(words)
  if #words > 1 or words[1] and words[1] ~= "clear" then
    return nil, "cache takes nothing, or the word clear"
  end
  local contents = cache.inspect()
  if contents.folder and words[1] then
    clear(contents)
  elseif contents.folder then
    print(("%s\n%s"):format(contents.folder, contents.summary))
  end
  if contents.problem then
    error(contents.problem, 0)
  end
  return 0
end

return cache
