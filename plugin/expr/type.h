// Item types: the numbers, users' structs, and the pairs that primitives use among themselves.
#pragma once

#include "base/context.h"
#include "base/digest.h"

typedef enum gp_type_kind {
  GP_BOOL,
  GP_SIGNED,
  GP_UNSIGNED,
  GP_FLOAT,
  GP_STRUCT,
  GP_PAIR
} gp_type_kind;

typedef struct gp_type gp_type;

typedef struct gp_field {
  const char *name;
  const gp_type *type;
  int64_t count;  // of an array; 0 for a single value
  int64_t offset; // negative: wherever C would put it
} gp_field;

struct gp_type {
  gp_object object;
  gp_type_kind kind;
  const char *name;
  int64_t size, align;
  gp_digest identity; // equal for structs that are declared alike
  bool has_bools;
  int depth, field_count;
  gp_field *fields;
  const gp_type *component; // of a vector, which is a struct in all else
};

enum { GP_MAX_STRUCT_DEPTH = 32, GP_MAX_FIELDS = 1024, GP_MAX_ALIGN = 256 };

extern const gp_type gp_bool, gp_i8, gp_i16, gp_i32, gp_i64, gp_u8, gp_u16, gp_u32, gp_u64;
extern const gp_type gp_f16, gp_bf16, gp_f32, gp_f64;
extern const gp_type *const gp_number_types[13];

// NULL if there is none such, as of bools or of five components.
const gp_type *gp_vector(const gp_type *component, int count);
// NULL if there is no number or vector type of that name.
const gp_type *gp_type_named(const char *name);
// A `size` or `align` of 0 is C's own.
const gp_type *gp_struct(gp_context *context, const char *name, const gp_field *fields, int count,
                         int64_t size, int64_t align);
const gp_type *gp_pair(gp_context *context, const gp_type *first, const gp_type *second);
// Fails, and gives NULL, if there is no such field.
const gp_field *gp_find_field(gp_context *context, const gp_type *type, const char *name);
// Whether arrays of the two, laid over each other, have the same type of number wherever both have
// one.
bool gp_has_same_numbers(const gp_type *a, const gp_type *b);

static inline bool gp_same_type(const gp_type *a, const gp_type *b) {
  return gp_digest_equal(a->identity, b->identity);
}
static inline bool gp_is_number(const gp_type *type) { return type->kind < GP_STRUCT; }
static inline bool gp_is_integer(const gp_type *type) {
  return type->kind == GP_SIGNED || type->kind == GP_UNSIGNED;
}
// A number's component is itself.
static inline const gp_type *gp_component(const gp_type *type) {
  return type->component ? type->component : type;
}
static inline bool gp_has_arithmetic(const gp_type *type) {
  return gp_is_number(gp_component(type));
}
// `component` if `like` is a number, else the vector of those. That has no f16, so it has f32.
const gp_type *gp_shaped_like(const gp_type *like, const gp_type *component);
// The type in which NumPy 2 combines the two. NULL for u64 with a signed type, for vectors of
// different sizes, and for a struct with anything but itself.
const gp_type *gp_common_type(const gp_type *a, const gp_type *b);
// The same, but it fails, and gives `a`, if there is none.
const gp_type *gp_check_common_type(gp_context *context, const gp_type *a, const gp_type *b);
// That of a struct's fields, or NULL.
const gp_type *gp_common_field_type(const gp_type *type);
// The type that operators see.
static inline const gp_type *gp_arithmetic(const gp_type *type) {
  return type->kind == GP_FLOAT && type->size == 2 ? &gp_f32 : type;
}
// Whether an integer type holds a value. u64 holds all, wrapped.
bool gp_holds(const gp_type *type, int64_t value);
// Of an integer type, and no more than INT64_MAX.
int64_t gp_largest(const gp_type *type);
