#include "bind/items.h"

#include "bind/types.h"
#include "expr/number.h"
#include "expr/view.h"

#include <math.h>
#include <string.h>

static void push_field(lua_State *L, const gp_field *field, const char *bytes) {
  if (!field->count) {
    gp_push_item(L, field->type, bytes);
    return;
  }
  lua_createtable(L, (int)field->count, 0);
  for (int64_t k = 0; k < field->count; k++) {
    gp_push_item(L, field->type, bytes + k * field->type->size);
    lua_rawseti(L, -2, k + 1);
  }
}

void gp_push_item(lua_State *L, const gp_type *type, const void *item) {
  if (type->kind == GP_BOOL) {
    lua_pushboolean(L, *(const char *)item);
  } else if (type->kind == GP_FLOAT) {
    lua_pushnumber(L, gp_load_float(type, item));
  } else if (type == &gp_u64) {
    gp_push_unsigned(L, (uint64_t)gp_load_integer(type, item));
  } else if (gp_is_integer(type)) {
    lua_pushinteger(L, gp_load_integer(type, item));
  } else {
    luaL_checkstack(L, 4, NULL);
    lua_createtable(L, 0, type->field_count);
    for (const gp_field *field = type->fields; field < type->fields + type->field_count; field++) {
      push_field(L, field, (const char *)item + field->offset);
      lua_setfield(L, -2, field->name);
    }
  }
}

// Where a value stands, as in "item 3.pos[2]". It is only put into words for an error.
typedef struct place {
  const struct place *outer;
  const char *name; // NULL for an element of an array
  int64_t position;
} place;

static const char *push_place(lua_State *L, const place *at) {
  luaL_checkstack(L, 2, NULL);
  if (!at->outer)
    return lua_pushfstring(L, at->position ? "%s %I" : "%s", at->name, (lua_Integer)at->position);
  const char *outer = push_place(L, at->outer);
  if (at->name) return lua_pushfstring(L, "%s.%s", outer, at->name);
  return lua_pushfstring(L, "%s[%I]", outer, (lua_Integer)at->position);
}

static _Noreturn void refuse_value(lua_State *L, gp_context *context, int index, const place *at,
                                   const char *wanted) {
  const char *found = gp_describe(L, index);
  GP_REFUSE(L, context, "%s is %s, which %s cannot hold", push_place(L, at), found, wanted);
}

// Whether the value is an integer, of Lua or typed. A u64 is read as such, where Lua would wrap it.
static bool to_exact_integer(lua_State *L, int index, gp_wide_integer *whole) {
  const gp_node *typed = gp_to_typed_value(L, index);
  if (typed ? !gp_is_integer(typed->type) : !lua_isinteger(L, index)) return false;
  const int64_t bits = typed ? gp_load_integer(typed->type, typed->words) : lua_tointeger(L, index);
  const bool is_unsigned = typed ? typed->type == &gp_u64 : gp_is_wrapped_unsigned(L, index);
  *whole = is_unsigned ? (gp_wide_integer)(uint64_t)bits : bits;
  return true;
}

static bool store_number(lua_State *L, int index, const gp_type *type, void *item) {
  if (type->kind == GP_BOOL) {
    *(char *)item = (char)lua_toboolean(L, index);
    return lua_isboolean(L, index);
  }
  if (lua_type(L, index) != LUA_TNUMBER) return false;
  const double real = lua_tonumber(L, index);
  int is_whole = 0;
  const int64_t whole = lua_tointegerx(L, index, &is_whole);
  const bool is_wrapped = gp_is_wrapped_unsigned(L, index);
  if (type->kind == GP_FLOAT) {
    if (lua_isinteger(L, index) && whole != 0) // in LuaJIT, -0.0 is an integer
      gp_store_integer_as_float(type, item, is_wrapped ? (gp_wide_integer)(uint64_t)whole : whole);
    else
      gp_store_float(type, item, real);
    return true;
  }
  if (type == &gp_u64 && !lua_isinteger(L, index)) {
    if (!(real >= 0 && real < 0x1p64 && real == floor(real))) return false;
    gp_store_integer(type, item, (int64_t)(uint64_t)real);
    return true;
  }
  gp_store_integer(type, item, whole);
  return is_wrapped ? type == &gp_u64 : is_whole && gp_holds(type, whole);
}

// Compilers assume that a bool's byte is 0 or 1.
static bool bools_are_valid(const gp_type *type, const unsigned char *item) {
  for (const gp_field *field = type->fields; field && field < type->fields + type->field_count;
       field++)
    for (int64_t k = 0; k < gp_max(field->count, 1); k++)
      if (!bools_are_valid(field->type, item + field->offset + k * field->type->size)) return false;
  return type->kind != GP_BOOL || *item <= 1;
}

// If the value is one of the FFI's that holds `count` items, stores and pops it.
static bool store_ffi_value(lua_State *L, gp_context *context, const gp_type *type, int64_t count,
                            char *items, const place *at) {
  int64_t size = 0;
  const unsigned char *bytes = gp_to_ffi_value(L, -1, &size);
  if (!bytes) return false;
  if (size != count * type->size)
    GP_REFUSE(L, context, "%s is an FFI value of %lld bytes, but must have %lld", push_place(L, at),
              (long long)size, (long long)(count * type->size));
  for (int64_t k = 0; k < count; k++)
    if (!bools_are_valid(type, bytes + k * type->size))
      GP_REFUSE(L, context, "%s has a bool whose byte is neither 0 nor 1", push_place(L, at));
  memcpy(items, bytes, (size_t)size);
  lua_pop(L, 1);
  return true;
}

static void store_item(lua_State *L, gp_context *context, const gp_type *type, char *item,
                       const place *at);

// Pops the value.
static void store_field(lua_State *L, gp_context *context, const gp_field *field, char *bytes,
                        const place *at) {
  if (!field->count) {
    store_item(L, context, field->type, bytes, at);
    return;
  }
  if (store_ffi_value(L, context, field->type, field->count, bytes, at)) return;
  if (!lua_istable(L, -1) || (int64_t)lua_rawlen(L, -1) != field->count) {
    const char *found = lua_istable(L, -1)
                            ? lua_pushfstring(L, "a list of %I", (lua_Integer)lua_rawlen(L, -1))
                            : gp_describe(L, -1);
    GP_REFUSE(L, context, "%s is %s, but must be a list of %lld %s", push_place(L, at), found,
              (long long)field->count, field->type->name);
  }
  for (int64_t k = 0; k < field->count; k++) {
    lua_rawgeti(L, -1, k + 1);
    store_item(L, context, field->type, bytes + k * field->type->size, &(place){at, NULL, k + 1});
  }
  lua_pop(L, 1);
}

// Pops the value.
static void store_item(lua_State *L, gp_context *context, const gp_type *type, char *item,
                       const place *at) {
  if (store_ffi_value(L, context, type, 1, item, at)) return;
  const gp_node *typed = gp_to_typed_value(L, -1);
  gp_wide_integer whole = 0;
  const bool is_typed_integer = typed && to_exact_integer(L, -1, &whole);
  if (is_typed_integer && type->kind == GP_FLOAT) {
    gp_store_integer_as_float(type, item, whole);
    lua_pop(L, 1);
    return;
  }
  if (whole > INT64_MAX && type != &gp_u64) // Lua would wrap it
    GP_REFUSE(L, context, "%s is %llu, which %s cannot hold", push_place(L, at),
              (unsigned long long)whole, type->name);
  if (typed) {
    gp_push_item(L, typed->type, typed->words);
    lua_replace(L, -2);
  }
  if (gp_is_number(type) ? !store_number(L, -1, type, item) : !lua_istable(L, -1))
    refuse_value(L, context, -1, at, type->name);
  if (type->field_count) {
    luaL_checkstack(L, 6, NULL);
    memset(item, 0, (size_t)type->size);
  }
  if (type->component && lua_rawlen(L, -1) > 0) {
    store_field(L, context, &(gp_field){.type = type->component, .count = type->field_count}, item,
                at);
    return;
  }
  for (int k = 0; k < type->field_count; k++) {
    const gp_field *field = &type->fields[k];
    lua_getfield(L, -1, field->name);
    store_field(L, context, field, item + field->offset, &(place){at, field->name, 0});
  }
  lua_pop(L, 1);
}

// Pops the value.
static void store_double_double(lua_State *L, gp_context *context, const gp_type *type, char *item,
                                const place *at) {
  gp_wide_integer whole = 0;
  const gp_double_double split = gp_split_integer(to_exact_integer(L, -1, &whole) ? whole : 0);
  memcpy(item, &split, sizeof split);
  store_item(L, context, type->fields[0].type, item, at);
}

gp_node *gp_check_value(lua_State *L, gp_context *context, int index, const gp_type *type,
                        const char *what) {
  char *item = gp_temporary(context, (size_t)type->size);
  gp_check(L, context);
  if (lua_isnone(L, index))
    lua_pushnil(L);
  else
    lua_pushvalue(L, index);
  store_item(L, context, type, item, &(place){NULL, what, 0});
  return gp_constant(context, type, item, 1);
}

static gp_items check_bytes(lua_State *L, gp_context *context, const char *what, const void *bytes,
                            int64_t size, const gp_type *type) {
  const gp_items items = {bytes, size / type->size};
  if (size % type->size)
    GP_REFUSE(L, context, "%s of %lld bytes is no whole number of %s, of %lld bytes each", what,
              (long long)size, type->name, (long long)type->size);
  for (int64_t k = 0, count = type->has_bools ? items.length : 0; k < count; k++)
    if (!bools_are_valid(type, (const unsigned char *)items.bytes + k * type->size))
      GP_REFUSE(L, context, "item %lld has a bool whose byte is neither 0 nor 1", (long long)k + 1);
  return items;
}

// `#` may stop at any hole, so the keys are counted.
static int64_t array_length(lua_State *L, gp_context *context, int index) {
  int64_t count = 0, last = 0;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    if (lua_type(L, -2) == LUA_TSTRING && strcmp(lua_tostring(L, -2), "n") == 0)
      continue; // table.pack's
    if (!lua_isinteger(L, -2) || lua_tointeger(L, -2) < 1)
      GP_REFUSE(L, context, "the items must be a list, but one key is %s", gp_describe(L, -2));
    last = gp_max(last, lua_tointeger(L, -2));
    count++;
  }
  return count + (last > count); // then one of the first count + 1 is a hole
}

gp_items gp_check_items(lua_State *L, gp_context *context, int index, const gp_type *type) {
  index = lua_absindex(L, index);
  if (lua_type(L, index) == LUA_TSTRING)
    return check_bytes(L, context, "a string", lua_tostring(L, index),
                       (int64_t)lua_rawlen(L, index), type);
  int64_t size = 0;
  const void *ffi_bytes = gp_to_ffi_value(L, index, &size);
  if (ffi_bytes) return check_bytes(L, context, "an FFI value", ffi_bytes, size, type);
  if (!lua_istable(L, index))
    GP_REFUSE(L, context, "the items must be a table or a string of bytes, not %s",
              gp_describe(L, index));
  const int64_t length = array_length(L, context, index);
  char *bytes = gp_temporary(context, (size_t)(length * type->size));
  gp_check(L, context);
  for (int64_t k = 0; k < length; k++) {
    lua_rawgeti(L, index, k + 1);
    (gp_is_double_double(type) ? store_double_double : store_item)(
        L, context, type, bytes + k * type->size, &(place){NULL, "item", k + 1});
  }
  return (gp_items){bytes, length};
}

const gp_type *gp_plainest_type(lua_State *L, gp_context *context, int array) {
  bool fits_i64 = true, fits_u64 = true, fits_f64 = true;
  for (lua_Integer k = 1; k <= (lua_Integer)lua_rawlen(L, array); k++, lua_pop(L, 1)) {
    if (lua_rawgeti(L, array, k) == LUA_TBOOLEAN) {
      lua_pop(L, 1);
      return &gp_bool;
    }
    gp_wide_integer whole = 0;
    int is_whole = to_exact_integer(L, -1, &whole);
    if (!is_whole) whole = lua_tointegerx(L, -1, &is_whole);
    fits_i64 &= is_whole && whole <= INT64_MAX;
    fits_u64 &= is_whole && whole >= 0;
    fits_f64 &= gp_split_integer(whole).rest == 0;
  }
  return fits_i64   ? &gp_i64
         : fits_u64 ? &gp_u64
         : fits_f64 ? &gp_f64
                    : gp_double_double_type(context);
}
