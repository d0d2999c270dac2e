#include "expr/slips/code.h"

#include "expr/names.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MARGIN = 4 };

static const char *end_of_sign(gp_token sign) {
  static const char pairs[] = " <= >= == != && || << ++ -- += -= *= /= %= &= |= ^= :: ";
  return sign.start[1] && gp_is_listed(pairs, sign.start, 2) ? sign.start + 2 : sign.end;
}

static const char *end_of_directive(const char *at) {
  while (*at && (*at != '\n' || at[-1] == '\\')) at++;
  return at;
}

// While a bracket is open, its partner is the one that it lies in.
static void match_brackets(gp_code *code) {
  int open = -1;
  for (int k = 0; k < code->count; k++) {
    gp_word *word = &code->words[k];
    if (strchr("([{", *word->start)) {
      word->partner = open;
      open = k;
    } else if (strchr(")]}", *word->start) && open >= 0) {
      word->partner = open;
      open = code->words[open].partner;
      code->words[word->partner].partner = k;
    }
  }
  while (open >= 0) {
    gp_word *unclosed = &code->words[open];
    open = unclosed->partner;
    unclosed->partner = code->count;
  }
}

gp_code gp_read_code(gp_context *context, const gp_source *source) {
  gp_code code = {.context = context, .source = source};
  gp_word *words = gp_temporary(context, (source->length + (size_t)2 * MARGIN) * sizeof *words);
  if (!words) return code;
  code.words = words + MARGIN;
  for (const char *at = source->text; *at;) {
    const gp_token token = gp_token_at(at);
    at = *at == '#'                    ? end_of_directive(at)
         : token.kind == GP_TOKEN_SIGN ? end_of_sign(token)
                                       : token.end;
    code.has_directives |= *token.start == '#';
    if (token.kind < GP_TOKEN_NAME || *token.start == '#') continue;
    code.words[code.count] =
        (gp_word){token.kind, token.start, (int)(at - token.start), code.count};
    code.count++;
  }
  for (int k = 0; k < MARGIN; k++) {
    code.words[-1 - k] = (gp_word){GP_TOKEN_SIGN, ";", 1, -1 - k};
    code.words[code.count + k] = (gp_word){GP_TOKEN_SIGN, ";", 1, code.count + k};
  }
  match_brackets(&code);
  return code;
}

bool gp_is_named(const gp_word *word, const char *name) {
  return gp_spells(name, word->start, (size_t)word->length);
}

bool gp_word_in(const gp_code *code, int place, const char *list) {
  return gp_is_listed(list, code->words[place].start, (size_t)code->words[place].length);
}

bool gp_same_word(const gp_code *code, int place, int other) {
  const gp_word *a = &code->words[place], *b = &code->words[other];
  return a->length == b->length && memcmp(a->start, b->start, (size_t)a->length) == 0;
}

bool gp_ends_operand(const gp_code *code, int place) {
  const gp_word *word = &code->words[place];
  if (word->kind == GP_TOKEN_NAME) return !gp_is_reserved(word->start, (size_t)word->length);
  if (gp_word_in(code, place, " ) "))
    return !gp_word_in(code, word->partner - 1, " if for while switch constexpr ");
  return word->kind != GP_TOKEN_SIGN || gp_word_in(code, place, " ] ");
}

bool gp_read_integer(const gp_code *code, int place, long *value) {
  const gp_word *number = &code->words[place];
  if (number->kind != GP_TOKEN_NUMBER) return false;
  char *end = NULL;
  *value = strtol(number->start, &end, 0);
  return *value <= INT32_MAX && end + strspn(end, "uUlL") == number->start + number->length;
}

bool gp_constant_index(const gp_code *code, int place, long *index) {
  if (!gp_word_in(code, place, " [ ")) return false;
  *index = 0;
  for (int k = place + 1 + gp_word_in(code, place + 1, " - ");; k += 2) {
    long term = 0;
    if (!gp_read_integer(code, k, &term)) return false;
    *index += gp_word_in(code, k - 1, " - ") ? -term : term;
    if (!gp_word_in(code, k + 1, " + - ")) return k + 1 == code->words[place].partner;
  }
}

bool gp_is_changed(const gp_code *code, int place) {
  return gp_word_in(code, place + 1, " = += -= *= /= %= &= |= ^= ++ -- << ") ||
         gp_starts_with(code->words[place + 1].start, ">>=") ||
         gp_word_in(code, place - 1, " ++ -- & ");
}

int gp_end_of_statement(const gp_code *code, int place) {
  while (!gp_word_in(code, place, " ; ) ] } ")) place = code->words[place].partner + 1;
  return place;
}

bool gp_is_address_taken(const gp_code *code, int place) {
  while (gp_word_in(code, place - 1, " . -> ")) {
    place -= 2;
    while (gp_word_in(code, place, " ] ) ")) place = code->words[place].partner - 1;
  }
  while (gp_word_in(code, place - 1, " ( ")) place--;
  return gp_word_in(code, place - 1, " & ") || gp_word_in(code, place, " & ");
}

void gp_blame_word(const gp_code *code, int place, const char *format, ...) {
  char problem[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(problem, sizeof problem, format, arguments);
  va_end(arguments);
  gp_blame(code->context, code->source, code->words[place].start, problem);
}

bool gp_mentions_any(const gp_source *source, const char *list) {
  for (const char *name = list + 1; *name; name += strcspn(name, " ") + 1)
    if (gp_find_mention(source, name, strcspn(name, " "))) return true;
  return false;
}

bool gp_any_source_mentions(const gp_operator *op, const char *list) {
  for (int k = 0; k < op->source_count; k++)
    if (gp_mentions_any(op->sources[k], list)) return true;
  return false;
}
