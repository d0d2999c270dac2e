// Each is a userdata, in a table by its text. That table has one of its references.
#include "bind/messages.h"

#include "runtime/device.h"

#include <string.h>

static const char table_key = 0;

static bool is_needed(const gp_context *context, const gp_messages *messages) {
  for (int k = 0; k < context->device_count; k++) {
    const gp_mailbox *mailbox = context->devices[k]->mailbox;
    if (mailbox && mailbox->async_error.messages == messages->text) return true;
  }
  return messages->object.references > 1;
}

// Gives how many are left.
static int64_t sweep(lua_State *L, gp_context *context, int table) {
  for (int k = 0; k < context->device_count; k++)
    context->devices[k]->backend->drain(context->devices[k]);
  int64_t left = 0;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    if (is_needed(context, lua_touserdata(L, -1))) {
      left++;
      continue;
    }
    lua_pushvalue(L, -2);
    lua_pushnil(L);
    lua_rawset(L, table);
  }
  return left;
}

static gp_messages *find(lua_State *L, int table, int text) {
  lua_pushvalue(L, text);
  lua_rawget(L, table);
  gp_messages *messages = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return messages;
}

const gp_messages *gp_intern_messages(lua_State *L, gp_context *context) {
  enum { SLACK = 1024 }; // a sweep waits, so it must be rare
  const int text = lua_gettop(L), table = text + 1;
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &table_key) == LUA_TNIL) {
    lua_newtable(L);
    lua_copy(L, -1, table);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &table_key);
  }
  gp_messages *messages = find(L, table, text);
  if (!messages) {
    gp_module *module = (gp_module *)context;
    if (++module->messages_made > module->messages_left + SLACK) {
      module->messages_left = sweep(L, context, table);
      module->messages_made = 0;
    }
    const size_t bytes = lua_rawlen(L, text) + 1;
    messages = lua_newuserdatauv(L, sizeof *messages + bytes, 0);
    messages->object = (gp_object){.references = 1};
    memcpy(messages->text, lua_tostring(L, text), bytes);
    if (find(L, table, text)) { // a finalizer has just made the same
      messages = find(L, table, text);
    } else {
      lua_pushvalue(L, text);
      lua_insert(L, -2);
      lua_rawset(L, table);
    }
  }
  lua_settop(L, text);
  return gp_hold(context, messages);
}
