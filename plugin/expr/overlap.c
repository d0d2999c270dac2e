#include "expr/overlap.h"

#include "expr/grid.h"
#include "expr/operator.h"
#include "runtime/device.h"

#include <stdlib.h>
#include <string.h>

// Which items of a node are touched, and how.
typedef struct touch {
  int64_t count;
  const gp_operator *op; // if the node lies in a parameter
  int parameter;
  bool written;
  bool in_step; // piece k is touched only for item k
  bool is_grid; // of a stencil
} touch;

// `use.count` pieces of `size` bytes, `stride` apart.
typedef struct footprint {
  char *start;
  int64_t size, stride;
  gp_memory *count_memory; // if it is a count
  touch use;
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

static bool grow(footprints *all) {
  footprint *larger = gp_temporary(all->context, 2 * (size_t)all->capacity * sizeof *larger);
  if (!larger) return false;
  all->list = memcpy(larger, all->list, (size_t)all->count * sizeof *larger);
  all->capacity *= 2;
  return true;
}

static inline void add(footprints *all, footprint print) {
  if (print.start && (all->count < all->capacity || grow(all))) all->list[all->count++] = print;
}

static void add_count(footprints *all, const gp_node *count, int64_t size) {
  add(all, (footprint){gp_address(count), size, size, count->memory, {.count = 1}});
}

static void trace(footprints *all, const gp_node *node, int64_t first, const touch *use) {
  if (node->kind == &gp_counter_kind) {
    add_count(all, node, llabs((int64_t)node->words[0]));
  } else if (node->memory && use->count) {
    const int64_t stride = gp_stride(node);
    add(all, (footprint){gp_address(node) + first * stride, node->type->size, stride, NULL, *use});
  }
  if (node->kind == &gp_slice_kind) first += (int64_t)node->words[0];
  for (int k = 0; k < node->child_count; k++) {
    const gp_node *child = node->children[k];
    if (!child->device) continue;
    const gp_child_role how = gp_child_use(node, k);
    if (how == GP_SAME_ITEM)
      trace(all, child, first, use);
    else
      trace(all, child, 0,
            &(touch){.count = child->length,
                     .op = node->op ? node->op : use->op,
                     .parameter = node->op ? k : use->parameter,
                     .written = how == GP_WRITTEN || (how == GP_ANY_ITEM && use->written),
                     .is_grid = use->is_grid || gp_is_neighbours(child)});
  }
}

static inline void trace_whole(footprints *all, const gp_node *node, bool written, bool in_step) {
  if (!node) return;
  if (node->count) add_count(all, node->count, node->count->type->size);
  if (node->device)
    trace(all, node, 0, &(touch){.count = node->length, .written = written, .in_step = in_step});
}

static bool intersect(const footprint *a, const footprint *b) {
  if (a->start > b->start) return intersect(b, a);
  const int64_t gap = (int64_t)((uintptr_t)b->start - (uintptr_t)a->start);
  if (gap >= (a->use.count - 1) * a->stride + a->size) return false;
  if (a->stride != b->stride && b->use.count > 1) return true;
  const int64_t within = gap % a->stride; // different fields of the same structs do not meet
  return within < a->size || within + b->size > a->stride;
}

// Both touch the same struct, or a part of it, for each item.
static bool are_in_step(const footprint *a, const footprint *b) {
  const int64_t gap = (int64_t)((uintptr_t)b->start - (uintptr_t)a->start);
  return a->use.in_step && b->use.in_step && a->stride == b->stride && -b->size < gap &&
         gap < a->size && gp_max(a->size, gap + b->size) - gp_min(gap, 0) <= a->stride;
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
  gp_use_memory(context, count->count_memory, false);
  gp_transfer(context, call->device, GP_WITHIN, copy, count->start, count->size);
  struct gp_snapshot *taken = gp_temporary(context, sizeof *taken);
  if (!taken) return;
  *taken = (struct gp_snapshot){count->start, copy, call->snapshots};
  call->snapshots = taken;
}

static void refuse_parameter(gp_context *context, gp_mention parameter) {
  gp_fail(context, GP_ARGUMENT,
          "an output overlaps the parameter '%.*s', any item of which the operator may read; "
          "write to another buffer, or pass a copy as the parameter",
          (int)parameter.length, parameter.name);
}

static void resolve_conflicts(const footprints *all, bool refuse) {
  for (const footprint *a = all->list; a < all->list + all->count; a++) {
    for (const footprint *b = all->list; a->use.written && b < all->list + all->count; b++) {
      if (a == b || !intersect(a, b)) continue;
      if (b->count_memory)
        take_snapshot(all->context, b);
      else if (refuse && b->use.written)
        gp_fail(all->context, GP_ARGUMENT, "two outputs overlap; give each memory of its own");
      else if (refuse && b->use.is_grid)
        gp_fail(all->context, GP_ARGUMENT,
                "an output overlaps the grid of a stencil, whose cells read their neighbours; "
                "write to a second buffer, and swap the two");
      else if (refuse && b->use.op)
        refuse_parameter(all->context, gp_parameter_name(b->use.op, b->use.parameter));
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
      if (all.list[a].use.written && intersect(&all.list[a], &all.list[b])) return true;
  return false;
}
