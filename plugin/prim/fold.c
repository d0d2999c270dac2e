#include "prim/fold.h"

#include "expr/number.h"

static bool has_identity(const gp_operator *op) {
  return op->named == GP_SUM || op->named == GP_PRODUCT;
}

const gp_type *gp_fold_type(const gp_node *x, const gp_operator *op, const gp_options *options,
                            const gp_node *out, gp_widening widening) {
  if (options->type) return options->type;
  if (out) return out->type;
  const gp_type *type = x->type;
  if (!has_identity(op) || !gp_is_number(type)) return type;
  if (type->kind == GP_FLOAT || type->size >= widening) return gp_arithmetic(type);
  if (type->kind == GP_UNSIGNED) return widening == GP_SCAN_WIDTH ? &gp_u32 : &gp_u64;
  return widening == GP_SCAN_WIDTH ? &gp_i32 : &gp_i64;
}

static gp_node *number(gp_context *context, const gp_type *type, double value) {
  uint64_t item = 0;
  if (type->kind == GP_FLOAT)
    gp_store_float(type, &item, value);
  else
    gp_store_integer(type, &item, (int64_t)value);
  return gp_constant(context, type, &item, 1);
}

gp_fold gp_fold_of(gp_context *context, gp_node *x, const gp_operator *op,
                   const gp_options *options, const gp_node *out, gp_widening widening,
                   bool wants_identity) {
  const gp_type *type = gp_fold_type(x, op, options, out, widening),
                *computed = gp_arithmetic(type);
  gp_fold fold = {type, gp_read_as(context, gp_read_as(context, x, type), computed),
                  gp_combiner(context, op, computed, computed, !options->type && !out),
                  options->init, true};
  if (gp_failed(context)) return gp_plain_fold(context, fold.in, fold.op);
  if (fold.init && computed != type)
    fold.init = number(context, computed, gp_load_float(type, fold.init->words));
  if (fold.init) return fold;
  fold.has_init = wants_identity && has_identity(op);
  fold.init = fold.has_init ? number(context, computed, op->named == GP_PRODUCT)
                            : gp_constant(context, computed, NULL, 1);
  return fold;
}

gp_fold gp_plain_fold(gp_context *context, gp_node *in, gp_node *op) {
  return (gp_fold){in->type, in, op, gp_constant(context, in->type, NULL, 1), false};
}

gp_node *gp_fold_sink(gp_context *context, const gp_fold *fold, gp_node *sink) {
  return gp_write_as(context, sink, gp_arithmetic(fold->type));
}
