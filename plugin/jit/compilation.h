// One run of a compiler, as a task. It shares nothing with a Lua state, and so can outlive it.
#pragma once

#include "base/workers.h"
#include "runtime/device.h"

typedef struct gp_compilation {
  gp_task task;
  gp_target target;
  gp_text key;         // in the disk cache, to which the binary is written
  size_t source_start; // in the key, which ends with the source
  gp_text cache_dir;
  int64_t cache_bytes;

  // Once the task has finished. If it has not compiled, `call` or else `log` says why.
  bool has_compiled;
  gp_binary binary;
  gp_text log;
  gp_call call;
} gp_compilation;

// Takes over `key`. NULL once the call has failed. gp_abandon_task frees it.
gp_compilation *gp_compilation_new(gp_context *context, const gp_target *target, gp_text *key,
                                   size_t source_start);
