-- What Thrust, CUB and NumPy call things, read from the manual's page of names.
local text = require "gpuprim.cli.text"

local names = {}

---@return { ours: string, theirs: { library: string, name: string }[] }[]
local function read_rows()
  local path = assert(package.searchpath("gpuprim.cli.names", package.path)):gsub("lua$", "md")
  local rows, heading = {}, {}
  for line in io.lines(path) do
    local cells = {}
    for cell in (line:match "^|(.*)" or ""):gmatch " *([^|]-) *|" do
      cells[#cells + 1] = cell:gsub("`", "")
    end
    if cells[1] == "gpuprim" then
      heading = cells
    elseif cells[1] and not cells[1]:find "^%-" then
      local theirs = {}
      for k = 2, #cells do
        theirs[#theirs + 1] = cells[k] ~= "" and { library = heading[k], name = cells[k] } or nil
      end
      rows[#rows + 1] = { ours = cells[1], theirs = theirs }
    end
  end
  return rows
end

---Whether a cell names the function, other than among arguments or in its words of English.
---@param cell string
---@param wanted string
---@return boolean
local function mentions(cell, wanted)
  local bare = cell:gsub("%b()", ""):gsub("%b[]", ""):gsub(" with .*", ""):gsub(" to the .*", "")
  for part in bare:gmatch "[^,;]+" do
    local last = part:gsub("^ *then ", ""):match "^[ *]*([%w_.:]+)$"
    if last and last:match "[%w_]*$":lower() == wanted then
      return true
    end
  end
  return false
end

---@param name string as "cumsum", "np.cumsum" or "thrust::copy_if"
---@return string? page nil if no library has it
function names.look_up(name)
  local wanted, lines = name:match "[%w_]*$":lower(), {}
  for _, row in ipairs(read_rows()) do
    for _, theirs in ipairs(row.theirs) do
      if mentions(theirs.name, wanted) then
        local lead = ("For %s's %s, write"):format(theirs.library, theirs.name)
        lines[#lines + 1] = text.wrap("", lead) .. "  " .. row.ours
      end
    end
  end
  return lines[1] and table.concat(lines, "\n")
end

---@return string
function names.all()
  local lines = {}
  for k, row in ipairs(read_rows()) do
    local parts = {}
    for place, theirs in ipairs(row.theirs) do
      parts[place] = ("%s: %s."):format(theirs.library, theirs.name)
    end
    lines[k] = row.ours .. "\n" .. text.wrap("    ", table.concat(parts, " "))
  end
  return table.concat(lines, "\n")
end

return names
