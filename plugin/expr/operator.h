// An operator as a script gives it, and the node that it becomes once a primitive gives it a role.
#pragma once

#include "expr/node.h"
#include "expr/source.h"

typedef enum gp_named {
  GP_UNNAMED,
  GP_SUM,
  GP_PRODUCT,
  GP_MIN,
  GP_MAX,
  GP_AND,
  GP_OR,
  GP_XOR,
} gp_named;

typedef struct gp_parameter {
  const gp_mention *name;
  gp_node *value;  // a Value, a buffer, or the means to raise a message
  bool is_written; // known only of a translated operator's
} gp_parameter;

// What a translated function can raise. Each message ends in a zero.
typedef struct gp_messages {
  gp_object object;
  char text[];
} gp_messages;

typedef struct gp_operator gp_operator;
// Gives the source that does what `function` does in one role; NULL once the call has failed.
typedef const gp_operator *gp_translator(gp_context *context, const gp_operator *function,
                                         int signature, const gp_type *operand,
                                         const gp_type *result);

struct gp_operator {
  gp_object object;
  gp_named named;
  gp_translator *translate; // of a Lua function, which has nothing else
  bool is_translated;       // so its source converts its own result, and names no struct
  gp_digest identity;       // of its texts and its parameters' names
  int source_count, parameter_count;
  const gp_source **sources; // its own, then its helpers
  gp_parameter *parameters;  // in the order of their mentions
  const gp_messages *messages;
  int type_count;
  const gp_type **types; // the structs among its helpers
};

// A source operator's node has one of these, and GP_STRICT or not, as its constant.
typedef enum gp_signature {
  GP_BINARY,     // (a, b)
  GP_UNARY,      // (x, i)
  GP_STATEMENTS, // (i), and no result
  GP_COLUMNS,    // (x, i), where source sees only the fields of x
  GP_EMITTING,   // (x, i, emit), and no result
  // These two are for the translator alone. As source, they are GP_STATEMENTS and GP_UNARY.
  GP_CELLS,      // (i, ix, iy, iz), and no result
  GP_STENCIL,    // (at, i)
  GP_STRICT = 8, // refuses results that would convert surprisingly
} gp_signature;

const gp_operator *gp_named_operator(gp_named named);
// NULL if `name` is not the name of one.
const gp_operator *gp_operator_called(const char *name, size_t length);

// Room for the parts, to be added in turn before gp_operator_finish. NULL once the call has failed.
gp_operator *gp_operator_new(gp_context *context, int sources, int parameters);
// A struct takes the room of a source.
void gp_operator_add_type(gp_operator *op, const gp_type *type);
void gp_operator_add_source(gp_context *context, gp_operator *op, const gp_source *source);
void gp_operator_add_parameter(gp_context *context, gp_operator *op, const char *name,
                               size_t length, gp_node *value, bool is_written);
void gp_operator_finish(gp_operator *op);
// As the script knows it.
gp_mention gp_parameter_name(const gp_operator *op, int parameter);
// Adds the parameter `error`, through which translated source raises one of `messages`.
void gp_operator_add_messages(gp_context *context, gp_operator *op, const gp_messages *messages);

// (a, b) of `operand` to `result`. Only here do the named operators serve.
gp_node *gp_combiner(gp_context *context, const gp_operator *op, const gp_type *operand,
                     const gp_type *result, bool strict);
gp_node *gp_comparison(gp_context *context, const gp_operator *op, const gp_type *operand);
gp_node *gp_function(gp_context *context, const gp_operator *op, const gp_type *operand,
                     const gp_type *result, bool strict);
// With no `op`, tests for non-zero.
gp_node *gp_predicate(gp_context *context, const gp_operator *op, const gp_type *operand);
gp_node *gp_statements(gp_context *context, const gp_operator *op);
gp_node *gp_columns_function(gp_context *context, const gp_operator *op, const gp_type *columns,
                             const gp_type *result, bool strict);
// Statements that pass items of type `result` to `emit`.
gp_node *gp_emitting(gp_context *context, const gp_operator *op, const gp_type *operand,
                     const gp_type *result, bool strict);

// A parameter that a primitive supplies, if the source uses that name and has not taken it.
typedef struct gp_offer {
  const char *name;
  gp_node *value;
} gp_offer;

// For GP_CELLS and GP_STENCIL. `offers` ends in one with no name.
gp_node *gp_bind_with(gp_context *context, const gp_operator *op, int signature,
                      const gp_type *operand, const gp_type *result, const gp_offer *offers);
// What a view that is no buffer becomes as a parameter.
gp_node *gp_view_parameter(gp_context *context, gp_node *view);
// Of a child of a source operator's node.
gp_access gp_access_of(const gp_node *parameter);
// Whether it is a map that gives structs only by default, as its source builds none.
bool gp_has_default_struct_type(const gp_node *view);

// The library's own unary operators: from any number type, and from any struct.
gp_node *gp_conversion(gp_context *context, const gp_type *to);
gp_node *gp_member_at(gp_context *context, const gp_type *type, int64_t offset);
