#include "core/request.h"

#include "core/device.h"
#include "core/overlap.h"

#include <string.h>

enum { HEADER_WORDS = 6 }; // a Length, and `aligned`

static const gp_slot *find_slot(const gp_request *request, const char *name) {
  static const gp_slot missing;
  for (const gp_slot *slot = request->slots; slot < request->slots + GP_MAX_SLOTS; slot++)
    if (slot->kind && *slot->name == *name && (slot->name == name || strcmp(slot->name, name) == 0))
      return slot;
  return &missing;
}

const gp_node *gp_request_node(const gp_request *request, const char *name) {
  return find_slot(request, name)->node;
}

int64_t gp_request_number(const gp_request *request, const char *name) {
  return find_slot(request, name)->number;
}

gp_digest gp_request_shape(const gp_request *request) {
  gp_hasher hasher = gp_hash_start();
  gp_hash_word(&hasher, request->engine);
  for (const gp_slot *slot = request->slots; slot < request->slots + GP_MAX_SLOTS; slot++) {
    if (slot->kind) gp_hash_word(&hasher, (uintptr_t)slot->name);
    if (slot->kind == GP_SLOT_NODE) gp_hash_digest(&hasher, slot->node->shape);
    if (slot->kind == GP_SLOT_CONSTANT) gp_hash_word(&hasher, (uint64_t)slot->number);
  }
  return gp_hash_finish(&hasher);
}

int64_t gp_request_bytes(const gp_request *request) {
  int64_t bytes = HEADER_WORDS * sizeof(uint64_t);
  for (const gp_slot *slot = request->slots; slot < request->slots + GP_MAX_SLOTS; slot++) {
    if (slot->kind == GP_SLOT_NODE) bytes += slot->node->packed_bytes;
    if (slot->kind == GP_SLOT_NUMBER) bytes += sizeof(uint64_t);
  }
  return bytes;
}

void gp_request_declare(gp_context *context, const gp_request *request) {
  gp_use_node(context, request->over->count, false);
  for (const gp_slot *slot = request->slots; slot < request->slots + GP_MAX_SLOTS; slot++)
    if (slot->kind == GP_SLOT_NODE && slot->node->device)
      gp_use_node(context, slot->node,
                  slot->node->form == &gp_counter_form || strstr(slot->name, "out"));
}

static void pack_reporter(const gp_context *context, uint64_t *to) {
  to[0] = (uintptr_t)context->call->device->log;
  to[1] = (uintptr_t)context->call->name;
}

// A counter that is a slot by itself is written; one inside another node is read.
static uint64_t *pack(gp_context *context, const gp_node *node, bool is_slot, uint64_t *to) {
  uint64_t *const end = to + node->packed_bytes / 8;
  for (int k = 0; k < node->child_count; k++) to = pack(context, node->children[k], false, to);
  if (node->memory) {
    const bool is_read_count = node->form == &gp_counter_form && !is_slot;
    *to++ =
        (uintptr_t)(is_read_count ? gp_count_address(context, gp_address(node)) : gp_address(node));
  }
  for (int k = 0; k < node->word_count; k++) *to++ = node->words[k];
  if (node->form->flags & GP_HAS_REPORTER)
    pack_reporter(context, to);
  else
    while (to < end) *to++ = 0;
  return end;
}

// As `pack` would gp_length_of(view), which would cost every launch two nodes.
static uint64_t *pack_length(gp_context *context, const gp_node *view, uint64_t *to) {
  to[0] = view->count ? (uintptr_t)gp_count_address(context, gp_address(view->count)) : 0;
  to[1] = view->count ? gp_counter_word(view->count) : 0;
  to[2] = (uint64_t)view->length;
  pack_reporter(context, to + 3);
  return to + 5;
}

void gp_request_pack(gp_context *context, const gp_request *request, void *to) {
  uint64_t *word = pack_length(context, request->over, to);
  uint64_t *aligned = word++;
  *aligned = true;
  for (const gp_slot *slot = request->slots; slot < request->slots + GP_MAX_SLOTS; slot++) {
    if (slot->kind == GP_SLOT_NUMBER) *word++ = (uint64_t)slot->number;
    if (slot->kind != GP_SLOT_NODE) continue;
    word = pack(context, slot->node, true, word);
    // A reduction's one result is not written in runs.
    if (slot->node->length > 1) *aligned &= slot->node->aligned;
  }
}
