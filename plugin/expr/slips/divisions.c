// Tells `y // 2` from a comment. It follows an operand, reads as arithmetic, and either hides the
// statement's ';' or says nothing that a remark on its line could.
#include "expr/grid.h"
#include "expr/names.h"
#include "expr/slips/checks.h"
#include "expr/slips/slips.h"

// What the text of a comment holds, up to its first ';'.
typedef struct reading {
  bool is_expression;
  bool is_arithmetic;
  bool has_strange_name; // which the code never mentions
  bool has_statement_end;
  int names;
  gp_token first; // operand
} reading;

static bool is_numeral(gp_token token) {
  const size_t length = (size_t)(token.end - token.start);
  const char *letters =
      gp_starts_with(token.start, "0x") ? "0123456789abcdefABCDEFxuUlL" : "0123456789.eEfFuUlL";
  return strspn(token.start, letters) >= length && !gp_find_bytes(token.start, length, "..", 2);
}

static bool is_known_name(const gp_source *source, gp_token token) {
  const size_t length = (size_t)(token.end - token.start);
  return token.start[-1] == '.' || gp_is_listed(" a b x i ", token.start, length) ||
         gp_find_mention(source, token.start, length);
}

// Whether the rest of a line is nothing, a comment of either language, or more statements.
static bool is_code_after_statement(const char *at) {
  at += strspn(at, " ");
  size_t length = strcspn(at, "\n");
  while (length && at[length - 1] == ' ') length--;
  return !length || strchr(";}", at[length - 1]) || strchr("/}", *at) || gp_starts_with(at, "--");
}

// `at` is just past the slashes.
static reading read_comment(const gp_source *source, const char *at) {
  const reading prose = {0};
  reading read = {.is_arithmetic = true};
  bool wants_operand = true;
  int depth = 0;
  while (*at && *at != '\n' && *at != ';' && !(read.first.start && gp_starts_with(at, "-- "))) {
    const gp_token token = gp_token_at(at);
    const char sign = *at;
    at = token.kind == GP_TOKEN_LINE_COMMENT ? at + 2 : token.end;
    if (token.kind == GP_TOKEN_BLANK || token.kind == GP_TOKEN_BLOCK_COMMENT) continue;
    if (token.kind == GP_TOKEN_NAME || token.kind == GP_TOKEN_NUMBER) {
      if (!wants_operand || (token.kind == GP_TOKEN_NUMBER && !is_numeral(token))) return prose;
      if (!read.first.start) read.first = token;
      read.names += token.kind == GP_TOKEN_NAME;
      read.has_strange_name |= token.kind == GP_TOKEN_NAME && !is_known_name(source, token);
      wants_operand = false;
    } else if (sign == '(' || sign == '[') {
      read.is_arithmetic &= wants_operand;
      depth++;
      wants_operand = true;
    } else if (wants_operand) {
      if (sign != '-' || *at == ' ') return prose;
    } else if (strchr(")]}", sign)) {
      read.is_arithmetic &= depth-- > 0;
    } else {
      if (!strchr("+-*/%.^<>=!&|?:,", sign)) return prose;
      // Remarks have 10-20 and 100 = 1.
      read.is_arithmetic &= strchr("+*/%<>", sign) || *at == (sign == '-' ? ' ' : '=');
      if (strchr("<>=!&|", sign) && (*at == '=' || *at == sign)) at++;
      wants_operand = true;
    }
  }
  read.has_statement_end = *at == ';';
  read.is_expression = !wants_operand && (*at != ';' || is_code_after_statement(at + 1));
  return read;
}

// The comment that follows a word on its line, or NULL.
static const char *comment_after(const gp_word *word) {
  const char *at = word->start + word->length;
  at += strspn(at, " ");
  return gp_starts_with(at, "//") ? at : NULL;
}

static bool is_column_or_coordinate(const gp_node *node, const gp_word *word) {
  const bool has_columns = (node->constant & ~GP_STRICT) == GP_COLUMNS;
  for (int k = 0; has_columns && k < node->operand->field_count; k++)
    if (gp_is_named(word, node->operand->fields[k].name)) return true;
  for (int k = 0; k < node->child_count; k++)
    if (gp_is_coordinate(node->children[k]) && word->length == 2 &&
        memcmp(word->start, node->op->parameters[k].name->name, 2) == 0)
      return true;
  return false;
}

// Whether the name there is an operand's, or that of a local which is computed from other names.
static bool varies(const gp_code *code, int place) {
  if (gp_word_in(code, place, " a b x i ")) return true;
  if (code->node && is_column_or_coordinate(code->node, &code->words[place])) return true;
  for (int k = 0; k < code->count; k++) {
    if (!gp_same_word(code, k, place) || !gp_word_in(code, k + 1, " = += -= *= ")) continue;
    for (k += 2; !gp_word_in(code, k, " ; "); k++)
      if (code->words[k].kind == GP_TOKEN_NAME) return true;
  }
  return false;
}

static bool is_constant(const gp_code *code, int place) {
  const gp_token_kind kind = code->words[place].kind;
  if (kind != GP_TOKEN_NAME) return kind != GP_TOKEN_SIGN;
  return !gp_word_in(code, place, " return ") && !gp_word_in(code, place - 1, " . -> ") &&
         !gp_word_in(code, place + 1, " ( [ ") && !varies(code, place);
}

// Whether a term or a statement starts with that word.
static bool starts_line_anew(const gp_code *code, int place) {
  if (gp_word_in(code, place - 1, " ; { } ")) return true;
  const char *gap = code->words[place - 1].start;
  return memchr(gap, '\n', (size_t)(code->words[place].start - gap)) &&
         !gp_word_in(code, place - 1, " * / % ") && !gp_word_in(code, place, " * / % ");
}

// Whether the line that ends at `last` has a constant or a parameter, whose value a remark may
// state, as in `x * 60 * 60 // 3600`. The digits of `(3 * x + 1) // 2` are too plain for that.
static bool has_constant(const gp_code *code, int last) {
  enum { LONGEST = 64 }; // each name costs a pass
  for (int k = last, factors = 0; k > last - LONGEST; k--) {
    const bool is_digit = code->words[k].kind == GP_TOKEN_NUMBER && code->words[k].length == 1;
    if (is_digit && (gp_word_in(code, k - 1, " * ") || gp_word_in(code, k + 1, " * "))) {
      if (++factors > 1) return true;
    } else if (!(is_digit && k < last && gp_word_in(code, k - 1, " + - [ ")) &&
               is_constant(code, k)) {
      return true;
    }
    if (starts_line_anew(code, k)) return false;
  }
  return true;
}

// Whether the token names a local that the code sets and never uses.
static bool is_unused_local(const gp_code *code, gp_token name) {
  const size_t length = (size_t)(name.end - name.start);
  int count = 0;
  for (int k = 0; k < code->count; k++) {
    if ((size_t)code->words[k].length != length ||
        memcmp(code->words[k].start, name.start, length) != 0)
      continue;
    if (code->words[k - 1].kind != GP_TOKEN_NAME || !gp_word_in(code, k + 1, " = ")) return false;
    count++;
  }
  return count == 1;
}

// Of a comment that has no ';', and follows the word at `place`. Nobody divides by 0 or 1, but
// lines are numbered with them.
static bool is_bare_divisor(const gp_code *code, int place, reading read) {
  const gp_token first = read.first;
  if (first.kind == GP_TOKEN_NAME) return read.names == 1 && is_unused_local(code, first);
  const bool is_small = strchr("01.", *first.start) && !gp_is_digit(first.start[1]) &&
                        !gp_starts_with(first.start, "0x") && first.start[1] != 'e';
  return !read.names && !is_small && !has_constant(code, place);
}

bool gp_check_divisions(const gp_code *code) {
  gp_context *context = code->context;
  const gp_source *source = code->source;
  const bool has_statements = source->has_return || source->second_statement;
  enum { MOST_LOOKED_AT = 8 };
  int looked_at = 0;
  const char *bare = NULL;
  bool has_remarks = false, may_hide_end = false;
  for (int k = 0; k < code->count; k++) {
    const char *comment = comment_after(&code->words[k]);
    if (!comment) continue;
    const bool assigns = comment[2] == '=';
    const reading read =
        gp_ends_operand(code, k) ? read_comment(source, comment + 2 + assigns) : (reading){0};
    const bool ends_source = k + 1 == code->count;
    if (read.is_expression && read.has_statement_end) {
      // Before other code it is a remark, or else the compiler will miss its ';'.
      if (gp_word_in(code, k + 1, " ; } ") && (has_statements || !read.has_strange_name))
        gp_blame(context, source, comment, GP_FLOOR_DIVISION);
      may_hide_end = true;
    } else if (!read.is_expression || !read.is_arithmetic || assigns) {
      has_remarks = true;
    } else if (ends_source && source->has_return) {
      if (is_bare_divisor(code, k, read)) gp_blame(context, source, comment, GP_FLOOR_DIVISION);
    } else if (!has_remarks && looked_at++ < MOST_LOOKED_AT) {
      // Before another operand, a division would lack an operator.
      has_remarks = code->words[k + 1].kind != GP_TOKEN_SIGN || gp_word_in(code, k + 1, " { ") ||
                    !is_bare_divisor(code, k, read);
      if (!bare) bare = comment;
    }
  }
  // Whoever ends other lines with remarks may well end one with a number.
  if (bare && !has_remarks) gp_blame(context, source, bare, GP_FLOOR_DIVISION);
  return may_hide_end;
}

void gp_check_floor_divisions(gp_context *context, gp_source *source) {
  const gp_code code = gp_read_code(context, source);
  if (gp_check_divisions(&code) && !source->lua_hint) source->lua_hint = GP_FLOOR_DIVISION_HINT;
}
