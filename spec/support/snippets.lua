-- Finds the Lua in Markdown and in comments, and makes it check the results that it shows.
local snippets = {}

--- Gives `{ line, code, printed }` for each ```lua block. `printed` is the ```text block that comes
--- right after one that ends by printing.
function snippets.find(path)
  local found, number, block, last = {}, 0, nil, nil
  for whole in io.lines(path) do
    local line = path:find "%.lua$" and whole:gsub("^%-%-%-", "") or whole
    number = number + 1
    local language = line:match "^%s*```(.*)"
    if language and not block then
      block = { line = number, language = language, code = "" }
    elseif language then
      if block.language == "lua" then
        found[#found + 1] = block
      elseif block.language == "text" and last and last.code:find "print%([^\n>]*\n$" then
        last.printed = block.code
      end
      block, last = nil, block.language == "lua" and block or nil
    elseif block then
      block.code = block.code .. line .. "\n"
    elseif line ~= "" then
      last = nil
    end
  end
  return found
end

--- Has each line of the form `EXPRESSION --> RESULTS` call `check`.
function snippets.instrument(code)
  return (code:gsub("[^\n]+", function(line)
    local expression, shown = line:match "^%s*(%S.-)%s*%-%->%s*(.*)"
    return expression
      and ("require('spec.support.snippets').check(%q, %s)"):format(shown,
        expression:match "^print%((.*)%)$" or expression)
  end))
end

local function add_words(words, value)
  local is_buffer = type(value) == "userdata" and getmetatable(value).__name == "gpuprim buffer"
  if is_buffer or type(value) == "table" and not getmetatable(value) then
    for _, item in ipairs(is_buffer and value:totable() or value) do
      add_words(words, item)
    end
  else
    local text = type(value) == "number" and ("%.17g"):format(value) or tostring(value)
    for word in text:gmatch '[^%s,"]+' do
      words[#words + 1] = word
    end
  end
  return words
end

-- A number with a point may have been rounded.
local function agree(shown, words)
  for k = 1, math.max(#shown, #words) do
    local decimals = tonumber(shown[k] or "") and shown[k]:match "%.(%d+)$"
    local miss = decimals and tonumber(words[k] or "") and math.abs(shown[k] - words[k])
    if shown[k] ~= words[k] and not (miss and miss <= 0.5 * 10 ^ -#decimals) then
      return false
    end
  end
  return true
end

--- Buffers and arrays stand for their items, or for what `tostring` gives.
function snippets.check(shown, ...)
  local items, texts = {}, {}
  for k = 1, select("#", ...) do
    add_words(items, (select(k, ...)))
    add_words(texts, tostring((select(k, ...))))
  end
  if not (agree(add_words({}, shown), items) or agree(add_words({}, shown), texts)) then
    error(("the text shows %s, but the result is %s"):format(shown, table.concat(items, " ")), 2)
  end
end

return snippets
