// OpenGL's buffers. A mapping is a copy at a new address each time, which unmapping writes back
// once its stream has finished, and no other.
#include "driver.hpp"

#include <cstdlib>
#include <dlfcn.h>

struct CUgraphicsResource_st {
  cu_context context;
  unsigned name;
  size_t bytes;
  cu_pointer mapped;
};

namespace sim {
namespace {

auto &resources = *new Handles<CUgraphicsResource_st>("graphics resource", ledger.gl_buffers);

template <class Result, class... Arguments> Result gl(const char *name, Arguments... arguments) {
  static const char *const chosen = getenv("GPUPRIM_LIBGL");
  static void *const library = dlopen(chosen ? chosen : "libGL.so.1", RTLD_NOW);
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library, name))(arguments...);
}

// Calls `action` with the buffer's bytes, and how many they are.
template <class Action> cu_result with_contents(unsigned name, Action action) {
  constexpr unsigned array_buffer = 0x8892, binding = 0x8894, size = 0x8764, read_write = 3;
  int before = 0, bytes = 0;
  gl<void>("glGetIntegerv", binding, &before);
  gl<void>("glBindBuffer", array_buffer, name);
  gl<void>("glGetBufferParameteriv", array_buffer, size, &bytes);
  void *contents = gl<void *>("glMapBufferRange", array_buffer, 0L, long(bytes), read_write);
  const cu_result result = contents ? action(contents, size_t(bytes))
                                    : refuse(ERROR_UNKNOWN, "buffer %u cannot be mapped", name);
  if (contents) gl<unsigned char>("glUnmapBuffer", array_buffer);
  gl<void>("glBindBuffer", array_buffer, unsigned(before));
  return result;
}

cu_result check_one(unsigned count, cu_resource *list, bool is_mapped) {
  if (count != 1) return refuse(ERROR_NOT_SUPPORTED, "several resources are not modelled");
  SIM_TRY(resources.check(*list));
  if (((*list)->mapped != 0) == is_mapped) return SUCCESS;
  return refuse(ERROR_INVALID_VALUE, "the resource is %s", is_mapped ? "not mapped" : "mapped");
}

} // namespace

// OpenGL runs on the first GPU.
cu_result api::GraphicsGLRegisterBuffer(cu_resource *resource, unsigned name, unsigned) {
  SIM_TRY(check_context());
  if (current_context()->ordinal != 0) return ERROR_UNKNOWN;
  *resource = resources.create();
  (*resource)->name = name;
  return SUCCESS;
}

cu_result api::GraphicsUnregisterResource(cu_resource resource) {
  SIM_TRY(check_one(1, &resource, false));
  resources.destroy(resource);
  return SUCCESS;
}

cu_result api::GraphicsMapResources(unsigned count, cu_resource *list, cu_stream stream) {
  SIM_TRY(check_one(count, list, false));
  return with_contents((*list)->name, [&](void *contents, size_t bytes) {
    SIM_TRY(MemAlloc(&(*list)->mapped, (*list)->bytes = bytes));
    SIM_TRY(MemcpyHtoDAsync((*list)->mapped, contents, bytes, stream));
    return StreamSynchronize(stream);
  });
}

cu_result api::GraphicsResourceGetMappedPointer(cu_pointer *pointer, size_t *bytes,
                                                cu_resource resource) {
  SIM_TRY(check_one(1, &resource, true));
  *pointer = resource->mapped;
  *bytes = resource->bytes;
  return SUCCESS;
}

cu_result api::GraphicsUnmapResources(unsigned count, cu_resource *list, cu_stream stream) {
  SIM_TRY(check_one(count, list, true));
  SIM_TRY(with_contents((*list)->name, [&](void *contents, size_t bytes) {
    return MemcpyDtoHAsync(contents, (*list)->mapped, bytes, stream);
  }));
  const cu_pointer mapped = (*list)->mapped;
  (*list)->mapped = 0;
  return MemFree(mapped);
}

} // namespace sim
