// Source as a list of tokens, for checks that look around them.
#pragma once

#include "expr/operator.h"
#include "expr/token.h"

typedef struct gp_word {
  gp_token_kind kind;
  const char *start;
  int length;  // a sign such as "<=" or "&&" is one word, but ">>" is two
  int partner; // of a bracket; otherwise the word's own place
} gp_word;

typedef struct gp_code {
  gp_context *context;
  const gp_source *source;
  // Without comments and the preprocessor's lines. A few ';' stand before the first and after the
  // last.
  gp_word *words;
  int count;
  bool has_directives;
  const gp_node *node; // whose own source it is; NULL for a helper, or until that is known
} gp_code;

// It lasts as long as the call, and is empty once that has failed.
gp_code gp_read_code(gp_context *context, const gp_source *source);

bool gp_is_named(const gp_word *word, const char *name);
// Whether the word at a place is in a list whose words each have a space on both sides.
bool gp_word_in(const gp_code *code, int place, const char *list);
bool gp_same_word(const gp_code *code, int place, int other);
// Whether an operand can end with that word.
bool gp_ends_operand(const gp_code *code, int place);
// Whether the word is an integer of at most 31 bits, which is then given.
bool gp_read_integer(const gp_code *code, int place, long *value);
// Whether the brackets that open there hold just a sum of those, which is then given.
bool gp_constant_index(const gp_code *code, int place, long *index);
// Whether the variable that is named there may get a new value, by the signs next to it.
bool gp_is_changed(const gp_code *code, int place);
// The place of the next ';', or of the bracket that closes around `place`.
int gp_end_of_statement(const gp_code *code, int place);
// Whether '&' takes the address of what ends with the name there, as in &x.pos.
bool gp_is_address_taken(const gp_code *code, int place);
GP_PRINTF(3) void gp_blame_word(const gp_code *code, int place, const char *format, ...);

bool gp_mentions_any(const gp_source *source, const char *list);
bool gp_any_source_mentions(const gp_operator *op, const char *list);
