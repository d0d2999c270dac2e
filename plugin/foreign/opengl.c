#include "foreign/opengl.h"

#include "cuda/graphics.h"
#include "os/opengl.h"
#include "runtime/graph.h"

// As gl.h has them.
enum {
  GL_MAP_READ_BIT = 1,
  GL_MAP_WRITE_BIT = 2,
  GL_VERSION = 0x1f02,
  GL_BUFFER_SIZE = 0x8764,
  GL_ARRAY_BUFFER = 0x8892,
  GL_ARRAY_BUFFER_BINDING = 0x8894,
};

// With a buffer bound, until `unbind` puts back the host's own.
typedef struct binding {
  const unsigned char *(*GetString)(unsigned what);
  unsigned char (*IsBuffer)(unsigned name);
  void (*GetIntegerv)(unsigned what, int *value);
  void (*BindBuffer)(unsigned target, unsigned name);
  void (*GetBufferParameteriv)(unsigned target, unsigned what, int *value);
  void *(*MapBufferRange)(unsigned target, intptr_t offset, intptr_t bytes, unsigned access);
  unsigned char (*UnmapBuffer)(unsigned target);
  int hosts;
} binding;

static bool bind_buffer(gp_context *context, binding *gl, unsigned name) {
#define FIND(function) gp_opengl_find("gl" #function, &gl->function)
  if (!(FIND(GetString) && gl->GetString(GL_VERSION) && FIND(IsBuffer) && FIND(GetIntegerv) &&
        FIND(BindBuffer) && FIND(GetBufferParameteriv) && FIND(MapBufferRange) &&
        FIND(UnmapBuffer)))
    gp_fail(context, GP_STATE, "this thread has no current context of OpenGL 3.0 or later");
  else if (!gl->IsBuffer(name))
    gp_fail(context, GP_ARGUMENT, "%u names no buffer object of the current OpenGL context", name);
#undef FIND
  if (gp_failed(context)) return false;
  gl->GetIntegerv(GL_ARRAY_BUFFER_BINDING, &gl->hosts);
  gl->BindBuffer(GL_ARRAY_BUFFER, name);
  return true;
}

static void unbind(const binding *gl) { gl->BindBuffer(GL_ARRAY_BUFFER, (unsigned)gl->hosts); }

static bool check_size(gp_context *context, const gp_gl_buffer *buffer, int64_t found) {
  if (found < buffer->bytes)
    gp_fail(context, GP_ARGUMENT, "the items take %lld bytes, but the OpenGL buffer has %lld",
            (long long)buffer->bytes, (long long)found);
  return !gp_failed(context);
}

static bool check_bound_size(gp_context *context, const gp_gl_buffer *buffer, const binding *gl) {
  int size = 0;
  gl->GetBufferParameteriv(GL_ARRAY_BUFFER, GL_BUFFER_SIZE, &size);
  return check_size(context, buffer, size);
}

static void destroy_gl_buffer(gp_context *context, gp_object *object) {
  (void)context;
  const gp_gl_buffer *buffer = (gp_gl_buffer *)object;
  if (buffer->resource) gp_cuda_unregister_gl(buffer->device, buffer->resource);
}

gp_gl_buffer *gp_share_gl_buffer(gp_context *context, unsigned name, int64_t bytes) {
  gp_gl_buffer *buffer = gp_object_new(context, sizeof *buffer, destroy_gl_buffer);
  binding gl;
  if (!buffer || !bind_buffer(context, &gl, name)) return NULL;
  buffer->name = name;
  buffer->bytes = bytes;
  buffer->device = context->call->device;
  check_bound_size(context, buffer, &gl);
  unbind(&gl);
  if (gp_device_ready(context, buffer->device) && gp_is_cuda(&buffer->device->target))
    buffer->resource = gp_cuda_register_gl(context, buffer->device, name);
  return gp_failed(context) ? NULL : buffer;
}

static void *map_on_host(gp_context *context, const gp_gl_buffer *buffer) {
  binding gl;
  if (!bind_buffer(context, &gl, buffer->name)) return NULL;
  void *address =
      check_bound_size(context, buffer, &gl)
          ? gl.MapBufferRange(GL_ARRAY_BUFFER, 0, buffer->bytes, GL_MAP_READ_BIT | GL_MAP_WRITE_BIT)
          : NULL;
  unbind(&gl);
  if (!address)
    gp_fail(context, GP_STATE, "OpenGL cannot map buffer %u; it may be mapped already",
            buffer->name);
  return address;
}

static void *map_on_gpu(gp_context *context, const gp_gl_buffer *buffer) {
  int64_t bytes = 0;
  void *address = gp_cuda_map_gl(context, buffer->device, buffer->resource, &bytes);
  if (!gp_failed(context) && !check_size(context, buffer, bytes))
    gp_cuda_unmap_gl(NULL, buffer->device, buffer->resource);
  return address;
}

void *gp_map_gl_buffer(gp_context *context, gp_gl_buffer *buffer) {
  if (context->recording)
    gp_fail(context, GP_STATE,
            "it cannot be recorded, as the buffer may move; record into a buffer of your own, and "
            "copy that");
  if (buffer->is_mapped) gp_fail(context, GP_STATE, "it cannot be called inside its own run");
  if (!gp_device_ready(context, buffer->device)) return NULL;
  void *address = buffer->resource ? map_on_gpu(context, buffer) : map_on_host(context, buffer);
  buffer->is_mapped = !gp_failed(context);
  return address;
}

void gp_unmap_gl_buffer(gp_context *context, gp_gl_buffer *buffer) {
  binding gl;
  buffer->is_mapped = false;
  if (buffer->resource) {
    gp_cuda_unmap_gl(context, buffer->device, buffer->resource);
  } else if (bind_buffer(context, &gl, buffer->name)) {
    if (!gl.UnmapBuffer(GL_ARRAY_BUFFER))
      gp_fail(context, GP_DEVICE, "OpenGL has lost the contents of buffer %u; write it again",
              buffer->name);
    unbind(&gl);
  }
}
