#include "prim/search.h"

#include "prim/counts.h"

gp_results gp_merge(gp_context *context, gp_node *keys[2], gp_node *values[2],
                    const gp_options *options) {
  const bool has_values = values[0];
  gp_check_same_type(context, keys[0], keys[1]);
  if (has_values) gp_check_same_type(context, values[0], values[1]);
  gp_node *less = gp_ordering(context, options, keys[0]->type), *sides[2];
  for (int k = 0; k < 2; k++)
    sides[k] = has_values ? gp_zip_pair(context, keys[k], values[k]) : keys[k];

  const gp_node extent = gp_joint_extent(context, sides[0], sides[1]);
  const gp_output merged = gp_output_like(context, options->out[0], keys[0]->type, &extent);
  const gp_output moved = has_values
                              ? gp_output_like(context, options->out[1], values[0]->type, &extent)
                              : (gp_output){0};
  if (options->out[0])
    gp_check_uses(context, &(gp_uses){.outputs = {merged.result, moved.result},
                                      .inputs = {sides[0], sides[1], less}});
  GP_RUN(context, merge, merged.result, .in = sides[0], .later = sides[1],
         .in_length = gp_length_of(context, sides[0]),
         .out = has_values ? gp_zip_pair(context, merged.sink, moved.sink) : merged.sink,
         .less = has_values ? gp_by_first(context, less) : less);
  return (gp_results){{merged.result, moved.result}};
}

gp_node *gp_search_ordering(gp_context *context, const gp_node *sorted, const gp_node *needles,
                            const gp_options *options) {
  if (gp_is_double_double(needles->type)) return gp_exact_ordering(context, options);
  if (options->less || !gp_is_number(sorted->type) || !gp_is_number(needles->type))
    gp_check_same_type(context, sorted, needles);
  return gp_ordering(context, options, sorted->type);
}

gp_results gp_search(gp_context *context, gp_node *sorted, gp_node *needles, bool upper,
                     const gp_options *options) {
  gp_node *out = options->out[0], *less = gp_search_ordering(context, sorted, needles, options);
  needles = gp_counted_by(context, needles, out);
  const gp_output output =
      gp_positions_like(context, out, options, needles, sorted->length + options->base);
  if (out)
    gp_check_uses(context,
                  &(gp_uses){.outputs = {output.result}, .inputs = {sorted, needles, less}});
  GP_RUN(context, search, needles, .needles = needles, .sorted = sorted,
         .sorted_length = gp_length_of(context, sorted), .less = less, .out = output.sink,
         .origin = options->base, .upper = upper);
  return (gp_results){{output.result}};
}
