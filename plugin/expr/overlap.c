#include "expr/overlap.h"

#include "expr/grid.h"
#include "expr/operator.h"
#include "runtime/device.h"

#include <stdlib.h>

// `count` pieces of `size` bytes, `stride` apart.
typedef struct footprint {
  char *start;
  int64_t size, stride, count;
  bool written, is_count;
  bool in_step;         // piece k is touched only for item k
  gp_memory *memory;    // of a count
  gp_mention parameter; // that it is, if any
  bool is_grid;         // of a stencil
} footprint;

typedef struct footprints {
  gp_context *context;
  footprint *list, nearby[12];
  int count, capacity;
} footprints;

struct gp_snapshot {
  void *original, *copy;
  struct gp_snapshot *next;
};

static void start(footprints *all, gp_context *context) {
  all->context = context;
  all->list = all->nearby;
  all->count = 0;
  all->capacity = GP_COUNT_OF(all->nearby);
}

static void add(footprints *all, footprint print) {
  if (print.count == 0 || !print.start) return;
  if (all->count == all->capacity) {
    footprint *larger = gp_temporary(all->context, 2 * (size_t)all->capacity * sizeof print);
    if (!larger) return;
    for (int k = 0; k < all->count; k++) larger[k] = all->list[k];
    all->list = larger;
    all->capacity *= 2;
  }
  all->list[all->count++] = print;
}

static void add_count(footprints *all, const gp_node *count, int64_t size) {
  add(all,
      (footprint){gp_address(count), size, size, 1, .is_count = true, .memory = count->memory});
}

// `use` says which items of `node` are touched, and how.
static void trace(footprints *all, const gp_node *node, int64_t first, footprint use) {
  if (!node || !node->device) return;
  if (node->kind == &gp_counter_kind) {
    add_count(all, node, llabs((int64_t)node->words[0]));
  } else if (node->memory) {
    use.size = node->type->size;
    use.stride = gp_stride(node);
    use.start = use.count ? gp_address(node) + first * use.stride : NULL;
    add(all, use);
  }
  if (node->kind == &gp_slice_kind) first += (int64_t)node->words[0];
  for (int k = 0; k < node->child_count; k++) {
    const gp_node *child = node->children[k];
    const gp_child_role how = gp_child_use(node, k);
    if (how == GP_SAME_ITEM)
      trace(all, child, first, use);
    else
      trace(all, child, 0,
            (footprint){.count = child->length,
                        .written = how == GP_WRITTEN || (how == GP_ANY_ITEM && use.written),
                        .parameter = node->op ? gp_parameter_name(node->op, k) : use.parameter,
                        .is_grid = use.is_grid || gp_is_neighbours(child)});
  }
}

static void trace_whole(footprints *all, const gp_node *node, bool written, bool in_step) {
  if (!node) return;
  if (node->count) add_count(all, node->count, node->count->type->size);
  trace(all, node, 0, (footprint){.count = node->length, .written = written, .in_step = in_step});
}

static bool intersect(const footprint *a, const footprint *b) {
  if (a->start > b->start) return intersect(b, a);
  const int64_t gap = (int64_t)((uintptr_t)b->start - (uintptr_t)a->start);
  if (gap >= (a->count - 1) * a->stride + a->size) return false;
  if (a->stride != b->stride && b->count > 1) return true;
  const int64_t within = gap % a->stride; // different fields of the same structs do not meet
  return within < a->size || within + b->size > a->stride;
}

// Both touch the same struct, or a part of it, for each item.
static bool are_in_step(const footprint *a, const footprint *b) {
  const int64_t gap = (int64_t)((uintptr_t)b->start - (uintptr_t)a->start);
  return a->in_step && b->in_step && a->stride == b->stride && -b->size < gap && gap < a->size &&
         gp_max(a->size, gap + b->size) - gp_min(gap, 0) <= a->stride;
}

void *gp_count_address(const gp_context *context, void *address) {
  for (const struct gp_snapshot *taken = context->call->snapshots; taken; taken = taken->next)
    if (taken->original == address) return taken->copy;
  return address;
}

static void take_snapshot(gp_context *context, const footprint *count) {
  if (gp_count_address(context, count->start) != count->start) return;
  gp_call *call = context->call;
  void *copy = gp_scratch(context, call->device, count->size);
  gp_use_memory(context, count->memory, false);
  gp_transfer(context, call->device, GP_WITHIN, copy, count->start, count->size);
  struct gp_snapshot *taken = gp_temporary(context, sizeof *taken);
  if (!taken) return;
  *taken = (struct gp_snapshot){count->start, copy, call->snapshots};
  call->snapshots = taken;
}

static void resolve_conflicts(const footprints *all, bool refuse) {
  for (const footprint *a = all->list; a < all->list + all->count; a++) {
    for (const footprint *b = all->list; a->written && b < all->list + all->count; b++) {
      if (a == b || !intersect(a, b)) continue;
      if (b->is_count)
        take_snapshot(all->context, b);
      else if (refuse && b->written)
        gp_fail(all->context, GP_ARGUMENT, "two outputs overlap; give each memory of its own");
      else if (refuse && b->is_grid)
        gp_fail(all->context, GP_ARGUMENT,
                "an output overlaps the grid of a stencil, whose cells read their neighbours; "
                "write to a second buffer, and swap the two");
      else if (refuse && b->parameter.name)
        gp_fail(all->context, GP_ARGUMENT,
                "an output overlaps the parameter '%.*s', any item of which the operator may read; "
                "write to another buffer, or pass a copy as the parameter",
                (int)b->parameter.length, b->parameter.name);
      else if (refuse && !are_in_step(a, b))
        gp_fail(all->context, GP_ARGUMENT,
                "an output overlaps an input; only copy, the scans and the sorts "
                "work in place, and only item for item. Write to another buffer");
    }
  }
}

void gp_check_uses(gp_context *context, const gp_uses *uses) {
  footprints all;
  start(&all, context);
  for (int k = 0; k < GP_COUNT_OF(uses->outputs); k++)
    trace_whole(&all, uses->outputs[k], true, true);
  if (all.count == 0) return;
  for (int k = 0; k < GP_COUNT_OF(uses->in_place); k++)
    trace_whole(&all, uses->in_place[k], false, true);
  for (int k = 0; k < GP_COUNT_OF(uses->inputs); k++)
    trace_whole(&all, uses->inputs[k], false, false);
  resolve_conflicts(&all, true);
}

void gp_snapshot_written_counts(gp_context *context, const gp_node *op, const gp_node *length) {
  if (!op->has_counts && !length->count) return;
  footprints all;
  start(&all, context);
  trace_whole(&all, op, false, false);
  if (length->count) add_count(&all, length->count, length->count->type->size);
  resolve_conflicts(&all, false);
}

bool gp_overlaps(gp_context *context, const gp_node *output, const gp_node *input) {
  footprints all;
  start(&all, context);
  trace_whole(&all, output, true, false);
  const int written = all.count;
  trace_whole(&all, input, false, false);
  for (int a = 0; a < written; a++)
    for (int b = written; b < all.count; b++)
      if (all.list[a].written && intersect(&all.list[a], &all.list[b])) return true;
  return false;
}
