-- The exports, the type stubs and the docs name the same things.
local gp = require "gpuprim"
local child = require "spec.support.child"
local internal = require "gpuprim.internal"
local stubs = require "gpuprim.cli.stubs"

local all = stubs.read()

local function contents(path)
  local file <close> = assert(io.open(path))
  return file:read "*a"
end

local function sorted_keys(set)
  local keys = {}
  for key in pairs(set) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return table.concat(keys, " ")
end

local function declared(class, ...)
  local names = {}
  for _, kind in ipairs { ... } do
    for _, member in ipairs(stubs.members(all, assert(all.classes[class], class), kind)) do
      names[member.name] = member
    end
  end
  return names
end

local reference, manual = contents "docs/reference.md", child.shell("cat docs/*.md").output

describe("the stubs", function()
  it("declare every export, and nothing else", function()
    assert.equal(sorted_keys(gp), sorted_keys(declared("gpuprim", "functions", "fields")))
  end)

  it("declare every method of buffers, each of which is also an export", function()
    assert.equal(sorted_keys(internal.methods), sorted_keys(declared("gpuprim.View", "functions")))
    for name, method in pairs(internal.methods) do
      assert.equal(gp[name], method, name)
    end
  end)

  it("declare the fields of what the module gives", function()
    local values = { Stats = gp.stats(), Settings = gp.configure(), Device = gp.device() }
    for class, value in pairs(values) do
      assert.equal(sorted_keys(value), sorted_keys(declared("gpuprim." .. class, "fields")))
    end
    for name in pairs(gp.info()) do
      assert.truthy(declared("gpuprim.Info", "fields")[name], name)
    end
  end)

  it("declare the methods of other objects, for which help has a page", function()
    local help, flow = require "gpuprim.cli.help", gp.flow()
    local objects = {
      Stream = gp.stream(), Graph = gp.record(function() end), Fetch = gp.buffer("u8", 1):fetch(),
      Flow = flow, Data = flow:token(), Module = gp.module "",
    }
    for class, object in pairs(objects) do
      local methods = declared("gpuprim." .. class, "functions")
      local index = getmetatable(object).__index
      for name in pairs(methods) do
        assert.is_function(object[name], class .. "." .. name)
        assert.truthy(help(object):find(" " .. name), class .. "." .. name)
      end
      for name in pairs(type(index) == "table" and index or {}) do
        assert(methods[name] or name:find "^__", class .. "." .. name)
      end
      assert.falsy(tostring(object):find "0x", class)
    end
    flow:finish()
  end)

  it("describe every function", function()
    for _, area in ipairs(all.areas) do
      assert.is_string(area.title, area.name)
      for _, stub in ipairs(area.functions) do
        assert(#stub.prose > 0, stub.name)
      end
    end
  end)

  -- An unknown option is refused before any value is looked at, so these calls compile nothing.
  it("give each method just the options that it takes", function()
    local x, candidates = gp.buffer("i32", 1), {}
    local SAMPLES = { ["gpuprim.View"] = x, ["gpuprim.List"] = x, ["gpuprim.Offsets"] = x,
      ["number|gpuprim.List"] = 1, ["gpuprim.TypeName"] = "i32", integer = 1 }
    for name in pairs(all.classes) do
      for option in pairs(name:find "Options$" and declared(name, "fields") or {}) do
        candidates[option] = true
      end
    end
    for name, stub in pairs(declared("gpuprim.View", "functions")) do
      local arguments, last = {}, stub.params[#stub.params]
      for k = 1, #stub.params - 1 do
        arguments[k] = SAMPLES[stub.params[k].type] or "x"
      end
      local taken = {}
      for option in pairs(last.name == "options" and candidates or {}) do
        arguments[#stub.params] = { [option] = print }
        local _, message = pcall(gp[name], table.unpack(arguments))
        taken[option] = not message:find "unknown option" and not message:find "takes no" or nil
      end
      assert.equal(last.name == "options" and sorted_keys(declared(last.type, "fields")) or "",
        sorted_keys(taken), name)
    end
  end)
end)

describe("the docs", function()
  it("have every function in the reference", function()
    for name in pairs(declared("gpuprim", "functions")) do
      assert(reference:find("[`.:]" .. name .. "[ (]"), name)
    end
  end)

  it("have every method of other objects, every option and every setting", function()
    for name, class in pairs(all.classes) do
      for _, method in ipairs(class.functions) do
        assert(manual:find("[`.:]" .. method.name .. "[ (`]"), name .. "." .. method.name)
      end
      local holds_options = name:find "Options$" or name:find "Settings$"
      for _, option in ipairs(holds_options and class.fields or {}) do
        assert(manual:find("[`{,] ?" .. option.name .. "[`, ]"), name .. "." .. option.name)
      end
    end
  end)

  it("name no function that is not there", function()
    local everything = manual .. contents "README.md"
    for name in everything:gmatch "%f[%w_/]gp%.([%w_]+)" do
      assert(gp[name], "gp." .. name)
    end
    for name in (reference .. contents "docs/names.md"):gmatch "[`( ]x:([%w_]+)" do
      assert(internal.methods[name], "x:" .. name)
    end
    for name in reference:match "## Primitives(.-)\n## ":gmatch "`([%w_]+)%(x" do
      assert(internal.methods[name], name)
    end
  end)

  it("are all listed in the README, and link only to what is there", function()
    local readme = contents "README.md"
    for page in child.shell("ls README.md docs/*.md").output:gmatch "%S+" do
      assert(page == "README.md" or readme:find("(" .. page .. ")", 1, true), page)
      local prose = contents(page):gsub("```.-```", ""):gsub("`[^`\n]*`", "")
      for file, anchor in prose:gmatch "%]%(([^:)#]*)#?([^:)]*)%)" do
        local target = file == "" and page or (page:match ".*/" or "") .. file
        assert(io.open(target), page .. " links to " .. target):close()
        local anchors = {}
        for heading in (anchor ~= "" and contents(target) or ""):gmatch "\n#+ ([^\n]*)" do
          anchors[heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-")] = true
        end
        assert(anchor == "" or anchors[anchor], ("%s links to %s#%s"):format(page, file, anchor))
      end
    end
  end)
end)
