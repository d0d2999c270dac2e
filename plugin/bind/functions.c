#include "bind/functions.h"

#include "bind/captures.h"
#include "bind/handles.h"
#include "bind/messages.h"
#include "bind/operators.h"
#include "bind/scripts.h"
#include "bind/types.h"
#include "runtime/device.h"

#if LUA_VERSION_NUM >= 504

static const char translator_key = 0;

// Loads it on first use.
static void push_translator(lua_State *L) {
  luaL_checkstack(L, 8, NULL);
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &translator_key) != LUA_TNIL) return;
  lua_pop(L, 1);
  lua_pushcfunction(L, gp_require_script);
  lua_pushliteral(L, "gpuprim.translate");
  lua_call(L, 1, 1);
  gp_push_capture_readers(L);
  lua_call(L, 1, 1);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &translator_key);
}

typedef struct lua_operator {
  gp_operator op;
  int reference;
} lua_operator;

// It dies with its call, as nodes keep only its translations.
static void destroy_lua_operator(gp_context *context, gp_object *object) {
  lua_State *L = ((gp_module *)context)->thread;
  if (lua_checkstack(L, 2)) luaL_unref(L, LUA_REGISTRYINDEX, ((lua_operator *)object)->reference);
}

typedef struct translation {
  gp_context *context;
  const lua_operator *function;
  int signature;
  const gp_type *operand, *result;
  gp_operator *made;
} translation;

static void push_type_or_nil(lua_State *L, gp_context *context, const gp_type *type) {
  if (type)
    gp_push_type(L, context, type);
  else
    lua_pushnil(L);
}

// `plan` is as translate/operator.lua describes it, and `captures` holds its parameters' values.
static gp_operator *make_operator(lua_State *L, gp_context *context, int plan, int captures) {
  lua_getfield(L, plan, "parameters");
  const int parameters = lua_gettop(L), count = (int)lua_rawlen(L, parameters);
  const gp_messages *messages =
      lua_getfield(L, plan, "messages") ? gp_intern_messages(L, context) : NULL;
  gp_operator *op = gp_operator_new(context, 1, count + (messages != NULL));
  gp_check(L, context);
  op->is_translated = true;
  lua_getfield(L, plan, "source");
  gp_operator_add_source(context, op, gp_check_source(L, context, -1));
  if (messages) gp_operator_add_messages(context, op, messages);
  const int top = lua_gettop(L);
  for (int k = 1; k <= count; k++) {
    lua_rawgeti(L, parameters, k);
    lua_getfield(L, top + 1, "name");
    lua_getfield(L, top + 1, "is_written");
    lua_getfield(L, top + 1, "capture");
    lua_rawget(L, captures);
    const char *name = lua_tostring(L, top + 2);
    gp_operator_add_parameter(context, op, name, lua_rawlen(L, top + 2),
                              gp_check_parameter(L, context, -1, name), lua_toboolean(L, top + 3));
    lua_settop(L, top);
  }
  gp_operator_finish(op);
  gp_count_parameters(L, context, op->parameter_count);
  return op;
}

static int translate_protected(lua_State *L) {
  static const char *const signatures[] = {
      [GP_BINARY] = "binary",     [GP_UNARY] = "unary", [GP_STATEMENTS] = "statements",
      [GP_EMITTING] = "emitting", [GP_CELLS] = "cells", [GP_STENCIL] = "stencil"};
  static const char *const kinds[] = {"argument", "compile", "memory", "device", "state", NULL};
  translation *job = lua_touserdata(L, 1);
  push_translator(L);
  lua_getfield(L, -1, "translate");
  lua_remove(L, -2);
  lua_rawgeti(L, LUA_REGISTRYINDEX, job->function->reference);
  lua_pushstring(L, signatures[job->signature & ~GP_STRICT]);
  push_type_or_nil(L, job->context, job->operand);
  push_type_or_nil(L, job->context, job->result);
  lua_pushboolean(L, job->signature & GP_STRICT);
  lua_call(L, 5, 2);
  if (lua_istable(L, 2))
    job->made = make_operator(L, job->context, 2, 3);
  else
    gp_fail(job->context, (gp_error_kind)(GP_ARGUMENT + luaL_checkoption(L, 2, NULL, kinds)), "%s",
            lua_tostring(L, 3));
  return 0;
}

// A primitive is under way, so no Lua error may jump out of this.
static const gp_operator *translate(gp_context *context, const gp_operator *function, int signature,
                                    const gp_type *operand, const gp_type *result) {
  lua_State *L = ((gp_module *)context)->thread;
  translation job = {context, (const lua_operator *)function, signature, operand, result, NULL};
  if (!lua_checkstack(L, 2)) {
    gp_fail_host_memory(context);
    return NULL;
  }
  lua_pushcfunction(L, translate_protected);
  lua_pushlightuserdata(L, &job);
  const int status = lua_pcall(L, 1, 0, 0);
  if (status == LUA_OK) return job.made;
  if (status == LUA_ERRMEM) gp_fail_host_memory(context);
  gp_pass_error_on(L, context);
  return NULL;
}

// A call runs where its buffers live, and that is settled before a role is known.
static void follow_captured_buffer(lua_State *L, gp_context *context, int index) {
  push_translator(L);
  gp_push_captured_buffer(L, lua_gettop(L), index);
  const gp_handle *handle = gp_to_handle(L, -1, gp_view_tag);
  if (handle && handle->object) gp_run_on(context, ((gp_node *)handle->object)->device);
  lua_pop(L, 2);
}

const gp_operator *gp_check_lua_operator(lua_State *L, gp_context *context, int index) {
  if (!context->call->device) follow_captured_buffer(L, context, index);
  lua_operator *function = gp_object_new(context, sizeof *function, destroy_lua_operator);
  gp_check(L, context);
  function->op.translate = translate;
  function->reference = LUA_NOREF; // in case there is no room for one
  lua_pushvalue(L, index);
  function->reference = luaL_ref(L, LUA_REGISTRYINDEX);
  return &function->op;
}

#else

const gp_operator *gp_check_lua_operator(lua_State *L, gp_context *context, int index) {
  (void)index;
  gp_fail(context, GP_COMPILE,
          "Lua functions serve as operators only in Lua 5.4 and 5.5, and this is " GP_LUA_RELEASE
          "; give C++ source in a string instead, such as \"a + b\"");
  gp_leave(L);
}

#endif
