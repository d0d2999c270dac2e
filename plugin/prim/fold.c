#include "prim/fold.h"

#include "expr/number.h"
#include "prim/counts.h"
#include "prim/exact.h"

static bool has_identity(const gp_operator *op) {
  return op->named == GP_SUM || op->named == GP_PRODUCT;
}

const gp_type *gp_fold_type(const gp_node *x, const gp_operator *op, const gp_options *options,
                            const gp_node *out, gp_widening widening) {
  if (options->type) return options->type;
  if (out) return out->type;
  const gp_type *number = gp_component(x->type);
  if (!has_identity(op) || !gp_is_number(number)) return x->type;
  if (number->kind == GP_FLOAT || number->size >= widening) return gp_arithmetic(x->type);
  if (number->kind == GP_UNSIGNED)
    return gp_shaped_like(x->type, widening == GP_SCAN_WIDTH ? &gp_u32 : &gp_u64);
  return gp_shaped_like(x->type, widening == GP_SCAN_WIDTH ? &gp_i32 : &gp_i64);
}

// In each component of a vector.
static gp_node *number(gp_context *context, const gp_type *type, double value) {
  uint64_t item[4] = {0};
  const gp_type *component = gp_component(type);
  for (char *at = (char *)item; at < (char *)item + type->size; at += component->size) {
    if (component->kind == GP_FLOAT)
      gp_store_float(component, at, value);
    else
      gp_store_integer(component, at, (int64_t)value);
  }
  return gp_constant(context, type, item, 1);
}

// A copy, so that the call may write to the original.
static gp_node *init_item(gp_context *context, const gp_options *options, const gp_type *type) {
  if (!options->init_item) return NULL;
  return gp_evaluate(context, gp_read_as(context, options->init_item, type));
}

gp_fold gp_fold_of(gp_context *context, gp_node *x, const gp_operator *op,
                   const gp_options *options, const gp_node *out, gp_widening widening,
                   bool wants_identity) {
  const gp_type *type = gp_fold_type(x, op, options, out, widening),
                *computed = gp_arithmetic(type);
  gp_node *item = init_item(context, options, type);
  if (options->exact && op->named != GP_SUM)
    gp_fail(context, GP_ARGUMENT, "exact applies only to the operator \"sum\"");
  if (options->exact && gp_component(type)->kind == GP_FLOAT)
    return gp_exact_fold(context, x, type, item ? item : options->init, wants_identity);

  gp_fold fold = {.type = type,
                  .in = gp_read_as(context, gp_read_as(context, x, type), computed),
                  .op = gp_combiner(context, op, computed, computed, !options->type && !out),
                  .init = options->init,
                  .has_init = true};
  if (gp_failed(context)) return gp_plain_fold(context, fold.in, fold.op);
  if (fold.init && computed != type)
    fold.init = number(context, computed, gp_load_float(type, fold.init->words));
  if (item) fold.init = gp_last(context, gp_read_as(context, item, computed));
  if (fold.init) return fold;
  fold.has_init = wants_identity && has_identity(op);
  fold.init = fold.has_init ? number(context, computed, op->named == GP_PRODUCT)
                            : gp_constant(context, computed, NULL, 1);
  return fold;
}

gp_fold gp_plain_fold(gp_context *context, gp_node *in, gp_node *op) {
  return (gp_fold){
      .type = in->type, .in = in, .op = op, .init = gp_constant(context, in->type, NULL, 1)};
}

gp_node *gp_fold_sink(gp_context *context, const gp_fold *fold, gp_node *sink) {
  if (fold->rounding) return gp_onwrite(context, sink, fold->rounding, fold->in->type);
  return gp_write_as(context, sink, gp_arithmetic(fold->type));
}
