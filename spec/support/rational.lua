-- Exact sums of floats. Each is a fraction over a power of two, so a sum is kept as how often it
-- holds each power of two, and is rounded by looking at its binary digits.
local rational = {}
rational.__index = rational

local FORMATS = { f16 = { 11, -24, 16 }, bf16 = { 8, -133, 128 }, f32 = { 24, -149, 128 },
  f64 = { 53, -1074, 1024 } } -- digits, the lowest power, and the first that overflows

function rational.zero()
  return setmetatable({ powers = {}, lowest = math.huge, highest = -math.huge, special = 0.0 },
    rational)
end

function rational:add(x)
  if x - x ~= 0 then
    self.special = self.special + x
    return self
  end
  local rest, power = math.abs(x), 1023
  if rest > 0 then
    power = math.min(math.floor(math.log(rest, 2)) + 1, power)
    self.highest = math.max(self.highest, power)
  end
  while rest > 0 do
    if rest >= 2.0 ^ power then
      rest, self.powers[power] = rest - 2.0 ^ power, (self.powers[power] or 0) + (x < 0 and -1 or 1)
      self.lowest = math.min(self.lowest, power)
    end
    power = power - 1
  end
  return self
end

-- The digits of the sum times `sign`, and the place of the highest; nothing if that is negative.
local function digits_of(self, sign)
  local digits, carry, top = {}, 0, nil
  for power = self.lowest, self.highest + 40 do
    carry = carry + sign * (self.powers[power] or 0)
    digits[power], carry = carry % 2, math.floor(carry / 2)
    top = digits[power] == 1 and power or top
  end
  return carry == 0 and digits or nil, top
end

--- To nearest, and ties to even.
function rational:round(type)
  if self.special ~= 0 or self.lowest > self.highest then
    return self.special
  end
  local sign = digits_of(self, 1) and 1 or -1
  local digits, top = digits_of(self, sign)
  if not top then
    return 0.0
  end
  local precision, least, overflow = table.unpack(FORMATS[type])
  local last, kept, is_past_half = math.max(top - precision + 1, least), 0.0, false
  for power = top, last, -1 do
    kept = 2 * kept + (digits[power] or 0)
  end
  for power = self.lowest, last - 2 do
    is_past_half = is_past_half or digits[power] == 1
  end
  if digits[last - 1] == 1 and (is_past_half or kept % 2 == 1) then
    kept = kept + 1
  end
  local size = kept * 2.0 ^ last
  return sign * (size >= 2.0 ^ overflow and math.huge or size)
end

return rational
