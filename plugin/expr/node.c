#include "expr/node.h"

#include "expr/operator.h"
#include "runtime/device.h"

#include <string.h>

const gp_node_kind gp_buffer_kind = {
    .name = "Buffer", .header = "buffer", .flags = GP_READABLE | GP_WRITABLE | GP_HAS_CONSTANT};
const gp_node_kind gp_strided_kind = {.name = "Strided",
                                      .header = "buffer",
                                      .words = 1,
                                      .flags = GP_READABLE | GP_WRITABLE | GP_HAS_CONSTANT};
const gp_node_kind gp_value_kind = {.name = "Value", .header = "buffer", .flags = GP_READABLE};
const gp_node_kind gp_slice_kind = {.name = "Slice",
                                    .header = "views",
                                    .children = {GP_SAME_ITEM},
                                    .words = 1,
                                    .flags = GP_READABLE | GP_WRITABLE | GP_MOVES_ITEMS};
const gp_node_kind gp_counter_kind = {
    .name = "Counter", .header = "buffer", .words = 1, .flags = GP_UNTYPED};
const gp_node_kind gp_length_kind = {.name = "Length",
                                     .header = "buffer",
                                     .children = {GP_READ_ONLY},
                                     .words = 1,
                                     .flags = GP_UNTYPED | GP_HAS_REPORTER};

gp_node *gp_placeholder(void) {
  static gp_node placeholder = {.kind = &gp_value_kind, .type = &gp_i64};
  return &placeholder;
}

static void destroy_node(gp_context *context, gp_object *object) {
  const gp_node *node = (gp_node *)object;
  for (int k = 0; k < node->child_count; k++) gp_release(context, node->children[k]);
  gp_release(context, node->type);
  gp_release(context, node->count);
  gp_release(context, node->formula);
  gp_release(context, node->memory);
  gp_release(context, node->op);
  gp_release(context, node->operand);
  gp_release(context, node->own_length);
}

static bool is_same_formula(const gp_node *a, const gp_node *b) {
  if (!a || !b || a->kind != b->kind || gp_address(a) != gp_address(b)) return false;
  bool is_same = a->word_count == b->word_count &&
                 (!a->word_count || memcmp(a->words, b->words, 8 * (size_t)a->word_count) == 0);
  for (int k = 0; k < a->child_count; k++)
    is_same &= is_same_formula(a->children[k], b->children[k]);
  return is_same;
}

gp_node *gp_shared_count(gp_context *context, const gp_node *a, const gp_node *b) {
  if (a->length != b->length)
    gp_fail(context, GP_ARGUMENT, "lengths %lld and %lld must match; slice the longer",
            (long long)a->length, (long long)b->length);
  if (a->count && b->count && !is_same_formula(a->count->formula, b->count->formula) &&
      (gp_address(a->count) != gp_address(b->count) || a->count->type != b->count->type))
    gp_fail(context, GP_ARGUMENT,
            "views that must match have different counts; give first() the same one");
  return a->count ? a->count : b->count;
}

static void adopt_device(gp_context *context, gp_node *node, gp_device *device) {
  if (device && node->device && device != node->device) {
    gp_run_on(context, node->device);
    gp_run_on(context, device);
  }
  if (device) node->device = device;
}

// Works out all that a node takes from its children.
static void inherit(gp_context *context, gp_node *node) {
  bool has_length = false;
  for (int k = 0; k < node->child_count; k++) {
    const gp_node *child = node->children[k];
    const gp_child_role use = gp_child_use(node, k);
    adopt_device(context, node, child->device);
    node->shape = gp_mix(node->shape, child->shape);
    node->packed_bytes += child->packed_bytes;
    if (node->depth < child->depth) node->depth = child->depth;
    node->views += child->views;
    node->has_counts |= child->has_counts;
    node->has_formulas |= child->has_formulas;
    node->parameters += child->parameters;
    if (!child->aligned && gp_is_in_step(node, k)) node->aligned = false;
    if (use != GP_SAME_ITEM && use != GP_ANY_ITEM) continue;
    node->readable &= child->readable;
    node->writable &= child->writable;
    if (use != GP_SAME_ITEM || node->kind == &gp_slice_kind) continue;
    if (!has_length) node->length = child->length;
    has_length = true;
    if (child->count || child->length != node->length)
      node->count = gp_shared_count(context, node, child);
  }
}

static gp_digest shape_without_children(const gp_node *node) {
  gp_digest shape = gp_mix_words(GP_EMPTY_DIGEST, (uintptr_t)node->kind, (uint64_t)node->constant);
  shape = gp_mix(shape, node->type->identity);
  if (node->op) shape = gp_mix(shape, node->op->identity);
  return node->operand ? gp_mix(shape, node->operand->identity) : shape;
}

static bool has_pointer(const gp_node_kind *kind) {
  return kind == &gp_buffer_kind || kind == &gp_strided_kind || kind == &gp_counter_kind;
}

static int listed_children(const gp_node_kind *kind) {
  int count = 0;
  while (kind->children[count]) count++;
  return count;
}

gp_node *gp_node_new(gp_context *context, const gp_node_kind *kind, const gp_parts *parts) {
  const gp_type *type = parts->type ? parts->type : &gp_bool;
  const int child_count = parts->many ? parts->child_count : listed_children(kind);
  const int word_count = kind == &gp_value_kind ? (int)gp_divide_up(type->size, 8) : kind->words;
  gp_node *node =
      gp_object_new(context, sizeof *node + 8 * (size_t)(child_count + word_count), destroy_node);
  if (!node) return gp_placeholder();

  node->kind = kind;
  node->type = gp_retain(type);
  node->constant = parts->constant;
  node->length = parts->length;
  node->count = parts->count;
  node->memory = gp_retain(parts->memory);
  node->offset = parts->offset;
  node->op = gp_retain(parts->op);
  node->operand = gp_retain(parts->operand);
  node->device = parts->memory ? parts->memory->device : NULL;
  node->packed_bytes =
      (int64_t)8 * (word_count + has_pointer(kind) + (kind->flags & GP_HAS_REPORTER ? 2 : 0));
  node->parameters = parts->op ? child_count : 0;
  node->readable = kind->flags & GP_READABLE;
  node->writable = kind->flags & GP_WRITABLE;
  node->child_count = child_count;
  node->word_count = word_count;
  node->words = (uint64_t *)(node + 1);
  node->children = (gp_node **)(node->words + word_count);
  gp_node *const *children = parts->many ? parts->many : parts->children;
  for (int k = 0; k < child_count; k++) node->children[k] = gp_retain(children[k]);
  if (parts->value)
    memcpy(node->words, parts->value, (size_t)type->size);
  else if (kind->words)
    memcpy(node->words, parts->words, 8 * (size_t)word_count);

  if (kind == &gp_buffer_kind)
    node->aligned = (uintptr_t)gp_address(node) % 16 == 0;
  else
    node->aligned = kind == &gp_slice_kind ? node->words[0] % GP_LONGEST_VECTOR == 0
                                           : !(kind->flags & (GP_SCATTERS | GP_READS_AROUND));
  node->shape = shape_without_children(node);
  inherit(context, node);
  // All such nodes of one kind are the same code.
  if (kind->flags & GP_UNTYPED) node->shape = (gp_digest){0, (uintptr_t)kind};
  node->has_counts |= node->count || kind == &gp_counter_kind;
  if (gp_retain(node->count)) {
    adopt_device(context, node, node->count->device);
    node->has_formulas |= node->count->formula != NULL;
  }
  if (!node->packed_bytes) node->packed_bytes = 8;

  // Limits count the views that a script made, and not their parts.
  const bool is_view = kind->flags & (GP_READABLE | GP_WRITABLE) && !(kind->flags & GP_PART);
  node->depth += is_view && child_count > 0;
  node->views += is_view;
  if (!(kind->flags & (GP_READABLE | GP_WRITABLE | GP_PART))) node->views = 0;
  return gp_failed(context) ? gp_placeholder() : node;
}

gp_parts gp_parts_of(const gp_node *node) {
  gp_parts parts = {.type = node->type,
                    .constant = node->constant,
                    .length = node->length,
                    .count = node->count,
                    .memory = node->memory,
                    .offset = node->offset,
                    .op = node->op,
                    .operand = node->operand,
                    .many = node->children,
                    .child_count = node->child_count};
  if (node->kind == &gp_value_kind)
    parts.value = node->words;
  else
    memcpy(parts.words, node->words, 8 * (size_t)node->word_count);
  return parts;
}

gp_node *gp_counter(gp_context *context, gp_node *buffer) {
  if (!buffer) {
    static gp_node none = {.kind = &gp_counter_kind, .type = &gp_bool, .packed_bytes = 16};
    return &none;
  }
  gp_node *counter = GP_NODE(context, &gp_counter_kind, .words = {gp_counter_word(buffer)},
                             .length = 1, .memory = buffer->memory, .offset = buffer->offset);
  // It is the same code as `none`, so a count compiles nothing anew.
  if (!gp_failed(context)) counter->shape = (gp_digest){0};
  return counter;
}

gp_node *gp_length_of(gp_context *context, const gp_node *view) {
  const bool is_kept = gp_is_buffer(view) && !view->count;
  if (is_kept && view->own_length) return view->own_length;
  gp_node *length =
      GP_NODE(context, &gp_length_kind, .children = {gp_counter(context, view->count)},
              .words = {(uint64_t)view->length});
  if (is_kept && !gp_failed(context)) ((gp_node *)view)->own_length = gp_retain(length);
  return length;
}

void gp_check_alive(gp_context *context, const gp_node *node) {
  if (!node->device) return;
  if (node->memory && node->memory->freed)
    gp_fail(context, GP_STATE, "a buffer is used after it was freed");
  if (node->count) gp_check_alive(context, node->count);
  if (node->formula) gp_check_alive(context, node->formula);
  for (int k = 0; k < node->child_count; k++) gp_check_alive(context, node->children[k]);
}

void gp_use_node(gp_context *context, const gp_node *node, bool writes) {
  if (!node || !node->device) return;
  if (node->count) gp_use_memory(context, node->count->memory, false);
  if (node->memory) gp_use_memory(context, node->memory, writes);
  for (int k = 0; k < node->child_count; k++) {
    if (!node->children[k]->device) continue;
    const gp_child_role use = gp_child_use(node, k);
    gp_use_node(context, node->children[k], use == GP_WRITTEN || (writes && use != GP_READ_ONLY));
  }
}
