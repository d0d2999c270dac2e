-- Counts the words of a text file, then sorts some millions of keys beside table.sort.
-- Usage: lua5.4 examples/words.lua [FILE] [KEYS]
local gp = require "gpuprim"

local path = arg[1] or "/usr/share/common-licenses/GPL-3"
local key_count = math.floor(assert(tonumber(arg[2] or 3e6), "KEYS must be a number"))

local file = assert(io.open(path, "rb"))
local text = " " .. assert(file:read "*a"):lower() .. " "
file:close()
print(("Running on %s (%s)\n"):format(gp.device().name, gp.device().model))

-- A word is a run of a to z and of characters beyond ASCII, except for UTF-8's byte-order mark and
-- its two blocks of quotes, dashes and spaces.
text = text:gsub("\u{feff}", " "):gsub("\xe2\x80[\x80-\xbf]", " "):gsub("\xc2[\x80-\xbf]", " ")
local WORD = "[a-z\x80-\xff]+"
local LETTER = "bool letter(u8 c) { return (c >= 'a' && c <= 'z') || c >= 0x80; }"
local bytes = gp.buffer("u8", text)

-- One scan hashes every word: a letter extends the hash so far, anything else wipes it.
local Step = gp.struct("Step", { { "scale", "u64" }, { "hash", "u64" } })
local hashes = bytes:map({ "letter(x) ? Step{ 1099511628211, x } : Step{ 0, 0 }", LETTER }, Step)
  :scan("{ a.scale * b.scale, a.hash * b.scale + b.hash }"):field "hash"

-- Each word has a start and an end, and its whole hash lies at the end.
local positions = gp.range(1, #text)
local starts = positions:select { "letter(text[i]) && !letter(text[i - 1])", LETTER, text = bytes }
local ends = positions:select { "letter(text[i]) && !letter(text[i + 1])", LETTER, text = bytes }

-- Sorting brings equal words together.
local sorted, sorted_starts = hashes:gather(ends):sort_by_key(starts)
local _, first_starts = sorted:unique_by_key(sorted_starts)
local _, counts = sorted:run_lengths()

local function word_at(start)
  return text:match(WORD, start)
end

print(("%s has %d words, %d of them distinct"):format(path, counts:reduce(), #counts))
local top_counts, top = counts:topk(10)
for rank, start in ipairs(first_starts:gather(top):totable()) do
  print(("%8d  %s"):format(top_counts[rank], word_at(start)))
end

local unmatched = {}
for word in text:gmatch(WORD) do
  unmatched[word] = (unmatched[word] or 0) + 1
end
local found = counts:totable()
for k, start in ipairs(first_starts:totable()) do
  assert(unmatched[word_at(start)] == found[k], "wrong count of " .. word_at(start))
  unmatched[word_at(start)] = nil
end
assert(next(unmatched) == nil, "a word is missing")
print "Plain Lua counts the same.\n"

local keys = gp.random("u32", key_count, 1):copy()
local in_order = keys:sort() -- the first call compiles, so the second is timed
local device_seconds = gp.time(function() keys:sort { out = in_order } end)

local lua_keys, started = keys:totable(), os.clock()
table.sort(lua_keys)
local lua_seconds = os.clock() - started

assert(in_order:bytes() == gp.buffer("u32", lua_keys):bytes(), "the two sorts differ")
print(("Sorting %d keys, with the same result:"):format(key_count))
print(("%12.3f ms  table.sort"):format(lua_seconds * 1000))
print(("%12.3f ms  gpuprim on %s"):format(device_seconds * 1000, gp.device().name))
