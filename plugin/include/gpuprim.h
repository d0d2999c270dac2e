/* gpuprim for engines: opens it in a Lua state, and shares memory and streams with scripts.
 *
 * No function here raises a Lua error. Each gives 0, or else pushes a message and gives another
 * number, as lua_pcall does; it has then taken nothing over. Call gpuprim_open before the others,
 * and all of them from the thread that is using the state.
 */
#ifndef GPUPRIM_H
#define GPUPRIM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;
struct CUctx_st;    /* a CUcontext points to one */
struct CUstream_st; /* and so does a CUstream, or a cudaStream_t, to this */
struct DLManagedTensorVersioned;

#pragma GCC visibility push(default)

/* Makes `require "gpuprim"` work with no files, and pushes what it gives. The state must have Lua's
 * standard libraries. */
int gpuprim_open(struct lua_State *L);

/* Items that lie side by side. Start from zeros, and set what you need. */
typedef struct gpuprim_buffer {
  void *data;
  int64_t length;     /* in items */
  const char *type;   /* "f32" and so on, or a struct's name */
  size_t item_size;   /* unless it is 0, gpuprim_push_buffer checks the type's size against it */
  const char *device; /* "cpu", "cuda:0" and so on; NULL for wherever `data` lives */
  int read_only;

  /* Called once, when no buffer, queued work or exported tensor needs the memory any more. That may
   * be inside a finalizer, lua_close or a tensor's deleter, so it must not use the Lua state. */
  void (*release)(void *owner);
  void *owner;
} gpuprim_buffer;

/* Pushes a buffer that borrows the engine's memory. If `type` is NULL, the type is the value on top
 * of the stack, such as a gp.struct, which is popped. */
int gpuprim_push_buffer(struct lua_State *L, const gpuprim_buffer *buffer);

/* Describes the buffer at `index`, for as long as that is neither freed nor collected. It does not
 * wait: the items are there for later work on the device's current stream, or after gpuprim_sync.
 */
int gpuprim_to_buffer(struct lua_State *L, int index, gpuprim_buffer *buffer);

/* gp.from_dlpack and x:dlpack(). Whoever gets a tensor calls its deleter, on any thread. */
int gpuprim_push_dlpack(struct lua_State *L, struct DLManagedTensorVersioned *tensor);
int gpuprim_to_dlpack(struct lua_State *L, int index, struct DLManagedTensorVersioned **tensor);

/* Has a GPU work in the engine's own context, not the primary one that CUDA's runtime uses. Call it
 * before any work on that GPU. The context must outlive the state, and any tensors from it. */
int gpuprim_use_context(struct lua_State *L, const char *device, struct CUctx_st *context);

/* Sends a GPU's work to the engine's stream, which must last until another is named or the state is
 * closed. NULL goes back to gpuprim's own; CUDA's default stream is CU_STREAM_LEGACY. */
int gpuprim_use_stream(struct lua_State *L, const char *device, struct CUstream_st *stream);

/* gp.sync(): waits for all work, and reports any async error that it found. */
int gpuprim_sync(struct lua_State *L);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
