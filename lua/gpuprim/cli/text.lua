-- Words for the terminal.
local align = require "gpuprim.columns"

local text = {}

text.WIDTH = 80

---Breaks words into lines. The first starts with `lead`, and the others line up under its end.
---What stands in backquotes stays on one line, to be copied.
---@param lead string
---@param words string
---@return string
function text.wrap(lead, words)
  local lines, line = {}, nil
  local function unbreakable(command) return (command:gsub(" ", "\1")) end
  for word in words:gsub("`[^`\n]*`", unbreakable):gmatch "%S+" do
    if line and #line + 1 + #word > text.WIDTH then
      lines[#lines + 1], line = line, (" "):rep(#lead) .. word
    else
      line = (line and line .. " " or lead) .. word
    end
  end
  lines[#lines + 1] = line or lead:match "^(.-)%s*$"
  return (table.concat(lines, "\n"):gsub("\1", " "))
end

---Indented columns, of which the last is wrapped.
---@param rows string[][]
---@return string
function text.table(rows)
  local leads, lines = {}, {}
  for k, row in ipairs(rows) do
    leads[k] = { "" }
    for column, cell in ipairs(row) do
      leads[k][column + 1] = column < #row and cell or "|" -- keeps the padding before it
    end
  end
  for k, lead in ipairs(align(leads, "<")) do
    lines[k] = text.wrap(lead:sub(1, -2), rows[k][#rows[k]])
  end
  return table.concat(lines, "\n")
end

---@param count number
---@param noun string
---@return string
function text.count(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---@param bytes number
---@return string
function text.bytes(bytes)
  local units, unit = { "bytes", "KiB", "MiB", "GiB", "TiB" }, 1
  while bytes >= 1024 and unit < #units do
    bytes, unit = bytes / 1024, unit + 1
  end
  return (bytes < 10 and bytes % 1 > 0 and "%.1f %s" or "%.0f %s"):format(bytes, units[unit])
end

---@param device gpuprim.Device
---@return string
function text.device(device)
  return ("%s, %s%s"):format(device.model, device.kind == "cuda" and device.arch .. ", " or "",
    text.bytes(device.memory))
end

---A gpuprim error without the place, kind and call before it.
---@param message any
---@return string
function text.problem(message)
  return tostring(message):match "gpuprim %a+ error: [^:]*: (.*)" or tostring(message)
end

return text
