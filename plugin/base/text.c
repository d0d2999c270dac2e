#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *gp_text_extend(gp_text *text, size_t count) {
  if (text->failed) return NULL;
  const size_t needed = text->length + count + 1;
  if (needed > text->capacity) {
    char *data = realloc(text->data, 2 * needed + 256);
    text->failed = !data;
    if (!data) return NULL;
    text->data = data;
    text->capacity = 2 * needed + 256;
  }
  text->length += count;
  text->data[text->length] = '\0';
  return text->data + text->length - count;
}

void gp_text_append(gp_text *text, const void *bytes, size_t count) {
  char *room = gp_text_extend(text, count);
  if (room && count) memcpy(room, bytes, count);
}

void gp_text_print(gp_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t count = (size_t)vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  char *room = gp_text_extend(text, count);
  if (!room) return;
  va_start(arguments, format);
  vsnprintf(room, count + 1, format, arguments);
  va_end(arguments);
}

void gp_text_free(gp_text *text) {
  free(text->data);
  *text = (gp_text){0};
}

const char *gp_find_bytes(const char *bytes, size_t count, const char *part, size_t part_count) {
  if (count < part_count || part_count == 0) return part_count ? NULL : bytes;
  const char *const end = bytes + (count - part_count) + 1;
  for (const char *at = bytes; (at = memchr(at, *part, (size_t)(end - at))); at++)
    if (memcmp(at, part, part_count) == 0) return at;
  return NULL;
}

static int lower(char c) { return 'A' <= c && c <= 'Z' ? c - 'A' + 'a' : c; }

// How many letters must be added, dropped, changed or swapped with a neighbour, over the first few
// of each word.
static size_t edit_distance(const char *a, const char *b) {
  enum { LONGEST = 40 };
  const size_t a_length = strnlen(a, LONGEST), b_length = strnlen(b, LONGEST);
  size_t rows[3][LONGEST + 1] = {0};
  for (size_t j = 0; j <= b_length; j++) rows[0][j] = j;
  for (size_t i = 1; i <= a_length; i++) {
    size_t *row = rows[i % 3];
    const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
    row[0] = i;
    for (size_t j = 1; j <= b_length; j++) {
      const bool is_swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      const size_t changed =
          (is_swapped ? two_above[j - 2] : above[j - 1]) + (lower(a[i - 1]) != lower(b[j - 1]));
      const size_t skipped = 1 + (above[j] < row[j - 1] ? above[j] : row[j - 1]);
      row[j] = changed < skipped ? changed : skipped;
    }
  }
  return rows[a_length % 3][b_length];
}

static void list_name(gp_spelling *spelling, const char *name) {
  static const char more[] = "...";
  char *list = spelling->offered;
  const size_t used = strlen(list), room = sizeof spelling->offered - used;
  if (strstr(list, more)) return;
  const bool fits = strlen(name) + 2 * strlen(", ") + sizeof more <= room;
  snprintf(list + used, room, "%s%s", used ? ", " : "", fits ? name : more);
}

// A name is near if the word is its start, or if they differ in about one letter of four.
void gp_spelling_offer(gp_spelling *spelling, const char *candidate) {
  list_name(spelling, candidate);
  const size_t length = strlen(spelling->word);
  const bool abbreviates = length > 0 && strncmp(candidate, spelling->word, length) == 0;
  const size_t distance = abbreviates ? 1 : edit_distance(spelling->word, candidate);
  if (!abbreviates && distance > (length + 1) / 4) return;
  if (spelling->nearest && distance >= spelling->distance) return;
  spelling->nearest = candidate;
  spelling->distance = distance;
}

const char *gp_spelling_advice(gp_spelling *spelling, const char *plural) {
  if (spelling->nearest)
    snprintf(spelling->advice, sizeof spelling->advice, "did you mean '%.300s'?",
             spelling->nearest);
  else if (*spelling->offered)
    snprintf(spelling->advice, sizeof spelling->advice, "the %.40s are %s", plural,
             spelling->offered);
  else
    snprintf(spelling->advice, sizeof spelling->advice, "there are no %.40s here", plural);
  return spelling->advice;
}
