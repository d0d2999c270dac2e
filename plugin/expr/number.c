#include "expr/number.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "GPUs are little-endian");

int64_t gp_load_integer(const gp_type *type, const void *item) {
  uint64_t bits = 0;
  memcpy(&bits, item, (size_t)type->size);
  const uint64_t sign = type->kind == GP_SIGNED ? (uint64_t)1 << (8 * type->size - 1) : 0;
  return (int64_t)((bits ^ sign) - sign);
}

void gp_store_integer(const gp_type *type, void *item, int64_t value) {
  memcpy(item, &value, (size_t)type->size);
}

typedef struct half_format {
  int fraction, bias, infinity;
} half_format;

static half_format format_of(const gp_type *type) {
  return type == &gp_f16 ? (half_format){10, 15, 0x7c00} : (half_format){7, 127, 0x7f80};
}

static double from_half(half_format format, int bits) {
  const int size = bits & 0x7fff, exponent = size >> format.fraction;
  const int normal = exponent > 0 ? exponent : 1;
  double value =
      ldexp(size - ((normal - 1) << format.fraction), normal - format.bias - format.fraction);
  if (size >= format.infinity) value = size == format.infinity ? INFINITY : NAN;
  return bits & 0x8000 ? -value : value;
}

static int to_half(half_format format, double value) {
  const int sign = signbit(value) ? 0x8000 : 0;
  if (isnan(value)) return sign | format.infinity | 1 << (format.fraction - 1);
  if (isinf(value)) return sign | format.infinity;
  const int exponent = value == 0 ? 1 : (int)gp_max(ilogb(value) + format.bias, 1);
  const int steps = (int)nearbyint(ldexp(fabs(value), format.bias + format.fraction - exponent));
  return sign | (int)gp_min(((exponent - 1) << format.fraction) + steps, format.infinity);
}

double gp_load_float(const gp_type *type, const void *item) {
  if (type->size == 2) return from_half(format_of(type), (int)gp_load_integer(&gp_u16, item));
  float narrow;
  double wide;
  memcpy(type->size == 4 ? (void *)&narrow : &wide, item, (size_t)type->size);
  return type->size == 4 ? narrow : wide;
}

void gp_store_float(const gp_type *type, void *item, double value) {
  const float narrow = (float)value;
  if (type->size == 2)
    gp_store_integer(&gp_u16, item, to_half(format_of(type), value));
  else
    memcpy(item, type->size == 4 ? (const void *)&narrow : &value, (size_t)type->size);
}

void gp_store_integer_as_float(const gp_type *type, void *item, gp_wide_integer value) {
  // Bits that a double would round away are folded into one, which still breaks a later tie.
  const bool is_wide = value >= (int64_t)1 << 53 || value <= -((int64_t)1 << 53);
  if (type->size < 8 && is_wide && value & 2047) value = (value & ~2047) | 2048;
  gp_store_float(type, item, is_wide ? (double)value : (double)(int64_t)value);
}

gp_double_double gp_split_integer(gp_wide_integer whole) {
  const double nearest = (double)whole;
  return (gp_double_double){nearest, (double)(whole - (gp_wide_integer)nearest)};
}

const gp_type *gp_double_double_type(gp_context *context) {
  return gp_pair(context, &gp_f64, &gp_f64);
}
