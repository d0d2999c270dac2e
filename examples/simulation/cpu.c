// Scripts work on the engine's own array, and the CPU's work is done when a call returns.
#include "store.h"

gpuprim_buffer store_open(struct lua_State *L, void *items, size_t bytes) {
  (void)L, (void)bytes;
  return (gpuprim_buffer){.data = items, .device = "cpu"};
}

void store_send(const gpuprim_buffer *store, const void *items, size_t bytes) {
  (void)store, (void)items, (void)bytes;
}

void store_fetch(const gpuprim_buffer *store, void *items, size_t bytes) {
  (void)store, (void)items, (void)bytes;
}

void store_close(void) {}
