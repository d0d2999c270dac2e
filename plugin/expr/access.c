#include "expr/access.h"

#include "expr/slips/code.h"

// The ways in which a name is used.
enum { ASSIGNED = 1, OWN = 2, OWN_IN_BRANCH = 4, NEARBY = 8, OTHER = 16 };

static bool may_use_address(const gp_code *code, int place) {
  const gp_word *word = &code->words[place];
  if (gp_word_in(code, place, " & ")) // after a type, it declares a reference
    return code->words[place - 1].kind == GP_TOKEN_SIGN && !gp_word_in(code, place - 1, " ) ] ");
  if (gp_word_in(code, place, " * ")) return gp_word_in(code, place + 1, " ) > const ");
  if (gp_word_in(code, place, " i ")) // another variable of that name
    return code->words[place - 1].kind == GP_TOKEN_NAME && !gp_word_in(code, place - 1, " return ");
  return gp_starts_with(word->start, "atomic") || gp_starts_with(word->start, "__") ||
         gp_word_in(code, place, " asm volatile threadIdx blockIdx ");
}

// The last word of the statement that starts there, or at least of its first branch.
static int end_of_statement(const gp_code *code, int place) {
  for (; place < code->count && !gp_word_in(code, place, " ; { "); place++)
    place = (int)gp_max(place, code->words[place].partner);
  return place < code->count ? code->words[place].partner : code->count;
}

// Whether the name there starts a statement such as `p[k].field = ...`.
static bool is_assigned(const gp_code *code, int place) {
  if (!gp_word_in(code, place - 1, " ; { } ) else ")) return false;
  for (place++; place < code->count && gp_word_in(code, place, " [ . ");)
    place = (int)gp_max(place + 1, code->words[place].partner) + 1;
  return place < code->count && gp_word_in(code, place, " = ");
}

static int use_at(const gp_code *code, int place, bool is_in_branch) {
  if (gp_word_in(code, place + 1, " . ") && gp_word_in(code, place + 2, " size gp_has ")) return 0;
  if (!gp_word_in(code, place + 1, " [ ") || !gp_word_in(code, place + 2, " i ")) return OTHER;
  if (!gp_word_in(code, place + 3, " ] "))
    return gp_word_in(code, place + 3, " + - ") ? NEARBY : OTHER;
  const bool starts_statement = gp_word_in(code, place - 1, " ; { } ) else ");
  if (starts_statement && gp_word_in(code, place + 4, " = ")) return ASSIGNED;
  return is_in_branch ? OWN_IN_BRANCH : OWN;
}

static gp_access access_for(int uses) {
  if (uses & (NEARBY | OTHER)) return uses & (NEARBY | OWN) ? GP_NEARBY : GP_ANYWHERE;
  if (uses & OWN) return GP_OWN;
  if (uses & OWN_IN_BRANCH) return GP_OWN_AT_TIMES;
  return uses ? GP_OWN_ASSIGNED : GP_ANYWHERE;
}

void gp_find_accesses(gp_context *context, gp_source *source) {
  const gp_code code = gp_read_code(context, source);
  unsigned char *uses = gp_temporary(context, (size_t)source->mention_count + 1);
  if (gp_failed(context)) return;
  memset(uses, 0, (size_t)source->mention_count);
  source->token_count = code.count;
  source->may_use_addresses = code.has_directives;

  int branch_begin = 0, branch_end = -1;
  for (int place = 0; place < code.count; place++) {
    const gp_word *word = &code.words[place];
    source->may_use_addresses |= may_use_address(&code, place);
    if (place > branch_end && gp_word_in(&code, place, " if else switch ")) {
      branch_begin = gp_word_in(&code, place, " else ") ? place : code.words[place + 1].partner;
      branch_end = end_of_statement(&code, branch_begin + (branch_begin < code.count));
    }
    if (word->kind != GP_TOKEN_NAME || gp_word_in(&code, place - 1, " . -> ")) continue;
    const gp_mention *mention = gp_find_mention(source, word->start, (size_t)word->length);
    if (!mention) continue;
    const int use = use_at(&code, place, branch_begin < place && place <= branch_end);
    uses[mention - source->mentions] |= use;
    source->mentions[mention - source->mentions].is_read |= use && !is_assigned(&code, place);
  }
  for (int k = 0; k < source->mention_count; k++) source->mentions[k].access = access_for(uses[k]);
}
