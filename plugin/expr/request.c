#include "expr/request.h"

#include "expr/operator.h"
#include "expr/overlap.h"
#include "runtime/device.h"
#include "runtime/site.h"

enum { HEADER_WORDS = 6 }; // a Length, and `aligned`

#define GP_SLOT(kind, name) {#name, GP_SLOT_##kind},
#define GP_ENTRY(name) [GP_ALGORITHM_##name] = {GP_SLOTS_##name(GP_SLOT)},
const gp_slot gp_slots[GP_ALGORITHM_COUNT][GP_MAX_SLOTS + 1] = {GP_ALGORITHMS(GP_ENTRY)};

_Static_assert(sizeof(gp_request) == offsetof(gp_request, nodes) + GP_MAX_SLOTS * sizeof(int64_t) &&
                   sizeof(gp_node *) == sizeof(int64_t),
               "every algorithm's slots must lie over `nodes` and `numbers`");

gp_digest gp_request_shape(const gp_request *request) {
  gp_digest shape = GP_EMPTY_DIGEST;
  uint64_t present = 0; // a bit for each slot that has a node
  GP_FOR_SLOTS(k, request) {
    const gp_node *node = gp_node_at(request, k);
    if (node) shape = gp_mix(shape, node->shape);
    present |= (uint64_t)(node != NULL) << k;
    if (gp_slot_at(request, k).kind == GP_SLOT_CONSTANT)
      shape = gp_mix_words(shape, (uint64_t)request->numbers[k], 0);
  }
  return gp_mix_words(shape, present, request->algorithm);
}

int64_t gp_request_bytes(const gp_request *request) {
  int64_t bytes = HEADER_WORDS * sizeof(uint64_t);
  GP_FOR_SLOTS(k, request) {
    const gp_node *node = gp_node_at(request, k);
    if (node) bytes += node->packed_bytes;
    if (gp_slot_at(request, k).kind == GP_SLOT_NUMBER) bytes += sizeof(uint64_t);
  }
  return bytes;
}

void gp_request_declare(gp_context *context, const gp_request *request) {
  gp_use_node(context, request->over->count, false);
  GP_FOR_SLOTS(k, request) {
    gp_use_node(context, gp_node_at(request, k), gp_slot_at(request, k).kind == GP_SLOT_WRITE);
  }
}

// `parameter` is the one that the reporter lies in, if it has a name.
static void pack_reporter(gp_context *context, const gp_mention *parameter, uint64_t *to) {
  to[0] = (uintptr_t)context->call->device->log;
  to[1] = (uintptr_t)(parameter ? gp_site_of_parameter(context, parameter->name, parameter->length)
                                : gp_site_of_call(context));
}

// A count that is read may come from a snapshot.
static void pack_counter(gp_context *context, const gp_node *counter, bool is_written,
                         uint64_t *to) {
  char *const address = gp_address(counter);
  to[0] = (uintptr_t)(address && !is_written ? gp_count_address(context, address) : address);
  to[1] = counter->word_count ? counter->words[0] : 0;
}

static void pack_parts(gp_context *context, const gp_node *node, const gp_mention *parameter,
                       uint64_t *to);

// Most nodes are leaves that take no more than a store or two.
static inline uint64_t *pack(gp_context *context, const gp_node *node, bool is_written,
                             const gp_mention *parameter, uint64_t *to) {
  if (gp_is_buffer(node))
    *to = (uintptr_t)gp_address(node);
  else if (node->kind == &gp_counter_kind)
    pack_counter(context, node, is_written, to);
  else
    pack_parts(context, node, parameter, to);
  return to + node->packed_bytes / 8;
}

static void pack_parts(gp_context *context, const gp_node *node, const gp_mention *parameter,
                       uint64_t *to) {
  *to = 0; // an empty struct takes a word
  const bool names_children = node->op && !node->op->is_translated;
  for (int k = 0; k < node->child_count; k++)
    to = pack(context, node->children[k], gp_child_use(node, k) == GP_WRITTEN,
              names_children ? node->op->parameters[k].name : parameter, to);
  if (node->kind == &gp_strided_kind) *to++ = (uintptr_t)gp_address(node);
  for (int k = 0; k < node->word_count; k++) *to++ = node->words[k];
  if (node->kind->flags & GP_HAS_REPORTER) pack_reporter(context, parameter, to);
}

// As `pack` would gp_length_of(view), which would cost every launch two nodes.
static uint64_t *pack_length(gp_context *context, const gp_node *view, uint64_t *to) {
  to[0] = view->count ? (uintptr_t)gp_count_address(context, gp_address(view->count)) : 0;
  to[1] = view->count ? gp_counter_word(view->count) : 0;
  to[2] = (uint64_t)view->length;
  pack_reporter(context, NULL, to + 3);
  return to + 5;
}

const void *gp_packed_site(const void *packed) {
  return ((const void *const *)packed)[4]; // as pack_length has it
}

void gp_request_pack(gp_context *context, const gp_request *request, void *to) {
  uint64_t *word = pack_length(context, request->over, to);
  uint64_t *aligned = word++;
  *aligned = true;
  GP_FOR_SLOTS(k, request) {
    const gp_slot_kind kind = gp_slot_at(request, k).kind;
    const gp_node *node = gp_node_at(request, k);
    if (kind == GP_SLOT_NUMBER) *word++ = (uint64_t)request->numbers[k];
    if (!node) continue;
    word = pack(context, node, kind == GP_SLOT_WRITE, NULL, word);
    // A reduction's one result is not written in vectors.
    if (node->length > 1) *aligned &= node->aligned;
  }
}
