#include "foreign/share.h"

#include "cuda/foreign.h"
#include "os/machine.h"

#include <stdatomic.h>
#include <stdlib.h>

struct gp_share {
  atomic_long holders;
  gp_owner owner;
  gp_orphan orphan; // if the memory was the pool's
};

gp_share *gp_share_new(gp_context *context) {
  gp_share *share = gp_failed(context) ? NULL : calloc(1, sizeof *share);
  if (share)
    share->holders = 1;
  else
    gp_fail_host_memory(context);
  return share;
}

void gp_share_set_owner(gp_share *share, gp_owner owner) { share->owner = owner; }

void gp_share_drop(void *share) {
  gp_share *self = share;
  if (!self || --self->holders) return;
  if (self->owner.release) self->owner.release(self->owner.closure);
  free(self);
}

bool gp_can_share(const gp_memory *memory) {
  const gp_owner *owner = gp_owner_of(memory);
  return !owner || owner->release == gp_share_drop;
}

static void end_orphan(void *opaque) {
  const gp_orphan *orphan = opaque;
  if (orphan->context)
    gp_orphan_end(orphan);
  else
    gp_aligned_free(orphan->data);
}

static void take_from_pool(gp_context *context, gp_memory *memory) {
  gp_share *share = gp_share_new(context);
  if (!share) return;
  if (!gp_is_cuda(&memory->device->target) ||
      gp_orphan_start(context, memory->device, &share->orphan))
    share->owner = (gp_owner){.release = end_orphan, .closure = &share->orphan};
  if (gp_hand_over(context, memory, (gp_owner){.release = gp_share_drop, .closure = share}))
    share->orphan.data = memory->data;
  else
    gp_share_drop(share);
}

gp_share *gp_share_of(gp_context *context, gp_memory *memory) {
  if (!gp_failed(context) && !gp_owner_of(memory)) take_from_pool(context, memory);
  if (gp_failed(context)) return NULL;
  gp_share *share = gp_owner_of(memory)->closure;
  share->holders++;
  return share;
}
