#include "core/node.h"

#include "core/device.h"
#include "core/operator.h"

#include <string.h>

enum { BOTH = GP_READABLE | GP_WRITABLE };
const gp_form gp_buffer_form = {"Buffer", "buffer", "", 0, BOTH | GP_HAS_CONSTANT};
const gp_form gp_strided_form = {"Strided", "buffer", "", 1, BOTH | GP_HAS_CONSTANT};
const gp_form gp_value_form = {"Value", "buffer", "", 0, GP_READABLE};
const gp_form gp_slice_form = {"Slice", "views", "s", 1, BOTH};
const gp_form gp_counter_form = {"Counter", "buffer", "", 1, GP_UNTYPED};
static const gp_form length_form = {"Length", "buffer", "r", 1, GP_UNTYPED | GP_HAS_REPORTER};

gp_node *gp_placeholder(void) {
  static gp_node placeholder = {.form = &gp_value_form, .type = &gp_i64};
  return &placeholder;
}

static void destroy_node(gp_context *context, gp_object *object) {
  const gp_node *node = (gp_node *)object;
  for (int k = 0; k < node->child_count; k++) gp_release(context, node->children[k]);
  gp_release(context, node->type);
  gp_release(context, node->count);
  gp_release(context, node->memory);
  gp_release(context, node->op);
  gp_release(context, node->operand);
}

gp_node *gp_shared_count(gp_context *context, const gp_node *a, const gp_node *b) {
  if (a->length != b->length)
    gp_fail(context, GP_ARGUMENT, "lengths %lld and %lld must match; slice the longer",
            (long long)a->length, (long long)b->length);
  if (a->count && b->count &&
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
    const char use = gp_child_use(node, k);
    adopt_device(context, node, child->device);
    node->packed_bytes += child->packed_bytes;
    node->depth = (int)gp_max(node->depth, child->depth);
    node->views += child->views;
    node->parameters += child->parameters;
    if (use != 's' && use != 'a') continue;
    node->readable &= child->readable;
    node->writable &= child->writable;
    if (use != 's') continue;
    node->aligned &= child->aligned;
    if (node->form == &gp_slice_form) continue;
    if (!has_length) node->length = child->length;
    has_length = true;
    node->count = gp_shared_count(context, node, child);
  }
}

static gp_digest shape_of(const gp_node *node) {
  gp_hasher hasher = gp_hash_start();
  gp_hash_word(&hasher, (uintptr_t)node->form);
  gp_hash_word(&hasher, (uint64_t)node->constant);
  gp_hash_digest(&hasher, node->type->identity);
  if (node->op) gp_hash_digest(&hasher, node->op->identity);
  if (node->operand) gp_hash_digest(&hasher, node->operand->identity);
  for (int k = 0; k < node->child_count; k++) gp_hash_digest(&hasher, node->children[k]->shape);
  return gp_hash_finish(&hasher);
}

static bool has_pointer(const gp_form *form) {
  return form == &gp_buffer_form || form == &gp_strided_form || form == &gp_counter_form;
}

gp_node *gp_node_new(gp_context *context, const gp_form *form, const gp_parts *parts) {
  const gp_type *type = parts->type ? parts->type : &gp_bool;
  const int child_count = parts->many ? parts->child_count : (int)strlen(form->children);
  const int word_count = form == &gp_value_form ? (int)gp_divide_up(type->size, 8) : form->words;
  gp_node *node =
      gp_object_new(context, sizeof *node + 8 * (size_t)(child_count + word_count), destroy_node);
  if (!node) return gp_placeholder();

  node->form = form;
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
      (int64_t)8 * (word_count + has_pointer(form) + (form->flags & GP_HAS_REPORTER ? 2 : 0));
  node->parameters = parts->op ? child_count : 0;
  node->readable = form->flags & GP_READABLE;
  node->writable = form->flags & GP_WRITABLE;
  node->child_count = child_count;
  node->word_count = word_count;
  node->words = (uint64_t *)(node + 1);
  node->children = (gp_node **)(node->words + word_count);
  for (int k = 0; k < child_count; k++)
    node->children[k] = gp_retain(parts->many ? parts->many[k] : parts->children[k]);
  if (parts->value)
    memcpy(node->words, parts->value, (size_t)type->size);
  else if (form != &gp_value_form)
    memcpy(node->words, parts->words, 8 * (size_t)word_count);

  // Runs are at most 16 items, and are loaded at most 16 bytes at a time.
  if (form == &gp_buffer_form)
    node->aligned = (uintptr_t)gp_address(node) % 16 == 0;
  else
    node->aligned = form != &gp_slice_form || node->words[0] % 16 == 0;
  inherit(context, node);
  if (gp_retain(node->count)) adopt_device(context, node, node->count->device);
  if (!node->packed_bytes) node->packed_bytes = 8;

  // Limits count the views that a script made, and not their parts.
  const bool is_view = form->flags & BOTH && !(form->flags & GP_PART);
  node->depth += is_view && child_count > 0;
  node->views += is_view;
  if (!(form->flags & (BOTH | GP_PART))) node->views = 0;
  node->shape = shape_of(node);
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
  if (node->form == &gp_value_form)
    parts.value = node->words;
  else
    memcpy(parts.words, node->words, 8 * (size_t)node->word_count);
  return parts;
}

gp_node *gp_counter(gp_context *context, gp_node *buffer) {
  if (!buffer) {
    static gp_node none = {.form = &gp_counter_form, .type = &gp_bool, .packed_bytes = 16};
    return &none;
  }
  gp_node *counter = GP_NODE(context, &gp_counter_form, .words = {gp_counter_word(buffer)},
                             .length = 1, .memory = buffer->memory, .offset = buffer->offset);
  // All counters are the same code.
  if (!gp_failed(context)) counter->shape = (gp_digest){0};
  return counter;
}

gp_node *gp_length_of(gp_context *context, const gp_node *view) {
  return GP_NODE(context, &length_form, .children = {gp_counter(context, view->count)},
                 .words = {(uint64_t)view->length});
}

void gp_check_alive(gp_context *context, const gp_node *node) {
  if (!node->device) return;
  if (node->memory && node->memory->freed)
    gp_fail(context, GP_STATE, "a buffer is used after it was freed");
  if (node->count) gp_check_alive(context, node->count);
  for (int k = 0; k < node->child_count; k++) gp_check_alive(context, node->children[k]);
}
