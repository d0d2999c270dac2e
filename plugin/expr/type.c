#include "expr/type.h"

#include "common/abi.h"
#include "expr/names.h"

#include <string.h>

#define NUMBER(name_, kind_, bytes, serial)                                                        \
  const gp_type gp_##name_ = {.kind = (kind_),                                                     \
                              .name = #name_,                                                      \
                              .size = (bytes),                                                     \
                              .align = (bytes),                                                    \
                              .identity = {(serial), 0}}
const gp_type gp_bool = {
    .kind = GP_BOOL, .name = "bool", .size = 1, .align = 1, .identity = {1, 0}, .has_bools = true};
NUMBER(i8, GP_SIGNED, 1, 2);
NUMBER(i16, GP_SIGNED, 2, 3);
NUMBER(i32, GP_SIGNED, 4, 4);
NUMBER(i64, GP_SIGNED, 8, 5);
NUMBER(u8, GP_UNSIGNED, 1, 6);
NUMBER(u16, GP_UNSIGNED, 2, 7);
NUMBER(u32, GP_UNSIGNED, 4, 8);
NUMBER(u64, GP_UNSIGNED, 8, 9);
NUMBER(f16, GP_FLOAT, 2, 10);
NUMBER(bf16, GP_FLOAT, 2, 11);
NUMBER(f32, GP_FLOAT, 4, 12);
NUMBER(f64, GP_FLOAT, 8, 13);

const gp_type *const gp_number_types[13] = {&gp_bool, &gp_i8,  &gp_i16, &gp_i32, &gp_i64,
                                            &gp_u8,   &gp_u16, &gp_u32, &gp_u64, &gp_f16,
                                            &gp_bf16, &gp_f32, &gp_f64};

#define FIELD(T, bytes, name_, k)                                                                  \
  { .name = (name_), .type = &gp_##T, .offset = (int64_t)(k) * (bytes) }
#define VECTOR(T, bytes, serial, n)                                                                \
  {                                                                                                \
    .kind = GP_STRUCT, .name = #T "x" #n, .size = (int64_t)(n) * (bytes), .align = (bytes),        \
    .identity = {(serial), (n)}, .depth = 1, .field_count = (n), .component = &gp_##T,             \
    .fields = (gp_field[]) {                                                                       \
      FIELD(T, bytes, "x", 0), FIELD(T, bytes, "y", 1), FIELD(T, bytes, "z", 2),                   \
          FIELD(T, bytes, "w", 3)                                                                  \
    }                                                                                              \
  }
#define VECTORS(...) VECTOR(__VA_ARGS__, 2), VECTOR(__VA_ARGS__, 3), VECTOR(__VA_ARGS__, 4)
static const gp_type vectors[] = {VECTORS(i8, 1, 2),  VECTORS(i16, 2, 3), VECTORS(i32, 4, 4),
                                  VECTORS(i64, 8, 5), VECTORS(u8, 1, 6),  VECTORS(u16, 2, 7),
                                  VECTORS(u32, 4, 8), VECTORS(u64, 8, 9), VECTORS(f32, 4, 12),
                                  VECTORS(f64, 8, 13)};

const gp_type *gp_vector(const gp_type *component, int count) {
  for (int k = 0; k < GP_COUNT_OF(vectors); k++)
    if (vectors[k].component == component && vectors[k].field_count == count) return &vectors[k];
  return NULL;
}

static const gp_type *number_named(const char *name) {
  for (int k = 0; k < GP_COUNT_OF(gp_number_types); k++)
    if (*gp_number_types[k]->name == *name && strcmp(gp_number_types[k]->name, name) == 0)
      return gp_number_types[k];
  return NULL;
}

const gp_type *gp_type_named(const char *name) {
  const gp_type *found = number_named(name);
  for (int k = 0; k < GP_COUNT_OF(vectors) && !found; k++)
    if (strcmp(vectors[k].name, name) == 0) found = &vectors[k];
  return found;
}

const gp_type *gp_shaped_like(const gp_type *like, const gp_type *component) {
  return like->component ? gp_vector(gp_arithmetic(component), like->field_count) : component;
}

static const gp_type *common_number(const gp_type *a, const gp_type *b) {
  if (a->kind > b->kind || (a->kind == b->kind && a->size > b->size)) return common_number(b, a);
  if (a == b || a->kind == GP_BOOL) return b;
  if (a->kind == b->kind) return a->size == b->size ? &gp_f32 : b; // f16 with bf16
  // It takes twice the bytes to hold an integer in a float, or an unsigned one in a signed.
  if (b->kind == GP_FLOAT) return b->size > a->size ? b : a->size == 2 ? &gp_f32 : &gp_f64;
  if (a->size > b->size) return a;
  return b == &gp_u8 ? &gp_i16 : b == &gp_u16 ? &gp_i32 : b == &gp_u32 ? &gp_i64 : NULL;
}

const gp_type *gp_common_type(const gp_type *a, const gp_type *b) {
  if (gp_same_type(a, b)) return a;
  if (!gp_has_arithmetic(a) || !gp_has_arithmetic(b) ||
      (a->component && b->component && a->field_count != b->field_count))
    return NULL;
  const gp_type *number = common_number(gp_component(a), gp_component(b));
  return number ? gp_shaped_like(a->component ? a : b, number) : NULL;
}

const gp_type *gp_check_common_type(gp_context *context, const gp_type *a, const gp_type *b) {
  const gp_type *common = gp_common_type(a, b);
  if (!common)
    gp_fail(context, GP_ARGUMENT, "no type holds both %s and %s; convert one with map or copy",
            a->name, b->name);
  return common ? common : a;
}

// Floats go first, as u64 and a signed type do have a common type with one of those.
const gp_type *gp_common_field_type(const gp_type *type) {
  const gp_type *common = type->fields[0].type;
  for (int k = 0; k < type->field_count; k++)
    if (gp_component(type->fields[k].type)->kind == GP_FLOAT) common = type->fields[k].type;
  for (int k = 0; k < type->field_count && common; k++)
    common = gp_common_type(common, type->fields[k].type);
  return common;
}

bool gp_holds(const gp_type *type, int64_t value) {
  if (type->size == 8) return true;
  const int64_t range = (int64_t)1 << (8 * type->size);
  const int64_t lowest = type->kind == GP_SIGNED ? -range / 2 : 0;
  return lowest <= value && value < lowest + range;
}

int64_t gp_largest(const gp_type *type) {
  return type->size == 8 ? INT64_MAX
                         : ((int64_t)1 << (8 * type->size - (type->kind == GP_SIGNED))) - 1;
}

static void destroy_composite(gp_context *context, gp_object *object) {
  const gp_type *type = (gp_type *)object;
  for (int k = 0; k < type->field_count; k++) gp_release(context, type->fields[k].type);
}

static const char *keep_name(char **room, const char *name, gp_digest *identity) {
  const size_t bytes = strlen(name) + 1;
  *identity = gp_mix_bytes(*identity, name, bytes - 1);
  *room += bytes;
  return memcpy(*room - bytes, name, bytes);
}

static void check_offset(gp_context *context, const gp_field *field, int64_t end_of_last) {
  if (field->offset < end_of_last)
    gp_fail(context, GP_ARGUMENT,
            "field '%s' at offset %lld starts before the last one ends, at %lld; list fields in "
            "memory order",
            field->name, (long long)field->offset, (long long)end_of_last);
  if (field->offset % field->type->align)
    gp_fail(context, GP_ARGUMENT, "field '%s' at offset %lld is not aligned to %lld bytes",
            field->name, (long long)field->offset, (long long)field->type->align);
}

static const gp_type *compose(gp_context *context, gp_type shape, const gp_field *fields) {
  size_t bytes = sizeof shape + (size_t)shape.field_count * sizeof *fields + strlen(shape.name) + 1;
  for (int k = 0; k < shape.field_count; k++) bytes += strlen(fields[k].name) + 1;
  gp_type *type = gp_object_new(context, bytes, destroy_composite);
  if (!type) return &gp_i64;

  gp_digest identity = GP_EMPTY_DIGEST;
  type->kind = shape.kind;
  type->fields = (gp_field *)(type + 1);
  char *names = (char *)(type->fields + shape.field_count);
  type->name = keep_name(&names, shape.name, &identity);
  type->align = 1;
  for (; type->field_count < shape.field_count; type->field_count++) {
    gp_field *field = &type->fields[type->field_count];
    *field = fields[type->field_count];
    field->name = keep_name(&names, field->name, &identity);
    gp_retain(field->type);
    if (field->offset < 0) field->offset = gp_round_up(type->size, field->type->align);
    check_offset(context, field, type->size);
    type->size = field->offset + gp_max(field->count, 1) * field->type->size;
    type->align = gp_max(type->align, field->type->align);
    type->depth = (int)gp_max(type->depth, field->type->depth + 1);
    type->has_bools |= field->type->has_bools;
    identity = gp_mix(identity, field->type->identity);
    identity = gp_mix_words(identity, (uint64_t)field->offset, (uint64_t)field->count);
  }

  if (shape.align &&
      (shape.align < type->align || shape.align > GP_MAX_ALIGN || shape.align & (shape.align - 1)))
    gp_fail(context, GP_ARGUMENT, "align must be a power of two from %lld to %d, not %lld",
            (long long)type->align, GP_MAX_ALIGN, (long long)shape.align);
  type->align = gp_max(type->align, shape.align);
  type->size = gp_round_up(type->size, type->align);
  if (shape.size && (shape.size < type->size || shape.size % type->align))
    gp_fail(context, GP_ARGUMENT, "size must be at least %lld and a multiple of %lld, not %lld",
            (long long)type->size, (long long)type->align, (long long)shape.size);
  type->size = gp_max(type->size, shape.size);
  type->identity =
      gp_mix_words(identity, (uint64_t)type->size, (uint64_t)(type->align << 4 | type->kind));
  return type;
}

static void check_names(gp_context *context, const char *name, const gp_field *fields, int count) {
  gp_check_name(context, "struct", name, strlen(name));
  if (number_named(name) || strcmp(name, "T") == 0) // but a script's own f32x3 hides ours
    gp_fail(context, GP_ARGUMENT, "the struct name '%s' already names a type", name);
  for (int k = 0; k < count; k++) {
    gp_check_name(context, "field", fields[k].name, strlen(fields[k].name));
    for (int earlier = 0; earlier < k; earlier++)
      if (strcmp(fields[earlier].name, fields[k].name) == 0)
        gp_fail(context, GP_ARGUMENT, "the field name '%s' is used twice", fields[k].name);
  }
}

const gp_type *gp_struct(gp_context *context, const char *name, const gp_field *fields, int count,
                         int64_t size, int64_t align) {
  if (count == 0) gp_fail(context, GP_ARGUMENT, "a struct needs at least one field");
  check_names(context, name, fields, count);
  const gp_type *type = compose(
      context,
      (gp_type){
          .kind = GP_STRUCT, .name = name, .size = size, .align = align, .field_count = count},
      fields);
  if (type->depth > GP_MAX_STRUCT_DEPTH)
    gp_fail(context, GP_ARGUMENT, "structs nest %d deep; the limit on struct depth is %d",
            type->depth, GP_MAX_STRUCT_DEPTH);
  if (type->size > GP_MAX_ITEM_BYTES)
    gp_fail(context, GP_ARGUMENT, "%s takes %lld bytes; the limit on item size is 1,024 bytes",
            name, (long long)type->size);
  return gp_failed(context) ? &gp_i64 : type;
}

const gp_type *gp_pair(gp_context *context, const gp_type *first, const gp_type *second) {
  const gp_field fields[] = {{"first", first, 0, -1}, {"second", second, 0, -1}};
  return compose(context, (gp_type){.kind = GP_PAIR, .name = "pair", .field_count = 2}, fields);
}

const gp_field *gp_find_field(gp_context *context, const gp_type *type, const char *name) {
  for (int k = 0; k < type->field_count; k++)
    if (strcmp(type->fields[k].name, name) == 0) return &type->fields[k];
  gp_spelling spelling = {.word = name};
  for (int k = 0; k < type->field_count; k++) gp_spelling_offer(&spelling, type->fields[k].name);
  if (type->field_count)
    gp_fail(context, GP_ARGUMENT, "%s has no field '%.80s'; %s", type->name, name,
            gp_spelling_advice(&spelling, "fields"));
  else
    gp_fail(context, GP_ARGUMENT, "%s is no struct, so it has no field '%.80s'", type->name, name);
  return NULL;
}

// The type of the number that has this byte of an array; NULL in padding.
static const gp_type *number_at(const gp_type *type, int64_t offset) {
  if (gp_is_number(type)) return type;
  offset %= type->size;
  for (const gp_field *field = type->fields; field < type->fields + type->field_count; field++)
    if (field->offset <= offset &&
        offset < field->offset + gp_max(field->count, 1) * field->type->size)
      return number_at(field->type, offset - field->offset);
  return NULL;
}

// Numbers are aligned to their size, so two of one type that share a byte are the same number.
bool gp_has_same_numbers(const gp_type *a, const gp_type *b) {
  int64_t offset = 0;
  do {
    const gp_type *in_a = number_at(a, offset), *in_b = number_at(b, offset);
    if (in_a && in_b && in_a != in_b) return false;
    offset++;
  } while (offset % a->size || offset % b->size);
  return true;
}
