#include "expr/source.h"

#include "expr/access.h"
#include "expr/cost.h"
#include "expr/names.h"
#include "expr/slips/slips.h"
#include "expr/token.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 1024 };

typedef struct lexer {
  gp_context *context;
  gp_source *source;
  const char *at;
  const char **open; // the brackets that are not yet closed
  int depth;
  int return_depth;      // of the return statement under way, or -1
  const char *last;      // the previous token
  const char *less_than; // one that may have opened a template's arguments
  const char *comma;     // one that is stray unless those arguments are closed
  bool comma_in_return, statement_ended;
} lexer;

static const char *start_of_line(const gp_source *source, const char *place) {
  while (place > source->text && place[-1] != '\n') place--;
  return place;
}

static int line_number(const gp_source *source, const char *place) {
  int number = 1;
  for (const char *c = source->text; c < place; c++) number += *c == '\n';
  return number;
}

void gp_blame_with_hint(gp_context *context, const gp_source *source, const char *place,
                        const char *problem, const char *hint) {
  enum { REACH = 60 }; // of the quotation, to each side
  const char *line = start_of_line(source, place);
  const char *from = place - gp_min(place - line, REACH);
  const int shown = (int)gp_min((int64_t)strcspn(from, "\n"), (int64_t)2 * REACH);
  gp_fail(context, GP_COMPILE, "line %d, column %d: %.1000s\n    %.*s\n    %*s^%s%s",
          line_number(source, place), (int)(place - line) + 1, problem, shown, from,
          (int)(place - from), "",
          hint               ? "\nhint: "
          : source->lua_hint ? "\nhint: source is C++, "
                             : "",
          hint               ? hint
          : source->lua_hint ? source->lua_hint
                             : "");
}

void gp_blame(gp_context *context, const gp_source *source, const char *place,
              const char *problem) {
  gp_blame_with_hint(context, source, place, problem, NULL);
}

const char *gp_source_place(const gp_source *source, long line, long column) {
  const char *place = source->text;
  for (; line > 1; line--) {
    if (!(place = strchr(place, '\n'))) return source->end_of_code;
    place++;
  }
  return place + gp_min(gp_max(column - 1, 0), (int64_t)strcspn(place, "\n"));
}

static void refuse(lexer *lex, const char *place, const char *problem) {
  gp_blame(lex->context, lex->source, place, problem);
  lex->at = lex->source->text + lex->source->length;
}

static void hint(const lexer *lex, const char *advice) {
  if (!lex->source->lua_hint) lex->source->lua_hint = advice;
}

// As that of `if (x // 2 > 1)` does.
static bool hides_bracket(const char *comment, const char *end) {
  for (int depth = 0; comment < end; comment++) {
    depth += (*comment == '(' || *comment == '[') - (*comment == ')' || *comment == ']');
    if (depth < 0) return true;
  }
  return false;
}

static void check_line_comment(lexer *lex, const char *start) {
  if (lex->depth > 0 && hides_bracket(start, lex->at)) hint(lex, GP_FLOOR_DIVISION_HINT);
  const char *text = lex->source->text;
  const bool alone = start_of_line(lex->source, start) <= text + strspn(text, " \n") &&
                     !lex->at[strspn(lex->at, " \n")];
  if (alone)
    refuse(lex, start, GP_FLOOR_DIVISION);
  else if (lex->at[-1] == '\\')
    refuse(lex, lex->at - 1, "a '\\' here would make the next line a comment too");
}

static void note_name(lexer *lex, const char *name) {
  const size_t length = (size_t)(lex->at - name);
  if (lex->last && (*lex->last == '.' || gp_starts_with(lex->last, "->"))) return;

  gp_source *source = lex->source;
  source->mentions[source->mention_count++] =
      (gp_mention){.name = name, .length = (uint32_t)length, .is_outermost = lex->depth == 0};
  if (gp_is_listed(" return ", name, length)) {
    source->has_return = true;
    lex->return_depth = lex->depth;
  } else if (gp_is_listed(" then elseif ", name, length)) {
    hint(lex, "not Lua: for 'if c then a else b end' write 'c ? a : b', or 'if (c) { ... }'");
  } else if (gp_is_listed(" local function ", name, length)) {
    hint(lex, "not Lua: declare with a type, as in 'T d = a - b;'");
  } else if (lex->last && *lex->last == '#' && gp_is_listed(" include ", name, length)) {
    refuse(lex, lex->last,
           "source takes no #include; the math functions and integer types are already there");
  } else if (gp_is_listed(" math ", name, length)) {
    hint(lex, "not Lua: write sqrt(x) for math.sqrt(x)");
  }
}

static void settle_comma(lexer *lex) {
  const char **first =
      lex->comma_in_return ? &lex->source->comma_in_return : &lex->source->stray_comma;
  if (!*first) *first = lex->comma;
  lex->comma = lex->less_than = NULL;
}

// Follows the signs that stand outside all brackets, or directly in a return statement.
static void note_top_level(lexer *lex, const char *sign) {
  if (*sign == '<' && !lex->less_than) lex->less_than = sign;
  if (*sign == '>' && lex->less_than && strchr("({:", sign[1 + strspn(sign + 1, " >")]))
    lex->comma = lex->less_than = NULL;
  if (*sign == ',' && !lex->comma) {
    lex->comma = sign;
    lex->comma_in_return = lex->return_depth >= 0;
  }
  if (*sign == ';' || (*sign == ',' && !lex->less_than)) settle_comma(lex);
  if (*sign == ';') {
    lex->return_depth = -1;
    lex->statement_ended = true;
  }
}

static void note_sign(lexer *lex, const char *sign) {
  if (gp_starts_with(sign, "~=")) hint(lex, "not Lua: write '!=' for '~='");
  if (gp_starts_with(sign, "..") && !gp_starts_with(sign, "...")) hint(lex, "which has no '..'");
  if (gp_starts_with(sign, "--") && (sign == lex->source->text || strchr(" \n", sign[-1])))
    hint(lex, "where '--' is no comment: write /* ... */");

  if (strchr("([{", *sign)) {
    if (lex->depth == MAX_NESTING)
      refuse(lex, sign, "brackets nest past the limit of 1,024");
    else
      lex->open[lex->depth++] = sign;
  } else if (strchr(")]}", *sign)) {
    const int opener = *sign == ')' ? '(' : *sign - 2;
    if (lex->depth == 0)
      refuse(lex, sign, "this bracket closes nothing");
    else if (*lex->open[--lex->depth] != opener)
      refuse(lex, sign, "this bracket does not match the last one opened");
  } else if (*sign == '\\' && !sign[1 + strspn(sign + 1, " \n")]) {
    refuse(lex, sign, "source cannot end in '\\'");
  } else if (lex->depth == gp_max(lex->return_depth, 0)) {
    note_top_level(lex, sign);
  }
}

static void note_code(lexer *lex, gp_token token) {
  gp_source *source = lex->source;
  if (lex->statement_ended && *token.start != ';' && !source->second_statement)
    source->second_statement = token.start;
  if (token.kind == GP_TOKEN_NAME) note_name(lex, token.start);
  if (token.kind == GP_TOKEN_SIGN) note_sign(lex, token.start);
  if (token.kind == GP_TOKEN_NUMBER &&
      gp_find_bytes(token.start, (size_t)(token.end - token.start), "..", 2))
    hint(lex, "which has no '..'");
  source->has_code |= *token.start != ';';
  lex->last = token.start;
  source->end_of_code = lex->at;
}

static int compare_mentions(const void *left, const void *right) {
  const gp_mention *a = left, *b = right;
  if (a->length != b->length) return a->length < b->length ? -1 : 1;
  for (uint32_t k = 0; k < a->length; k++) // names are too short for memcmp to pay
    if (a->name[k] != b->name[k]) return (unsigned char)a->name[k] - (unsigned char)b->name[k];
  return 0;
}

static void index_mentions(gp_source *source) {
  qsort(source->mentions, (size_t)source->mention_count, sizeof(gp_mention), compare_mentions);
  int kept = 0;
  for (int k = 0; k < source->mention_count; k++) {
    gp_mention mention = source->mentions[k];
    if (kept > 0 && compare_mentions(&source->mentions[kept - 1], &mention) == 0) {
      source->mentions[kept - 1].is_outermost |= mention.is_outermost;
      continue;
    }
    mention.is_usable = !gp_is_reserved(mention.name, mention.length);
    source->mentions[kept++] = mention;
  }
  source->mention_count = kept;
}

static void scan(lexer *lex) {
  gp_source *source = lex->source;
  while (*lex->at) {
    const gp_token token = gp_token_at(lex->at);
    lex->at = token.end;
    if (token.is_unclosed)
      refuse(lex, token.start,
             token.kind == GP_TOKEN_QUOTED ? "this quote is never closed"
                                           : "this comment is never closed");
    else if (token.kind == GP_TOKEN_LINE_COMMENT)
      check_line_comment(lex, token.start);
    else if (token.kind >= GP_TOKEN_NAME)
      note_code(lex, token);
  }
  settle_comma(lex);
  index_mentions(source);
  if (strstr(source->text, "//")) gp_check_floor_divisions(lex->context, source);
  if (lex->depth == 0) return;
  const char *bracket = lex->open[lex->depth - 1];
  char problem[80];
  snprintf(problem, sizeof problem, "the '%c' of line %d is never closed", *bracket,
           line_number(source, bracket));
  refuse(lex, source->end_of_code, problem);
}

const gp_mention *gp_find_mention(const gp_source *source, const char *name, size_t length) {
  if (length > source->length) return NULL;
  const gp_mention wanted = {.name = name, .length = (uint32_t)length};
  return bsearch(&wanted, source->mentions, (size_t)source->mention_count, sizeof wanted,
                 compare_mentions);
}

static void normalise(gp_source *source, const char *text, size_t length) {
  const size_t mark = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  for (size_t k = mark; k < length; k++) {
    char c = text[k];
    if (c == '\r' && k + 1 < length && text[k + 1] == '\n') continue;
    if (c == '\r') c = '\n';
    if (c == '\t' || c == '\f' || c == '\v') c = ' ';
    source->text[source->length++] = c;
  }
}

static gp_source *copy_source(gp_context *context, const char *text, size_t length,
                              size_t most_mentions) {
  gp_source *source = gp_object_new(
      context, sizeof *source + most_mentions * sizeof(gp_mention) + length + 1, NULL);
  if (!source) return NULL;
  source->mentions = (gp_mention *)(source + 1);
  source->end_of_code = source->text = (char *)(source->mentions + most_mentions);
  normalise(source, text, length);

  if (strlen(source->text) < source->length)
    gp_blame(context, source, strchr(source->text, '\0'),
             "a zero byte; source must be ASCII or UTF-8 text, not UTF-16");
  return source;
}

gp_source *gp_source_unlexed(gp_context *context, const char *text, size_t length) {
  gp_source *source = copy_source(context, text, length, 0);
  if (gp_failed(context)) return NULL;
  source->end_of_code = source->text + source->length;
  return source;
}

gp_source *gp_source_new(gp_context *context, const char *text, size_t length) {
  if (length > GP_MAX_SOURCE_BYTES)
    gp_fail(context, GP_ARGUMENT,
            "the source has %zu bytes; the limit on operator source is 256 KiB", length);
  gp_source *source = copy_source(context, text, length, length / 2 + 1);
  const char **open = gp_temporary(context, MAX_NESTING * sizeof *open);
  if (!source || !open) return NULL;
  scan(&(lexer){
      .context = context, .source = source, .at = source->text, .open = open, .return_depth = -1});
  gp_find_accesses(context, source);
  gp_find_costs(context, source);
  source->identity = gp_digest_of(source->text, source->length);
  return gp_failed(context) ? NULL : source;
}
