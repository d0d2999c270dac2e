#include "prim/offsets.h"

#include "prim/counts.h"

static const gp_node_kind segments_kind = {.name = "Segments",
                                           .header = "segments",
                                           .children = {GP_READ_ONLY, GP_READ_ONLY, GP_READ_ONLY},
                                           .flags = GP_SELDOM_READ};

static const gp_node_kind even_offsets_kind = {.name = "EvenOffsets",
                                               .header = "counts",
                                               .children = {GP_READ_ONLY},
                                               .words = 1,
                                               .flags = GP_READABLE};
static const gp_node_kind even_offsets_length_kind = {
    .name = "EvenOffsetsLength", .header = "counts", .children = {GP_READ_ONLY}, .words = 1};

gp_node *gp_even_offsets(gp_context *context, const gp_node *x, int64_t size) {
  gp_node *offsets =
      GP_NODE(context, &even_offsets_kind, .type = &gp_i64, .children = {gp_length_of(context, x)},
              .words = {(uint64_t)size}, .length = gp_divide_up(x->length, size) + 1);
  if (!x->count) return offsets;
  gp_node *length = GP_NODE(context, &even_offsets_length_kind,
                            .children = {gp_length_of(context, x)}, .words = {(uint64_t)size});
  return gp_with_count(context, offsets, gp_evaluate(context, gp_length_as_view(context, length)));
}

gp_node *gp_segments(gp_context *context, const gp_node *x, gp_node *offsets) {
  if (!gp_is_integer(offsets->type))
    gp_fail(context, GP_ARGUMENT, "offsets must be integers, not %s", offsets->type->name);
  if (offsets->length == 0)
    gp_fail(context, GP_ARGUMENT,
            "offsets are empty; even with no segments they hold the end, as in { 0 }");
  const gp_node given = gp_extent_between(context, offsets);
  return GP_NODE(context, &segments_kind,
                 .children = {gp_padded(context, offsets), gp_length_of(context, x),
                              gp_length_of(context, &given)},
                 .length = offsets->length);
}
