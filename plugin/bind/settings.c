// gp.configure, gp.stats and gp.info.
#include "bind/bindings.h"
#include "bind/devices.h"
#include "bind/options.h"
#include "cpu/cpu.h"
#include "cuda/gpus.h"
#include "jit/bundle.h"
#include "jit/precompile.h"
#include "jit/store.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 1024, MAX_BUNDLES = 256 };

static void set_boolean(lua_State *L, const char *key, bool value) {
  lua_pushboolean(L, value);
  lua_setfield(L, -2, key);
}

// Nothing for an empty string.
static void set_text(lua_State *L, const char *key, const char *value) {
  if (!*value) return;
  lua_pushstring(L, value);
  lua_setfield(L, -2, key);
}

// Frees `text`, even if Lua has no room for it.
static void push_text(lua_State *L, gp_context *context, gp_text *text) {
  const size_t length = text->length;
  char *copy = gp_check_text(context, text) ? gp_temporary(context, length) : NULL;
  if (copy) memcpy(copy, gp_text_string(text), length);
  gp_text_free(text);
  gp_check(L, context);
  lua_pushlstring(L, copy, length);
}

static void set_cache_dir(lua_State *L, gp_context *context) {
  gp_text path = {0};
  gp_store_folder(&context->settings, &path);
  push_text(L, context, &path);
  if (lua_rawlen(L, -1))
    lua_setfield(L, -2, "cache_dir");
  else
    lua_pop(L, 1);
}

static int64_t check_amount(lua_State *L, gp_context *context, int index, const char *what,
                            int64_t least, int64_t most) {
  const int64_t amount = gp_check_integer(L, context, index, what);
  if (amount < least || amount > most)
    GP_REFUSE(L, context, "%s must be from %lld to %lld, not %lld", what, (long long)least,
              (long long)most, (long long)amount);
  return amount;
}

static bool is_false(lua_State *L, int index) {
  return lua_isboolean(L, index) && !lua_toboolean(L, index);
}

// Puts the one on top of the stack before `list`. While a bundle is made, those that the script
// names need not be there yet.
static gp_bundle *add_bundle(lua_State *L, gp_context *context, gp_bundle *list) {
  if (!lua_istable(L, -1)) {
    const char *path = gp_check_string(L, context, -1, "a bundle's path");
    return gp_is_bundling(context) ? NULL : gp_bundle_open(context, path, list);
  }
  gp_push_named_options(L, context, lua_gettop(L), (const char *const[]){"bytes", NULL});
  if (gp_is_bundling(context)) return NULL;
  if (lua_type(L, -1) != LUA_TSTRING)
    GP_REFUSE(L, context, "a bundle's bytes must be a string, not %s", gp_describe(L, -1));
  return gp_bundle_take(context, lua_tostring(L, -1), lua_rawlen(L, -1), list);
}

static gp_bundle *check_bundles(lua_State *L, gp_context *context, int index) {
  static const char *const no_names[] = {NULL};
  if (!lua_istable(L, index) || lua_rawlen(L, index) > MAX_BUNDLES)
    GP_REFUSE(L, context, "bundles must be a list of up to %d paths or { bytes = string }, not %s",
              MAX_BUNDLES, gp_describe(L, index));
  gp_check_keys(L, context, index, no_names, (int64_t)lua_rawlen(L, index));
  gp_bundle *list = NULL;
  for (int k = (int)lua_rawlen(L, index), top = lua_gettop(L); k > 0; k--, lua_settop(L, top)) {
    lua_rawgeti(L, index, k);
    list = add_bundle(L, context, list);
  }
  gp_check(L, context);
  return gp_is_bundling(context) ? context->settings.bundles : list;
}

static void set_bundles(lua_State *L, gp_context *context, const gp_bundle *bundle) {
  lua_newtable(L);
  for (int k = 1; bundle; bundle = bundle->next, k++) {
    if (bundle->path.length) {
      lua_pushstring(L, bundle->path.data);
    } else {
      gp_text archive = {0};
      gp_bundle_print_archive(bundle, &archive);
      push_text(L, context, &archive);
      lua_newtable(L);
      lua_insert(L, -2);
      lua_setfield(L, -2, "bytes");
    }
    lua_rawseti(L, -2, k);
  }
  lua_setfield(L, -2, "bundles");
}

// Nothing changes unless all of it is right.
static int configure(lua_State *L, gp_context *context) {
  enum { CACHE_DIR = 2, CACHE_BYTES, COMPILE, THREADS, MEMORY_LIMIT, AUTO_COLLECT, BUNDLES };
  static const char *const names[] = {"cache_dir",    "cache_bytes",  "compile", "threads",
                                      "memory_limit", "auto_collect", "bundles", NULL};
  gp_check_no_more(L, context, 1);
  lua_settop(L, 1);
  gp_push_named_options(L, context, 1, names);
  gp_settings next = context->settings;
  if (!lua_isnil(L, CACHE_BYTES))
    next.cache_bytes = check_amount(L, context, CACHE_BYTES, "cache_bytes", 0, INT64_MAX);
  if (!lua_isnil(L, COMPILE)) next.compile = gp_check_boolean(L, context, COMPILE, "compile");
  if (gp_is_bundling(context)) next.compile = context->settings.compile;
  if (!lua_isnil(L, BUNDLES)) next.bundles = check_bundles(L, context, BUNDLES);
  if (!lua_isnil(L, THREADS))
    next.threads = (int)check_amount(L, context, THREADS, "threads", 1, MAX_THREADS);
  if (!lua_isnil(L, AUTO_COLLECT))
    next.auto_collect = gp_check_boolean(L, context, AUTO_COLLECT, "auto_collect");
  if (!lua_isnil(L, MEMORY_LIMIT))
    next.memory_limit = is_false(L, MEMORY_LIMIT)
                            ? 0
                            : check_amount(L, context, MEMORY_LIMIT, "memory_limit", 0, INT64_MAX);
  if (!lua_isnil(L, CACHE_DIR)) {
    next.cache_dir =
        strdup(is_false(L, CACHE_DIR) ? "" : gp_check_string(L, context, CACHE_DIR, "cache_dir"));
    if (!next.cache_dir) gp_fail_host_memory(context);
    gp_check(L, context);
    free(context->settings.cache_dir);
  }
  // Which GPUs can be used depends on both.
  if (*context->why_no_gpu &&
      (next.bundles != context->settings.bundles || next.compile != context->settings.compile))
    context->gpus_probed = false;
  gp_retain(next.bundles);
  gp_release(context, context->settings.bundles);
  context->settings = next;

  lua_newtable(L);
  set_boolean(L, "cache_dir", false);
  set_cache_dir(L, context);
  gp_set_integer(L, "cache_bytes", next.cache_bytes);
  set_boolean(L, "compile", next.compile);
  gp_set_integer(L, "threads", next.threads);
  gp_set_integer(L, "memory_limit", next.memory_limit);
  set_boolean(L, "auto_collect", next.auto_collect);
  set_bundles(L, context, gp_hold(context, context->settings.bundles));
  return 1;
}

static int count_sorts(lua_State *L, gp_context *context) {
  gp_device *device = context->call->device = gp_current_device(L, context);
  unsigned counts[GP_SORT_PATH_COUNT] = {0};
  gp_wait_all(context, device);
  gp_check(L, context);
  gp_transfer(context, device, GP_DOWNLOAD, counts, device->log->sorts, sizeof counts);
  gp_wait(context, device, 0);
  lua_newtable(L);
#define GP_SET(name) gp_set_integer(L, #name, counts[GP_SORTED_BY_##name]);
  GP_SORT_PATHS(GP_SET)
#undef GP_SET
  return 1;
}

static int stats(lua_State *L, gp_context *context) {
  if (lua_type(L, 1) == LUA_TSTRING && strcmp(lua_tostring(L, 1), "sorts") == 0)
    return count_sorts(L, context);
  lua_createtable(L, 0, 6);
  const gp_stats now = context->stats;
  gp_set_integer(L, "compiles", now.compiles);
  gp_set_integer(L, "disk_hits", now.disk_hits);
  gp_set_integer(L, "launches", now.launches);
  gp_set_integer(L, "bytes_live", now.bytes_live);
  gp_set_integer(L, "bytes_peak", now.bytes_peak);
  gp_set_integer(L, "bytes_pooled", now.bytes_pooled);
  return 1;
}

static void set_library(lua_State *L, const char *key, gp_cuda_library library) {
  if (!*library.path) return;
  lua_newtable(L);
  set_text(L, "path", library.path);
  lua_pushfstring(L, "%d.%d", library.version / 1000, library.version % 1000 / 10);
  lua_setfield(L, -2, "version");
  lua_setfield(L, -2, key);
}

static int device_name(lua_State *L, gp_context *context) {
  lua_pushstring(L, gp_current_device(L, context)->name);
  return 1;
}

// It is for finding out what is wrong, so it works when no device does.
static int info(lua_State *L, gp_context *context) {
  static const gp_binding current = {"info", device_name, false};
  gp_find_gpus(context);
  gp_check(L, context);
  lua_newtable(L);
  set_text(L, "version", GP_VERSION);
  set_text(L, "lua", GP_LUA_RELEASE);
  gp_push_binding(L, context, &current);
  lua_setfield(L, -2, lua_pcall(L, 0, 1, 0) == LUA_OK ? "device" : "no_device");
  set_library(L, "driver", gp_cuda_driver_library());
  set_library(L, "nvrtc", gp_cuda_compiler_library());
  const bool is_passed_over =
      !*context->why_no_gpu && context->current && !gp_is_cuda(&context->current->target);
  set_text(L, "no_gpu",
           is_passed_over ? "the CPU was chosen, by GPUPRIM_DEVICE or gp.use"
                          : context->why_no_gpu);
  char compiler[1024];
  set_text(L, gp_cpu_find_compiler(GP_THIS_SYSTEM, compiler, sizeof compiler) ? "cxx" : "no_cpu",
           compiler);
  set_cache_dir(L, context);
  return 1;
}

const gp_binding gp_setting_bindings[] = {
    {"configure", configure, false}, {"stats", stats, false}, {"info", info, false}, {0}};
