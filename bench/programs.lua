-- The programs that answer jobs, and how the rivals among them are built.
local host = require "bench.host"

local programs = {}

--- The architecture to compile for, as in sm_90. Left nil where there is no GPU.
programs.arch = nil

function programs.sm() return programs.arch and tonumber(programs.arch:match "%d+") or 90 end

function programs.has_vqsort()
  return host.output "echo '#include <hwy/contrib/sort/vqsort.h>' | g++ -xc++ -E - 2>&1" ~= nil
end

--- Compiles a file of bench/rival/, and returns the command that runs it.
local function compile(compiler, source, binary, libraries)
  source = host.source .. "/rival/" .. source
  local command = compiler .. host.command(" -std=c++17 -O3 %s -o %s ", source, binary)
  if not os.execute(command .. (libraries or "")) then error("could not build " .. source, 0) end
  return host.command("%s", binary)
end

local function toolkit()
  local nvcc = host.output "command -v nvcc" or error("nvcc is not on the PATH", 0)
  return host.output(host.command('dirname "$(dirname "$(realpath %s)")"', nvcc))
end

--- The same for a host program that links one of the toolkit's libraries.
local function compile_with_toolkit(name, library)
  local include, lib = toolkit() .. "/include", toolkit() .. "/lib64"
  local compiler = host.command("g++ -I%s -DCUDA_INCLUDE=%s", include, '"' .. include .. '"')
  local libraries = host.command("-L%s -Wl,--disable-new-dtags,-rpath,%s -l%s", lib, lib, library)
  return compile(compiler, name .. ".cpp", host.scratch .. "/" .. name, libraries)
end

local rivals = {}

-- It takes minutes to build, so it is kept. It is known by its sources' content and not by their
-- dates, so that it can be built on one machine and run on another.
function rivals.cub()
  if not programs.arch then return nil end
  local compiler = host.command("nvcc --expt-relaxed-constexpr -arch=%s", programs.arch)
  local sources = "items.inc rival/jobs.hpp rival/device.cuh rival/cub.cu"
  local stamp = compiler .. host.output(host.command("cd %s && cksum ", host.source) .. sources)
  local binary = host.binaries .. "/cub"
  if host.read(binary .. ".stamp") ~= stamp or not host.read(binary) then
    io.stderr:write("Building the CUB rival for ", programs.arch, "\n")
    assert(os.execute(host.command("mkdir -p %s", host.binaries)))
    compile(compiler, "cub.cu", binary)
    host.write(binary .. ".stamp", stamp)
  end
  return host.command("%s", binary)
end

-- NVRTC keeps a cache of its own, which would hide a cold compile.
local without_nvrtc_cache = "CUDA_CACHE_DISABLE=1 "

function rivals.nvrtc() return without_nvrtc_cache .. compile_with_toolkit("nvrtc", "nvrtc") end

function rivals.pageable() return programs.arch and compile_with_toolkit("pageable", "cudart") end

function rivals.cpu()
  local highway = programs.has_vqsort() and "-DWITH_VQSORT -lhwy_contrib -lhwy" or nil
  return compile("g++ -march=native", "cpu.cpp", host.scratch .. "/cpu", highway)
end

--- The command that takes a program's jobs; nil if it cannot run here. Any name but a rival's is a
--- mode of measure.lua.
function programs.command(name)
  if rivals[name] then return rivals[name]() end
  local command = host.command("lua5.4 %s %s", host.source .. "/measure.lua", name)
  return name == "cold" and without_nvrtc_cache .. command or command
end

programs.needs_fresh_process = { peak_memory = true, cold = true, cached = true }

return programs
