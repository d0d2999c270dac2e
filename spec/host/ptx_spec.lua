-- What NVIDIA's own compiler makes of <gpuprim/ptx.cuh>. It needs no GPU.
local gp = require "gpuprim"
local arrays = require "spec.support.arrays"
local child = require "spec.support.child"
local expect = require "spec.support.expect"
local forms = require "spec.support.ptx_forms"
local matrix = require "spec.support.matrix"

local SCOPES = { block = ".cta", device = ".gpu", system = ".sys" }
local TYPES = { ".u8", ".u16", [4] = ".b32", [8] = ".b64", [16] = ".v2.b64", [32] = ".v4.b64" }

local function nvrtc_is_before(major, minor)
  local found_major, found_minor = tostring(gp.info().nvrtc.version):match "(%d+)%.(%d+)"
  return tonumber(found_major) * 100 + tonumber(found_minor) < major * 100 + minor
end

local function it_spells(name, body)
  if not matrix.obstacle() and nvrtc_is_before(12, 9) then
    pending(name .. " (needs NVRTC 12.9)")
  else
    matrix.it(name, body)
  end
end

-- The inline PTX that comes of the Lua `statements`, without its operands.
local function instructions(statements, target)
  local folder <close> = child.folder()
  local nvrtc, spy = gp.info().nvrtc.path, folder.path .. "/spy.so"
  local built = child.shell(("cc -shared -fPIC -D_GNU_SOURCE spec/host/support/ptx_spy.c %s -o %s")
    :format(child.quote(nvrtc), child.quote(spy)))
  assert(built.ok, built.output)
  local ptx = child.output(([[
    local gp = require "gpuprim"
    gp.configure { cache_dir = false }
    local rows = gp.precompile(function() %s end, { targets = { %q } })
    assert(rows[#rows].registers > 0)]]):format(statements, target), {
    env = { GPUPRIM_LIBNVRTC = spy, LD_LIBRARY_PATH = nvrtc:match "(.*)/", GPUPRIM_DEVICE = "cpu" },
  })
  local found = {}
  for text in ptx:gmatch "// begin inline asm(.-)// end inline asm" do
    for opcode in text:gmatch "%f[%w.](%l+%.[%w.:_]+)" do
      table.insert(found, opcode)
    end
  end
  return found
end

local function module_instructions(source, target)
  return instructions(("gp.module(%q)"):format(source), target)
end

local function expected_instructions(form, arch)
  local l2 = arch >= 80 and form.l2
  local prefetch = form.prefetch and form.prefetch:match "%d+$"
  local bytes = arch < 100 and math.min(form.bytes, 16) or form.bytes
  local access = table.concat {
    form.verb,
    form.order and "." .. form.order .. SCOPES[form.scope or "device"] or "",
    ".global",
    form.streaming and ".cs" or "",
    form.noncoherent and ".nc" or "",
    form.l1 and ".L1::" .. form.l1:sub(4) or "",
    l2 and ".L2::cache_hint" or "",
    prefetch and (arch >= 80 or prefetch ~= "256") and ".L2::" .. prefetch .. "B" or "",
    TYPES[bytes],
  }
  local once = l2 and { ("createpolicy.fractional.L2::%s.b64"):format(l2:sub(4)), access }
    or { access }
  return bytes < form.bytes and arrays.join(once, once) or once
end

local function check_forms(list, target)
  forms.in_parts(list, function(part)
    local arch = tonumber(target:match "%d+")
    local expected = arrays.map(part, function(form) return expected_instructions(form, arch) end)
    expect.same(arrays.join(table.unpack(expected)),
      module_instructions(forms.source(part), target))
  end)
end

describe("gp::ptx", function()
  for _, target in ipairs(matrix.ARCHITECTURES) do
    it_spells("makes each option the instruction that it names, on " .. target, function()
      check_forms(forms.sample(), target)
    end)
    it_spells(("does so for every form on %s #slow"):format(target), function()
      check_forms(forms.all(), target)
    end)
  end

  it_spells("gives atomics and fences their order and scope", function()
    local lines, expected = {}, {}
    local function add(line, instruction)
      table.insert(lines, line)
      table.insert(expected, instruction)
    end
    for scope, spelling in pairs(SCOPES) do
      add(("fence<%s>();"):format(scope), "fence.acq_rel" .. spelling)
      for _, order in ipairs { "relaxed", "acquire", "release", "acq_rel" } do
        add(("atomic_add<%s, %s>((u32 *)at, 1);"):format(order, scope),
          ("atom.%s%s.add.u32"):format(order, spelling))
      end
    end
    for _, bits in ipairs { "32", "64" } do
      for call, instruction in pairs {
        ["add((i%s *)at, 1)"] = "add.u", ["add((f%s *)at, 1)"] = "add.f",
        ["min((i%s *)at, 1)"] = "min.s", ["min((u%s *)at, 1)"] = "min.u",
        ["max((i%s *)at, 1)"] = "max.s", ["max((u%s *)at, 1)"] = "max.u",
        ["and((u%s *)at, 1)"] = "and.b", ["or((i%s *)at, 1)"] = "or.b",
        ["xor((u%s *)at, 1)"] = "xor.b", ["exchange((f%s *)at, 1)"] = "exch.b",
        ["cas((u%s *)at, 1, 2)"] = "cas.b",
      } do
        add(("atomic_" .. call .. ";"):format(bits), "atom.relaxed.gpu." .. instruction .. bits)
      end
    end
    local source = "#include <gpuprim/ptx.cuh>\nusing namespace gp::ptx;\n"
      .. ("__global__ void run(void *at) {%s}"):format(table.concat(lines, "\n"))
    for _, target in ipairs { "sm_75", "sm_120" } do
      expect.same(expected, module_instructions(source, target))
    end
  end)

  it_spells("serves x:hint", function()
    expect.contains(table.concat(instructions([[
      local x, y = gp.buffer("f32", 64), gp.buffer("f32", 64)
      gp.zip { a = x:hint "stream", b = x:hint "readonly" }:map("x.a + x.b", "f32")
        :copy { out = y:hint "keep" }]], "sm_90"), " "),
      "ld.global.cs.v2.b64", "ld.global.nc.v2.b64", "st.global.L1::evict_last.v2.b64")
  end)

  matrix.it("says what is wrong with a form that PTX forbids, and where", function()
    for call, reason in pairs {
      ["load<release>(p)"] = "a load cannot release",
      ["store<acq_rel>(p, 1)"] = "a store cannot acquire",
      ["store<noncoherent>(p, 1)"] = "a store cannot be noncoherent",
      ["store<l2_prefetch_256>(p, 1)"] = "a store cannot prefetch",
      ["load<noncoherent, acquire>(p)"] = "cannot have a memory order",
      ["load<streaming, l1_evict_last>(p)"] = "cannot have an L1 priority",
      ["load<system>(p)"] = "a scope needs a memory order",
      ["load<relaxed, acquire>(p)"] = "only one memory order",
      ["load<relaxed, block, device>(p)"] = "only one scope",
      ["load<l1_evict_first, l1_no_allocate>(p)"] = "only one L1 priority",
      ["load<l2_prefetch_64, l2_prefetch_256>(p)"] = "only one L2 prefetch size",
      ["load<l2_evict_first, l2_evict_last>(p)"] = "only one L2 policy",
      ["load((int3 *)p)"] = "1, 2, 4, 8, 16 or 32 bytes",
      ["struct Two { int a, b; }; load((Two *)p)"] = "aligned to its size",
      ["fence<acquire>()"] = "only a scope",
      ["atomic_add<l1_evict_last>(p, 1)"] = "only a memory order and a scope",
      ["atomic_add((u16 *)p, 1)"] = "4 or 8 bytes",
      ["atomic_min((f32 *)p, 1)"] = "needs integers",
    } do
      expect.error("compile", function()
        gp.precompile(function()
          gp.module(("#include <gpuprim/ptx.cuh>\nusing namespace gp::ptx;\n"
            .. "__global__ void run(int *p) {\n%s;\n}"):format(call))
        end, { targets = { "sm_75" } })
      end, "line 4", call, reason)
    end
  end)
end)
