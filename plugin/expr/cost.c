#include "expr/cost.h"

#include "expr/names.h"
#include "expr/slips/code.h"

// Below LEAST_HEAVY, a call would take a noticeable share of the operator's time.
enum { LEAST_HEAVY = 512, KERNEL_BUDGET = 4096, MOST = 1 << 20 };

// By the time that NVRTC takes over each. The first have long paths for rare arguments.
static const struct {
  int cost;
  const char *names;
} library[] = {
    {512, " sin cos tan pow fmod remainder tgamma lgamma "},
    {128, " log log2 log10 log1p asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc "
          "cbrt hypot "},
    {48, " exp exp2 expm1 "},
};

// Translated source says float_sin, and any may say sinf.
static int cost_in_library(const gp_word *name) {
  const size_t prefix = gp_starts_with(name->start, "float_") ? strlen("float_") : 0;
  const char *stem = name->start + prefix;
  const size_t length = (size_t)name->length - prefix;
  for (int k = 0; length && k < GP_COUNT_OF(library); k++)
    if (gp_is_listed(library[k].names, stem, length) ||
        (length > 1 && stem[length - 1] == 'f' && gp_is_listed(library[k].names, stem, length - 1)))
      return library[k].cost;
  return 0;
}

// The last word of the body, if a function is defined by the name there; else 0.
static int end_of_definition(const gp_code *code, int name) {
  int body = code->words[name + 1].partner + 1;
  body += gp_word_in(code, body, " const ");
  return gp_word_in(code, body, " { ") ? code->words[body].partner : 0;
}

// A function is defined before it is called, so one pass learns the cost of each in time.
void gp_find_costs(gp_context *context, gp_source *source) {
  const gp_code code = gp_read_code(context, source);
  gp_mention *defined = NULL;
  int64_t total = 0, total_before = 0;
  for (int place = 0, end = 0; place < code.count; place++, total++) {
    if (defined && place == end) {
      defined->cost = (int)gp_min(gp_max(defined->cost, total - total_before), MOST);
      defined = NULL;
    }
    const gp_word *word = &code.words[place];
    if (word->kind != GP_TOKEN_NAME || !gp_word_in(&code, place + 1, " ( ") ||
        gp_is_reserved(word->start, (size_t)word->length))
      continue;
    gp_mention *mention = (gp_mention *)gp_find_mention(source, word->start, (size_t)word->length);
    if (!defined && (end = end_of_definition(&code, place))) {
      defined = mention;
      total_before = total;
    } else if (mention) {
      mention->calls++;
      total += mention->cost ? mention->cost : cost_in_library(word);
    }
  }
  source->cost = (int)gp_min(total, MOST);
  source->has_loop = gp_mentions_any(source, " for while ");
}

// A helper counts as often as the operator's own source calls it.
static int64_t cost_of(const gp_operator *op) {
  const gp_source *own = op->sources[0];
  int64_t cost = own->cost + 1;
  for (int k = 1; k < op->source_count; k++) {
    for (const gp_mention *name = own->mentions; name < own->mentions + own->mention_count;
         name++) {
      const gp_mention *helper = gp_find_mention(op->sources[k], name->name, name->length);
      cost += helper ? (int64_t)name->calls * helper->cost : 0;
    }
  }
  return cost;
}

int64_t gp_affordable_copies(const gp_operator *op) {
  return gp_max(KERNEL_BUDGET / cost_of(op), 1);
}

bool gp_is_heavy(const gp_operator *op, int copies) {
  return cost_of(op) >= LEAST_HEAVY && copies > gp_affordable_copies(op);
}

bool gp_may_be_slow(const gp_node *node) {
  for (int k = 0; k < node->child_count; k++)
    if (gp_may_be_slow(node->children[k])) return true;
  const int sources = node->op ? node->op->source_count : 0;
  for (int k = 0; k < sources; k++)
    if (node->op->sources[k]->has_loop) return true;
  return sources > 0 && cost_of(node->op) >= LEAST_HEAVY;
}
