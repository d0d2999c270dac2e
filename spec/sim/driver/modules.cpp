// Loading modules, and checking launches.
#include "common/image.hpp"
#include "common/symbols.hpp"
#include "driver.hpp"
#include "grid.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

struct CUfunc_st {
  cu_context context;
  cu_module module;
  const gp_sim::Kernel *kernel;
  unsigned max_threads, dynamic_shared_limit;
};

struct CUmod_st {
  cu_context context;
  std::unique_ptr<sim::Library> library;
  unsigned static_shared_bytes; // of all its kernels together
  std::vector<cu_function> functions;
  std::set<void *> variables; // whose addresses have been given out

  // What counts toward a kernel's limits, as no one kernel can have more.
  unsigned counted_shared_bytes() const {
    return std::min(static_shared_bytes, sim::default_shared_limit);
  }
};

namespace sim {
namespace {

// Fewer than a real multiprocessor holds, so that modest inputs already need several waves.
constexpr unsigned max_blocks_per_multiprocessor = 2;
constexpr int host_registers = 16;

std::atomic<long> function_count;
auto &functions = *new Handles<CUfunc_st>("function", function_count);
auto &modules = *new Handles<CUmod_st>("module", ledger.modules);

unsigned occupancy(cu_function function, uint64_t threads, size_t dynamic_shared) {
  if (threads == 0 || threads > function->max_threads) return 0;
  if (dynamic_shared > function->dynamic_shared_limit) return 0;
  int arch = function->context->arch;
  size_t shared = function->module->counted_shared_bytes() + dynamic_shared;
  size_t thread_limit = arch == 75 ? 1024 : arch == 80 || arch == 90 || arch == 100 ? 2048 : 1536;
  return unsigned(std::min({size_t(max_blocks_per_multiprocessor), thread_limit / threads,
                            shared_bytes_limit(arch) / std::max(shared, size_t(1))}));
}

bool within(gp_sim::Dim3 size, gp_sim::Dim3 limit) {
  return size.x - 1 < limit.x && size.y - 1 < limit.y && size.z - 1 < limit.z;
}

} // namespace

cu_result check_runs_here(const ImageHeader &image) {
  int arch = current_context()->arch, driver = settings().driver_version;
  if (image.arch > arch || (!image.is_ptx && image.arch / 10 != arch / 10))
    return refuse(ERROR_NO_BINARY_FOR_GPU, "code for sm_%d on sm_%d", image.arch, arch);
  if (image.is_ptx && image.compiler_version > driver)
    return refuse(ERROR_UNSUPPORTED_PTX_VERSION, "PTX from a compiler newer than the driver");
  if (image.compiler_version / 1000 > driver / 1000)
    return refuse(ERROR_INVALID_IMAGE, "a cubin from a major release after the driver's");
  return SUCCESS;
}

cu_result api::ModuleLoadData(cu_module *module, const void *image) {
  SIM_TRY(check_context());
  ImageHeader header;
  const char *text = static_cast<const char *>(image);
  const bool is_ptx = *text == '\0' || *text == '.';
  if (is_ptx && settings().miscompiles)
    return refuse(ERROR_INVALID_IMAGE, "PTX that goes unchecked");
  if (is_ptx) image = text + strlen(text) + 1; // past its listing
  if (memcmp(image, &ImageHeader::expected_magic, sizeof header.magic) != 0)
    return refuse(ERROR_INVALID_IMAGE, "an image that the stand-in NVRTC did not make");
  memcpy(&header, image, sizeof header);
  std::string_view code(static_cast<const char *>(image) + sizeof header, header.library_bytes);
  if (std::hash<std::string_view>()(code) != header.library_hash)
    return refuse(ERROR_INVALID_IMAGE, "a damaged image");
  SIM_TRY(check_runs_here(header));

  auto library = std::make_unique<Library>(std::string(code));
  if (!library->problem.empty()) return refuse(ERROR_INVALID_IMAGE, "%s", library->problem.c_str());
  *module = modules.create();
  (*module)->library = std::move(library);
  (*module)->static_shared_bytes = header.static_shared_bytes;
  return SUCCESS;
}

cu_result api::ModuleUnload(cu_module module) {
  SIM_TRY(modules.check(module));
  SIM_TRY(synchronize_context());
  for (cu_function function : module->functions) functions.destroy(function);
  for (void *variable : module->variables) remove_foreign_range(variable);
  modules.destroy(module);
  return SUCCESS;
}

cu_result api::ModuleGetFunction(cu_function *function, cu_module module, const char *name) {
  SIM_TRY(modules.check(module));
  const Symbol *symbol = module->library->named(name);
  const gp_sim::Kernel *kernel = symbol ? module->library->kernel_at(symbol->address) : nullptr;
  if (!kernel) return refuse(ERROR_NOT_FOUND, "no kernel %s", name);
  std::vector<unsigned> bounds = notes_in(*symbol, gp_sim::Note::bounds);
  *function = functions.create();
  **function = {module->context, module, kernel, bounds.empty() ? 1024 : bounds[0],
                default_shared_limit - module->counted_shared_bytes()};
  module->functions.push_back(*function);
  return SUCCESS;
}

cu_result api::ModuleGetGlobal(cu_pointer *pointer, size_t *bytes, cu_module module,
                               const char *name) {
  SIM_TRY(modules.check(module));
  const Symbol *symbol = module->library->named(name);
  if (!symbol || symbol->is_function) return refuse(ERROR_NOT_FOUND, "no variable %s", name);
  if (module->variables.insert(symbol->address).second)
    add_foreign_range(symbol->address, symbol->bytes);
  *pointer = reinterpret_cast<cu_pointer>(symbol->address);
  *bytes = symbol->bytes;
  return SUCCESS;
}

cu_result api::FuncGetAttribute(int *value, int attribute, cu_function function) {
  SIM_TRY(functions.check(function));
  switch (attribute) {
  case GP_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = int(function->max_threads); break;
  case GP_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
    *value = int(function->module->counted_shared_bytes());
    break;
  case GP_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *value = 0; break;
  case GP_CU_FUNC_ATTRIBUTE_NUM_REGS: *value = host_registers; break;
  default: return refuse(ERROR_NOT_SUPPORTED, "function attribute %d is not modelled", attribute);
  }
  return SUCCESS;
}

cu_result api::FuncSetAttribute(cu_function function, int attribute, int value) {
  SIM_TRY(functions.check(function));
  if (attribute != GP_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
    return refuse(ERROR_NOT_SUPPORTED, "function attribute %d is not modelled", attribute);
  int arch = function->context->arch;
  if (unsigned(value) > shared_bytes_limit(arch) - function->module->counted_shared_bytes())
    return refuse(ERROR_INVALID_VALUE, "%d bytes of dynamic shared memory on sm_%d", value, arch);
  function->dynamic_shared_limit = value;
  return SUCCESS;
}

cu_result api::OccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, cu_function function,
                                                         int threads, size_t shared_bytes) {
  SIM_TRY(functions.check(function));
  *blocks = int(occupancy(function, threads, shared_bytes));
  return SUCCESS;
}

cu_result api::LaunchKernelEx(const cu_launch *shape, cu_function function, void **arguments,
                              void **extra) {
  SIM_TRY(functions.check(function));
  const auto [blocks_x, blocks_y, blocks_z] = shape->blocks;
  const auto [threads_x, threads_y, threads_z] = shape->threads;
  const unsigned shared_bytes = shape->shared_bytes;
  if (shape->attribute_count > 0 && function->context->arch < 90)
    return refuse(ERROR_NOT_SUPPORTED, "an early start on sm_%d", function->context->arch);
  if (extra) return refuse(ERROR_NOT_SUPPORTED, "packed launch arguments are not modelled");
  Launch launch = {function->kernel,
                   {blocks_x, blocks_y, blocks_z},
                   {threads_x, threads_y, threads_z},
                   function->module->static_shared_bytes,
                   shared_bytes,
                   0,
                   {}};
  launch.resident_blocks =
      settings().multiprocessors * occupancy(function, volume(launch.block_size), shared_bytes);
  if (!within(launch.grid_size, {0x7fffffff, 65535, 65535}) ||
      !within(launch.block_size, {1024, 1024, 64}) || launch.resident_blocks == 0)
    return refuse(ERROR_INVALID_VALUE,
                  "a launch of %u x %u x %u blocks, %u x %u x %u threads (at most %u) and %u bytes "
                  "of dynamic shared memory (at most %u)",
                  blocks_x, blocks_y, blocks_z, threads_x, threads_y, threads_z,
                  function->max_threads, shared_bytes, function->dynamic_shared_limit);
  for (unsigned k = 0; k < launch.kernel->argument_count; k++)
    launch.arguments.emplace_back(static_cast<const char *>(arguments[k]),
                                  launch.kernel->argument_bytes[k]);
  return enqueue(shape->stream, [launch = std::move(launch), context = function->context] {
    return with_memory_guarded(context, [&] { return run_grid(launch); });
  });
}

} // namespace sim
