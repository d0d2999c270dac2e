// What a primitive asks of an engine. Kernels see the slots as the members of a struct.
#pragma once

#include "core/node.h"

typedef enum gp_engine {
  GP_COPY,
  GP_EACH,
  GP_REDUCE,
  GP_SCAN,
  GP_COMPACT,
  GP_REDUCE_RUNS,
  GP_SEGMENTED_REDUCE,
  GP_HISTOGRAM,
  GP_RADIX_SORT,
  GP_MERGE,
  GP_MERGE_SORT,
} gp_engine;

// Nodes' shapes and constants pick the code; nodes' values and numbers are its arguments.
typedef struct gp_slot {
  enum { GP_SLOT_UNUSED, GP_SLOT_NODE, GP_SLOT_NUMBER, GP_SLOT_CONSTANT } kind;
  const char *name; // static
  const gp_node *node;
  int64_t number;
} gp_slot;

// A NULL node leaves its slot unused.
static inline gp_slot gp_give(const char *name, const gp_node *node) {
  return (gp_slot){node ? GP_SLOT_NODE : GP_SLOT_UNUSED, name, node, 0};
}
static inline gp_slot gp_number(const char *name, int64_t number) {
  return (gp_slot){GP_SLOT_NUMBER, name, NULL, number};
}
static inline gp_slot gp_fixed(const char *name, int64_t constant) {
  return (gp_slot){GP_SLOT_CONSTANT, name, NULL, constant};
}

enum { GP_MAX_SLOTS = 14 };

// Every request's struct begins with the Length of `over`, and whether all its views are aligned.
typedef struct gp_request {
  gp_engine engine;
  const gp_node *over;
  bool answers; // a reduction's result goes to the mailbox's answer, not to `out`
  gp_slot slots[GP_MAX_SLOTS];
} gp_request;

const gp_node *gp_request_node(const gp_request *request, const char *name);
int64_t gp_request_number(const gp_request *request, const char *name);
gp_digest gp_request_shape(const gp_request *request);
int64_t gp_request_bytes(const gp_request *request);
// Declares what the request reads and writes. It writes the slots with "out" in their names, the
// counters that are slots by themselves, and the children that forms mark so.
void gp_request_declare(gp_context *context, const gp_request *request);
void gp_request_pack(gp_context *context, const gp_request *request, void *to);
