// Memory that is borrowed: an engine's, another library's, or a loaded module's.
#pragma once

#include "runtime/memory.h"

// `release`, if there is one, is called once: when the memory has been freed or dropped and the
// work queued on it is done, or when the device closes. It may run inside a finalizer.
typedef struct gp_owner {
  void (*release)(void *closure);
  void *closure;
  bool is_anchor; // it keeps Lua values alive
} gp_owner;

// NULL once the call has failed, and `release` is then never called. Work is ordered with that on
// any other memory at these addresses. With 0 bytes, it only ties `release` to the work that uses
// it.
gp_memory *gp_import_memory(gp_context *context, gp_device *device, void *data, int64_t bytes,
                            gp_owner owner);
// Takes memory out of the pool, and borrows it from `owner`, who is to free its address. Gives
// false, having failed, if it cannot.
bool gp_hand_over(gp_context *context, gp_memory *memory, gp_owner owner);
// NULL unless the memory is borrowed.
const gp_owner *gp_owner_of(const gp_memory *memory);

// Among the files of this folder.
// The memory goes back to its owner once the work that has been queued on it is done.
void gp_retire_external(gp_context *context, gp_memory *memory);
// Repays those that are due. Never waits.
void gp_release_retired(gp_context *context, gp_device *device);
// Waits if there are any, and repays them all. Gives whether there were.
bool gp_wait_for_retired(gp_context *context, gp_device *device);
// Repays all that have ended, after the device has been drained.
void gp_release_all_retired(gp_context *context, gp_device *device);
