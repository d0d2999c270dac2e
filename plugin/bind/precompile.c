// gp.precompile and gp.capture.
#include "jit/precompile.h"
#include "bind/bindings.h"
#include "bind/classes.h"
#include "bind/devices.h"
#include "bind/options.h"
#include "bind/scopes.h"
#include "cpu/cpu.h"
#include "cuda/gpus.h"
#include "jit/bundle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gp_target check_target(lua_State *L, gp_context *context, int index) {
  const char *name = gp_check_string(L, context, index, "a target");
  if (strcmp(name, "cpu") == 0) return gp_cpu_target(GP_THIS_SYSTEM);
  if (strcmp(name, "cpu-linux") == 0) return gp_cpu_target(GP_LINUX);
  if (strcmp(name, "cpu-windows") == 0) return gp_cpu_target(GP_WINDOWS);
  const long arch = strncmp(name, "sm_", 3) == 0 ? strtol(name + 3, NULL, 10) : 0;
  const gp_target target = gp_cuda_target((int)gp_min(gp_max(arch, 0), 9999));
  if (strcmp(name, target.name) != 0 || arch < GP_OLDEST_ARCH)
    GP_REFUSE(L, context,
              "\"%.40s\" is no target; give \"cpu\", \"cpu-linux\", \"cpu-windows\", or an "
              "architecture from \"sm_%d\" up",
              name, GP_OLDEST_ARCH);
  gp_cuda_check_arch(context, target.arch);
  return target;
}

static void read_targets(lua_State *L, gp_context *context, gp_precompilation *report) {
  if (lua_isnil(L, -1)) {
    report->targets[report->target_count++] = gp_current_device(L, context)->target;
    return;
  }
  const int64_t count = lua_istable(L, -1) ? (int64_t)lua_rawlen(L, -1) : 0;
  if (count < 1 || count > GP_MAX_TARGETS)
    GP_REFUSE(L, context, "targets must be a list of 1 to %d names, such as { \"sm_80\", \"cpu\" }",
              GP_MAX_TARGETS);
  for (; report->target_count < count; lua_pop(L, 1)) {
    lua_rawgeti(L, -1, report->target_count + 1);
    report->targets[report->target_count] = check_target(L, context, -1);
    report->target_count++;
  }
}

static void push_row(lua_State *L, const gp_precompiled *row) {
  lua_newtable(L);
  gp_set_string(L, "name", row->name.data);
  gp_set_string(L, "target", row->target.data);
  gp_set_string(L, "source", row->source.data);
  gp_set_integer(L, "registers", row->resources.registers);
  gp_set_integer(L, "shared_bytes", row->resources.shared_bytes);
  gp_set_integer(L, "local_bytes", row->resources.local_bytes);
  gp_set_integer(L, "threads", row->threads);
  gp_set_integer(L, "tile_items", row->tile_items);
}

static const char progress_key = 0;

static int call_progress(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &progress_key);
  push_row(L, lua_touserdata(L, 1));
  lua_call(L, 1, 0);
  return 0;
}

// It comes in the middle of a call, as a finalizer may.
static void announce(gp_context *context, const gp_precompiled *row) {
  lua_State *L = ((gp_module *)context)->thread;
  if (!lua_checkstack(L, 2)) return;
  lua_pushcfunction(L, call_progress);
  lua_pushlightuserdata(L, (void *)row);
  if (lua_pcall(L, 1, 0, 0) != LUA_OK) {
    gp_fail(context, GP_ARGUMENT, "precompile's progress raised an error: %s",
            lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "one that is no string");
    lua_pop(L, 1);
  }
}

// Code for the CPU is to run on other machines. PTX, tuned for the smallest GPU, serves those that
// are not among the targets.
static void aim_at_bundle(gp_context *context, gp_precompilation *report, const char *path,
                          bool is_archive) {
  report->bundle = gp_retain(gp_bundle_create(context, path, is_archive));
  bool has_gpu = false;
  for (gp_target *target = report->targets; target < report->targets + report->target_count;
       target++) {
    target->bundled = true;
    target->portable |= !gp_is_cuda(target);
    has_gpu |= !target->portable;
  }
  if (!has_gpu) return;
  gp_target *ptx = &report->targets[report->target_count++];
  *ptx = gp_cuda_target(GP_OLDEST_ARCH);
  ptx->portable = ptx->bundled = true;
}

static gp_precompilation *new_report(lua_State *L, gp_context *context) {
  if (context->precompilation)
    gp_fail(context, GP_STATE,
            "it cannot be called inside another precompile, or during a capture");
  gp_precompilation *report = gp_precompilation_new(context);
  gp_check(L, context);
  return report;
}

static int push_rows(lua_State *L, gp_context *context, const gp_precompilation *report) {
  gp_check(L, context);
  lua_newtable(L);
  int count = 0;
  for (const gp_precompiled *row = report->first; row; row = row->next) {
    push_row(L, row);
    lua_rawseti(L, -2, ++count);
  }
  return 1;
}

static int precompile(lua_State *L, gp_context *context) {
  enum { FOLDER = 3, ARCHIVE, PROGRESS }; // then the targets
  static const char *const names[] = {"dir", "file", "progress", "targets", NULL};
  gp_check_function(L, context, 1);
  gp_check_no_more(L, context, 2);
  lua_settop(L, 2);
  gp_precompilation *report = new_report(L, context);
  gp_push_named_options(L, context, 2, names);
  read_targets(L, context, report);
  if (!lua_isnil(L, PROGRESS)) {
    gp_check_function(L, context, PROGRESS);
    lua_pushcfunction(L, call_progress); // LuaJIT allocates it now, where that may fail
    report->announce = announce;
  }
  if (!lua_isnil(L, FOLDER) && !lua_isnil(L, ARCHIVE))
    GP_REFUSE(L, context, "give dir or file, and not both");
  if (!lua_isnil(L, FOLDER))
    aim_at_bundle(context, report, gp_check_string(L, context, FOLDER, "dir"), false);
  if (!lua_isnil(L, ARCHIVE))
    aim_at_bundle(context, report, gp_check_string(L, context, ARCHIVE, "file"), true);
  gp_check(L, context);
  lua_pushvalue(L, PROGRESS);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &progress_key);

  context->precompilation = report;
  const bool returned = gp_run_function(L, context, 1, 0);
  context->precompilation = NULL;
  if (returned) gp_finish_precompilation(context, report);
  lua_pushnil(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &progress_key);
  return returned ? push_rows(L, context, report) : lua_error(L);
}

// The registry keeps the one that is under way, so only the state's end collects it.
static const char capture_tag[] = "gpuprim capture", capture_key = 0;

static int capture(lua_State *L, gp_context *context) {
  const char *file = gp_check_string(L, context, 1, "the file");
  gp_check_no_more(L, context, 2);
  lua_settop(L, 2);
  gp_precompilation *report = new_report(L, context);
  report->is_capture = true;
  gp_push_named_options(L, context, 2, (const char *const[]){"targets", NULL});
  read_targets(L, context, report);
  aim_at_bundle(context, report, file, true);
  gp_push_handle(L, context, capture_tag, report);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &capture_key);
  context->precompilation = report;
  return 1;
}

// After an interruption or a full disk, it goes on, and can be finished again.
static int finish_capture(lua_State *L, gp_context *context) {
  gp_precompilation *report = gp_check_self(L, context, capture_tag);
  if (context->call->outer)
    gp_fail(context, GP_STATE, "a capture cannot be finished by a finalizer in another call");
  gp_check(L, context);
  gp_finish_precompilation(context, report);
  if (gp_failed(context) && context->call->error != GP_COMPILE) gp_leave(L);
  context->precompilation = NULL;
  gp_release(context, report);
  ((gp_handle *)lua_touserdata(L, 1))->object = NULL;
  lua_pushnil(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &capture_key);
  return push_rows(L, context, report);
}

static int close_capture(lua_State *L, gp_context *context) {
  const gp_handle *handle = gp_to_handle(L, 1, capture_tag);
  if (!handle || handle->object) finish_capture(L, context);
  return 0;
}

// Lua drops a finalizer's error, and the game would be shipped with no bundle.
static int collect_capture(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_pushvalue(L, 1);
  if (lua_pcall(L, 1, 0, 0) != LUA_OK && lua_isstring(L, -1))
    (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
  return 0;
}

static int show_capture(lua_State *L, gp_context *context) {
  const gp_handle *handle = gp_to_handle(L, 1, capture_tag);
  const gp_precompilation *report =
      handle && !handle->object ? NULL : gp_check_self(L, context, capture_tag);
  lua_pushfstring(L, report ? "capture to %s" : "finished capture",
                  report ? report->bundle->path.data : NULL);
  return 1;
}

void gp_open_captures(lua_State *L, gp_context *context) {
  static const gp_binding methods[] = {{"finish", finish_capture, false}, {0}};
  static const gp_binding show = {"tostring", show_capture, false};
  static const gp_binding close = {"finish", close_capture, false};
  gp_new_class(L, context, capture_tag, &(gp_class){methods, &show, NULL});
  gp_set_binding(L, context, "__close", &close);
  gp_push_binding(L, context, &close);
  lua_pushcclosure(L, collect_capture, 1);
  lua_setfield(L, -2, "__gc");
}

const gp_binding gp_precompile_bindings[] = {
    {"precompile", precompile, false}, {"capture", capture, false}, {0}};
