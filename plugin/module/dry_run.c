#include "module/dry_run.h"

#include "jit/precompile.h"
#include "runtime/external.h"

#include <limits.h>
#include <stdlib.h>

const gp_target *gp_dry_run_target(const gp_context *context) {
  const gp_precompilation *report = context->precompilation;
  for (int k = 0; report && k < report->target_count; k++)
    if (gp_is_cuda(&report->targets[k])) return &report->targets[k];
  return NULL;
}

// Only a driver can tell these limits.
gp_loaded_kernel gp_dry_run_kernel(const gp_entry *entry) {
  return (gp_loaded_kernel){
      .resources = entry->resources, .most_threads = INT_MAX, .most_dynamic_bytes = INT_MAX};
}

gp_memory *gp_dry_run_variable(gp_context *context, gp_device *cpu, const gp_variable *variable) {
  const int64_t bytes = (int64_t)variable->elements * variable->element_bytes;
  char *zeros = calloc((size_t)bytes + GP_MAX_ALIGN, 1);
  if (!zeros) {
    gp_fail_host_memory(context);
    return NULL;
  }
  char *aligned = zeros + -(uintptr_t)zeros % GP_MAX_ALIGN;
  gp_memory *memory =
      gp_import_memory(context, cpu, aligned, bytes, (gp_owner){.release = free, .closure = zeros});
  if (!memory) free(zeros);
  return memory;
}
