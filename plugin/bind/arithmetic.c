// Lua's operators on buffers and views.
#include "prim/arithmetic.h"

#include "bind/bindings.h"
#include "bind/devices.h"
#include "bind/handles.h"
#include "bind/items.h"
#include "bind/types.h"

// Of a number, or of a table that stands for a vector.
static bool has_float(lua_State *L, int index) {
  if (!lua_istable(L, index)) return !lua_isinteger(L, index);
  bool found = false;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
    found |= lua_type(L, -1) == LUA_TNUMBER && !lua_isinteger(L, -1);
  return found;
}

// As in NumPy 2, a plain number takes the other operand's type unless it is of a higher kind.
static const gp_type *plain_type(lua_State *L, int index, gp_operation operation,
                                 const gp_type *other) {
  const gp_type *number = gp_component(other);
  if (lua_isboolean(L, index)) return &gp_bool;
  if (number->kind == GP_FLOAT) return number;
  const bool is_float = has_float(L, index) && operation < GP_BIT_AND;
  if (is_float || operation == GP_DIVIDE || operation == GP_POWER) return &gp_f64;
  return number == &gp_bool ? &gp_i64 : number;
}

// A value stands for as many items as `other` has.
static gp_node *check_operand(lua_State *L, gp_context *context, int index, gp_operation operation,
                              const gp_node *other) {
  if (gp_is_view(L, index)) return gp_check_view(L, context, index, GP_READABLE);
  const gp_node *value = gp_to_typed_value(L, index);
  const bool is_plain = lua_type(L, index) == LUA_TNUMBER || lua_isboolean(L, index) ||
                        (lua_istable(L, index) && other->type->component);
  if (!value && !is_plain)
    GP_REFUSE(L, context, "an operand must be a buffer, a view, a number or a typed value, not %s",
              gp_describe(L, index));
  if (!value && !gp_has_arithmetic(other->type)) return (gp_node *)other; // which is then refused
  if (!value) {
    const gp_type *type = plain_type(L, index, operation, other->type);
    if (lua_istable(L, index)) type = gp_shaped_like(other->type, type);
    value = gp_check_value(L, context, index, type, "the operand");
  }
  return gp_constant(context, value->type, value->words, other->length);
}

static int calculate(lua_State *L, gp_context *context, gp_operation operation) {
  const bool is_unary = operation == GP_NEGATE || operation == GP_BIT_NOT;
  const int own = is_unary || gp_is_view(L, 1) ? 0 : 1;
  gp_node *operands[2] = {0};
  operands[own] = gp_check_view(L, context, 1 + own, GP_READABLE);
  if (!is_unary) operands[!own] = check_operand(L, context, 2 - own, operation, operands[own]);
  gp_choose_device(L, context);
  gp_node *results = gp_calculation(context, operation, operands[0], operands[1]);
  gp_push_view(L, context, gp_evaluate(context, results), true);
  return 1;
}

// X(event, sign, operation)
#define OPERATORS(X)                                                                               \
  X(add, "+", GP_ADD)                                                                              \
  X(sub, "-", GP_SUBTRACT)                                                                         \
  X(mul, "*", GP_MULTIPLY)                                                                         \
  X(div, "/", GP_DIVIDE)                                                                           \
  X(idiv, "//", GP_FLOOR_DIVIDE)                                                                   \
  X(mod, "%", GP_MODULO)                                                                           \
  X(pow, "^", GP_POWER)                                                                            \
  X(unm, "-", GP_NEGATE)                                                                           \
  X(band, "&", GP_BIT_AND)                                                                         \
  X(bor, "|", GP_BIT_OR)                                                                           \
  X(bxor, "~", GP_BIT_XOR)                                                                         \
  X(bnot, "~", GP_BIT_NOT)                                                                         \
  X(shl, "<<", GP_SHIFT_LEFT)                                                                      \
  X(shr, ">>", GP_SHIFT_RIGHT)

#define DEFINE(event, sign, operation)                                                             \
  static int on_##event(lua_State *L, gp_context *context) {                                       \
    return calculate(L, context, operation);                                                       \
  }                                                                                                \
  static const gp_binding event##_binding = {sign, on_##event, false};
OPERATORS(DEFINE)

void gp_open_arithmetic(lua_State *L, gp_context *context) {
#define SET(event, sign, operation) gp_set_binding(L, context, "__" #event, &event##_binding);
  OPERATORS(SET)
}
