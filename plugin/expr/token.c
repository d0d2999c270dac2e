#include "expr/token.h"

#include "expr/names.h"

static gp_token block_comment(const char *at) {
  const char *close = strstr(at + 2, "*/");
  return (gp_token){GP_TOKEN_BLOCK_COMMENT, at, close ? close + 2 : strchr(at, '\0'), !close};
}

static gp_token quoted(const char *at) {
  const char *c = at + 1;
  for (; *c && *c != *at && *c != '\n'; c++) c += *c == '\\' && c[1];
  return (gp_token){GP_TOKEN_QUOTED, at, c + (*c == *at), *c != *at};
}

static const char *end_of_number(const char *at) {
  while (gp_is_name_letter(*at) || *at == '.' || (*at == '\'' && gp_is_name_letter(at[1]))) at++;
  return at;
}

static const char *end_of_name(const char *at) {
  while (gp_is_name_letter(*at)) at++;
  return at;
}

gp_token gp_token_at(const char *at) {
  if (*at == ' ' || *at == '\n') return (gp_token){GP_TOKEN_BLANK, at, at + 1, false};
  if (gp_starts_with(at, "//"))
    return (gp_token){GP_TOKEN_LINE_COMMENT, at, at + strcspn(at, "\n"), false};
  if (gp_starts_with(at, "/*")) return block_comment(at);
  if (*at == '"' || *at == '\'') return quoted(at);
  if (gp_is_digit(*at) || (*at == '.' && gp_is_digit(at[1])))
    return (gp_token){GP_TOKEN_NUMBER, at, end_of_number(at), false};
  if (gp_is_name_letter(*at)) return (gp_token){GP_TOKEN_NAME, at, end_of_name(at), false};
  const int length = gp_starts_with(at, "->") ? 2 : gp_starts_with(at, "...") ? 3 : 1;
  return (gp_token){GP_TOKEN_SIGN, at, at + length, false};
}
