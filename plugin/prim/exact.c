#include "prim/exact.h"

#include "prim/counts.h"

#define PART(name_)                                                                                \
  { .name = (name_), .header = "exact", .flags = GP_HAS_CONSTANT }
static const gp_node_kind exact_of_kind = PART("ExactOf"), exact_sum_kind = PART("ExactSum"),
                          rounded_kind = PART("Rounded");
#define SUMS(name_)                                                                                \
  {                                                                                                \
    .name = (name_), .header = "exact", .children = {GP_READ_ONLY, GP_READ_ONLY},                  \
    .flags = GP_READABLE | GP_HAS_CONSTANT                                                         \
  }
static const gp_node_kind groups_kind = SUMS("ExactGroups"),
                          stretches_kind = SUMS("ExactStretches");
static const gp_node_kind scan_stretch_kind = {
    .name = "ScanStretch",
    .header = "exact",
    .children = {GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY, GP_WRITTEN},
    .words = 1,
    .flags = GP_HAS_CONSTANT};

static const gp_type *accumulator(gp_context *context, const gp_type *type, bool is_wide) {
  const gp_field words = {.name = "words",
                          .type = &gp_u32,
                          .count = gp_max(type->field_count, 1) *
                                   (is_wide ? GP_EXACT_F64_WORDS : GP_EXACT_F32_WORDS),
                          .offset = -1};
  if (words.count * words.type->size > GP_MAX_ITEM_BYTES)
    gp_fail(context, GP_ARGUMENT,
            "an exact sum of %s is past the limit on item size; sum each field by itself",
            type->name);
  return gp_struct(context, "ExactSum", &words, 1, 0, 0);
}

gp_fold gp_exact_fold(gp_context *context, gp_node *x, const gp_type *type, gp_node *init,
                      bool wants_identity) {
  if (gp_component(x->type)->kind != GP_FLOAT || x->type->field_count != type->field_count)
    x = gp_read_as(context, x, type);
  const bool is_wide = gp_component(x->type) == &gp_f64 || (init && gp_component(type) == &gp_f64);
  const int64_t bytes = is_wide ? 8 : 4;
  const gp_type *sum = accumulator(context, type, is_wide);
  gp_node *exact_of = GP_NODE(context, &exact_of_kind, .type = sum, .constant = bytes);
  return (gp_fold){.type = type,
                   .in = gp_map(context, x, exact_of),
                   .op = GP_NODE(context, &exact_sum_kind, .type = sum, .constant = bytes),
                   .init = init ? gp_last(context, gp_map(context, init, exact_of))
                                : gp_constant(context, sum, NULL, 1),
                   .has_init = init || wants_identity,
                   .rounding = GP_NODE(context, &rounded_kind, .type = type, .constant = bytes)};
}

static gp_node *sums_of_parts(gp_context *context, const gp_node_kind *kind, const gp_fold *fold,
                              int64_t parts) {
  if (gp_failed(context)) return gp_placeholder();
  gp_node *x = fold->in->children[0];
  return GP_NODE(context, kind, .type = fold->in->type, .children = {x, gp_length_of(context, x)},
                 .constant = fold->op->constant, .length = parts);
}

gp_fold gp_grouped_exact_fold(gp_context *context, gp_fold fold) {
  const int64_t rows = gp_divide_up(fold.in->length, (int64_t)GP_EXACT_GROUP * GP_EXACT_STRIDE);
  fold.in = sums_of_parts(context, &groups_kind, &fold, rows * GP_EXACT_STRIDE);
  return fold;
}

void gp_scan_exactly(gp_context *context, const gp_fold *fold, gp_node *sink, bool exclusive) {
  const int64_t stretches = gp_divide_up(fold->in->length, GP_EXACT_STRETCH);
  gp_node *starts = gp_evaluate(context, sums_of_parts(context, &stretches_kind, fold, stretches));
  GP_RUN(context, scan, starts, .in = starts, .op = fold->op, .init = fold->init, .has_init = true,
         .out = starts, .exclusive = true);
  gp_for_each(
      context, stretches,
      GP_NODE(context, &scan_stretch_kind, .constant = exclusive,
              .words = {fold->in->aligned && sink->aligned},
              .children = {fold->in, gp_length_of(context, fold->in), fold->op, starts, sink}));
}
