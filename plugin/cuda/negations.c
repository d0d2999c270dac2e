#include "cuda/negations.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// What a register may hold. Registers that share a slot can only cause a false alarm.
enum { NEGATED = 1, MIN_OF_NEGATED = 2, MAX_OF_NEGATED = 4 };
enum { NUMBERED = 1 << 16, NAMED = 1 << 12 };

typedef struct tracker {
  uint8_t slots[NUMBERED + NAMED];
  bool has_changed, has_found;
} tracker;

static const char word_ends[] = " \t,;\n";

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const char *next_word(const char *word) {
  word += strcspn(word, word_ends);
  return word + strspn(word, " \t,");
}

// The compiler's integer registers, %r1, %rs1 and %rd1, go by number. Other names, such as those of
// inline assembly, are hashed to slots of their own. NULL for an operand that is no name.
static uint8_t *slot_of(tracker *track, const char *name) {
  if (strchr("-0123456789[{;\n", *name)) return NULL;
  if (starts_with(name, "%r")) {
    const size_t width = name[2] == 's' ? 1 : name[2] == 'd' ? 2 : 0;
    return track->slots + (3 * strtoul(name + (width ? 3 : 2), NULL, 10) + width) % NUMBERED;
  }
  size_t hash = 0;
  for (size_t k = strcspn(name, word_ends); k > 0; k--) hash = 61 * hash + (uint8_t)name[k - 1];
  return track->slots + NUMBERED + hash % NAMED;
}

static int held_by(tracker *track, const char *operand) {
  const uint8_t *slot = slot_of(track, operand);
  return slot ? *slot : 0;
}

// ptxas makes a shift and a negation of a product with such a factor.
static bool is_negative_power_of_two(const char *operand) {
  const uint64_t size = *operand == '-' ? strtoull(operand + 1, NULL, 10) : 0;
  return size && (size & (size - 1)) == 0;
}

static void follow_instruction(tracker *track, const char *opcode) {
  const char *result = next_word(opcode), *a = next_word(result), *b = next_word(a);
  int holds = 0;
  if (starts_with(opcode, "neg.s") || (starts_with(opcode, "sub.s") && starts_with(a, "0,")) ||
      (starts_with(opcode, "mul.") && is_negative_power_of_two(b))) {
    holds = NEGATED;
  } else if (starts_with(opcode, "mov.") || starts_with(opcode, "cvt.")) {
    holds = held_by(track, a);
  } else if (starts_with(opcode, "min.s32") || starts_with(opcode, "max.s32")) {
    const int own = opcode[1] == 'i' ? MIN_OF_NEGATED : MAX_OF_NEGATED;
    const int given = held_by(track, a) | held_by(track, b);
    track->has_found |= (given & own) != 0;
    holds = given & NEGATED ? own : 0;
  }
  uint8_t *slot = slot_of(track, result);
  if (!slot) return;
  track->has_changed |= (holds & ~*slot) != 0;
  *slot |= holds;
}

static bool opens_function(const char *statement) {
  return starts_with(statement, ".entry") || starts_with(statement, ".func") ||
         starts_with(statement, ".visible") || starts_with(statement, ".weak");
}

// Goes once through the function at `at`, and gives the next, whose registers are others.
static const char *follow_function(tracker *track, const char *at) {
  do {
    follow_instruction(track, *at == '@' ? next_word(at) : at);
    at += strcspn(at, ";:{}\n");
    at += strspn(at, ";:{}\n\r \t");
  } while (*at && !opens_function(at));
  return at;
}

bool gp_nests_negation(const char *ptx) {
  tracker *track = calloc(1, sizeof *track);
  if (!track) return true;
  while (*ptx && !track->has_found) {
    track->has_changed = false;
    const char *end = follow_function(track, ptx);
    if (track->has_changed) continue; // a loop may carry it back
    memset(track->slots, 0, sizeof track->slots);
    ptx = end;
  }
  const bool has_found = track->has_found;
  free(track);
  return has_found;
}
