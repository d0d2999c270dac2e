// How Lua calls in. Every function runs protected inside a gp_call, so whatever it makes is
// released, and its failure is worded and raised, in one place.
#pragma once

#include "base/context.h"
#include "bind/lua_api.h"

typedef struct gp_binding {
  const char *name;
  int (*function)(lua_State *L, gp_context *context);
  bool is_method; // of buffers and views, too
} gp_binding;

// What a Lua state keeps, in a userdata that is closed after all the objects that use it.
typedef struct gp_module {
  gp_context context;
  lua_State *thread;            // the one that is calling
  int64_t weight, least_weight; // of all handles: now, and since the collector was last run for it
  int64_t messages_left, messages_made; // by the last sweep of messages.c, and since
  int64_t sources_lexed;                // which says where the next goes in the ring of recent ones
  char home[256];                       // what the names of the library's own chunks start with
} gp_module;

// The body of every binding's closure, whose upvalues are the context and the binding.
int gp_enter(lua_State *L);
void gp_push_binding(lua_State *L, gp_context *context, const gp_binding *binding);
// Both set fields of the table on top of the stack. A list ends in a binding with no name.
void gp_set_binding(lua_State *L, gp_context *context, const char *key, const gp_binding *binding);
void gp_set_bindings(lua_State *L, gp_context *context, const gp_binding *bindings);
// And these set a plain value there.
void gp_set_integer(lua_State *L, const char *key, int64_t value);
void gp_set_string(lua_State *L, const char *key, const char *value);

// Leaves the bound function if the call has failed.
void gp_check(lua_State *L, gp_context *context);
_Noreturn void gp_leave(lua_State *L);
// Fails with the value on top of the stack, and pops it. For where no error may be raised.
void gp_pass_error_on(lua_State *L, gp_context *context);
void gp_clear_foreign_error(lua_State *L);
// Fails with an argument error, and leaves.
#define GP_REFUSE(L, context, ...) (gp_fail(context, GP_ARGUMENT, __VA_ARGS__), gp_leave(L))

// A few words for any value, for messages. They last as long as the call.
const char *gp_describe(lua_State *L, int index);
// A string that has no zero byte; `what` names it in the error.
const char *gp_check_string(lua_State *L, gp_context *context, int index, const char *what);
// An integer, or a float with a whole value.
int64_t gp_check_integer(lua_State *L, gp_context *context, int index, const char *what);
int64_t gp_check_length(lua_State *L, gp_context *context, int index, const char *what);
void gp_check_no_more(lua_State *L, gp_context *context, int last);

// Userdata that hold one reference to a core object. A static `tag` names their type.
typedef struct gp_handle {
  gp_context *context;
  void *object;    // NULL once it has been freed or collected
  void *owned;     // a buffer's memory, if freeing the handle frees it
  int64_t weight;  // about how many kilobytes of the host's it keeps
  const char *tag; // if set, a quick test of its type; collection clears it, as memory is reused
} gp_handle;

// Leaves the new metatable on the stack.
void gp_new_handle_type(lua_State *L, const char *tag);
gp_handle *gp_push_handle(lua_State *L, gp_context *context, const char *tag, const void *object);
void gp_set_weight(gp_handle *handle, int64_t kilobytes);
// NULL if the value is anything else.
gp_handle *gp_to_handle(lua_State *L, int index, const char *tag);
// Pushes a table of the registry whose values are weak.
void gp_push_weak_table(lua_State *L, const void *key);
