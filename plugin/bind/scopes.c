// gp.time and gp.precompile, which run a function of the script's.
#include "bind/scopes.h"

#include "bind/bindings.h"
#include "bind/devices.h"
#include "bind/options.h"
#include "cpu/cpu.h"
#include "cuda/gpus.h"
#include "jit/bundle.h"
#include "jit/precompile.h"

#include <stdlib.h>
#include <string.h>

void gp_check_function(lua_State *L, gp_context *context, int index) {
  if (!lua_isfunction(L, index))
    GP_REFUSE(L, context, "expected a function, not %s", gp_describe(L, index));
}

bool gp_run_function(lua_State *L, gp_context *context, int index, int results) {
  gp_call *call = context->call;
  gp_device *device = context->current;
  lua_pushvalue(L, index);
  context->call = call->outer;
  gp_restore_float_mode(&call->hosts_float_mode);
  const bool returned = lua_pcall(L, 0, results, 0) == LUA_OK;
  call->hosts_float_mode = gp_enter_standard_float_mode();
  context->call = call;
  if (!returned) context->current = device;
  return returned;
}

static int time_function(lua_State *L, gp_context *context) {
  gp_check_function(L, context, 1);
  gp_check_no_more(L, context, 1);
  gp_device *device = gp_current_device(L, context);
  void *timer =
      gp_device_ready(context, device) ? device->backend->start_timer(context, device) : NULL;
  const bool raised = !gp_failed(context) && !gp_run_function(L, context, 1, 0);
  if (raised) gp_fail(context, GP_STATE, "the function raised"); // so that nothing waits
  const double seconds = device->backend->stop_timer(context, device, timer);
  if (raised) return lua_error(L);
  lua_pushnumber(L, seconds);
  return 1;
}

static gp_target check_target(lua_State *L, gp_context *context, int index) {
  const char *name = gp_check_string(L, context, index, "a target");
  if (strcmp(name, "cpu") == 0) return gp_cpu_target();
  const long arch = strncmp(name, "sm_", 3) == 0 ? strtol(name + 3, NULL, 10) : 0;
  const gp_target target = gp_cuda_target((int)gp_min(gp_max(arch, 0), 9999));
  if (strcmp(name, target.name) != 0 || arch < GP_OLDEST_ARCH)
    GP_REFUSE(L, context,
              "\"%.40s\" is no target; give \"cpu\", or an architecture from \"sm_%d\" up", name,
              GP_OLDEST_ARCH);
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
static void aim_at_bundle(gp_precompilation *report) {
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

static int precompile(lua_State *L, gp_context *context) {
  enum { DIR = 3, PROGRESS }; // then the targets
  static const char *const names[] = {"dir", "progress", "targets", NULL};
  gp_check_function(L, context, 1);
  gp_check_no_more(L, context, 2);
  lua_settop(L, 2);
  if (context->precompilation)
    gp_fail(context, GP_STATE, "it cannot be called inside another precompile");
  gp_precompilation *report = gp_precompilation_new(context);
  gp_check(L, context);
  gp_push_named_options(L, context, 2, names);
  read_targets(L, context, report);
  if (!lua_isnil(L, PROGRESS)) {
    gp_check_function(L, context, PROGRESS);
    lua_pushcfunction(L, call_progress); // LuaJIT allocates it now, where that may fail
    report->announce = announce;
  }
  if (!lua_isnil(L, DIR)) {
    report->bundle = gp_bundle_create(context, gp_check_string(L, context, DIR, "dir"));
    aim_at_bundle(report);
  }
  gp_check(L, context);
  lua_pushvalue(L, PROGRESS);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &progress_key);

  context->precompilation = report;
  const bool returned = gp_run_function(L, context, 1, 0);
  context->precompilation = NULL;
  if (returned) gp_finish_precompilation(context, report);
  lua_pushnil(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &progress_key);
  if (!returned) return lua_error(L);
  gp_check(L, context);
  if (report->bundle)
    gp_bundle_finish(context, report->bundle, report->targets, report->target_count,
                     report->lacks_loops);

  lua_newtable(L);
  int count = 0;
  for (const gp_precompiled *row = report->first; row; row = row->next) {
    push_row(L, row);
    lua_rawseti(L, -2, ++count);
  }
  return 1;
}

const gp_binding gp_scope_bindings[] = {
    {"time", time_function, false}, {"precompile", precompile, false}, {0}};
