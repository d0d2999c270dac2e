// Views, operators and their parts are all nodes of one kind of immutable tree. A node stands for
// a struct in kernels/: its shape picks the code, and its values are packed as that struct.
#pragma once

#include "expr/type.h"
#include "runtime/memory.h"

typedef struct gp_node gp_node;

typedef enum gp_node_flag {
  GP_READABLE = 1,      // the struct has `get`
  GP_WRITABLE = 2,      // the struct has `set`
  GP_HAS_CONSTANT = 4,  // the node's `constant` is the struct's last template argument
  GP_HAS_REPORTER = 8,  // the struct ends with a Reporter, for async errors
  GP_UNTYPED = 16,      // the struct is not a template
  GP_PART = 32,         // the node is a part of a view, and not a view by itself
  GP_SELDOM_READ = 64,  // algorithms reach it outside their unrolled loops
  GP_MOVES_ITEMS = 128, // its items are those of its first child, unchanged but for their order
  GP_READS_NEIGHBOURS = 256, // of its first child, it reads the same item and the one before
  GP_SCATTERS = 512,         // its second child holds positions, which a warp best takes in order
  GP_READS_AROUND = 1024,    // it reads near each item, so a warp best takes those in order
} gp_node_flag;

// How a node uses one of its children.
typedef enum gp_child_role {
  GP_NO_CHILD,
  GP_SAME_ITEM, // read or written as the node is, at the same item
  GP_ANY_ITEM,  // read or written as the node is, at any item
  GP_READ_ONLY, // at any item
  GP_WRITTEN,   // at any item
} gp_child_role;

enum { GP_MAX_LISTED_CHILDREN = 5 };

// Describes the struct `name<type, children..., constant>`, which is in kernels/common/HEADER.hpp.
typedef struct gp_node_kind {
  const char *name, *header;
  // The role of each child. Children past the end of this list have its last role.
  gp_child_role children[GP_MAX_LISTED_CHILDREN + 1];
  int words; // of 8 bytes, that follow the children and any pointer
  unsigned flags;
} gp_node_kind;

// In items. A view is aligned if its buffers start on 16 bytes, and its slices on this many items.
enum { GP_LONGEST_VECTOR = 16 };
enum { GP_MAX_VIEW_DEPTH = 256, GP_MAX_VIEW_NODES = 4096, GP_MAX_PARAMETERS = 256 };

struct gp_node {
  gp_object object;
  const gp_node_kind *kind;
  const gp_type *type; // of its items, or its result
  int64_t constant;
  gp_digest shape;

  int64_t length; // the bound, if there is a count
  gp_node *count; // a one-item buffer
  // Of a count that follows from others, such as concat's: a length that works it out. Each call
  // that is given such a view stores that in the buffer anew.
  gp_node *formula;
  gp_memory *memory;
  int64_t offset; // in bytes
  const struct gp_operator *op;
  const gp_type *operand;
  gp_node *own_length; // what gp_length_of has made for a buffer, which many calls ask for

  gp_device *device; // NULL if no buffer is beneath it
  int64_t packed_bytes;
  int depth, views, parameters;
  bool has_counts; // here or beneath
  bool readable, writable, aligned;
  bool may_turn_whole; // an f64 parameter that would be an i64, were its value whole
  bool has_formulas;   // in its count, or in those of the views beneath it

  int child_count, word_count;
  gp_node **children;
  uint64_t *words;
};

// What a node is made from. Length and count default to those of the children that are used at
// the same item, which must agree.
typedef struct gp_parts {
  const gp_type *type;
  gp_node *children[GP_MAX_LISTED_CHILDREN];
  uint64_t words[5];
  int64_t constant, length;
  gp_node *count;
  gp_memory *memory;
  int64_t offset;
  const struct gp_operator *op;
  const gp_type *operand;
  gp_node *const *many; // in place of `children`
  int child_count;
  const void *value; // an item, in place of `words`
} gp_parts;

extern const gp_node_kind gp_buffer_kind, gp_strided_kind, gp_value_kind, gp_slice_kind,
    gp_counter_kind, gp_length_kind;

// Never NULL: once the call has failed, all of these give an empty placeholder.
gp_node *gp_node_new(gp_context *context, const gp_node_kind *kind, const gp_parts *parts);
#define GP_NODE(context, kind, ...) gp_node_new(context, kind, &(gp_parts){__VA_ARGS__})
gp_node *gp_placeholder(void);
// The parts that would make `node` again.
gp_parts gp_parts_of(const gp_node *node);

// A kernel's Length for a view, and its Counter for a one-item buffer or NULL.
gp_node *gp_length_of(gp_context *context, const gp_node *view);
gp_node *gp_counter(gp_context *context, gp_node *buffer);

// The count that two views of the same items share. Fails if their lengths differ.
gp_node *gp_shared_count(gp_context *context, const gp_node *a, const gp_node *b);
// Fails if any memory beneath `node` has been freed.
void gp_check_alive(gp_context *context, const gp_node *node);
// gp_use_memory, for all the memory beneath a view or operator, and its count. Takes NULL.
void gp_use_node(gp_context *context, const gp_node *node, bool writes);

static inline gp_child_role gp_child_use(const gp_node *node, int child) {
  const gp_child_role *use = node->kind->children;
  while (child-- > 0 && use[1]) use++;
  return *use;
}
// Whether a vector of the node's items takes a vector of the child's.
static inline bool gp_is_in_step(const gp_node *node, int child) {
  return gp_child_use(node, child) == GP_SAME_ITEM ||
         node->kind->flags & (child == 0   ? GP_READS_NEIGHBOURS
                              : child == 1 ? GP_SCATTERS
                                           : 0);
}
static inline bool gp_is_buffer(const gp_node *node) { return node->kind == &gp_buffer_kind; }
static inline char *gp_address(const gp_node *leaf) {
  return leaf->memory && leaf->memory->data ? leaf->memory->data + leaf->offset : NULL;
}
static inline int64_t gp_stride(const gp_node *leaf) {
  return leaf->kind == &gp_strided_kind ? (int64_t)leaf->words[0] : leaf->type->size;
}
// A Counter's `bytes`, which are negative for a signed type.
static inline uint64_t gp_counter_word(const gp_node *count) {
  return (uint64_t)(count->type->kind == GP_SIGNED ? -count->type->size : count->type->size);
}
static inline int64_t gp_bytes(const gp_node *view) { return view->length * view->type->size; }
