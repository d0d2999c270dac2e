// Reads the logs of NVRTC, GCC and Clang:
//   gp-source-0(2): error: message      then the line, then a caret
//   gp-source-0:2:7: error: message
// An error inside the library names the user's line before or after it, as what it was doing.
#include "jit/generate.h"

#include "expr/names.h"

#include <stdlib.h>
#include <string.h>

static const char *line_of(const char *log, const char *place) {
  while (place > log && place[-1] != '\n') place--;
  return place;
}

static const char *next_line(const char *place) {
  place += strcspn(place, "\n");
  return place + (*place != '\0');
}

static const char *find_error(const char *log) {
  for (const char *word = log; (word = strstr(word, "error")); word++)
    if (word > log && word[-1] == ' ' && (word[5] == ':' || strncmp(word + 5, " #", 2) == 0))
      return word;
  const char *from_ptxas = strstr(log, "error   :");
  return from_ptxas ? from_ptxas : strstr(log, "fatal   :");
}

// The length of a qualifier, such as "gp_scope3::", that the user never wrote.
static size_t private_prefix(const char *text) {
  size_t length = 0;
  while (gp_is_name_letter(text[length])) length++;
  const bool is_ours = strncmp(text, "gp_", 3) == 0 || strncmp(text, "gpuprim", 7) == 0;
  return is_ours && strncmp(text + length, "::", 2) == 0 ? length + 2 : 0;
}

static void copy_message(const char *error, char *message, size_t size) {
  const char *from = error + strcspn(error, ":\n");
  from += strspn(from, ": ");
  const char *end = from + strcspn(from, "\n"), *own_words = strstr(from, "the result is");
  if (!own_words) own_words = strstr(from, "an index must");
  if (own_words && own_words < end) {
    from = own_words;
    end = from + strcspn(from, "\"\n");
  }
  size_t length = 0;
  while (from < end && length + 1 < size) {
    const size_t skipped = private_prefix(from);
    if (skipped)
      from += skipped;
    else
      message[length++] = *from++;
  }
  message[length] = '\0';
  if (strstr(message, "gp_result") || strstr(message, "operator()") || strstr(message, "non-void"))
    if (strstr(message, "return statement") || strstr(message, "non-void"))
      memcpy(message, "the source can end without a result; add a 'return'", 52);
}

// NVRTC quotes a line two columns in, and puts a caret beneath it.
static long caret_column(const char *place) {
  for (const char *line = next_line(place); *line == ' '; line = next_line(line)) {
    const size_t indent = strspn(line, " ");
    if (line[indent] == '^' && line[indent + 1] == '\n') return (long)indent - 1;
  }
  return 1;
}

// For mistakes that compilers word in their own terms. NULL if it is none of them.
static const char *hint_for(const char *line, const char *message, const char *log) {
  static const char power[] = "'^' is xor in C++, and there is no '**'; write pow(x, 2), or x * x";
  static const char modulo[] = "'%' takes integers in C++; write fmod(x, y)";
  static const char writing[] =
      "only gp.each may write to a buffer parameter, with atomics or without";
  static const char emitting[] = "emit takes one item of the input's type, unless the call names "
                                 "another, as in flat_map(op, \"f64\")";
  static const struct {
    const char *in_line, *in_message, *hint;
  } hints[] = {
      // As GCC, Clang and NVRTC have each.
      {"**", "unary '*'", power},
      {"**", "indirection requires", power},
      {"**", "operand of \"*\"", power},
      {"^", "'operator^'", power},
      {"^", "invalid operands to", power},
      {"^", "must have integral", power},
      {"%", "'operator%'", modulo},
      {"%", "invalid operands to", modulo},
      {"%", "must have integral", modulo},
      {"]", "read-only location", writing},
      {"]", "returns a const value", writing},
      {"]", "modifiable lvalue", writing},
      {"emit", "Emitter<", emitting},
  };
  const size_t length = strcspn(line, "\n");
  for (int k = 0; k < GP_COUNT_OF(hints); k++)
    if (strstr(message, hints[k].in_message) &&
        gp_find_bytes(line, length, hints[k].in_line, strlen(hints[k].in_line)))
      return hints[k].hint;
  // These fail deep in the library, where the log tells that T is const.
  const bool is_atomic = gp_find_bytes(line, length, "atomic", strlen("atomic"));
  return is_atomic &&
                 (strstr(log, "T = const ") || strstr(log, "T=const ") || strstr(log, "<const "))
             ? writing
             : NULL;
}

// Blames the place that `name`, a file name in the log, stands for. False if it is none.
static bool blame_named(gp_context *context, const gp_program *program, const char *name,
                        const char *message, const char *log) {
  const bool is_after = strncmp(name, "gp-after-", 9) == 0;
  if (!is_after && strncmp(name, "gp-source-", 10) != 0) return false;
  char *rest = NULL;
  const size_t number = strtoul(name + (is_after ? 9 : 10), &rest, 10);
  if (number >= program->sources.length / sizeof(gp_source *)) return false;
  const gp_source *source = ((const gp_source **)program->sources.data)[number];

  const char *place = source->end_of_code;
  if (!is_after && *rest == '(') {
    place = gp_source_place(source, strtol(rest + 1, NULL, 10), caret_column(rest));
  } else if (!is_after && *rest == ':' && gp_is_digit(rest[1])) {
    const long line = strtol(rest + 1, &rest, 10);
    place = gp_source_place(source, line, *rest == ':' ? strtol(rest + 1, NULL, 10) : 1);
  } else if (!is_after) { // "at line 2 of gp-source-0", or just the file's name
    const char *digits = name - strlen(" of ");
    if (strncmp(digits, " of ", 4) != 0) return false;
    while (gp_is_digit(digits[-1])) digits--;
    place = gp_source_place(source, strtol(digits, NULL, 10), 1);
    place += strspn(place, " ");
  }
  gp_blame_with_hint(context, source, place, message,
                     hint_for(line_of(source->text, place), message, log));
  return true;
}

void gp_diagnose(gp_context *context, const gp_program *program, const char *log) {
  const char *error = find_error(log);
  if (!error) {
    gp_fail(context, GP_COMPILE, "the compiler failed:\n%.1500s", log);
    return;
  }
  char message[512];
  copy_message(error, message, sizeof message);
  if (blame_named(context, program, line_of(log, error), message, log)) return;
  for (const char *name = log; (name = strstr(name, "gp-source-")); name++)
    if (name >= log + 16 && blame_named(context, program, name, message, log)) return;
  // NVRTC 12 names the end of an expression's statement, which lies after the source.
  const char *after = strstr(log, " of gp-after-");
  if (after && blame_named(context, program, after + strlen(" of "), message, log)) return;
  gp_fail(context, GP_COMPILE, "%s", message);
}
