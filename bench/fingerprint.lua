-- Results stay on the device: the two sides compare a few words that stand for them.
local inputs = require "bench.inputs"

local fingerprint = {}

local words = {
  f32 = "float_word(x)",
  f64 = "float_word(x)",
  Affine = "affine_word(x)",
  Box = "box_word(x)",
}

--- The length, and a checksum of every item and its place.
function fingerprint.exact(x)
  local source = ("digest(%s, i)"):format(words[x.type.name] or "x")
  return ("%d#%d"):format(#x, x:map({ source, inputs.helpers }, "u64"):sum())
end

--- For float sums, whose bits depend on the order of addition: the total, and some evenly spread.
function fingerprint.approximate(x)
  local gaps = 7
  local text = ("%.17g"):format(x:sum { type = "f64" })
  for k = 0, gaps do
    text = text .. (" %.17g"):format(x[k * (#x - 1) // gaps + 1])
  end
  return text
end

local function numbers(text)
  local list = {}
  for word in text:gmatch "%S+" do
    list[#list + 1] = tonumber(word) or 0 / 0
  end
  return list
end

--- `tolerance` is relative, and nil for exact fingerprints.
function fingerprint.agree(ours, theirs, tolerance)
  if not tolerance then return ours == theirs end
  ours, theirs = numbers(ours), numbers(theirs)
  for k = 1, math.max(#ours, #theirs) do
    local close = ours[k] and theirs[k]
      and math.abs(ours[k] - theirs[k]) <= tolerance * math.abs(theirs[k])
    if not close then return false end
  end
  return true
end

return fingerprint
