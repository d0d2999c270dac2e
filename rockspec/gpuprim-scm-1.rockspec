rockspec_format = "3.0"
package = "gpuprim"
version = "scm-1"

-- `luarocks make` builds the checkout that it is run in, and ignores this. To build or pack from a
-- repository, name it: luarocks new_version rockspec/gpuprim-scm-1.rockspec scm git+file://$PWD
source = { url = "git+file://." }

description = {
  summary = "Reduce, scan, sort and more from Lua, on NVIDIA GPUs and on the CPU",
  detailed = [[
Parallel primitives over typed buffers and fused views, with operators given as C++ source and
compiled at run time. Building needs nothing of CUDA. Running needs NVIDIA's driver and NVRTC for a
GPU, or a C++ compiler for the CPU.]],
  license = "MIT",
  labels = { "gpu", "cuda", "parallel" },
}

supported_platforms = { "linux" }
dependencies = { "lua >= 5.1, < 5.6" } -- 5.4, 5.5, or LuaJIT, which calls itself 5.1

build = {
  type = "cmake",
  variables = {
    CMAKE_BUILD_TYPE = "Release",
    CMAKE_C_FLAGS = "$(CFLAGS)",
    LUA_INCLUDE_DIR = "$(LUA_INCDIR)",
    GPUPRIM_LIBDIR = "$(LIBDIR)",
    GPUPRIM_LUADIR = "$(LUADIR)",
    GPUPRIM_MODULE_ONLY = "ON",
  },
  install = { bin = { gpuprim = "bin/gpuprim" } },
  copy_directories = { "docs", "examples" },
}

test = { type = "command", command = "scripts/test" }
