-- Structs of so many values that a GPU's algorithms move them whole.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local expect = require "spec.support.expect"
local random = require "spec.support.random"

describe("a struct of hundreds of bytes, each a value,", function()
  local Text = gp.struct("Text", { { "letters", "u8", 301 } })
  local Page = gp.struct("Page", { { "number", "u8" }, { "text", Text } })
  local rng = random.new(1)
  local function draw_text() return { letters = rng:numbers("u8", 301) } end
  local texts = arrays.build(700, draw_text)

  it("is scanned, from an `init` #sanitize", function()
    local running = draw_text()
    local init = running
    local wanted = arrays.map(texts, function(text)
      running = { letters = arrays.map(text.letters, function(v, k)
        return v ~ running.letters[k]
      end) }
      return running
    end)
    local op = "for (int k = 0; k < 301; k++) a.letters[k] ^= b.letters[k]; return a;"
    expect.same(wanted, gp.buffer(Text, texts):scan(op, { init = init }))
  end)

  it("is a field, a column, a parameter and a result", function()
    local x = gp.buffer(Text, texts)
    local pages = gp.zip({ number = gp.range(1, #x):map("x", "u8"), text = x }, Page)
    local choose = { "x.number % 2 ? all[i] : blank", all = x, blank = Text(texts[1]) }
    local wanted = arrays.map(texts, function(text, k) return k % 2 == 1 and text or texts[1] end)
    expect.same(wanted, pages:map(choose, Text))
    expect.same(texts, pages:copy():field "text")
  end)
end)
