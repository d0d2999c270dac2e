// What a primitive asks of an algorithm.
#pragma once

#include "expr/algorithms.h"
#include "expr/node.h"

#define GP_DECLARE(name) GP_ALGORITHM_##name,
typedef enum gp_algorithm { GP_ALGORITHMS(GP_DECLARE) GP_ALGORITHM_COUNT } gp_algorithm;
#undef GP_DECLARE

typedef enum gp_slot_kind {
  GP_SLOT_READ,
  GP_SLOT_WRITE,
  GP_SLOT_NUMBER,
  GP_SLOT_CONSTANT,
  GP_SLOT_HOST
} gp_slot_kind;

#define GP_MEMBER_READ(name) const gp_node *name;
#define GP_MEMBER_WRITE(name) const gp_node *name;
#define GP_MEMBER_NUMBER(name) int64_t name;
#define GP_MEMBER_CONSTANT(name) int64_t name;
#define GP_MEMBER_HOST(name) int64_t name;
#define GP_MEMBER(kind, name) GP_MEMBER_##kind(name)
#define GP_DECLARE(name)                                                                           \
  struct {                                                                                         \
    GP_SLOTS_##name(GP_MEMBER)                                                                     \
  } name;

enum { GP_MAX_SLOTS = 16 };

// A kernel's struct begins with the Length of `over`, and whether all the views are aligned. Nodes'
// shapes and the constants pick the code; nodes' values and the numbers are its argument.
typedef struct gp_request {
  gp_algorithm algorithm;
  const gp_node *over;
  union {
    GP_ALGORITHMS(GP_DECLARE)
    const gp_node *nodes[GP_MAX_SLOTS]; // the same, for code that goes through all slots
    int64_t numbers[GP_MAX_SLOTS];
  };
} gp_request;
#undef GP_DECLARE

// As in GP_REQUEST(copy, x, .in = x, .out = y).
#define GP_REQUEST(name, over_, ...)                                                               \
  (&(gp_request){.algorithm = GP_ALGORITHM_##name, .over = (over_), .name = {__VA_ARGS__}})

typedef struct gp_slot {
  const char *name;
  gp_slot_kind kind;
} gp_slot;

// For each algorithm, a list that ends in a slot with no name.
extern const gp_slot gp_slots[GP_ALGORITHM_COUNT][GP_MAX_SLOTS + 1];

#define GP_FOR_SLOTS(k, request) for (int k = 0; gp_slots[(request)->algorithm][k].name; k++)

static inline gp_slot gp_slot_at(const gp_request *request, int k) {
  return gp_slots[request->algorithm][k];
}
// NULL if the slot is left out, or holds a number.
static inline const gp_node *gp_node_at(const gp_request *request, int k) {
  return gp_slot_at(request, k).kind <= GP_SLOT_WRITE ? request->nodes[k] : NULL;
}

gp_digest gp_request_shape(const gp_request *request);
int64_t gp_request_bytes(const gp_request *request);
// Declares what the request reads and writes, so that streams and graphs order its work.
void gp_request_declare(gp_context *context, const gp_request *request);
void gp_request_pack(gp_context *context, const gp_request *request, void *to);
// The gp_site of a request that has been packed.
const void *gp_packed_site(const void *packed);
