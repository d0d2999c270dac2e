-- The text of the prompt's `help`.
local gp = require "gpuprim"
local internal = require "gpuprim.internal"
local other_names = require "gpuprim.cli.names"
local stubs = require "gpuprim.cli.stubs"
local text = require "gpuprim.cli.text"

local all = stubs.read()

local TYPE_WORDS = {
  View = "buffer", List = "buffer|table", TypeName = "type", DeviceName = "device",
}
local RECEIVERS = { gpuprim = "gp", ["gpuprim.Methods"] = "gp" }

---@param type string
---@return string
local function plain_type(type)
  return (type:gsub("gpuprim%.(%w+)", function(name)
    return TYPE_WORDS[name] or name:find "Options$" and "table" or name:lower()
  end))
end

---@param stub gpuprim.Stub
---@return string
local function full_name(stub)
  local receiver = RECEIVERS[stub.class] or stub.class:match "%w+$":lower()
  return receiver .. (stub.takes_self and ":" or ".") .. stub.name
end

---@param stub gpuprim.Stub
---@param first integer
---@return string
local function parameter_list(stub, first)
  local names = {}
  for k = first, #stub.params do
    local param = stub.params[k]
    names[#names + 1] = param.is_optional and "[" .. param.name .. "]" or param.name
  end
  return "(" .. table.concat(names, ", ") .. ")"
end

---An object has a page of its own. A plain table of options or results is shown where it is used.
---@param class gpuprim.Stub
---@return boolean
local function is_object(class)
  return #class.prose > 0 or #class.functions > 0
end

---A row for each part, and under one that is a table, a row for each of its fields.
---@param rows string[][]
---@param parts gpuprim.StubPart[]
---@param label? string in place of their names
local function add_rows(rows, parts, label)
  for _, part in ipairs(parts) do
    local about = label and part.name .. " " .. part.text or part.text
    about = about:find "%S" and ": " .. about or ""
    table.insert(rows, { label or part.name, plain_type(part.type) .. about })
    local class = all.classes[part.type:match "^[%w.]*"]
    if class and not is_object(class) then
      for _, field in ipairs(stubs.members(all, class, "fields")) do
        table.insert(rows, { "  ." .. field.name,
          plain_type(field.type) .. (field.text ~= "" and ": " .. field.text or "") })
      end
    end
  end
end

---@param heading string
---@param stub gpuprim.Stub
---@param rows string[][]
---@return string
local function page(heading, stub, rows)
  local paragraphs = { heading }
  local prose = text.wrap("  ", table.concat(stub.prose, " "))
  local example = #stub.example > 0 and "    " .. table.concat(stub.example, "\n    ") or ""
  for _, paragraph in ipairs { prose, text.table(rows), example } do
    paragraphs[#paragraphs + 1] = paragraph ~= "" and paragraph or nil
  end
  return table.concat(paragraphs, "\n\n")
end

---@param stub gpuprim.Stub
---@return string
local function function_page(stub)
  local heading, rows = full_name(stub) .. parameter_list(stub, 1), {}
  if stub.class == "gpuprim.Methods" then
    heading = ("%s\n%s:%s%s"):format(heading, stub.params[1].name, stub.name,
      parameter_list(stub, 2))
  end
  add_rows(rows, stub.params)
  add_rows(rows, stub.results, "gives")
  return page(heading, stub, rows)
end

---@param class gpuprim.Stub
---@return string
local function class_page(class)
  local rows, names = {}, {}
  add_rows(rows, stubs.members(all, class, "fields"))
  for k, method in ipairs(stubs.members(all, class, "functions")) do
    names[k] = method.name
  end
  rows[#rows + 1] = #names > 0 and { "methods", table.concat(names, " ") } or nil
  return page(plain_type(class.name), class, rows)
end

local OPERATORS = [[
operators

  a name         "sum" "product" "min" "max" "and" "or" "xor"
  C++ source     x:reduce "max(a, b)"         a is earlier, b is later
                 x:map "x * 2 + i"            x is the item; i counts from 0
                 x:map "T d = x - 1; return d * d;"
  a table        x:select { "x > limit", limit = 2 }
  a function     x:select(function(v) return v % 2 == 0 end)    not in LuaJIT

  A table holds source, then any helper definitions, then named parameters:
  numbers, typed values or buffers. New values for them compile nothing.

  Source follows C++: 1 / 2 is 0, ^ is xor, and // starts a comment.]]

---@return string
local function overview()
  local rows = {}
  for _, area in ipairs(all.areas) do
    local names = {}
    for _, stub in ipairs(area.functions) do
      names[#names + 1] = RECEIVERS[stub.class] and stub.name or nil
    end
    rows[#rows + 1] = #names > 0 and { area.title, table.concat(names, " ") } or nil
  end
  return text.table(rows) .. [[


Try  x = gp.random("f32", 1e6)  and then  x:sort()  or  x:plot()
help(gp.sort), help "sort", help(x) and help "operators" say more.
It knows the names of NumPy, Thrust and CUB too, as in help "cumsum".]]
end

---@param name string
---@return string
---@return true? is_unknown
local function named(name)
  local wanted, pages, names = name:lower():gsub("^gp%.", ""):gsub("^x:", ""), {},
    { "operators", "names" }
  if wanted == "operator" or wanted == "operators" then
    return OPERATORS
  elseif wanted == "names" then
    return other_names.all()
  end
  for _, area in ipairs(all.areas) do
    for _, stub in ipairs(area.functions) do
      names[#names + 1] = stub.name
      local matches = wanted == stub.name or wanted == full_name(stub)
      pages[#pages + 1] = matches and function_page(stub) or nil
    end
  end
  local class = all.classes["gpuprim." .. wanted:gsub("^.", string.upper)]
  pages[#pages + 1] = class and is_object(class) and class_page(class) or nil
  local found = #pages > 0 and table.concat(pages, "\n\n") or other_names.look_up(name)
  if found then
    return found
  end
  local meant = internal.nearest(wanted, names)
  local advice = meant and ("did you mean '%s'?"):format(meant)
    or "help with no name lists the functions."
  return ("There is no help for '%s'; %s"):format(name, advice), true
end

---@param topic any nothing, a function, an object or a name
---@return string
---@return true? is_unknown for a name
return function(topic)
  if topic == nil or topic == gp then
    return overview()
  elseif type(topic) == "string" then
    return named(topic)
  end
  for name, export in pairs(gp) do
    if export == topic and type(topic) == "function" then
      return named(name)
    end
  end
  local metatable = getmetatable(topic)
  local kind = type(metatable) == "table" and tostring(metatable.__name):match "^gpuprim (.*)"
  local class = kind and all.classes["gpuprim."
    .. (kind == "buffer" and "View" or (" " .. kind):gsub(" (.)", string.upper))]
  return class and class_page(class)
    or ("There is no help for this %s; try its name, as in help \"sort\"."):format(type(topic))
end
