-- Which kernels are built again unoptimised, for a bug in NVIDIA's compiler. It needs no GPU.
local gp = require "gpuprim"
local child = require "spec.support.child"
local expect = require "spec.support.expect"
local matrix = require "spec.support.matrix"

-- From CUDA 13.0 on, a cubin records the options of ptxas.
local function is_unoptimised(action, target)
  local folder <close> = child.folder()
  gp.precompile(action, { targets = { target }, dir = folder.path })
  return child.shell("grep -rqe '-O 0 ' " .. child.quote(folder.path)).ok
end

local function mapping(source)
  local x = gp.buffer("i32", 1)
  return function() gp.zip { a = x, b = x:reverse(), c = x:reverse() }:map(source, "i32"):copy() end
end

describe("with the NVRTC that drops a negation", function()
  if matrix.obstacle() or not tostring(gp.info().nvrtc.version):find "^13%.[0-3]%f[%D]" then
    return pending "needs NVRTC 13.0 to 13.3"
  end

  for source, is_at_risk in pairs {
    ["min(min(x.a, -x.b), x.c)"] = true,
    ["max(max(x.a * -256, x.b), x.c)"] = true,
    ["min(min(x.a, x.b), x.c)"] = false,
    ["min(min(x.a, x.b), x.c) + clamp(x.a, -x.b, x.b)"] = false,
    ["max(max(abs(x.a), abs(x.b)), abs(x.c))"] = false,
  } do
    it(("%s is %soptimised"):format(source, is_at_risk and "not " or ""), function()
      expect.same(is_at_risk, is_unoptimised(mapping(source), "sm_90"))
    end)
  end

  it("a GPU with no such instruction keeps its speed", function()
    expect.same(false, is_unoptimised(mapping "min(min(x.a, -x.b), x.c)", "sm_86"))
  end)

  it("a negation is followed into a reduction, and round a loop in a module", function()
    expect.same(true,
      is_unoptimised(function() gp.buffer("i32", 1):map "-x":reduce "max(a, b)" end, "sm_90"))
    expect.same(true, is_unoptimised(function()
      gp.module [[
        __global__ void least(i32 *x, i32 n) {
          i32 so_far = x[0];
          for (i32 k = 1; k <= n; k++) so_far = min(so_far, -x[k]);
          x[0] = so_far;
        }]]
    end, "sm_90"))
  end)

  for name, statements in pairs {
    ["a built-in of three inputs"] = "x[3] = __vimin3_s32(x[0], -x[1], x[2]);",
    ["assembly of several lines"] = [[
      i32 negated = -x[1];
      asm volatile("{\n.reg .b32 t;\nmov.b32 t, 1;\n}");
      x[3] = min(min(x[0], negated), x[2]);]],
  } do
    it("a negation is followed through " .. name, function()
      local source = ("__global__ void least(i32 *x) { %s }"):format(statements)
      expect.same(true, is_unoptimised(function() gp.module(source) end, "sm_90"))
    end)
  end

  it("argmax of narrow integers is optimised", function()
    expect.same(false, is_unoptimised(function() gp.buffer("i8", 1):argmax() end, "sm_90"))
  end)
end)
