// What all primitives share: their options, their results, and where they write.
// The call's device has been chosen by the time a primitive is called.
#pragma once

#include "expr/number.h"
#include "expr/overlap.h"
#include "expr/view.h"
#include "jit/run.h"

enum { GP_MAX_RESULTS = 3, GP_MAX_BY_COLUMNS = 16 };

// A bound of a histogram's range.
typedef struct gp_bound {
  double real;
  bool is_whole;
  gp_wide_integer whole;
} gp_bound;

// Zero is "not given", but for `base`.
typedef struct gp_options {
  gp_node *out[GP_MAX_RESULTS], *count[GP_MAX_RESULTS], *needed[GP_MAX_RESULTS];
  const gp_type *type;
  gp_node *init;      // a Value
  gp_node *init_item; // or a view of one item
  gp_node *offsets, *weights;
  bool exact, ranks;
  double ddof;
  gp_node *by, *values, *edges;
  int by_columns;    // if `by` was a list, which it now holds as pairs: (first, (second, third))
  unsigned reversed; // a bit for each of those that goes the other way
  const gp_operator *less, *equal;
  gp_device *device;
  bool exclusive, descending, smallest, has_bits, has_range;
  int64_t base, bins, bits[2];
  gp_bound range[2];
} gp_options;

// Views, each the option `out` or a part of it if that was given, else a new buffer.
typedef struct gp_results {
  gp_node *views[GP_MAX_RESULTS];
} gp_results;

typedef struct gp_output {
  gp_node *result; // for the caller
  gp_node *sink;   // the same, taking the items that the primitive makes
} gp_output;

// Fails unless `out` is as long as `like`, or holds its bound if it has a count.
void gp_check_out_length(gp_context *context, const gp_node *out, const gp_node *like);
// For one item of `type` to each item of `like`: `out` if it is given, else a new buffer.
gp_output gp_output_like(gp_context *context, gp_node *out, const gp_type *type,
                         const gp_node *like);
gp_output gp_output_of(gp_context *context, gp_node *out, const gp_type *type, int64_t length);
// The same for positions up to `largest`, in the option `type` or that of `out`. The sink takes
// i64.
gp_output gp_positions_like(gp_context *context, gp_node *out, const gp_options *options,
                            const gp_node *like, int64_t largest);
// Just that type.
const gp_type *gp_position_type(gp_context *context, const gp_node *out, const gp_options *options,
                                int64_t largest);

void gp_check_same_type(gp_context *context, const gp_node *a, const gp_node *b);
// Gives two inputs their shared count, or fails if their lengths differ.
void gp_match(gp_context *context, gp_node **a, gp_node **b);
// `view`, with the count of `out` if it has none of its own.
gp_node *gp_counted_by(gp_context *context, gp_node *view, const gp_node *out);
// A count that has been read from the device. Fails, and gives 0, if it is out of range.
int64_t gp_checked_count(gp_context *context, const gp_type *type, const void *item, int64_t bound);
// For a view with a count on the device: waits, reads the count, and gives an uncounted view of
// that length. Gives any other view as it is.
gp_node *gp_settle(gp_context *context, gp_node *view);

// Copies `from` to `to`, of the same type, with no checks.
void gp_copy_items(gp_context *context, gp_node *from, gp_node *to);
// A new buffer with the items of a view.
gp_node *gp_evaluate(gp_context *context, gp_node *view);
// Runs a library operator for each i below `length`.
void gp_for_each(gp_context *context, int64_t length, gp_node *op);
// The option `equal`, or the built-in one.
gp_node *gp_equality(gp_context *context, const gp_options *options, const gp_type *type);
// The options `less` and `descending`, or the built-in order.
gp_node *gp_ordering(gp_context *context, const gp_options *options, const gp_type *type);
// The built-in order, between numbers and double-doubles.
gp_node *gp_exact_ordering(gp_context *context, const gp_options *options);
// `less`, turned round if the option `descending` says so.
gp_node *gp_directed(gp_context *context, gp_node *less, const gp_options *options);
// Makes a comparison of keys one of pairs.
gp_node *gp_by_first(gp_context *context, gp_node *comparison);
