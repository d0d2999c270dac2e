#include "bind/types.h"

#include "bind/items.h"
#include "bind/options.h"
#include "common/abi.h"

#include <string.h>

static const char type_tag[] = "gpuprim type", value_tag[] = "gpuprim value";
// By identity, so that equal types are one object; and by address, which is quicker.
static const char type_objects = 0;

bool gp_push_known_type(lua_State *L, const gp_type *type) {
  const int top = lua_gettop(L);
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &type_objects) == LUA_TTABLE) lua_rawgetp(L, -1, type);
  const gp_handle *handle = lua_touserdata(L, -1);
  const bool is_known = handle && handle->object == type; // a script may have called its __gc
  if (is_known) lua_copy(L, -1, top + 1);
  lua_settop(L, top + is_known);
  return is_known;
}

void gp_push_type(lua_State *L, gp_context *context, const gp_type *type) {
  if (gp_push_known_type(L, type)) return;
  gp_push_weak_table(L, &type_objects);
  lua_pushlstring(L, (const char *)&type->identity, sizeof type->identity);
  lua_pushvalue(L, -1);
  if (lua_rawget(L, -3) == LUA_TNIL) {
    lua_pop(L, 1);
    gp_push_handle(L, context, type_tag, type)->tag = type_tag;
    lua_pushvalue(L, -2);
    lua_pushvalue(L, -2);
    lua_rawset(L, -5);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, -4, type);
  }
  lua_replace(L, -3);
  lua_pop(L, 1);
}

bool gp_is_type(lua_State *L, int index) {
  return lua_type(L, index) == LUA_TSTRING || gp_to_handle(L, index, type_tag);
}

const gp_type *gp_check_type(lua_State *L, gp_context *context, int index) {
  const gp_handle *handle = gp_to_handle(L, index, type_tag);
  if (handle && handle->object) return gp_hold(context, handle->object);
  if (lua_type(L, index) != LUA_TSTRING)
    GP_REFUSE(L, context, "expected a type, such as \"f32\" or what gp.struct gives, not %s",
              gp_describe(L, index));
  const char *name = gp_check_string(L, context, index, "a type's name");
  const gp_type *type = gp_type_named(name);
  if (!type)
    GP_REFUSE(L, context,
              "there is no type \"%.40s\"; the names are bool, i8, i16, i32, i64, u8, u16, u32, "
              "u64, f16, bf16, f32 and f64, and vectors such as f32x3",
              name);
  return type;
}

gp_node *gp_to_typed_value(lua_State *L, int index) {
  const gp_handle *handle = gp_to_handle(L, index, value_tag);
  return handle ? handle->object : NULL;
}

static int64_t optional_size(lua_State *L, gp_context *context, int index, const char *what,
                             int64_t least, int64_t absent) {
  if (lua_isnil(L, index)) return absent;
  const int64_t size = gp_check_integer(L, context, index, what);
  if (size < least || size > GP_MAX_ITEM_BYTES)
    GP_REFUSE(
        L, context,
        "%s must be at least %lld, and the limit on item size is 1,024 bytes; %lld is out of range",
        what, (long long)least, (long long)size);
  return size;
}

// The name stays alive in the caller's table.
static gp_field check_field(lua_State *L, gp_context *context, int index) {
  static const char *const keys[] = {"offset", NULL};
  if (!lua_istable(L, index) || lua_rawlen(L, index) > 3)
    GP_REFUSE(L, context, "a field is { name, type } or { name, type, count }, not %s",
              gp_describe(L, index));
  gp_check_keys(L, context, index, keys, 3);
  for (int k = 1; k <= 3; k++) lua_rawgeti(L, index, k);
  lua_getfield(L, index, "offset");
  return (gp_field){gp_check_string(L, context, index + 1, "a field's name"),
                    gp_check_type(L, context, index + 2),
                    optional_size(L, context, index + 3, "an array's count", 1, 0),
                    optional_size(L, context, index + 4, "offset", 0, -1)};
}

static int new_struct(lua_State *L, gp_context *context) {
  static const char *const keys[] = {"size", "align", NULL};
  gp_check_no_more(L, context, 3);
  lua_settop(L, 3);
  const char *name = gp_check_string(L, context, 1, "the struct's name");
  if (!lua_istable(L, 2))
    GP_REFUSE(L, context, "the fields must be a list, as in { { \"id\", \"u32\" } }, not %s",
              gp_describe(L, 2));
  const int64_t count = (int64_t)lua_rawlen(L, 2);
  if (count > GP_MAX_FIELDS)
    GP_REFUSE(L, context, "the struct has %lld fields; the limit is 1,024", (long long)count);
  gp_check_keys(L, context, 2, keys + 2, count);
  gp_field *fields = gp_temporary(context, (size_t)count * sizeof *fields);
  gp_check(L, context);
  for (int k = 0; k < count; k++) {
    lua_rawgeti(L, 2, k + 1);
    fields[k] = check_field(L, context, 4);
    lua_settop(L, 3);
  }

  gp_push_named_options(L, context, 3, keys);
  const int64_t size = optional_size(L, context, -2, "size", 1, 0),
                align = optional_size(L, context, -1, "align", 1, 0);
  gp_push_type(L, context, gp_struct(context, name, fields, (int)count, size, align));
  return 1;
}

static void push_fields(lua_State *L, gp_context *context, const gp_type *type) {
  lua_createtable(L, type->field_count, 0);
  for (int k = 0; k < type->field_count; k++) {
    const gp_field *field = &type->fields[k];
    lua_createtable(L, 3, 1);
    lua_pushstring(L, field->name);
    lua_rawseti(L, -2, 1);
    gp_push_type(L, context, field->type);
    lua_rawseti(L, -2, 2);
    if (field->count) {
      lua_pushinteger(L, field->count);
      lua_rawseti(L, -2, 3);
    }
    lua_pushinteger(L, field->offset);
    lua_setfield(L, -2, "offset");
    lua_rawseti(L, -2, k + 1);
  }
}

static int index_type(lua_State *L, gp_context *context) {
  const gp_type *type = gp_check_type(L, context, 1);
  const char *key = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
  if (strcmp(key, "name") == 0)
    lua_pushstring(L, type->name);
  else if (strcmp(key, "size") == 0)
    lua_pushinteger(L, type->size);
  else if (strcmp(key, "align") == 0)
    lua_pushinteger(L, type->align);
  else if (strcmp(key, "fields") == 0 && type->field_count)
    push_fields(L, context, type);
  else if (strcmp(key, "component") == 0 && type->component)
    gp_push_type(L, context, type->component);
  else
    lua_pushnil(L);
  return 1;
}

static int show_type(lua_State *L, gp_context *context) {
  lua_pushstring(L, gp_check_type(L, context, 1)->name);
  return 1;
}

static int call_type(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 2);
  gp_push_handle(L, context, value_tag,
                 gp_check_value(L, context, 2, gp_check_type(L, context, 1), "the value"));
  return 1;
}

static int index_value(lua_State *L, gp_context *context) {
  const gp_node *value = gp_to_typed_value(L, 1);
  const char *key = value && lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
  if (strcmp(key, "type") == 0)
    gp_push_type(L, context, value->type);
  else if (strcmp(key, "value") == 0)
    gp_push_item(L, value->type, value->words);
  else
    lua_pushnil(L);
  return 1;
}

void gp_open_types(lua_State *L, gp_context *context) {
  static const gp_binding functions[] = {{"struct", new_struct, false}, {0}};
  static const gp_binding index = {"type", index_type, false},
                          show = {"tostring", show_type, false},
                          call = {"typed value", call_type, false},
                          value = {"typed value", index_value, false};
  gp_new_handle_type(L, type_tag);
  gp_set_binding(L, context, "__index", &index);
  gp_set_binding(L, context, "__tostring", &show);
  gp_set_binding(L, context, "__call", &call);
  gp_new_handle_type(L, value_tag);
  gp_set_binding(L, context, "__index", &value);
  lua_pop(L, 2);

  gp_set_bindings(L, context, functions);
  for (int k = 0; k < GP_COUNT_OF(gp_number_types); k++) {
    gp_push_type(L, context, gp_number_types[k]);
    lua_setfield(L, -2, gp_number_types[k]->name);
    for (int count = 2; gp_vector(gp_number_types[k], count); count++) {
      gp_push_type(L, context, gp_vector(gp_number_types[k], count));
      lua_setfield(L, -2, gp_vector(gp_number_types[k], count)->name);
    }
  }
}
