#include "prim/histogram.h"

#include "prim/counts.h"
#include "prim/reduce.h"
#include "prim/search.h"
#include "prim/segmented.h"
#include "prim/sort.h"

#include <math.h>
#include <string.h>

enum { MAX_BINS = 1 << 28 };

static const gp_node_kind whole_range_kind = {.name = "WholeRange", .header = "bins", .words = 4};
static const gp_node_kind real_range_kind = {.name = "RealRange", .header = "bins", .words = 4};
static const gp_node_kind data_range_kind = {
    .name = "DataRange", .header = "bins", .children = {GP_READ_ONLY}};
static const gp_node_kind finite_range_kind = {.name = "FiniteRange", .header = "bins"};
static const gp_node_kind hull_kind = {.name = "Hull", .header = "bins"};
static const gp_node_kind edge_bins_kind = {
    .name = "EdgeBins", .header = "bins", .children = {GP_READ_ONLY}, .flags = GP_HAS_REPORTER};
static const gp_node_kind bin_of_kind = {
    .name = "BinOf", .header = "bins", .children = {GP_READ_ONLY}, .words = 1};

static gp_node *given_range(gp_context *context, const gp_type *type, const gp_bound range[2]) {
  const bool is_whole = range[0].is_whole && range[1].is_whole;
  if (!isfinite(range[0].real) || !isfinite(range[1].real) ||
      (is_whole ? range[0].whole >= range[1].whole : range[0].real >= range[1].real))
    gp_fail(context, GP_ARGUMENT, "range = { lo, hi } must be finite, with lo below hi");
  gp_parts parts = {.type = type};
  const bool is_integral = is_whole && type->kind != GP_FLOAT;
  for (size_t k = 0; k < 2; k++) {
    const gp_double_double real =
        range[k].is_whole ? gp_split_integer(range[k].whole) : (gp_double_double){range[k].real, 0};
    memcpy(parts.words + 2 * k, is_integral ? (const void *)&range[k].whole : &real, sizeof real);
  }
  return gp_node_new(context, is_integral ? &whole_range_kind : &real_range_kind, &parts);
}

static gp_node *data_range(gp_context *context, gp_node *x) {
  const gp_type *range = gp_pair(context, gp_arithmetic(x->type), gp_arithmetic(x->type));
  const gp_fold fold = gp_plain_fold(
      context, gp_map(context, x, GP_NODE(context, &finite_range_kind, .type = range)),
      GP_NODE(context, &hull_kind, .type = range));
  return GP_NODE(context, &data_range_kind, .type = x->type,
                 .children = {gp_reduce_on_device(context, &fold)});
}

// Atomics would add floats in another order each time, so the weights are sorted by their bins.
static void add_weights(gp_context *context, gp_node *x, gp_node *weights, gp_node *binning,
                        gp_node *sums) {
  const int64_t bins = sums->length;
  gp_node *bin_of = GP_NODE(context, &bin_of_kind, .type = &gp_u32, .children = {binning},
                            .words = {(uint64_t)bins});
  if (binning->kind == &edge_bins_kind) gp_for_each(context, bins + 1, bin_of);
  const gp_results sorted = gp_sort(
      context, gp_map(context, x, bin_of), weights,
      &(gp_options){.has_bits = true, .bits = {0, 64 - __builtin_clzll((uint64_t)bins | 1)}});
  if (gp_failed(context)) return;
  const gp_results offsets =
      gp_search(context, sorted.views[0], gp_range(context, &gp_u32, 0, 1, bins + 1), false,
                &(gp_options){0});
  gp_segmented_reduce(context, sorted.views[1], offsets.views[0], gp_named_operator(GP_SUM),
                      &(gp_options){.out = {sums}});
}

gp_results gp_histogram(gp_context *context, gp_node *x, gp_node *span, const gp_options *options) {
  gp_node *edges = options->edges ? gp_padded(context, options->edges) : NULL,
          *out = options->out[0], *weights = options->weights;
  const int64_t bins = edges ? edges->length - 1 : options->bins;
  if (!gp_is_number(x->type) || (edges && edges->type->kind == GP_STRUCT))
    gp_fail(context, GP_ARGUMENT,
            "items and edges must be numbers, not structs; pick a field first");
  if (edges && (options->bins || options->has_range))
    gp_fail(context, GP_ARGUMENT, "give either edges, or bins and range, but not both");
  if (bins < 1) gp_fail(context, GP_ARGUMENT, "give bins, at least 1, or edges, at least 2");
  if (bins > MAX_BINS)
    gp_fail(context, GP_ARGUMENT, "%lld bins are past the limit of 2^28", (long long)bins);
  if (weights && !gp_is_number(weights->type))
    gp_fail(context, GP_ARGUMENT, "weights must be numbers, not %s", weights->type->name);
  if (weights) gp_match(context, &x, &weights);
  if (out && !weights && gp_is_integer(out->type) && !gp_holds(out->type, x->length))
    gp_fail(context, GP_ARGUMENT, "%s cannot hold a count of %lld; use a wider type for out",
            out->type->name, (long long)x->length);

  const gp_node extent =
      edges ? gp_extent_between(context, options->edges) : (gp_node){.length = bins};
  const gp_type *type = weights && weights->type->kind == GP_FLOAT ? &gp_f64 : &gp_i64;
  const gp_output output = gp_output_like(context, out, type, &extent);
  if (out)
    gp_check_uses(context, &(gp_uses){.outputs = {output.result}, .inputs = {x, edges, weights}});
  gp_node *counts =
      gp_is_buffer(output.sink) && !extent.count ? output.sink : gp_empty(context, type, bins);
  gp_node *binning = edges                ? GP_NODE(context, &edge_bins_kind, .children = {edges})
                     : options->has_range ? given_range(context, x->type, options->range)
                                          : data_range(context, gp_counted_by(context, span, x));
  if (weights)
    add_weights(context, x, weights, binning, counts);
  else
    GP_RUN(context, histogram, x, .in = x, .binning = binning, .out = counts,
           .bins = counts->length);
  if (counts != output.sink) gp_copy_items(context, counts, output.sink);
  return (gp_results){{output.result}};
}
