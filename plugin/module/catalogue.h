// What a compiled module holds. It is kept after the code in the binary, so that neither the disk
// cache nor a bundle needs a compiler to tell.
#pragma once

#include "runtime/device.h"

// A parameter's code is its way of passing, plus GP_WAYS times the place of its type.
typedef enum gp_passing { GP_BY_VALUE, GP_TO_READ, GP_TO_WRITE, GP_WAYS } gp_passing;

// Names and symbols are offsets in the catalogue's words. A name is empty if the source has none
// that Lua could give.
typedef struct gp_entry {
  int32_t name, symbol;
  int32_t first_parameter, parameter_count;
  int32_t least_threads, most_threads; // in whole warps, for its collectives; both 0 if it has none
  gp_resources resources;
} gp_entry;

typedef struct gp_variable {
  int32_t name, symbol;
  int32_t is_used, is_constant; // by any kernel
  int32_t elements, element_bytes;
  int32_t code; // of a pointer to it, as a parameter; negative if the compiler has not told
} gp_variable;

typedef struct gp_catalogue {
  gp_entry *entries;
  gp_variable *variables;
  const int32_t *parameters;
  const char *words;
  int entry_count, variable_count;
} gp_catalogue;

// A catalogue in the making: an array in each text.
typedef struct gp_draft {
  gp_text entries, variables, parameters, words;
} gp_draft;

int32_t gp_add_word(gp_draft *draft, const char *word, size_t length);
// It lasts until the draft next grows. Empty if the draft has run out of memory.
gp_catalogue gp_draft_catalogue(const gp_draft *draft);
// Adds the draft to the end of `code`.
void gp_append_catalogue(gp_text *code, const gp_draft *draft);
void gp_draft_free(gp_draft *draft);
bool gp_draft_failed(const gp_draft *draft);

// The catalogue that `code` ends in.
gp_catalogue gp_read_catalogue(const gp_text *code);
