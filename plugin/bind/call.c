#include "bind/call.h"

#include "bind/waiting.h"
#include "jit/precompile.h"
#include "runtime/backlog.h"
#include "runtime/graph.h"

#include <string.h>

static const char failure = 0; // its address is raised in place of a message

static const char foreign_error = 0;

// The entry is always there, so that setting it takes no memory.
void gp_clear_foreign_error(lua_State *L) {
  lua_pushboolean(L, false);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &foreign_error);
}

void gp_pass_error_on(lua_State *L, gp_context *context) {
  if (gp_failed(context)) {
    lua_pop(L, 1);
    return;
  }
  context->call->error = GP_FOREIGN;
  if (lua_isnil(L, -1)) { // which would remove the entry
    lua_pop(L, 1);
    lua_pushboolean(L, false);
  }
  lua_rawsetp(L, LUA_REGISTRYINDEX, &foreign_error);
}

_Noreturn void gp_leave(lua_State *L) {
  lua_pushlightuserdata(L, (void *)&failure);
  lua_error(L);
  __builtin_unreachable();
}

void gp_check(lua_State *L, gp_context *context) {
  if (gp_failed(context)) gp_leave(L);
}

typedef struct invocation {
  gp_call call;
  gp_context *context;
  const gp_binding *binding;
} invocation;

static int invoke(lua_State *L) {
  const invocation *current = lua_touserdata(L, -1);
  lua_pop(L, 1);
  if (current->context->closed) gp_fail(current->context, GP_STATE, "the Lua state is closing");
  gp_check(L, current->context);
  const int results = current->binding->function(L, current->context);
  gp_clear_backlog(current->context);
  gp_check(L, current->context);
  return results;
}

// Later lines quote the source.
static bool first_line_has(const char *message, const char *part) {
  return gp_find_bytes(message, strcspn(message, "\n"), part, strlen(part));
}

// Whether the call may have failed only because `map` gave structs where numbers were meant.
static bool blames_map(const gp_call *call) {
  const char *message = gp_text_string(&call->message);
  return call->mapped_to && (call->error == GP_ARGUMENT || call->error == GP_COMPILE) &&
         (first_line_has(message, call->mapped_to) || first_line_has(message, "struct") ||
          first_line_has(message, "Vector<"));
}

static int word_failure(lua_State *L) {
  static const char *const kinds[] = {"", "argument", "compile", "memory", "device", "state"};
  const gp_call *call = lua_touserdata(L, 1);
  luaL_where(L, 2);
  lua_pushfstring(L, "%sgpuprim %s error: %s: %s", lua_tostring(L, -1), kinds[call->error],
                  call->name,
                  call->message.data ? call->message.data : "the host is out of memory");
  if (blames_map(call))
    lua_pushfstring(L, "%s\nhint: %s", lua_tostring(L, -1),
                    call->is_mapped_by_stencil
                        ? "stencil keeps its input's type; if it computes numbers, name the "
                          "result's type, as in stencil(op, { type = \"f64\" })"
                        : "map keeps its input's type; if it computes numbers, name the result's "
                          "type in map, as in map(op, \"f64\")");
  return 1;
}

int gp_enter(lua_State *L) {
  gp_module *module = lua_touserdata(L, lua_upvalueindex(1));
  invocation current = {.context = &module->context,
                        .binding = lua_touserdata(L, lua_upvalueindex(2))};
  const int arguments = lua_gettop(L);
  lua_pushcfunction(L, invoke);
  lua_insert(L, 1);
  lua_pushlightuserdata(L, &current);

  lua_State *const outer = module->thread;
  module->thread = L;
  gp_call_begin(current.context, &current.call, current.binding->name);
  current.call.hosts_float_mode = gp_enter_standard_float_mode();
  const int status = lua_pcall(L, arguments + 1, LUA_MULTRET, 0);
  gp_restore_float_mode(&current.call.hosts_float_mode);
  if (current.call.waiting_since) gp_end_waiting(L);
  if (status == LUA_ERRMEM) gp_fail_host_memory(current.context);
  if (current.call.error == GP_FOREIGN && status != LUA_OK) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &foreign_error);
    gp_clear_foreign_error(L);
  } else if (status == LUA_ERRMEM || (status != LUA_OK && lua_touserdata(L, -1) == &failure)) {
    lua_pushcfunction(L, word_failure);
    lua_pushlightuserdata(L, &current.call);
    lua_pcall(L, 1, 1, 0);
  }
  if (current.context->precompilation) gp_precompile_end_of_call(current.context);
  gp_call_end(current.context);
  if (current.context->recording) gp_record_end_of_call(current.context, &current.call);
  module->thread = outer;
  return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

void gp_push_binding(lua_State *L, gp_context *context, const gp_binding *binding) {
  lua_pushcfunction(L, word_failure); // LuaJIT allocates it now, not when memory has run out
  lua_pop(L, 1);
  lua_pushlightuserdata(L, context);
  lua_pushlightuserdata(L, (void *)binding);
  lua_pushcclosure(L, gp_enter, 2);
}

void gp_set_binding(lua_State *L, gp_context *context, const char *key, const gp_binding *binding) {
  gp_push_binding(L, context, binding);
  lua_setfield(L, -2, key);
}

void gp_set_bindings(lua_State *L, gp_context *context, const gp_binding *bindings) {
  for (; bindings->name; bindings++) gp_set_binding(L, context, bindings->name, bindings);
}

void gp_set_integer(lua_State *L, const char *key, int64_t value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, key);
}

void gp_set_string(lua_State *L, const char *key, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, key);
}

const char *gp_describe(lua_State *L, int index) {
  index = lua_absindex(L, index);
  luaL_checkstack(L, 4, NULL);
  switch (lua_type(L, index)) {
  case LUA_TNONE: return "nothing";
  case LUA_TNIL: return "nil";
  case LUA_TBOOLEAN:
  case LUA_TNUMBER: return luaL_tolstring(L, index, NULL);
  case LUA_TSTRING:
    if (lua_rawlen(L, index) > 40) return "a long string";
    return lua_pushfstring(L, "the string \"%s\"", lua_tostring(L, index));
  default:
    if (luaL_getmetafield(L, index, "__name") == LUA_TSTRING)
      return lua_pushfstring(L, "a %s", lua_tostring(L, -1));
    return lua_pushfstring(L, "a %s", luaL_typename(L, index));
  }
}

const char *gp_check_string(lua_State *L, gp_context *context, int index, const char *what) {
  if (lua_type(L, index) != LUA_TSTRING)
    GP_REFUSE(L, context, "%s must be a string, not %s", what, gp_describe(L, index));
  const char *text = lua_tostring(L, index);
  if (strlen(text) != lua_rawlen(L, index))
    GP_REFUSE(L, context, "%s must not hold a zero byte", what);
  return text;
}

int64_t gp_check_integer(lua_State *L, gp_context *context, int index, const char *what) {
  int is_whole = 0;
  const int64_t value = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &is_whole) : 0;
  if (!is_whole)
    GP_REFUSE(L, context, "%s must be a whole number, not %s", what, gp_describe(L, index));
  if (gp_is_wrapped_unsigned(L, index))
    GP_REFUSE(L, context, "%s must be below 2^63, but is %s", what, gp_describe(L, index));
  return value;
}

int64_t gp_check_length(lua_State *L, gp_context *context, int index, const char *what) {
  if (lua_type(L, index) == LUA_TNUMBER && lua_tonumber(L, index) > (double)GP_MAX_LENGTH)
    GP_REFUSE(L, context, "%s is %s; the limit on length is 2^48 items", what,
              gp_describe(L, index));
  const int64_t length = gp_check_integer(L, context, index, what);
  if (length < 0)
    GP_REFUSE(L, context, "%s must not be negative, but is %lld", what, (long long)length);
  return length;
}

void gp_check_no_more(lua_State *L, gp_context *context, int last) {
  for (int index = last + 1; index <= lua_gettop(L); index++)
    if (!lua_isnil(L, index))
      GP_REFUSE(L, context, "argument %d, %s, is one too many; options go last, in one table",
                index, gp_describe(L, index));
}

gp_handle *gp_to_handle(lua_State *L, int index, const char *tag) {
  gp_handle *handle = lua_touserdata(L, index);
  if (!handle || lua_rawlen(L, index) < sizeof *handle) return NULL;
  if (handle->tag) return handle->tag == tag ? handle : NULL;
  if (!lua_getmetatable(L, index)) return NULL;
  lua_rawgetp(L, LUA_REGISTRYINDEX, tag);
  const bool matches = lua_rawequal(L, -1, -2);
  lua_pop(L, 2);
  return matches ? handle : NULL;
}

static int collect_handle(lua_State *L) {
  gp_handle *handle = gp_to_handle(L, 1, lua_touserdata(L, lua_upvalueindex(1)));
  if (!handle) return 0;
  if (!handle->context->closed) gp_release(handle->context, handle->object);
  handle->object = handle->owned = NULL;
  handle->tag = NULL;
  gp_set_weight(handle, 0);
  return 0;
}

void gp_new_handle_type(lua_State *L, const char *tag) {
  lua_newtable(L);
  lua_pushstring(L, tag);
  lua_setfield(L, -2, "__name");
  lua_pushlightuserdata(L, (void *)tag);
  lua_pushcclosure(L, collect_handle, 1);
  lua_setfield(L, -2, "__gc");
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, tag);
}

void gp_set_weight(gp_handle *handle, int64_t kilobytes) {
  ((gp_module *)handle->context)->weight += kilobytes - handle->weight;
  handle->weight = kilobytes;
}

// The collector sees a handle as a few bytes, so it is run as their weight grows. A large heap,
// which takes long to collect, is allowed as much garbage again.
static void collect_handles_if_due(lua_State *L, gp_module *module) {
  enum { SLACK = 4096 };
  gp_context *context = &module->context;
  if (module->weight < module->least_weight) module->least_weight = module->weight;
  const int64_t excess = module->weight - 2 * module->least_weight;
  if (excess < SLACK || !context->settings.auto_collect || excess < lua_gc(L, LUA_GCCOUNT, 0))
    return;
  context->collect(context, false);
  module->least_weight = module->weight;
}

gp_handle *gp_push_handle(lua_State *L, gp_context *context, const char *tag, const void *object) {
  gp_check(L, context);
  collect_handles_if_due(L, (gp_module *)context);
  gp_handle *handle = lua_newuserdatauv(L, sizeof *handle, 0);
  *handle = (gp_handle){context, gp_retain(object), NULL, 0, NULL};
  gp_set_weight(handle, 1);
  lua_rawgetp(L, LUA_REGISTRYINDEX, tag);
  lua_setmetatable(L, -2);
  return handle;
}

void gp_push_weak_table(lua_State *L, const void *key) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, key) == LUA_TTABLE) return;
  lua_pop(L, 1);
  lua_newtable(L);
  lua_newtable(L);
  lua_pushliteral(L, "v");
  lua_setfield(L, -2, "__mode");
  lua_setmetatable(L, -2);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, key);
}
