// Tells `y // 2` from a comment: it follows an operand, and reads as arithmetic, not as words.
#include "expr/names.h"
#include "expr/slips/code.h"
#include "expr/slips/slips.h"

typedef enum reading { PROSE, BARE_DIVISOR, DIVISOR_AND_END } reading;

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

// `at` is just past the slashes.
static reading read_comment(const gp_source *source, const char *at) {
  bool wants_operand = true, is_known = true, is_arithmetic = true;
  const bool starts_with_number = gp_is_digit(at[strspn(at, " (")]);
  while (*at && *at != '\n' && *at != ';' && !(starts_with_number && gp_starts_with(at, "-- "))) {
    const gp_token token = gp_token_at(at);
    const char sign = *at;
    at = token.kind == GP_TOKEN_LINE_COMMENT ? at + 2 : token.end;
    if (token.kind == GP_TOKEN_BLANK || token.kind == GP_TOKEN_BLOCK_COMMENT) continue;
    if (token.kind == GP_TOKEN_NAME || token.kind == GP_TOKEN_NUMBER) {
      if (!wants_operand || (token.kind == GP_TOKEN_NUMBER && !is_numeral(token))) return PROSE;
      is_known &= token.kind == GP_TOKEN_NUMBER || is_known_name(source, token);
      wants_operand = false;
    } else if (sign == '(' || sign == '[') {
      wants_operand = true;
    } else if (wants_operand) {
      if (sign != '-' || *at == ' ') return PROSE;
    } else if (!strchr(")]}", sign)) {
      if (!strchr("+-*/%.^<>=!&|?:,", sign)) return PROSE;
      is_arithmetic &= strchr("+-*/%.", sign) || (starts_with_number && sign != ',');
      if (strchr("<>=!&|", sign) && (*at == '=' || *at == sign)) at++;
      wants_operand = true;
    }
  }
  if (wants_operand) return PROSE;
  if (*at != ';') return is_known && is_arithmetic ? BARE_DIVISOR : PROSE;
  at += 1 + strspn(at + 1, " }");
  return is_known || !*at || strchr("\n/", *at) ? DIVISOR_AND_END : PROSE;
}

// The comment that follows a word on its line, or NULL.
static const char *comment_after(const gp_word *word) {
  const char *at = word->start + word->length;
  at += strspn(at, " ");
  return gp_starts_with(at, "//") ? at : NULL;
}

void gp_check_floor_divisions(gp_context *context, gp_source *source) {
  const gp_code code = gp_read_code(context, source);
  const char *bare = NULL;
  bool has_remarks = false;
  for (int k = 0; k < code.count; k++) {
    const char *comment = comment_after(&code.words[k]);
    if (!comment) continue;
    // `y //= 2;` is a slip, but `y // = 2` a remark.
    const bool assigns = comment[2] == '=';
    reading found = gp_ends_operand(&code, k) ? read_comment(source, comment + 2 + assigns) : PROSE;
    if (assigns && found == BARE_DIVISOR) found = PROSE;
    // A term of a long expression may be followed by its name.
    const bool has_numeral = strcspn(comment, "0123456789") < strcspn(comment, "\n");
    if (!has_numeral && gp_word_in(&code, k + 1, " + - * / % & | ^ ? : && || ")) found = PROSE;
    // Before these, the comment is one, or else the compiler will miss its ';'.
    const bool starts_anew =
        code.words[k + 1].kind != GP_TOKEN_SIGN || gp_word_in(&code, k + 1, " { ");
    if (found == DIVISOR_AND_END && starts_anew && !source->lua_hint)
      source->lua_hint = "where '//' starts a comment: divide with '/'";
    if (found == DIVISOR_AND_END && !starts_anew)
      gp_blame(context, source, comment, GP_FLOOR_DIVISION);
    if (found == BARE_DIVISOR && !starts_anew && !bare) bare = comment;
    if (found == BARE_DIVISOR && has_numeral && source->has_return && k + 1 == code.count &&
        gp_is_digit(comment[2 + strspn(comment + 2, " ")]))
      gp_blame(context, source, comment, GP_FLOOR_DIVISION);
    has_remarks |= found == PROSE;
  }
  // Whoever ends other lines with remarks may well end one with a number.
  if (bare && !has_remarks) gp_blame(context, source, bare, GP_FLOOR_DIVISION);
}
