-- The bytes of a .npy file, whether it stands by itself or in a .npz archive.
local errors = require "gpuprim.errors"
local internal = require "gpuprim.internal"

local sources = {}

local PIECE_BYTES = 2 ^ 22
-- An entry that claims to be this many times its archive's size is first read through.
local MOST_TRUSTED_RATIO = 8

---@class (private) gpuprim.Source
---@field read fun(count: number): string that many bytes, or it raises
---@field skip fun(count: number)
---@field left fun(): number how many bytes are still to come, by what the file claims
---@field verify fun() raises if that is far more than there really are
---@field finish fun() raises if the bytes that were read are damaged

local function cut_short(problem)
  errors.refuse("%s", problem or "it is cut short, or no .npy file")
end

local function nothing() end

---@param file file*
---@param start string what has been read from it
---@return gpuprim.Source
local function of_file(file, start)
  local source = { verify = nothing, finish = nothing }
  function source.read(count)
    local bytes = start:sub(1, count)
    start = start:sub(#bytes + 1)
    if #bytes < count then
      local more, problem = file:read(count - #bytes)
      bytes = bytes .. (more or "")
      if #bytes < count then
        cut_short(problem)
      end
    end
    return bytes
  end
  function source.left()
    local at, size = file:seek(), file:seek "end"
    if not size or not file:seek("set", at) then
      errors.refuse "its size cannot be known; load from a file, not a pipe"
    end
    return size - at
  end
  function source.skip(count) file:seek("cur", count) end
  return source
end

---@param archive userdata
---@param entry gpuprim.ArchiveEntry
---@param archive_bytes number
---@return gpuprim.Source
local function of_entry(archive, entry, archive_bytes)
  local source, at = {}, 0
  internal.open_entry(archive, entry.index)
  function source.read(count)
    local bytes = internal.read_entry(archive, count)
    at = at + count
    return #bytes == count and bytes or cut_short()
  end
  function source.left() return entry.size - at end
  function source.skip(count)
    for done = 0, count - 1, PIECE_BYTES do
      source.read(math.min(count - done, PIECE_BYTES))
    end
  end
  function source.verify()
    if entry.size > MOST_TRUSTED_RATIO * archive_bytes then
      local start = at
      source.skip(source.left())
      internal.open_entry(archive, entry.index)
      at = 0
      source.skip(start)
    end
  end
  -- libzip compares the checksum when a read meets the end.
  function source.finish()
    source.skip(source.left())
    if internal.read_entry(archive, 1) ~= "" then
      errors.refuse "the archive is damaged: an array is longer than it claims"
    end
  end
  return source
end

---Gives what `action` gives, and calls `close` however that ends.
local function closing(close, action, ...)
  local finished, result = pcall(action, ...)
  close()
  if not finished then
    error(result, 0)
  end
  return result
end

---Calls `on_array` with a source, or `on_archive` with a function for each array's name that gives
---one. Only the last source that was asked for can be read.
---@generic T
---@param path string
---@param on_array fun(source: gpuprim.Source): T
---@param on_archive fun(arrays: table<string, fun(): gpuprim.Source>): T
---@return T
function sources.open(path, on_array, on_archive)
  local io_path = internal.path_for_io(path)
  local file, problem = io.open(io_path, "rb")
  if not file then
    errors.refuse("%s", tostring(problem):sub(#io_path + 3)) -- after the path
  end
  ---@cast file file*
  return closing(function() file:close() end, function()
    local start = file:read(2) or ""
    local whole = of_file(file, start)
    if start ~= "PK" then
      return on_array(whole)
    end
    local bytes, arrays = whole.left(), {}
    local archive, entries = internal.open_archive(path)
    for _, entry in ipairs(entries) do
      local name = entry.name:match "^(.*)%.npy$"
      if name then
        arrays[name] = function() return of_entry(archive, entry, bytes) end
      end
    end
    return closing(function() internal.close_archive(archive) end, on_archive, arrays)
  end)
end

return sources
