#include "prim/arithmetic.h"

#include "prim/fold.h"

static const gp_node_kind calculate_kind = {
    .name = "Calculate", .header = "arithmetic", .flags = GP_HAS_CONSTANT};
static const gp_node_kind checked_kind = {
    .name = "CalculateChecked", .header = "arithmetic", .flags = GP_HAS_CONSTANT | GP_HAS_REPORTER};

static const gp_type *operands_type(gp_context *context, const gp_node *a, const gp_node *b) {
  const gp_type *type = gp_check_common_type(context, a->type, b->type);
  if (gp_has_arithmetic(type)) return type;
  gp_fail(context, GP_ARGUMENT,
          "items of type %s have no arithmetic; pick a field, or say what to do with map",
          type->name);
  return &gp_i64;
}

static const gp_type *result_type(gp_context *context, gp_operation operation,
                                  const gp_type *type) {
  const gp_type *number = gp_component(type);
  if (number->kind == GP_FLOAT && operation >= GP_BIT_AND)
    gp_fail(context, GP_ARGUMENT, "the bit operators take integers, not %s; convert with copy",
            type->name);
  if (number == &gp_bool && (operation == GP_SUBTRACT || operation == GP_NEGATE))
    gp_fail(context, GP_ARGUMENT,
            "bools have no negatives; use ~, or convert with copy { type = \"i32\" }");
  if (number->kind != GP_FLOAT && (operation == GP_DIVIDE || operation == GP_POWER))
    return gp_shaped_like(type, &gp_f64);
  const bool needs_numbers =
      operation == GP_FLOOR_DIVIDE || operation == GP_MODULO || operation >= GP_SHIFT_LEFT;
  return number == &gp_bool && needs_numbers ? &gp_i8 : type;
}

static gp_node *calculate_in(gp_context *context, const gp_type *type, gp_operation operation,
                             gp_node *a, gp_node *b) {
  const bool may_fail = (operation == GP_FLOOR_DIVIDE || operation == GP_MODULO) &&
                        gp_component(type)->kind != GP_FLOAT;
  if (may_fail && b && b->kind == &gp_value_kind && gp_is_number(b->type) && b->words &&
      !b->words[0])
    gp_fail(context, GP_ARGUMENT, "integer division by zero");
  return gp_map(context, b ? gp_zip_pair(context, a, b) : a,
                GP_NODE(context, may_fail ? &checked_kind : &calculate_kind, .type = type,
                        .constant = operation));
}

gp_node *gp_calculation(gp_context *context, gp_operation operation, gp_node *a, gp_node *b) {
  const gp_type *type = result_type(context, operation, operands_type(context, a, b ? b : a));
  return calculate_in(context, type, operation, a, b);
}

gp_node *gp_products(gp_context *context, gp_node *a, gp_node *b, const gp_options *options) {
  const gp_node operands = {.type = operands_type(context, a, b)};
  const gp_type *type = gp_arithmetic(gp_fold_type(&operands, gp_named_operator(GP_SUM), options,
                                                   options->out[0], GP_REDUCE_WIDTH));
  if (!gp_has_arithmetic(type) || type->field_count != operands.type->field_count)
    gp_fail(context, GP_ARGUMENT, "products of %s do not convert to %s", operands.type->name,
            type->name);
  return calculate_in(context, type, GP_MULTIPLY, a, b);
}
