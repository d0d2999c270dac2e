-- Reads the type stubs, which are the text of `help`.
local internal = require "gpuprim.internal"

local stubs = {}

---A parameter, a result or a field.
---@class (private) gpuprim.StubPart
---@field name string
---@field type string
---@field text string
---@field is_optional boolean

---A function or a class.
---@class (private) gpuprim.Stub
---@field name string
---@field prose string[]
---@field example string[]
---@field params gpuprim.StubPart[]
---@field results gpuprim.StubPart[]
---@field fields gpuprim.StubPart[]
---@field parents string[]
---@field functions gpuprim.Stub[] of a class
---@field class? string of a function
---@field takes_self? boolean

---@class (private) gpuprim.Stubs
---@field areas { name: string, title: string, functions: gpuprim.Stub[] }[]
---@field classes table<string, gpuprim.Stub>
---@field aliases table<string, gpuprim.StubPart>

-- What a new user needs first. Other areas follow, by alphabet.
local FIRST_AREAS = { "buffers", "types", "views", "folds", "selections", "sorts", "devices" }

---@return gpuprim.Stub
local function blank()
  return { name = "", prose = {}, example = {}, params = {}, results = {}, fields = {},
    parents = {}, functions = {} }
end

---A type ends at the first space that is outside brackets and follows no `:` or `|`.
---@param text string
---@return string type
---@return string rest
local function split_type(text)
  local depth = 0
  for at, character in text:gmatch "()([(){}<> ])" do
    if character ~= " " then
      depth = depth + (character:find "[({<]" and 1 or -1)
    elseif depth == 0 and not text:sub(at - 1, at + 1):find "[:|]" then
      return text:sub(1, at - 1), (text:sub(at + 1):gsub("^# ", ""))
    end
  end
  return text, ""
end

---@param text string a name, a type, and what it is for
---@return gpuprim.StubPart
local function named_part(text)
  local name, mark, rest = text:match "^([^%s?]+)(%??)%s*(.*)"
  local type, about = split_type(rest)
  return { name = name, type = type, text = about, is_optional = mark == "?" }
end

---@param all gpuprim.Stubs
---@param stub gpuprim.Stub what the comment so far has said
---@param tag string
---@param text string
---@return gpuprim.Stub stub what the rest of the comment adds to
local function read_tag(all, stub, tag, text)
  if tag == "class" then
    local name, parents = text:gsub("^%b() ", ""):match "^([%w_.]+)(.*)"
    local class = all.classes[name] or blank()
    class.name, all.classes[name] = name, class
    class.prose = stub.name == "" and #stub.prose > 0 and stub.prose or class.prose
    for parent in parents:gmatch "[%w_.]+" do
      table.insert(class.parents, parent)
    end
    return class
  elseif tag == "alias" then
    local alias = named_part(text)
    alias.text, all.aliases[alias.name] = table.concat(stub.prose, " "), alias
    return blank()
  elseif tag == "param" or tag == "field" then
    table.insert(tag == "param" and stub.params or stub.fields, named_part(text))
  elseif tag == "return" then
    local type, rest = split_type(text)
    local name, about = rest:match "^(%S*)%s*(.*)"
    if text:find("# ", 1, true) then
      name, about = "", rest
    end
    table.insert(stub.results, { name = name, type = type, text = about, is_optional = false })
  end
  return stub
end

---@param all gpuprim.Stubs
---@param name string
---@param path string
local function read_area(all, name, path)
  local area, classes_by_variable = { name = name, functions = {} }, {}
  local stub, in_example = blank(), false
  for line in io.lines(path) do
    local comment = line:match "^%-%-%-(.*)"
    local tag, text = line:match "^%-%-%-@(%a+)%s*(.*)"
    local variable, separator, function_name = line:match "^function ([%w_]+)([.:])([%w_]+)"
    if tag then
      stub = read_tag(all, stub, tag, text)
    elseif comment and comment:find "^```" then
      in_example = not in_example
    elseif comment then
      table.insert(in_example and stub.example or stub.prose, comment)
    elseif variable then
      local class = classes_by_variable[variable]
      stub.name, stub.class, stub.takes_self = function_name, class.name, separator == ":"
      table.insert(class.functions, stub)
      table.insert(area.functions, stub)
    else
      area.title = area.title or line:match "^%-%- (.*)"
      classes_by_variable[line:match "^local ([%w_]+)" or ""] = stub
    end
    stub = comment and stub or blank()
  end
  table.insert(all.areas, area)
end

---@return gpuprim.Stubs
function stubs.read()
  local path = assert(package.searchpath("gpuprim.types.buffers", package.path))
  local folder = path:match "^(.*)[/\\]"
  local names, ranks = {}, {}
  for file in pairs(assert(internal.list_folder(folder))) do
    names[#names + 1] = file:match "^([%w_]+)%.lua$"
  end
  for rank, name in ipairs(FIRST_AREAS) do
    ranks[name] = tostring(rank)
  end
  table.sort(names, function(a, b) return (ranks[a] or a) < (ranks[b] or b) end)

  local all = { areas = {}, classes = {}, aliases = {} }
  for _, name in ipairs(names) do
    read_area(all, name, folder .. "/" .. name .. ".lua")
  end
  return all
end

---The fields or the functions of a class, its own before those that it inherits.
---@param all gpuprim.Stubs
---@param class gpuprim.Stub
---@param kind "fields"|"functions"
---@return any[]
function stubs.members(all, class, kind)
  local members, seen = {}, {}
  local function gather(from)
    for _, member in ipairs(from[kind]) do
      members[#members + 1] = not seen[member.name] and member or nil
      seen[member.name] = true
    end
    for _, parent in ipairs(from.parents) do
      gather(all.classes[parent] or blank())
    end
  end
  gather(class)
  return members
end

return stubs
