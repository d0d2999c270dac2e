// Buffers, and the views that scripts make of them. Offsets here count from 0.
#pragma once

#include "expr/operator.h"

typedef enum gp_cache_policy { GP_USUAL, GP_STREAM, GP_KEEP, GP_READONLY } gp_cache_policy;

// Not initialised. On the call's device, which must have been chosen.
gp_node *gp_empty(gp_context *context, const gp_type *type, int64_t length);
// NULL, with no failure, if there is no room for it.
gp_node *gp_empty_if_room(gp_context *context, const gp_type *type, int64_t length);
// Like gp_empty, with the length and count of another view.
gp_node *gp_empty_like(gp_context *context, const gp_type *type, const gp_node *like);
// Items in the call's device's mailbox.
gp_node *gp_mailbox_buffer(gp_context *context, const gp_type *type, int64_t length);

// `item` may be NULL, for zeros.
gp_node *gp_constant(gp_context *context, const gp_type *type, const void *item, int64_t length);
// Of integers, and of floats, none of which lies past `last`.
gp_node *gp_range(gp_context *context, const gp_type *type, uint64_t first, uint64_t step,
                  int64_t length);
gp_node *gp_float_range(gp_context *context, const gp_type *type, double first, double last,
                        double step, int64_t length);
// 0, 1, 2, ... for the items of a view.
gp_node *gp_offsets_of(gp_context *context, const gp_node *view);
gp_node *gp_random(gp_context *context, const gp_type *type, int64_t length, uint64_t seed);
gp_node *gp_random_normal(gp_context *context, const gp_type *type, int64_t length, uint64_t seed);
gp_node *gp_linspace(gp_context *context, const gp_type *type, double first, double last,
                     int64_t length);
gp_node *gp_shuffle(gp_context *context, const gp_type *type, int64_t length, uint64_t seed,
                    int64_t base);
gp_node *gp_discard(gp_context *context, const gp_type *type, int64_t length);

// `op` is a unary operator's node.
gp_node *gp_map(gp_context *context, gp_node *view, gp_node *op);
gp_node *gp_onwrite(gp_context *context, gp_node *view, gp_node *op, const gp_type *type);
// A view that gives, or takes, items of `type` in place of its own.
gp_node *gp_read_as(gp_context *context, gp_node *view, const gp_type *type);
gp_node *gp_write_as(gp_context *context, gp_node *view, const gp_type *type);

// One column for each single field and each element of an array field, in order.
gp_node *gp_zip(gp_context *context, const gp_type *type, gp_node *const *columns, int count);
gp_node *gp_zip_pair(gp_context *context, gp_node *first, gp_node *second);
// The `type` that lies `offset` bytes into each item.
gp_node *gp_member(gp_context *context, gp_node *view, const gp_type *type, int64_t offset);

// gp_slice and gp_reverse ignore a count on the device, so pass them a view from gp_settle.
gp_node *gp_slice(gp_context *context, gp_node *view, int64_t first, int64_t length);
// The bytes of a buffer as other items. If it has a count, they must be of the same size.
gp_node *gp_reinterpret(gp_context *context, gp_node *buffer, const gp_type *type);
gp_node *gp_reverse(gp_context *context, gp_node *view);
gp_node *gp_gather(gp_context *context, gp_node *view, gp_node *positions, int64_t base);
gp_node *gp_hint(gp_context *context, gp_node *view, gp_cache_policy policy);
// The same view with another count, or none.
gp_node *gp_with_count(gp_context *context, gp_node *view, gp_node *count);

// Fails unless `count` is a one-item integer buffer.
void gp_check_count(gp_context *context, const gp_node *count);
void gp_check_view_limits(gp_context *context, const gp_node *view);
