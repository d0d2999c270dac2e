// A claim on memory that buffers and exported tensors hold together. It knows no Lua state, so it
// can outlive one, and be dropped on any thread.
#pragma once

#include "runtime/external.h"

typedef struct gp_share gp_share;

// With one holder, and nothing to release yet. NULL once the call has failed.
gp_share *gp_share_new(gp_context *context);
void gp_share_set_owner(gp_share *share, gp_owner owner);
void gp_share_drop(void *share);
// Whether the memory is the pool's or a share's, and not tied to the Lua state.
bool gp_can_share(const gp_memory *memory);
// Adds a holder to the memory's share; pool memory gets one. NULL once the call has failed.
gp_share *gp_share_of(gp_context *context, gp_memory *memory);
