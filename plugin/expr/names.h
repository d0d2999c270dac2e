// Which names may go into generated source. None of it depends on the locale.
#pragma once

#include "base/context.h"

#include <string.h>

static inline bool gp_is_digit(char c) { return '0' <= c && c <= '9'; }
static inline bool gp_is_name_letter(char c) {
  return ('a' <= (c | 32) && (c | 32) <= 'z') || c == '_' || gp_is_digit(c);
}

// Whether `word`, of `length` bytes, is `name`.
static inline bool gp_spells(const char *name, const char *word, size_t length) {
  return *name == *word && strlen(name) == length && memcmp(name, word, length) == 0;
}
// Whether `word`, of `length` bytes, is in a list whose words each have a space on both sides.
bool gp_is_listed(const char *list, const char *word, size_t length);
// Whether C++ or the library has taken an identifier.
bool gp_is_reserved(const char *name, size_t length);
// Fails unless `name` is an identifier that is free. `what` says what it would name.
void gp_check_name(gp_context *context, const char *what, const char *name, size_t length);
