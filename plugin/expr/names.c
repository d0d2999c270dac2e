#include "expr/names.h"

#include <stdlib.h>
#include <string.h>

// In the order of strcmp, since each `zip` searches them.
// clang-format off
static const char keywords[][20] = {
    "INFINITY", "NAN", "NULL", "alignas", "alignof", "and", "and_eq", "asm", "auto", "bitand",
    "bitor", "bool", "break", "case", "catch", "char", "char16_t", "char32_t", "char8_t", "class",
    "co_await", "co_return", "co_yield", "compl", "concept", "const", "const_cast", "consteval",
    "constexpr", "constinit", "continue", "decltype", "default", "delete", "do", "double",
    "dynamic_cast", "else", "enum", "explicit", "export", "extern", "false", "float", "for",
    "friend", "goto", "if", "inline", "int", "long", "mutable", "namespace", "new", "noexcept",
    "not", "not_eq", "nullptr", "operator", "or", "or_eq", "private", "protected", "public",
    "register", "reinterpret_cast", "requires", "return", "short", "signed", "sizeof", "static",
    "static_assert", "static_cast", "struct", "switch", "template", "this", "thread_local", "throw",
    "true", "try", "typedef", "typeid", "typename", "typeof", "union", "unsigned", "using",
    "virtual", "void", "volatile", "wchar_t", "while", "xor", "xor_eq",
};
// clang-format on

static int compare_words(const void *left, const void *right) {
  const char *a = left, *b = right;
  return *a != *b ? *a - *b : strcmp(a, b);
}

static bool is_keyword(const char *name, size_t length) {
  char word[sizeof *keywords] = "";
  if (length < strlen("do") || length >= sizeof word) return false;
  memcpy(word, name, length);
  return bsearch(word, keywords, GP_COUNT_OF(keywords), sizeof *keywords, compare_words);
}

bool gp_is_listed(const char *list, const char *word, size_t length) {
  char spaced[32] = " "; // no listed word is longer
  if (length + 3 > sizeof spaced) return false;
  memcpy(spaced + 1, word, length);
  spaced[length + 1] = ' ';
  return strstr(list, spaced);
}

bool gp_is_reserved(const char *name, size_t length) {
  const bool ours = length >= 3 && (memcmp(name, "gp_", 3) == 0 || memcmp(name, "GP_", 3) == 0);
  const bool compilers =
      length >= 2 && name[0] == '_' && (name[1] == '_' || ('A' <= name[1] && name[1] <= 'Z'));
  return ours || compilers || is_keyword(name, length);
}

void gp_check_name(gp_context *context, const char *what, const char *name, size_t length) {
  bool is_identifier = length > 0 && length <= 255 && !gp_is_digit(name[0]);
  for (size_t k = 0; k < length && is_identifier; k++) is_identifier = gp_is_name_letter(name[k]);
  if (!is_identifier)
    gp_fail(context, GP_ARGUMENT,
            "the %s name '%.80s' is no identifier; use up to 255 letters, digits and '_'", what,
            name);
  else if (gp_is_reserved(name, length))
    gp_fail(context, GP_ARGUMENT, "the %s name '%s' is a keyword, or reserved; choose another",
            what, name);
}
