// Counts the product's allocations, and makes them or Lua's fail. The linker's --wrap sends the
// product's calls here, and no one else's.
#include "host.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <malloc.h>
#include <mutex>
#include <pthread.h>
#include <unordered_map>

namespace {

// Requests fail from the one numbered `first` up to the one before `end`.
struct Famine {
  std::atomic<long> requests;
  long first, end;

  bool strikes() {
    long request = requests++;
    return request >= first && request < end;
  }
};

Famine c_famine, lua_famine;

std::mutex lock;
auto &live = *new std::unordered_map<size_t, size_t>;
size_t live_bytes, peak_bytes;

// Inverted, so that this table does not hide a leak from LeakSanitizer.
size_t key(const void *block) { return ~reinterpret_cast<size_t>(block); }

template <class T> T *remember(T *block) {
  std::lock_guard guard(lock);
  if (block) live_bytes += live[key(block)] = malloc_usable_size(block);
  peak_bytes = std::max(peak_bytes, live_bytes);
  return block;
}

void forget(const void *block) {
  std::lock_guard guard(lock);
  if (auto entry = live.extract(key(block))) live_bytes -= entry.mapped();
}

bool refused() {
  if (!c_famine.strikes()) return false;
  errno = ENOMEM;
  return true;
}

lua_Alloc usual_allocator;

void *starving_allocator(void *state, void *block, size_t old_bytes, size_t bytes) {
  if (bytes > (block ? old_bytes : 0) && lua_famine.strikes()) return nullptr;
  return usual_allocator(state, block, old_bytes, bytes);
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chose these names
extern "C" {

#define WRAP(type, name, parameters, arguments)                                                    \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters { return refused() ? nullptr : remember(__real_##name arguments); }
WRAP(void *, malloc, (size_t bytes), (bytes))
WRAP(void *, calloc, (size_t count, size_t bytes), (count, bytes))
WRAP(void *, aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes))
WRAP(char *, strdup, (const char *text), (text))
#undef WRAP

void __real_free(void *block);
void *__real_realloc(void *block, size_t bytes);
int __real_posix_memalign(void **block, size_t alignment, size_t bytes);
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

void __wrap_free(void *block) {
  forget(block);
  __real_free(block);
}

void *__wrap_realloc(void *block, size_t bytes) {
  if (refused()) return nullptr;
  forget(block);
  return remember(__real_realloc(block, bytes));
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
  int error = refused() ? ENOMEM : __real_posix_memalign(block, alignment, bytes);
  if (!error) remember(*block);
  return error;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument) {
  return refused() ? EAGAIN : __real_pthread_create(thread, attributes, start, argument);
}
}
// NOLINTEND(bugprone-reserved-identifier)

int host::allocations(lua_State *L) {
  std::lock_guard guard(lock); // pushing integers cannot raise
  for (size_t figure : {live.size(), live_bytes, peak_bytes})
    lua_pushinteger(L, lua_Integer(figure));
  peak_bytes = live_bytes;
  return 3;
}

int host::starve(lua_State *L) {
  static const char *const heaps[] = {"c", "lua", nullptr};
  Famine &famine = luaL_checkoption(L, 1, nullptr, heaps) == 0 ? c_famine : lua_famine;
  long first = long(luaL_checkinteger(L, 2)), times = long(luaL_checkinteger(L, 3));
  void *state;
  usual_allocator = lua_getallocf(L, &state);
  lua_setallocf(L, starving_allocator, state);
  famine.requests = 0;
  famine.first = first;
  famine.end = first + times;
  int status = lua_pcall(L, 0, 1, 0);
  famine.end = 0;
  lua_setallocf(L, usual_allocator, state);
  lua_pushboolean(L, famine.requests > first);
  lua_pushboolean(L, status == LUA_OK);
  lua_pushvalue(L, -3);
  return 3;
}
