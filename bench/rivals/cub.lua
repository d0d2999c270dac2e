-- The rival on a GPU. A job's `cub` becomes a function for each type of item, which nvcc builds
-- once and this process loads, so that both sides work on the same buffers.
--
-- That source sees the job's data by name, `x_size` beside each buffer `x`, and `T`, the cell's
-- type. If it uses `n`, the cell's length, it is built with `Size` as int and as i64. The fastest
-- way counts.
local gp = require "gpuprim"
local bandwidth = require "bench.bandwidth"
local data = require "bench.data"
local host = require "bench.host"
local types = require "bench.types"

local cub = {}

local function type_name(name)
  return types.is_struct(name) and ("Record<%d>"):format(types.rest(name)) or name
end

local function declarations(descriptions)
  local lines, operators, at = {}, {}, 1
  for _, name in ipairs(data.names(descriptions)) do
    local given = descriptions[name]
    local type = type_name(given.type)
    if given.source then
      local arguments = given.arguments:gsub(" ", ", "):gsub("%a", type .. " %0")
      table.insert(operators, ("const auto %s = [=] __host__ __device__(%s) -> %s { %s };")
        :format(name, arguments, type_name(given.result), given.source))
    elseif given.is_number then
      table.insert(lines, ("const auto %s = %s(given[%d].%s);")
        :format(name, type, at, types.is_float(type) and "real" or "integer"))
      at = at + 1
    else
      table.insert(lines, ("auto *const %s = static_cast<%s *>(given[%d].address);\n\z
        const i64 %s_size = given[%d].integer;"):format(name, type, at, name, at + 1))
      at = at + 2
    end
  end
  return table.concat(lines, "\n") .. "\n" .. table.concat(operators, "\n")
end

local WAY = [[
template <class Size> void way%d(const Argument *given, Scratch &scratch, bool is_checking) {
const Size n = Size(given[0].integer);
%s
%s
}
]]

local HEADERS = { TopK = "topk" }

-- Gives the source of a trial's rival, the lines that it needs above it, and how many ways it has.
local function source_of(trial)
  local texts = type(trial.job.cub) == "table" and trial.job.cub or { trial.job.cub }
  local parts, includes, ways = { ("using T = %s;\n"):format(type_name(trial.cell.type)) }, {}, {}
  for name in table.concat(texts):gmatch "CUB%(Device(%w+)" do
    local file = HEADERS[name] or name:gsub("(.)(%u)", "%1_%2"):lower()
    table.insert(includes, ("#include <cub/device/device_%s.cuh>\n"):format(file))
  end
  includes[#includes + 1] = texts[1]:find "FromScratch" and "#include <thrust.cuh>\n" or nil
  for k, text in ipairs(texts) do
    table.insert(parts, WAY:format(k, declarations(trial.descriptions), text))
    for _, size in ipairs(text:find "%f[%w_]n%f[^%w_]" and { "i64", "int" } or { "i64" }) do
      table.insert(ways, ("static_cast<Way *>(way%d<%s>)"):format(k, size))
    end
  end
  table.insert(parts, ("const std::vector<Way *> ways{%s};\n"):format(table.concat(ways, ", ")))
  return table.concat(parts), table.concat(includes), #ways
end

local function compiler()
  return host.command("nvcc -std=c++17 -O3 --extended-lambda --expt-relaxed-constexpr -w \z
    -arch=%s -shared -Xcompiler -fPIC -cudart shared -I%s", gp.device().arch, host.cub_headers)
end

local version

--- Such as "CUB 3.6".
function cub.name()
  if not version then
    local probe = host.scratch .. "/version.cu"
    host.write(probe, "#include <cub/version.cuh>\nCUB_VERSION\n")
    version = tonumber(host.output(compiler() .. host.command(" -E %s", probe)):match "(%d+)%s*$")
  end
  return ("CUB %d.%d"):format(version // 100000, version // 100 % 1000)
end

local harness

-- A rival is known by its source, and not by dates, so that it can be built on another machine.
local function name_of(source)
  harness = harness or host.read(host.source .. "/rivals/cub.cuh") .. cub.name() .. gp.device().arch
  local hash = 0
  for character in (harness .. source):gmatch "%S" do
    hash = (hash ~ character:byte()) * 0x100000001b3
  end
  return ("rival_%016x"):format(hash)
end

local function library_of(name) return ("%s/%s.so"):format(host.binaries, name) end

local ENTRY = [[
namespace in_$name {
$source}
extern "C" int $name(lua_State *L) { return run_rival(L, in_$name::ways); }
]]

-- Most of nvcc's time goes on CUB's headers. So several rivals share a library, under all their
-- names.
local BATCH = 14

local function build_command(batch)
  local path, parts, links = host.scratch .. "/" .. batch[1].name .. ".cu", {}, {}
  for k, rival in ipairs(batch) do
    parts[k] = rival.includes .. "#include <cub.cuh>\n" .. ENTRY:gsub("%$(%a+)", rival)
    links[k] = k == 1 and "" or host.command(" && ln -sf %s %s", batch[1].name .. ".so",
      library_of(rival.name))
  end
  host.write(path, table.concat(parts))
  return compiler() .. host.command(" -I%s -I%s %s -o %s", host.source .. "/rivals",
    host.lua_headers, path, library_of(batch[1].name)) .. table.concat(links) .. " || true"
end

--- Builds what these trials lack.
function cub.prepare(trials)
  assert(os.execute(host.command("mkdir -p %s", host.binaries)))
  local missing, seen, commands = {}, {}, {}
  for _, trial in ipairs(trials) do
    local source, includes = source_of(trial)
    local name = name_of(source)
    if not seen[name] and not io.open(library_of(name)) then
      table.insert(missing, { name = name, source = source, includes = includes })
    end
    seen[name] = true
  end
  for first = 1, #missing, BATCH do
    table.insert(commands, build_command { table.unpack(missing, first, first + BATCH - 1) })
  end
  if #missing > 0 then io.stderr:write("Building ", #missing, " rivals\n") end
  host.in_parallel(commands)
end

local function arguments_of(trial, values)
  local arguments = { trial.cell.n }
  for _, name in ipairs(data.names(trial.descriptions)) do
    local given, value = trial.descriptions[name], values[name]
    if given.is_number then
      table.insert(arguments, value.value == true and 1 or value.value or 0)
    elseif not given.source then
      table.insert(arguments, value:pointer())
      table.insert(arguments, #value)
    end
  end
  return table.unpack(arguments)
end

local function words_of(x)
  local type = x.type.size % 4 == 0 and gp.u32 or gp.u8
  return gp.wrap(x:pointer(), type, #x * x.type.size // type.size, { owner = x })
end

local DIFFER = "if (ours[i] != theirs[i]) wrong[0] = 1;"
local DIFFER_MUCH = "if (!(fabs(ours[i] - theirs[i]) <= 1e-4 * fabs(theirs[i]))) wrong[0] = 1;"

local function check(trial, values)
  for name, description in trial:outputs() do
    local ours = data.written(trial.descriptions, trial.values, name)
    local theirs, wrong = data.written(trial.descriptions, values, name), gp.buffer("i32", 1)
    if #ours > 0 and #ours == #theirs then
      if not description.inexact then
        ours, theirs = words_of(ours), words_of(theirs)
      end
      local source = description.inexact and DIFFER_MUCH or DIFFER
      gp.each(#ours, { source, ours = ours, theirs = theirs, wrong = wrong })
    end
    assert(#ours == #theirs and wrong[1] == 0, ("the results differ in '%s'"):format(name))
  end
end

--- Checks a trial that has been called once, and gives the rival's time in microseconds.
function cub.measure(trial)
  local source, _, ways = source_of(trial)
  local rival = assert(package.loadlib(library_of(name_of(source)), name_of(source)))
  local traffic = data.traffic(trial.descriptions, trial.values)
  local scratch <close> = gp.empty("u8", 3 * traffic + 16 * trial.cell.n + (1 << 26))
  local best = math.huge
  for way = 1, ways do
    local values = data.make(trial.descriptions, trial.values)
    local function run(calls)
      gp.sync()
      local result = rival(way, calls, scratch:pointer(), #scratch, arguments_of(trial, values))
      return tonumber(result) or error("the rival failed: " .. result, 0)
    end
    run(0)
    check(trial, values)
    bandwidth.await_steady()
    best = math.min(best, run(trial:calls()))
  end
  return best
end

return cub
