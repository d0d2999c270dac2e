#include "bind/internal.h"

#include "bind/caller.h"
#include "bind/handles.h"
#include "bind/scripts.h"
#include "bind/types.h"
#include "bind/waiting.h"
#include "common/abi.h"
#include "expr/number.h"

#include <stdio.h>
#include <stdlib.h>

static const unsigned char *check_bytes(lua_State *L, gp_context *context, int index,
                                        int64_t *size) {
  if (lua_type(L, index) != LUA_TSTRING)
    GP_REFUSE(L, context, "expected bytes, not %s", gp_describe(L, index));
  *size = (int64_t)lua_rawlen(L, index);
  return (const unsigned char *)lua_tostring(L, index);
}

static int rearrange(lua_State *L, gp_context *context) {
  int64_t size = 0, sources[GP_MAX_ITEM_BYTES];
  const unsigned char *from = check_bytes(L, context, 1, &size);
  const int64_t from_size = gp_check_length(L, context, 2, "the item size");
  const int64_t to_size = lua_istable(L, 3) ? (int64_t)lua_rawlen(L, 3) : 0;
  if (!from_size || !to_size || to_size > GP_MAX_ITEM_BYTES)
    GP_REFUSE(L, context, "an item size is out of range");
  for (int k = 0; k < to_size; k++, lua_pop(L, 1)) {
    lua_rawgeti(L, 3, k + 1);
    sources[k] = gp_check_integer(L, context, -1, "a source");
    if (sources[k] < -from_size || sources[k] > from_size)
      GP_REFUSE(L, context, "a source lies outside the item");
  }

  const int64_t count = size / from_size;
  unsigned char *to = gp_temporary(context, (size_t)(count * to_size));
  gp_check(L, context);
  for (int64_t item = 0; item < count; item++, from += from_size) {
    for (int k = 0; k < to_size; k++) {
      const unsigned char byte = sources[k] ? from[llabs(sources[k]) - 1] : 0;
      to[item * to_size + k] = sources[k] < 0 ? byte != 0 : byte;
    }
  }
  lua_pushlstring(L, (const char *)to, (size_t)(count * to_size));
  return 1;
}

static int number_at(lua_State *L, gp_context *context) {
  const gp_type *type = gp_check_type(L, context, 1);
  const gp_node *typed = gp_to_typed_value(L, 2);
  int64_t size = typed ? typed->type->size : 0;
  const unsigned char *bytes =
      typed ? (const unsigned char *)typed->words : check_bytes(L, context, 2, &size);
  const int64_t offset = gp_check_length(L, context, 3, "the offset");
  if (!gp_is_number(type) || offset + type->size > size)
    GP_REFUSE(L, context, "there is no number at offset %lld", (long long)offset);
  bytes += offset;

  char digits[24];
  if (type->kind == GP_BOOL) {
    lua_pushstring(L, *bytes ? "true" : "false");
  } else if (type->kind == GP_FLOAT) {
    lua_pushnumber(L, gp_load_float(type, bytes));
  } else {
    snprintf(digits, sizeof digits, type->kind == GP_SIGNED ? "%lld" : "%llu",
             (long long)gp_load_integer(type, bytes));
    lua_pushstring(L, digits);
  }
  return 1;
}

static int address(lua_State *L, gp_context *context) {
  const gp_node *buffer = gp_check_view(L, context, 1, 0);
  if (!gp_is_buffer(buffer)) GP_REFUSE(L, context, "expected a buffer, not a view");
  lua_pushinteger(L, (lua_Integer)(uintptr_t)gp_address(buffer));
  return 1;
}

static int nearest(lua_State *L, gp_context *context) {
  gp_spelling spelling = {.word = lua_type(L, 1) == LUA_TSTRING ? lua_tostring(L, 1) : ""};
  for (int k = 1; lua_istable(L, 2) && k <= (int64_t)lua_rawlen(L, 2); k++, lua_pop(L, 1)) {
    lua_rawgeti(L, 2, k);
    gp_spelling_offer(&spelling, gp_check_string(L, context, -1, "a name"));
  }
  lua_pushstring(L, spelling.nearest);
  return 1;
}

void gp_push_internal(lua_State *L, gp_context *context) {
  static const gp_binding bindings[] = {{"rearrange", rearrange, false},
                                        {"number_at", number_at, false},
                                        {"address", address, false},
                                        {"nearest", nearest, false},
                                        {"note_home", gp_bind_note_home, false},
                                        {"watch_compiles", gp_bind_watch_compiles, false},
                                        {"catch_interrupt", gp_bind_catch_interrupt, false},
                                        {"was_interrupted", gp_bind_was_interrupted, false},
                                        {0}};
  lua_newtable(L);
  gp_set_bindings(L, context, bindings);
  gp_set_bindings(L, context, gp_file_bindings);
  gp_add_opengl(L, context);
  gp_add_nccl(L, context);
  gp_add_partials(L, context);
  gp_open_archives(L, context);
  lua_pushcfunction(L, gp_require_script);
  lua_setfield(L, -2, "require");
  lua_pushstring(L, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ">" : "<");
  lua_setfield(L, -2, "byte_order");
}
