#include "module/survey.h"

#include "core/names.h"

#include <string.h>

static bool starts(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

// A comment and a preprocessor line count as one token each.
static const char *end_of_token(const char *at) {
  if (starts(at, "/*")) {
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : strchr(at, '\0');
  }
  if (starts(at, "//") || *at == '#' || *at == '"') {
    const char close = *at == '"' ? '"' : '\n';
    for (at++; *at && *at != close; at++) at += *at == '\\' && at[1];
    return at + (*at != '\0');
  }
  if (!gp_is_name_letter(*at)) return at + 1;
  while (gp_is_name_letter(*at)) at++;
  return at;
}

void gp_guess_kernels(const char *source, gp_text *names) {
  bool is_kernel = false, is_template = false; // the declaration under way
  int depth = 0;
  for (const char *at = source, *end; *at; at = end) {
    end = end_of_token(at);
    const size_t length = (size_t)(end - at);
    if (strchr("{};", *at)) {
      depth += (*at == '{') - (*at == '}');
      is_kernel = is_template = false;
    } else if (depth != 0 || !gp_is_name_letter(*at)) {
      continue;
    } else if (starts(at, "__")) {
      is_kernel |= gp_is_listed(" __global__ ", at, length);
    } else if (gp_is_listed(" template ", at, length)) {
      is_template = true;
    } else if (is_kernel && !is_template && end[strspn(end, " \n")] == '(') {
      gp_text_append(names, at, length);
      gp_text_append(names, "", 1);
      is_kernel = false;
    }
  }
}
