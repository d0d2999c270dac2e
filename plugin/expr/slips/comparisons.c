#include "expr/slips/checks.h"

// What binds more loosely than '<' does, or ends an expression.
static const char separators[] =
    " == != & ^ | && || ? : , ; = += -= *= /= %= &= |= ^= and or not_eq bitand bitor xor return ";

// The place of the '>' that closes a template's arguments which open at `place`; else `place`.
static int end_of_template(const gp_code *code, int place) {
  enum { LONGEST = 256 };
  if (!gp_word_in(code, place, " < ") || code->words[place - 1].kind != GP_TOKEN_NAME ||
      gp_word_in(code, place - 1, " a b x i "))
    return place;
  for (int k = place, depth = 0; k < place + LONGEST && !gp_word_in(code, k, " ; ) ] } ");
       k = code->words[k].partner + 1) {
    depth += gp_word_in(code, k, " < ") - gp_word_in(code, k, " > ");
    if (depth == 0) return code->words[k + 1].kind == GP_TOKEN_NUMBER ? place : k;
  }
  return place;
}

// Either of the words ">" ">" of a shift, or ">" ">=" of one that assigns.
static bool is_right_shift(const gp_code *code, int place) {
  const char *sign = code->words[place].start;
  return *sign == '>' && (sign[1] == '>' || (sign > code->source->text && sign[-1] == '>'));
}

static void check_chains_within(const gp_code *code, int first, int end) {
  bool has_compared = false;
  for (int k = first; k < end; k++) {
    if (code->words[k].partner > k) {
      check_chains_within(code, k + 1, code->words[k].partner);
      k = code->words[k].partner;
      has_compared &= !gp_word_in(code, k, " } ");
    } else if (end_of_template(code, k) > k) {
      k = end_of_template(code, k);
    } else if (gp_word_in(code, k, " operator ")) {
      k++;
    } else if (gp_word_in(code, k, " < > <= >= ") && !is_right_shift(code, k)) {
      if (has_compared)
        gp_blame_word(code, k,
                      "comparisons do not chain in C++: this one takes the true or false of the "
                      "last. Join them with &&, as in 2 < x && x < 8");
      has_compared = true;
    } else if (gp_word_in(code, k, separators)) {
      has_compared = false;
    }
  }
}

void gp_check_chains(const gp_code *code) { check_chains_within(code, 0, code->count); }

// The places of the telling answers that a comparison can give, or -1.
typedef struct answers {
  int difference, negative, other; // the last is neither of those, nor false
} answers;

static void note_answers(const gp_code *code, int first, int end, answers *found);

// As end_of_template, but only if it cannot be two comparisons, as in `p < q || r > s`.
static int end_of_sure_template(const gp_code *code, int place) {
  const int end = end_of_template(code, place);
  for (int k = place; k < end; k++)
    if (gp_word_in(code, k, separators) && !gp_word_in(code, k, " , ")) return place;
  return end;
}

static void note_answer(const gp_code *code, int first, int end, answers *found) {
  if (gp_word_in(code, first, " ( ") && code->words[first].partner == end - 1) {
    note_answers(code, first + 1, end - 1, found);
    return;
  }
  int minus = -1;
  for (int k = first; k < end; k = code->words[end_of_sure_template(code, k)].partner + 1) {
    if (end_of_sure_template(code, k) > k) continue;
    if (gp_word_in(code, k, separators) || gp_word_in(code, k, " < > <= >= << ")) {
      minus = -1;
      break;
    }
    if (k > first && gp_word_in(code, k, " - ") && gp_ends_operand(code, k - 1)) minus = k;
  }
  if (minus >= 0 && code->words[first].kind != GP_TOKEN_NUMBER) // as 1 - (a >= b) is sound
    found->difference = minus;
  else if (end == first + 2 && gp_word_in(code, first, " - ") &&
           code->words[first + 1].kind == GP_TOKEN_NUMBER)
    found->negative = first;
  else if (end != first + 1 || !gp_word_in(code, first, " 0 false "))
    found->other = first;
}

// Each branch of a ?: is an answer.
static void note_answers(const gp_code *code, int first, int end, answers *found) {
  for (int k = first; k <= end; k = code->words[k].partner + 1) {
    if (k < end && !gp_word_in(code, k, " ? : ")) continue;
    if (k == end || gp_word_in(code, k, " : ")) note_answer(code, first, k, found);
    if (k == end) return;
    first = k + 1;
  }
}

// Where the value starts of a local that is named only at `place` and in its declaration; else 0.
static int only_value(const gp_code *code, int place) {
  int value = 0;
  for (int k = 0; k < code->count; k++) {
    if (k == place || !gp_same_word(code, k, place)) continue;
    if (value || code->words[k - 1].kind != GP_TOKEN_NAME || !gp_word_in(code, k + 1, " = ") ||
        gp_word_in(code, k - 1, " else "))
      return 0;
    value = k + 2;
  }
  return value;
}

static bool has_lambda(const gp_code *code) {
  for (int k = 0; k < code->count; k++)
    if (gp_word_in(code, k, " [ ") && !gp_ends_operand(code, k - 1)) return true;
  return false;
}

void gp_check_comparison(const gp_code *code) {
  // Their returns are not the operator's.
  if (has_lambda(code) || gp_mentions_any(code->source, " struct class union ")) return;
  enum { MOST_FOLLOWED = 16 }; // each costs a pass
  answers found = {-1, -1, -1};
  int followed = 0;
  for (int first = 0; first < code->count; first++) {
    if (code->source->has_return ? !gp_word_in(code, first - 1, " return ") : first > 0) continue;
    const int end = gp_end_of_statement(code, first);
    const int value = end == first + 1 && followed++ < MOST_FOLLOWED ? only_value(code, first) : 0;
    if (value)
      note_answers(code, value, gp_end_of_statement(code, value), &found);
    else
      note_answers(code, first, end, &found);
    first = end;
  }
  const int slip = found.difference >= 0 ? found.difference
                   : found.other >= 0    ? found.negative
                                         : -1;
  if (slip >= 0)
    gp_blame_word(code, slip,
                  "a comparison gives true or false, and any number but 0 is true, whatever its "
                  "sign; write a < b for less, or a == b for equal");
}
