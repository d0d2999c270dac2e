-- The forms of gp::ptx::load and store. A form has a verb, bytes, and an option or nil a group.
local arrays = require "spec.support.arrays"
local random = require "spec.support.random"

local forms = {}

local WIDTHS = { 1, 2, 4, 8, 16, 32 }
local SCOPES = { "block", "device", "system" }
local L1 = { "l1_evict_normal", "l1_evict_unchanged", "l1_evict_first", "l1_evict_last",
  "l1_no_allocate" }
local PREFETCH = { "l2_prefetch_64", "l2_prefetch_128", "l2_prefetch_256" }
local L2 = { "l2_evict_normal", "l2_evict_unchanged", "l2_evict_first", "l2_evict_last" }
local GROUPS = { "order", "scope", "noncoherent", "streaming", "l1", "prefetch", "l2" }

local function with(form, group, name)
  local copy = { [group] = name }
  for key, value in pairs(form) do
    copy[key] = value
  end
  return copy
end

-- Each form, and a copy with each of the `names` in `group` if it `allows` that.
local function vary(list, group, names, allows)
  local varied = arrays.slice(list, 1)
  for _, form in ipairs(list) do
    for _, name in ipairs((not allows or allows(form)) and names or {}) do
      table.insert(varied, with(form, group, name))
    end
  end
  return varied
end

function forms.options(form)
  local names = {}
  for _, group in ipairs(GROUPS) do
    names[#names + 1] = form[group]
  end
  return names
end

-- All that PTX allows, with no width yet.
local function combinations()
  local function is_load(form) return form.verb == "ld" end
  local list = { { verb = "ld" }, { verb = "st" } }
  list = arrays.join(vary(list, "order", { "relaxed" }),
    { { verb = "ld", order = "acquire" }, { verb = "st", order = "release" } })
  list = vary(list, "scope", SCOPES, function(form) return form.order end)
  list = vary(list, "streaming", { "streaming" }, function(form) return not form.order end)
  list = vary(list, "noncoherent", { "noncoherent" },
    function(form) return is_load(form) and not form.order end)
  list = vary(list, "l1", L1, function(form) return not form.streaming end)
  return vary(vary(list, "prefetch", PREFETCH, is_load), "l2", L2)
end

local function at_some_width(list)
  return arrays.map(list, function(form, k) return with(form, "bytes", WIDTHS[k % #WIDTHS + 1]) end)
end

local function at_every_width(list)
  return arrays.slice(vary(list, "bytes", WIDTHS), #list + 1)
end

local function with_options(most)
  local list = {}
  for _, form in ipairs(combinations()) do
    list[#list + 1] = #forms.options(form) - (form.scope and 1 or 0) <= most and form or nil
  end
  return list
end

--- Every width, every option, and a few forms that have several.
function forms.sample()
  return arrays.join(at_every_width(with_options(0)),
    at_some_width(arrays.join(with_options(1), random.new(1):picks(12, combinations()))))
end

--- Every combination of options, and every option at every width. With SPEC_MATRIX=all, every
--- combination at every width.
function forms.all()
  if os.getenv "SPEC_MATRIX" == "all" then
    return at_every_width(combinations())
  end
  return arrays.join(at_every_width(with_options(1)), at_some_width(combinations()))
end

--- A module whose kernel `run(from, to)` copies the start of the k-th 32 bytes through form k.
function forms.source(list)
  local lines = { [[
    #include <gpuprim/ptx.cuh>
    using namespace gp::ptx;
    template <int n> struct alignas(n) Bytes { u8 bytes[n]; };
    template <class T, Option... options> void ld(const u8 *from, u8 *to) {
      *(T *)to = load<options...>((const T *)from);
    }
    template <class T, Option... options> void st(const u8 *from, u8 *to) {
      store<options...>((T *)to, *(const T *)from);
    }
    __global__ void run(const u8 *from, u8 *to) {]] }
  local types = { "i8", "f16", [4] = "f32", [8] = "i64", [16] = "Bytes<16>", [32] = "Bytes<32>" }
  for k, form in ipairs(list) do
    table.insert(lines, ("%s<%s>(from + %d, to + %d);"):format(form.verb,
      table.concat(arrays.join({ types[form.bytes] }, forms.options(form)), ", "),
      32 * (k - 1), 32 * (k - 1)))
  end
  return table.concat(lines, "\n") .. "}"
end

--- Calls `visit` on parts of `list` that are short enough to compile quickly.
function forms.in_parts(list, visit)
  for first = 1, #list, 100 do
    visit(arrays.slice(list, first, math.min(first + 99, #list)))
  end
end

return forms
