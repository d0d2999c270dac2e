#include "expr/helpers.h"

#include "expr/names.h"
#include "expr/slips/code.h"

#include <string.h>

// Those of kernels/common/ that need no template arguments, and take no pointer.
static const char built_ins[] =
    " abs acos acosh asin asinh atan atan2 atanh cbrt ceil clamp clz copysign cos cosh cross"
    " distance dot erf erfc exp exp2 expm1 fabs fdim floor fma fmax fmin fmod hypot ilogb isfinite"
    " isinf isnan ldexp length lgamma llrint llround log log10 log1p log2 logb lrint lround max min"
    " mix nearbyint nextafter normalize popcount pow remainder rint round rsqrt scalbn signbit sin"
    " sinh sqrt tan tanh tgamma trunc ";

bool gp_helpers_declare(const gp_operator *op, const char *name) {
  for (int k = 0; k < op->type_count; k++)
    if (strcmp(op->types[k]->name, name) == 0) return true;
  for (int k = 1; k < op->source_count; k++) {
    const gp_mention *mention = gp_find_mention(op->sources[k], name, strlen(name));
    if (mention && mention->is_outermost) return true;
  }
  return false;
}

static bool is_defined_at(const gp_code *code, int place) {
  return gp_is_listed(built_ins, code->words[place].start, (size_t)code->words[place].length) &&
         !gp_word_in(code, place - 1, " :: ") && gp_word_in(code, place + 1, " ( ") &&
         code->words[place + 1].partner < code->count &&
         gp_word_in(code, code->words[place + 1].partner + 1, " { noexcept - ");
}

// Trying a call would compile the body of a template whose result is `auto`, with stand-ins.
static bool deduces_result(const gp_code *code, int place) {
  bool is_template = false, has_auto = false;
  for (int k = place; !gp_word_in(code, k, " ; } "); k--) {
    is_template |= gp_word_in(code, k, " template ");
    has_auto |= gp_word_in(code, k, " auto decltype ");
  }
  return is_template && has_auto;
}

// A function that is passed by its name must stay the only one of that name.
static bool may_be_passed(gp_context *context, const gp_operator *op, const char *name,
                          int length) {
  for (int source = 0; source < op->source_count; source++) {
    const gp_code code = gp_read_code(context, op->sources[source]);
    for (int k = 0; k < code.count; k++)
      if (code.words[k].length == length &&
          memcmp(code.words[k].start, name, (size_t)length) == 0 &&
          gp_word_in(&code, k - 1, " ( , = & < ") && gp_word_in(&code, k + 1, " ) , ; > "))
        return true;
  }
  return false;
}

int gp_overloaded_names(gp_context *context, const gp_operator *op, const char **names,
                        int *lengths) {
  bool is_barred[GP_MAX_OVERLOADED_NAMES] = {0};
  int count = 0, kept = 0;
  for (int helper = 1; helper < op->source_count; helper++) {
    const gp_code code = gp_read_code(context, op->sources[helper]);
    for (int k = 0; k < code.count; k = (int)gp_max(k, code.words[k].partner) + 1) {
      if (!is_defined_at(&code, k)) continue;
      const gp_word *word = &code.words[k];
      int at = 0;
      while (at < count && (lengths[at] != word->length ||
                            memcmp(names[at], word->start, (size_t)word->length) != 0))
        at++;
      names[at] = word->start;
      lengths[at] = word->length;
      count += at == count;
      is_barred[at] |= deduces_result(&code, k);
    }
  }
  for (int k = 0; k < count; k++) {
    names[kept] = names[k];
    lengths[kept] = lengths[k];
    kept += !is_barred[k] && !may_be_passed(context, op, names[k], lengths[k]);
  }
  return kept;
}
