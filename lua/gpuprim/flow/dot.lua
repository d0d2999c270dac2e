-- A flow's tasks and edges, in Graphviz's language.

-- Graphviz reads both backslashes and HTML's entities in a label.
local ESCAPES = { ["\\"] = "\\\\", ['"'] = '\\"', ["&"] = "&amp;", ["\n"] = "\\n" }

---@param text string
---@return string
local function escape(text)
  return (text:gsub('[%c\\"&]', function(letter) return ESCAPES[letter] or " " end))
end

---@param tasks gpuprim.flow.Task[]
---@return string
return function(tasks)
  local lines = { "digraph flow {", "  node [shape=box, style=rounded, fontname=Helvetica];" }
  for _, task in ipairs(tasks) do
    local label = escape(task.name .. "\n" .. task.device.name)
    lines[#lines + 1] = ('  t%d [label="%s"];'):format(task.number, label)
    for _, earlier in ipairs(task.after) do
      lines[#lines + 1] = ("  t%d -> t%d;"):format(earlier.number, task.number)
    end
  end
  return table.concat(lines, "\n") .. "\n}\n"
end
