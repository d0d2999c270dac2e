// The driver's linker, which makes a cubin of PTX.
#include "common/image.hpp"
#include "driver.hpp"

#include <cstring>
#include <elf.h>

struct CUlinkState_st {
  cu_context context;
  bool optimises;
  std::string cubin;
};

namespace sim {
namespace {

auto &linkers = *new Handles<CUlinkState_st>("linker", ledger.linkers);

// A cubin of one instruction: the one that ptxas 13.0 gets wrong. It cannot be loaded.
std::string miscompiled_cubin() {
  struct {
    Elf64_Ehdr header;
    Elf64_Shdr section;
    uint64_t instruction[2];
  } file = {};
  memcpy(file.header.e_ident, ELFMAG, SELFMAG);
  file.header.e_machine = EM_CUDA;
  file.header.e_shoff = sizeof file.header;
  file.header.e_shnum = 1;
  file.section.sh_flags = SHF_EXECINSTR;
  file.section.sh_offset = sizeof file.header + sizeof file.section;
  file.section.sh_size = sizeof file.instruction;
  file.instruction[0] = 0x000001ff00057848;
  file.instruction[1] = 0x000fda0003921100;
  return {reinterpret_cast<const char *>(&file), sizeof file};
}

} // namespace

cu_result api::LinkCreate(unsigned count, int *options, void **values, cu_linker *linker) {
  SIM_TRY(check_context());
  if (count > 1 || (count == 1 && *options != GP_CU_JIT_OPTIMIZATION_LEVEL))
    return refuse(ERROR_NOT_SUPPORTED, "these options of the linker are not modelled");
  *linker = linkers.create();
  (*linker)->optimises = count == 0 || *values;
  return SUCCESS;
}

cu_result api::LinkAddData(cu_linker linker, int kind, void *data, size_t bytes, const char *,
                           unsigned, int *, void **) {
  SIM_TRY(linkers.check(linker));
  const char *listing = static_cast<const char *>(data);
  if (kind != GP_CU_JIT_INPUT_PTX || bytes != strlen(listing) + 1)
    return refuse(ERROR_INVALID_VALUE, "the linker takes PTX, with its zero");
  ImageHeader header;
  memcpy(&header, listing + bytes, sizeof header);
  SIM_TRY(check_runs_here(header));
  linker->cubin.assign(listing + bytes, sizeof header + header.library_bytes);
  header.is_ptx = false;
  header.arch = current_context()->arch;
  header.compiler_version = settings().driver_version;
  memcpy(linker->cubin.data(), &header, sizeof header);
  if (settings().miscompiles > !linker->optimises) linker->cubin = miscompiled_cubin();
  return SUCCESS;
}

cu_result api::LinkComplete(cu_linker linker, void **cubin, size_t *bytes) {
  SIM_TRY(linkers.check(linker));
  *cubin = linker->cubin.data();
  *bytes = linker->cubin.size();
  return SUCCESS;
}

cu_result api::LinkDestroy(cu_linker linker) {
  SIM_TRY(linkers.check(linker));
  linkers.destroy(linker);
  return SUCCESS;
}

} // namespace sim
