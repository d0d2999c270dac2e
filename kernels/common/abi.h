// What the host and the kernels both lay out in memory. Read as C and as C++.
#pragma once

enum { GP_MAX_ITEM_BYTES = 1024 };

typedef enum gp_async_error_kind {
  GP_NO_ASYNC_ERROR,
  GP_BAD_INDEX,      // value: a parameter's index; limit: its size
  GP_BAD_POSITION,   // value: the position; limit: the length
  GP_BAD_COUNT,      // value: the count; limit: the bound
  GP_BAD_OFFSET,     // value: the offset; limit: the length
  GP_FALLING_OFFSET, // value: the offset; limit: the one before it
  GP_EMPTY_SEGMENT,  // value: the segment's position
  GP_BAD_EDGE,       // value: the edge's position
  GP_BAD_ORDER,
  GP_BAD_DIVISION,
  GP_ZERO_DIVISOR,
  GP_SHORT_OUT,          // value: the result's length; limit: that of `out`
  GP_NARROW_NEEDED,      // value: the result's length
  GP_BAD_REPEATS,        // value: the count
  GP_BAD_QUANTILE,       // value: its position
  GP_ENDLESS_GRAPH_LOOP, // limit: the most turns
  GP_LUA_ERROR,          // this and all above it: the first of `messages`, the second, and so on
} gp_async_error_kind;

typedef struct gp_async_error {
  const void *site; // this and the next are host addresses, which a kernel only passes on
  const char *messages;
  long long value, limit;
  unsigned kind; // written last
} gp_async_error;

// The paths that a sort can take. The device chooses among some, so it counts those that run.
// clang-format off
#define GP_SORT_PATHS(X)                                                                           \
  X(cpu_radix) X(cpu_merge) X(one_block) X(sample_sort) X(buckets) X(bare_buckets) X(onesweep)     \
  X(enumeration) X(multiway) X(segments)
// clang-format on
#define GP_DECLARE(name) GP_SORTED_BY_##name,
typedef enum gp_sort_path { GP_SORT_PATHS(GP_DECLARE) GP_SORT_PATH_COUNT } gp_sort_path;
#undef GP_DECLARE

// In device memory. The first to set `taken` describes its async error to the host. Its other
// bits mark Lua functions that have run away (lua.hpp).
typedef struct gp_device_log {
  unsigned char zeros[GP_MAX_ITEM_BYTES]; // what a bad index reads
  unsigned char sink[GP_MAX_ITEM_BYTES];  // where a bad index writes
  gp_async_error *first;                  // in host memory
  unsigned taken;
  unsigned sorts[GP_SORT_PATH_COUNT];
} gp_device_log;

// Which items of a buffer parameter the statements of `each` use, as far as their text tells.
typedef enum gp_access {
  GP_ANYWHERE,
  GP_NEARBY,       // p[i], or the likes of p[i + 1], among others
  GP_OWN_AT_TIMES, // only p[i], and only in an `if`
  GP_OWN,          // only p[i]
  GP_OWN_ASSIGNED, // only p[i] = ...
} gp_access;

// An ArrayParameter's constant is its gp_access, and these.
enum { GP_ACCESS_BITS = 7, GP_IS_WRITTEN = 8, GP_MAY_TIDY = 16 };
enum { GP_LARGEST_HELD_ITEM = 128 };

// A find answers with the item too, if it is no larger than this.
enum { GP_LARGEST_FOUND_ITEM = 64 };

// Lua's operators. Those from GP_BIT_AND on take only integers.
typedef enum gp_operation {
  GP_ADD,
  GP_SUBTRACT,
  GP_MULTIPLY,
  GP_DIVIDE,
  GP_FLOOR_DIVIDE,
  GP_MODULO,
  GP_POWER,
  GP_NEGATE,
  GP_BIT_AND,
  GP_BIT_OR,
  GP_BIT_XOR,
  GP_BIT_NOT,
  GP_SHIFT_LEFT,
  GP_SHIFT_RIGHT,
} gp_operation;

// What a stencil finds past the edge of its grid.
typedef enum gp_edge { GP_EDGE_CLAMP, GP_EDGE_WRAP, GP_EDGE_VALUE } gp_edge;

// A set operation is the kinds of items that it keeps.
typedef enum gp_set_operation {
  GP_ONLY_IN_A = 2,
  GP_ONLY_IN_B = 4,
  GP_IN_BOTH = 8,
  GP_UNION = GP_ONLY_IN_A | GP_ONLY_IN_B | GP_IN_BOTH,
  GP_INTERSECTION = GP_IN_BOTH,
  GP_DIFFERENCE = GP_ONLY_IN_A,
  GP_SYMMETRIC_DIFFERENCE = GP_ONLY_IN_A | GP_ONLY_IN_B
} gp_set_operation;

// The items whose mean is a variance's pivot.
enum { GP_VARIANCE_SAMPLES = 1024 };

// An exact sum has 32-bit words for a type's whole range, for the carries of 2^48 items, and for
// flags. A reduction first totals groups of items that lie a stride apart, and a scan totals
// stretches of neighbours.
enum {
  GP_EXACT_F32_WORDS = 12,
  GP_EXACT_F64_WORDS = 69,
  GP_EXACT_GROUP = 128,
  GP_EXACT_STRIDE = 32,
  GP_EXACT_STRETCH = 64
};

// A shortlist's threshold is one of so many samples.
enum { GP_SHORTLIST_SAMPLES = 4096 };

// A reduction answers a host that polls for it in words that each hold one of these, above four
// bytes of the result. No word relies on another, so the device need not wait for a fence.
enum { GP_PENDING, GP_NO_RESULT, GP_HAS_RESULT };

enum { GP_RADIX_BITS = 8, GP_RADIX = 1 << GP_RADIX_BITS, GP_MAX_DIGITS = 64 / GP_RADIX_BITS };
