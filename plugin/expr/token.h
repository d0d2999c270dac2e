// The tokens of C++, as far as the library needs to tell them apart.
#pragma once

#include <stdbool.h>
#include <string.h>

typedef enum gp_token_kind {
  GP_TOKEN_BLANK, // a space or a line's end
  GP_TOKEN_LINE_COMMENT,
  GP_TOKEN_BLOCK_COMMENT,
  GP_TOKEN_NAME, // this and those after it are code
  GP_TOKEN_NUMBER,
  GP_TOKEN_QUOTED,
  GP_TOKEN_SIGN, // one character, but for "->" and "..."
} gp_token_kind;

typedef struct gp_token {
  gp_token_kind kind;
  const char *start, *end;
  bool is_unclosed; // a comment or a quote
} gp_token;

// `at` is not the end of its text, whose only blanks are spaces and Unix line ends.
gp_token gp_token_at(const char *at);

static inline bool gp_starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}
