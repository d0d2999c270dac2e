#include "prim/filling.h"

#include "prim/copy.h"
#include "runtime/device.h"

static const gp_node_kind capped_kind = {.name = "Capped",
                                         .header = "filling",
                                         .children = {GP_SAME_ITEM},
                                         .words = 1,
                                         .flags = GP_WRITABLE};
static const gp_node_kind fit_kind = {.name = "Fit",
                                      .header = "filling",
                                      .children = {GP_WRITTEN, GP_WRITTEN, GP_WRITTEN},
                                      .words = 2,
                                      .flags = GP_HAS_REPORTER};

// The limit is for the static analyser, which cannot see that callers keep to it.
static int results_of(const gp_filling *filling) {
  return filling->results < GP_MAX_RESULTS ? filling->results : GP_MAX_RESULTS;
}

static int count_of_counts(const gp_filling *filling) {
  return filling->has_own_counts ? results_of(filling) : 1;
}

static int count_for(const gp_filling *filling, int result) {
  return filling->has_own_counts ? result : 0;
}

static void write_to(gp_context *context, const gp_filling *filling, gp_node *const *rooms,
                     gp_node *const *counts) {
  gp_node *sinks[GP_MAX_RESULTS] = {0};
  for (int k = 0; k < results_of(filling); k++)
    sinks[k] = GP_NODE(context, &capped_kind, .type = filling->types[k],
                       .children = {gp_write_as(context, rooms[k], filling->types[k])},
                       .words = {(uint64_t)rooms[k]->length});
  filling->write(context, filling->work, sinks, counts);
}

static void count_in_mailbox(gp_context *context, const gp_filling *filling, gp_node **counts) {
  gp_node *mailbox = gp_mailbox_buffer(context, &gp_i64, count_of_counts(filling));
  for (int k = 0; k < count_of_counts(filling); k++) counts[k] = gp_slice(context, mailbox, k, 1);
}

static void wait_for_counts(gp_context *context, const gp_filling *filling, int64_t *lengths) {
  gp_wait(context, context->call->device, 0);
  for (int k = 0; k < count_of_counts(filling) && !gp_failed(context); k++)
    lengths[k] = context->call->device->mailbox->counts[k];
}

// Learns the lengths first, by writing to no room at all if need be.
static void make_exact_rooms(gp_context *context, const gp_filling *filling, gp_node **rooms) {
  int64_t lengths[GP_MAX_RESULTS] = {0};
  if (filling->total) {
    gp_download(context, filling->total, lengths);
  } else {
    gp_node *counts[GP_MAX_RESULTS] = {0};
    count_in_mailbox(context, filling, counts);
    for (int k = 0; k < results_of(filling); k++)
      rooms[k] = gp_empty(context, filling->types[k], 0);
    write_to(context, filling, rooms, counts);
    wait_for_counts(context, filling, lengths);
  }
  if (lengths[0] > GP_MAX_LENGTH)
    gp_fail(context, GP_ARGUMENT, "the result is past the limit on length, of 2^48 items");
  for (int k = 0; k < results_of(filling); k++)
    rooms[k] = gp_empty(context, filling->types[k],
                        gp_failed(context) ? 0 : lengths[count_for(filling, k)]);
}

static bool try_full_rooms(gp_context *context, const gp_filling *filling, gp_node **rooms) {
  for (int k = 0; k < results_of(filling); k++) {
    gp_node *room = gp_empty_if_room(context, filling->types[k], filling->bound);
    if (room) {
      rooms[k] = room;
      continue;
    }
    while (k-- > 0)
      if (rooms[k]->memory) gp_give_back(context, rooms[k]->memory);
    return false;
  }
  return true;
}

static void make_rooms(gp_context *context, const gp_filling *filling, bool waits,
                       gp_node **rooms) {
  if (filling->bound == GP_UNBOUNDED && !waits)
    gp_fail(context, GP_ARGUMENT,
            "the result can have any length, so count needs out, a buffer with room for it");
  if (waits && (filling->bound == GP_UNBOUNDED || !try_full_rooms(context, filling, rooms)))
    make_exact_rooms(context, filling, rooms);
  for (int k = 0; k < results_of(filling) && !waits; k++)
    rooms[k] = gp_empty(context, filling->types[k], gp_failed(context) ? 0 : filling->bound);
}

static void take_rooms(gp_context *context, const gp_filling *filling, gp_node *const *outs,
                       gp_node **rooms) {
  for (int k = 0; k < results_of(filling); k++) {
    int64_t length = gp_min(outs[k]->length, filling->bound);
    for (int other = 0; other < results_of(filling) && !filling->has_own_counts; other++)
      length = gp_min(length, outs[other]->length);
    rooms[k] = gp_with_count(context, outs[k], NULL);
    if (rooms[k]->length > length) rooms[k] = gp_slice(context, rooms[k], 0, length);
  }
}

static bool overlaps_reads(gp_context *context, const gp_filling *filling, const gp_node *room) {
  bool overlaps = false;
  for (int k = 0; k < GP_COUNT_OF(filling->reads.inputs); k++)
    overlaps |= gp_overlaps(context, room, filling->reads.inputs[k]);
  return overlaps;
}

static void check_outputs(gp_context *context, const gp_filling *filling, const gp_options *options,
                          gp_node *const *rooms, bool is_staged) {
  gp_uses uses = filling->reads, outputs_alone = {0};
  for (int k = 0; k < results_of(filling); k++) {
    const gp_node *count = options->count[k];
    if (count && !gp_holds(count->type, rooms[k]->length))
      gp_fail(context, GP_ARGUMENT, "a count of type %s cannot hold %lld; use a wider one",
              count->type->name, (long long)rooms[k]->length);
    outputs_alone.outputs[k] = options->out[k] ? rooms[k] : NULL;
    uses.outputs[k] = is_staged ? NULL : outputs_alone.outputs[k];
    outputs_alone.outputs[GP_MAX_RESULTS + k] = uses.outputs[GP_MAX_RESULTS + k] =
        options->count[k];
    outputs_alone.outputs[2 * GP_MAX_RESULTS + k] = uses.outputs[2 * GP_MAX_RESULTS + k] =
        options->needed[k];
  }
  gp_check_uses(context, &uses);
  if (is_staged) gp_check_uses(context, &outputs_alone);
}

static void fit(gp_context *context, gp_node *total, gp_node *count, gp_node *needed,
                int64_t capacity) {
  gp_for_each(
      context, 1,
      GP_NODE(context, &fit_kind,
              .children = {total, gp_counter(context, count), gp_counter(context, needed)},
              .words = {(uint64_t)capacity, needed ? (uint64_t)gp_largest(needed->type) : 0}));
}

// `totals` get how many items were written, if that took a step of its own.
static void write_and_count(gp_context *context, const gp_filling *filling,
                            const gp_options *options, gp_node *const *rooms,
                            gp_node *const *counts, gp_node **totals) {
  if (filling->total) {
    totals[0] = gp_evaluate(context, filling->total);
    fit(context, totals[0], counts[0], options->needed[0], rooms[0]->length);
    write_to(context, filling, rooms, totals);
    return;
  }
  // Precompiling must see the step that a shorter `out` would take.
  bool may_not_fit = totals[0] || options->needed[0] || context->precompilation;
  for (int k = 0; k < results_of(filling); k++) may_not_fit |= rooms[k]->length < filling->bound;
  for (int k = 0; k < count_of_counts(filling) && may_not_fit; k++)
    if (!totals[k]) totals[k] = gp_empty(context, &gp_i64, 1);
  write_to(context, filling, rooms, may_not_fit ? totals : counts);
  for (int k = 0; k < count_of_counts(filling) && may_not_fit; k++)
    fit(context, totals[k], counts[k], options->needed[k], rooms[k]->length);
}

// A short result moves out of a large buffer, so as not to keep it.
static gp_node *cut(gp_context *context, gp_node *room, int64_t length, bool is_new) {
  if (length == room->length) return room;
  gp_node *filled = gp_slice(context, room, 0, length);
  const bool is_wasteful = is_new && gp_bytes(room) > 1 << 20 && length <= room->length / 8;
  gp_node *own = is_wasteful ? gp_empty_if_room(context, room->type, length) : NULL;
  if (own) gp_copy_items(context, filled, own);
  return own ? own : filled;
}

gp_results gp_fill(gp_context *context, const gp_filling *filling, const gp_options *options) {
  const bool waits = !options->count[0], is_new = !options->out[0];
  gp_node *rooms[GP_MAX_RESULTS] = {gp_placeholder(), gp_placeholder(), gp_placeholder()};
  gp_node *counts[GP_MAX_RESULTS] = {0}, *totals[GP_MAX_RESULTS] = {0};
  if (is_new)
    make_rooms(context, filling, waits, rooms);
  else
    take_rooms(context, filling, options->out, rooms);
  if (gp_failed(context)) return (gp_results){{gp_placeholder()}};
  const bool is_staged =
      !is_new && filling->may_overlap && overlaps_reads(context, filling, rooms[0]);
  check_outputs(context, filling, options, rooms, is_staged);

  for (int k = 0; k < count_of_counts(filling); k++) counts[k] = options->count[k];
  if (waits) count_in_mailbox(context, filling, counts);
  gp_node *stage = is_staged ? gp_empty(context, rooms[0]->type, rooms[0]->length) : NULL;
  if (stage) totals[0] = gp_empty(context, &gp_i64, 1);
  write_and_count(context, filling, options, stage ? &stage : rooms, counts, totals);
  int64_t lengths[GP_MAX_RESULTS] = {0};
  if (waits) wait_for_counts(context, filling, lengths);
  if (stage) gp_copy_items(context, gp_with_count(context, stage, totals[0]), rooms[0]);

  gp_results results = {{0}};
  for (int k = 0; k < results_of(filling); k++)
    results.views[k] = waits ? cut(context, rooms[k], lengths[count_for(filling, k)], is_new)
                             : gp_with_count(context, rooms[k], counts[count_for(filling, k)]);
  return results;
}
