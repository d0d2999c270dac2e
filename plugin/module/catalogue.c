#include "module/catalogue.h"

#include <string.h>

// The sizes of the four parts that come before it.
typedef struct footer {
  size_t entries, variables, parameters, words;
} footer;

int32_t gp_add_word(gp_draft *draft, const char *word, size_t length) {
  const int32_t offset = (int32_t)draft->words.length;
  gp_text_append(&draft->words, word, length);
  gp_text_append(&draft->words, "", 1);
  return offset;
}

bool gp_draft_failed(const gp_draft *draft) {
  return draft->entries.failed || draft->variables.failed || draft->parameters.failed ||
         draft->words.failed;
}

gp_catalogue gp_draft_catalogue(const gp_draft *draft) {
  if (gp_draft_failed(draft)) return (gp_catalogue){0};
  return (gp_catalogue){(gp_entry *)draft->entries.data,
                        (gp_variable *)draft->variables.data,
                        (const int32_t *)draft->parameters.data,
                        draft->words.data,
                        (int)(draft->entries.length / sizeof(gp_entry)),
                        (int)(draft->variables.length / sizeof(gp_variable))};
}

void gp_append_catalogue(gp_text *code, const gp_draft *draft) {
  const gp_text *const parts[] = {&draft->entries, &draft->variables, &draft->parameters,
                                  &draft->words};
  gp_text_append(code, "\0\0\0", -code->length % sizeof(int32_t));
  for (int k = 0; k < GP_COUNT_OF(parts); k++)
    gp_text_append(code, gp_text_string(parts[k]), parts[k]->length);
  const footer sizes = {parts[0]->length, parts[1]->length, parts[2]->length, parts[3]->length};
  gp_text_append(code, &sizes, sizeof sizes);
  code->failed |= gp_draft_failed(draft);
}

void gp_draft_free(gp_draft *draft) {
  gp_text_free(&draft->entries);
  gp_text_free(&draft->variables);
  gp_text_free(&draft->parameters);
  gp_text_free(&draft->words);
}

gp_catalogue gp_read_catalogue(const gp_text *code) {
  footer sizes;
  char *const end = code->data + code->length - sizeof sizes;
  memcpy(&sizes, end, sizeof sizes);
  char *const words = end - sizes.words, *const parameters = words - sizes.parameters;
  char *const variables = parameters - sizes.variables, *const entries = variables - sizes.entries;
  return (gp_catalogue){(gp_entry *)entries,
                        (gp_variable *)variables,
                        (const int32_t *)parameters,
                        words,
                        (int)(sizes.entries / sizeof(gp_entry)),
                        (int)(sizes.variables / sizeof(gp_variable))};
}
