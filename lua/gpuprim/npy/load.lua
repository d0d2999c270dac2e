-- gp.load and gp.file_info. Items pass through the host a piece at a time.
local gp = require "gpuprim.core" --[[@as gpuprim]]
local dtype = require "gpuprim.npy.dtype"
local errors = require "gpuprim.errors"
local header = require "gpuprim.npy.header"
local sources = require "gpuprim.npy.sources"

-- Where item x of C's order lies in Fortran's. `sizes` has the last dimension first.
local FORTRAN_OFFSET = [[
  i64 rest = x, offset = 0;
  for (i64 k = 0; k < sizes.size; k++) {
    offset = offset * sizes[k] + rest % sizes[k];
    rest /= sizes[k];
  }
  return offset;]]

---@param x gpuprim.View
---@param shape integer[]
---@return gpuprim.View
local function to_c_order(x, shape)
  local sizes = {}
  for k, size in ipairs(shape) do
    sizes[#shape + 1 - k] = size
  end
  local offsets = gp.range(0, #x - 1)
    :map { FORTRAN_OFFSET, sizes = gp.buffer("i64", sizes, { device = x.device }) }
  return x:gather(offsets, { base = 0 }):copy()
end

---@param source gpuprim.Source
---@param options gpuprim.LoadOptions
---@param made gpuprim.View[] takes the buffer that is filled, as soon as there is one
---@return gpuprim.View
local function read_items(source, options, made)
  local facts = header.read(source.read)
  local layout = dtype.read(facts.descr, options.fields)
  local bytes, left = facts.length * layout.size, source.left()
  if left ~= bytes then
    errors.refuse("it is %s: its header promises %.0f bytes of items, and %.0f follow",
      left < bytes and "cut short" or "more than one array", bytes, left)
  end
  local skipped = math.min((options.first or 1) - 1, facts.length)
  local length = math.max(math.min(options.last or facts.length, facts.length) - skipped, 0)
  if facts.is_fortran and length < facts.length then
    errors.refuse "it is in Fortran order, so its parts are scattered; load all of it, and slice"
  end

  source.verify()
  source.skip(skipped * layout.size)
  local x = gp.empty(layout.type, length, { device = options.device })
  made[1] = x
  local convert, step = dtype.converter(layout), dtype.items_a_piece(layout)
  for first = 1, length, step do
    local last = math.min(first + step - 1, length)
    x:slice(first, last):set(convert(source.read((last - first + 1) * layout.size)))
  end
  if skipped + length == facts.length then
    source.finish()
  end
  return facts.is_fortran and to_c_order(x, facts.shape) or x
end

---@param source gpuprim.Source
---@param options gpuprim.LoadOptions
---@return gpuprim.View
local function read_array(source, options)
  local made = {}
  local finished, result = pcall(read_items, source, options, made)
  if made[1] and made[1] ~= result then
    made[1]:free()
  end
  return finished and result or error(result, 0)
end

---@param arrays table<string, function>
---@param name? string
---@return function
local function choose(arrays, name)
  local names = {}
  for known in pairs(arrays) do
    names[#names + 1] = known
  end
  local chosen = arrays[name or #names == 1 and names[1]]
  if not chosen then
    table.sort(names)
    errors.refuse("%s; it has %s", name and "it has no array " .. errors.quote(name)
      or "give the option name, to pick one of its arrays", errors.list(names))
  end
  return chosen
end

---@param path string
---@param options gpuprim.LoadOptions
---@return gpuprim.View
local function read_file(path, options)
  return sources.open(path, function(source)
    if options.name then
      errors.refuse "name picks an array of a .npz archive, but this is none"
    end
    return read_array(source, options)
  end, function(arrays) return read_array(choose(arrays, options.name)(), options) end)
end

---@param path any
---@param given any
---@param extra any
---@return gpuprim.LoadOptions
local function check_arguments(path, given, extra)
  errors.check_path(path, extra)
  local options = errors.check_options(given, { "device", "name", "fields", "first", "last" })
  options.device = gp.empty("u8", 0, { device = options.device }).device
  if options.name ~= nil and type(options.name) ~= "string" then
    errors.refuse("name must be a string, not %s", errors.describe(options.name))
  end
  options.first = options.first ~= nil and errors.check_whole(options.first, "first", 1) or nil
  options.last = options.last ~= nil and errors.check_whole(options.last, "last", 0) or nil
  return options
end

---@param source gpuprim.Source
---@return gpuprim.FileInfo
local function describe(source)
  local facts = header.read(source.read)
  local has_type, layout = pcall(dtype.read, facts.descr)
  local problem = not has_type
    and (tostring(layout):match "gpuprim argument error: [^:]*: (.*)" or error(layout, 0))
  return { type = has_type and layout.type or nil, problem = problem or nil, length = facts.length,
    shape = facts.shape }
end

---@param arrays table<string, function>
---@return table<string, gpuprim.FileInfo>
local function describe_all(arrays)
  local all = {}
  for name, open in pairs(arrays) do
    all[name] = describe(open())
  end
  return all
end

return {
  ---@param path string
  ---@param options? gpuprim.LoadOptions
  ---@param extra nil
  ---@return gpuprim.View
  load = function(path, options, extra)
    local checked = errors.run("load", check_arguments, path, options, extra)
    return (errors.run("load: " .. path, read_file, path, checked))
  end,

  ---@param path string
  ---@param extra nil
  ---@return gpuprim.FileInfo|table<string, gpuprim.FileInfo>
  file_info = function(path, extra)
    errors.run("file_info", errors.check_path, path, extra)
    return (errors.run("file_info: " .. path, sources.open, path, describe, describe_all))
  end,
}
