#include "module/reflection.h"

#include "expr/names.h"
#include "expr/token.h"

// A preprocessor line counts as one token.
static const char *end_of_token(const char *at) {
  if (*at != '#') return gp_token_at(at).end;
  for (; *at && *at != '\n'; at++) at += *at == '\\' && at[1];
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
    } else if (gp_starts_with(at, "__")) {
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
