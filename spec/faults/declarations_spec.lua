local child = require "spec.support.child"

local function toolkit_headers()
  for _, root in ipairs { os.getenv "CUDA_HOME" or "/usr/local/cuda", "/usr" } do
    local header <close> = io.open(root .. "/include/nvrtc.h")
    if header then
      return root .. "/include"
    end
  end
  return nil
end

describe("our declarations of the driver and NVRTC", function()
  local headers = toolkit_headers()
  if not headers then
    pending "agree with the toolkit's (no CUDA toolkit here)"
    return
  end

  it("agree with the toolkit's", function()
    local result = child.shell("c++ -std=c++17 -fsyntax-only -I plugin -I spec/sim -I "
      .. child.quote(headers) .. " spec/faults/declarations.cpp")
    assert(result.ok, result.output)
  end)
end)

describe("our declarations of NCCL", function()
  local headers = toolkit_headers()
  if not (headers and child.shell("test -e " .. child.quote(headers .. "/nccl.h")).ok) then
    pending "agree with nccl.h (there is none beside the CUDA toolkit's headers)"
    return
  end

  it("agree with nccl.h", function()
    local result = child.shell("c++ -std=c++17 -fsyntax-only -I plugin -I "
      .. child.quote(headers) .. " spec/faults/nccl_declarations.cpp")
    assert(result.ok, result.output)
  end)
end)

describe("our declarations of DLPack", function()
  local headers = "build/tools/dlpack/include"
  if not child.shell("test -e " .. headers .. "/dlpack/dlpack.h").ok then
    pending "agree with dlpack.h (scripts/check-machines dlpack installs it)"
    return
  end

  it("agree with dlpack.h", function()
    local result = child.shell(("c++ -std=c++17 -fsyntax-only -I plugin -I %s %s")
      :format(headers, "spec/faults/dlpack_declarations.cpp"))
    assert(result.ok, result.output)
  end)
end)

describe("our declarations of libzip", function()
  if not child.shell("echo '#include <zip.h>' | c++ -E -xc++ - >/dev/null").ok then
    pending "agree with zip.h (libzip-dev has it)"
    return
  end

  it("agree with zip.h", function()
    local result = child.shell("c++ -std=c++17 -fsyntax-only -I plugin "
      .. "spec/faults/libzip_declarations.cpp")
    assert(result.ok, result.output)
  end)
end)
