// Tables of named columns: gp.zip, and gp.map of several inputs.
#include "bind/handles.h"
#include "bind/operators.h"
#include "bind/types.h"
#include "bind/views.h"
#include "expr/view.h"

#include <string.h>

// Most tables have few columns, for which qsort is slow to start.
static void insert_by_name(gp_field *fields, int count, gp_field field) {
  for (; count > 0 && strcmp(fields[count - 1].name, field.name) > 0; count--)
    fields[count] = fields[count - 1];
  fields[count] = field;
}

// The type of the column, or list of columns, on top of the stack.
static const gp_type *column_type(lua_State *L, gp_context *context, bool is_list) {
  if (is_list) lua_rawgeti(L, -1, 1);
  const int parameters = context->call->parameters;
  const gp_type *type = gp_check_view(L, context, -1, 0)->type;
  context->call->parameters = parameters; // they are counted when the column is taken
  if (is_list) lua_pop(L, 1);
  return type;
}

static const gp_type *struct_by_alphabet(lua_State *L, gp_context *context) {
  gp_field few[16], *fields = few;
  int count = 0;
  for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) {
    if (count == GP_COUNT_OF(few)) {
      fields = gp_temporary(context, GP_MAX_FIELDS * sizeof *fields);
      gp_check(L, context);
      memcpy(fields, few, sizeof few);
    }
    if (count == GP_MAX_FIELDS)
      GP_REFUSE(L, context, "there are too many columns; the limit is 1,024 fields");
    const char *name = gp_check_string(L, context, -2, "a column's name");
    context->call->subject = name;
    const bool is_list = lua_istable(L, -1);
    insert_by_name(fields, count++,
                   (gp_field){name, column_type(L, context, is_list),
                              is_list ? (int64_t)lua_rawlen(L, -1) : 0, -1});
  }
  context->call->subject = NULL;
  return gp_struct(context, "Zip", fields, count, 0, 0);
}

// Gives how many it added.
static int take_columns(lua_State *L, gp_context *context, const gp_field *field,
                        gp_node **columns) {
  if (lua_getfield(L, 1, field->name) == LUA_TNIL)
    GP_REFUSE(L, context, "there is no column for the field '%s'", field->name);
  context->call->subject = field->name;
  if (!field->count)
    *columns = gp_check_view(L, context, -1, 0);
  else if (!lua_istable(L, -1) || (int64_t)lua_rawlen(L, -1) != field->count)
    GP_REFUSE(L, context, "the field '%s' is an array, so it takes a list of %lld columns",
              field->name, (long long)field->count);
  for (int k = 0; k < field->count; k++) {
    lua_rawgeti(L, -1, k + 1);
    columns[k] = gp_check_view(L, context, -1, 0);
    lua_pop(L, 1);
  }
  context->call->subject = NULL;
  lua_pop(L, 1);
  return (int)gp_max(field->count, 1);
}

static const gp_type *check_struct_of_columns(lua_State *L, gp_context *context, int index) {
  const gp_type *type = gp_check_type(L, context, index);
  if (type->kind != GP_STRUCT)
    GP_REFUSE(L, context, "columns zip into a struct, not into %s", type->name);
  for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1))
    if (!gp_find_field(context, type, gp_check_string(L, context, -2, "a column's name")))
      gp_leave(L);
  return type;
}

static gp_node *zip_columns(lua_State *L, gp_context *context, const gp_type *type) {
  gp_node **columns = gp_temporary(context, (size_t)type->size * sizeof(gp_node *));
  gp_check(L, context);
  int count = 0;
  for (int k = 0; k < type->field_count; k++)
    count += take_columns(L, context, &type->fields[k], columns + count);
  return gp_zip(context, type, columns, count);
}

int gp_bind_zip(lua_State *L, gp_context *context) {
  gp_check_no_more(L, context, 2);
  if (!lua_istable(L, 1))
    GP_REFUSE(L, context, "the columns must be a table, as in { pos = p, vel = v }, not %s",
              gp_describe(L, 1));
  const gp_type *type = lua_isnoneornil(L, 2) ? struct_by_alphabet(L, context)
                                              : check_struct_of_columns(L, context, 2);
  return gp_return_view(L, context, zip_columns(L, context, type));
}

int gp_bind_map_columns(lua_State *L, gp_context *context) {
  lua_settop(L, 3);
  lua_pushnil(L);
  if (lua_rawlen(L, 1) > 0 || !lua_next(L, 1))
    GP_REFUSE(
        L, context,
        "expected a buffer, a view, or columns with names, as in { p = pos, v = vel }; to map "
        "a list, make a buffer with gp.buffer(type, table)");
  lua_settop(L, 3);
  gp_node *rows = zip_columns(L, context, struct_by_alphabet(L, context));
  gp_check(L, context);
  if (!rows->readable)
    GP_REFUSE(L, context, "a column can only be written (it has onwrite or discard in it)");
  const bool is_named = !lua_isnil(L, 3);
  const gp_type *type = is_named ? gp_check_type(L, context, 3) : gp_common_field_type(rows->type);
  if (!type)
    GP_REFUSE(
        L, context,
        "the columns have no common type; name the result's, as in gp.map(columns, op, \"f64\")");
  gp_node *op =
      gp_columns_function(context, gp_check_operator(L, context, 2), rows->type, type, !is_named);
  return gp_return_view(L, context, gp_map(context, rows, op));
}
