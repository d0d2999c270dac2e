#include "cuda/nccl.h"

#include "os/library.h"
#include "os/nvidia.h"
#include "os/process.h"
#include "os/threads.h"

static gp_nccl nccl;
static bool is_found;

static void open_nccl(void) {
  const char *chosen = gp_environment("GPUPRIM_LIBNCCL");
  void *library = chosen ? gp_library_open(chosen) : gp_open_nccl();
  is_found = library != NULL;
#define GP_FIND(result, name, parameters)                                                          \
  is_found = is_found && gp_library_find(library, "nccl" #name, &nccl.name);
  GP_NCCL_FUNCTIONS(GP_FIND)
#undef GP_FIND
}

const gp_nccl *gp_nccl_open(void) {
  static gp_once once = GP_ONCE_INIT;
  gp_call_once(&once, open_nccl);
  return is_found ? &nccl : NULL;
}
