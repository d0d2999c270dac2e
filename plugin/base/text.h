// Text or bytes that grow. A failed allocation is remembered, so callers check once at the end.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// MinGW's GCC would take "printf" for Microsoft's, and Clang knows no other name.
#ifdef __clang__
#define GP_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#else
#define GP_PRINTF(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#endif

typedef struct gp_text {
  char *data; // ends in a zero, once anything has been added
  size_t length, capacity;
  bool failed;
} gp_text;

// Adds `count` bytes for the caller to fill; NULL if there is no memory.
char *gp_text_extend(gp_text *text, size_t count);
void gp_text_append(gp_text *text, const void *bytes, size_t count);
GP_PRINTF(2) void gp_text_print(gp_text *text, const char *format, ...);
void gp_text_free(gp_text *text);

static inline const char *gp_text_string(const gp_text *text) {
  return text->data ? text->data : "";
}

// Where `part` first stands among some bytes, or NULL.
const char *gp_find_bytes(const char *bytes, size_t count, const char *part, size_t part_count);

// Finds what a word is a slip for, among the names offered.
typedef struct gp_spelling {
  const char *word;
  const char *nearest; // NULL unless one is near
  size_t distance;
  char offered[320]; // the names with commas between, so far as they fit
  char advice[400];
} gp_spelling;

void gp_spelling_offer(gp_spelling *spelling, const char *candidate);
// Asks whether the nearest was meant, or else lists the names, which are `plural`.
const char *gp_spelling_advice(gp_spelling *spelling, const char *plural);
