// Reads PTX a line at a time. Declarations start in the first column, and bodies are indented:
//   .global .align 4 .b8 table[16] = {...};
//   .visible .entry _Z3addPKix(
#include "module/reflection.h"

#include "expr/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct span {
  const char *start, *end;
} span;

// A kernel or a function, and the block sizes that its collectives allow.
typedef struct routine {
  span symbol, body;
  bool is_kernel;
  int32_t least_threads, most_threads;
} routine;

static size_t length_of(span text) { return (size_t)(text.end - text.start); }
static bool is_symbol_letter(char c) { return gp_is_name_letter(c) || c == '$'; }

// Moves past `prefix`, if it is there.
static bool take(const char **at, const char *prefix) {
  const bool found = strncmp(*at, prefix, strlen(prefix)) == 0;
  if (found) *at += strlen(prefix);
  return found;
}

static span last_symbol(span text) {
  while (text.end > text.start && !is_symbol_letter(text.end[-1])) text.end--;
  const char *start = text.end;
  while (start > text.start && is_symbol_letter(start[-1])) start--;
  return (span){start, text.end};
}

static bool mentions(span text, span symbol) {
  const size_t length = length_of(symbol);
  for (const char *at; (at = gp_find_bytes(text.start, length_of(text), symbol.start, length));) {
    if (!is_symbol_letter(at[-1]) && at[-1] != '.' && !is_symbol_letter(at[length])) return true;
    text.start = at + length;
  }
  return false;
}

// Adds what the source calls a symbol, as "a::b" for _ZN1a1bE. That is nothing for a template's
// instance, whose arguments would need a whole demangler, nor for a function's own variable.
static int32_t add_name(gp_draft *draft, span symbol) {
  const char *at = symbol.start;
  if (!take(&at, "_Z")) return gp_add_word(draft, symbol.start, length_of(symbol));
  gp_text name = {0};
  const bool is_nested = take(&at, "N");
  for (take(&at, "L"); gp_is_digit(*at) && (is_nested || !name.length); take(&at, "L")) {
    char *part = NULL;
    const long length = strtol(at, &part, 10);
    at = part + gp_min(length, symbol.end - part);
    if (strncmp(part, "_INTERNAL_", 10) != 0 && strncmp(part, "_GLOBAL__N", 10) != 0)
      gp_text_print(&name, "%s%.*s", name.length ? "::" : "", (int)(at - part), part);
  }
  const bool is_whole = is_nested ? *at == 'E' : *at != 'I';
  const int32_t offset = gp_add_word(draft, gp_text_string(&name), is_whole ? name.length : 0);
  draft->words.failed |= name.failed;
  gp_text_free(&name);
  return offset;
}

// The compiler makes a variable of every constant in the library's headers, and of strings.
static bool is_users(span symbol) {
  static const char *const others[] = {"7gpuprim", "7gp_user", "__nv_", "$"};
  if (strncmp(symbol.start, "_ZZ", 3) == 0)
    return true; // a function's own, named for its types too
  for (int k = 0; k < GP_COUNT_OF(others); k++)
    if (gp_find_bytes(symbol.start, length_of(symbol), others[k], strlen(others[k]))) return false;
  return true;
}

// From what is around the symbol, as in ".b8 table[16]" or ".f32 total".
static void read_size(const char *line, span symbol, gp_variable *variable) {
  const span type = last_symbol((span){line, symbol.start});
  variable->element_bytes = (int32_t)strtol(type.start + 1, NULL, 10) / 8;
  variable->elements =
      *symbol.end == '[' ? (int32_t)gp_min(strtoll(symbol.end + 1, NULL, 10), INT32_MAX) : 1;
}

static void add_variable(gp_draft *draft, const char *line, const char *end_of_ptx,
                         bool is_constant) {
  const span symbol = last_symbol((span){line, line + strcspn(line, "[=;\n")});
  if (!is_users(symbol)) return;
  gp_variable variable = {.name = add_name(draft, symbol), .is_constant = is_constant, .code = -1};
  variable.symbol = gp_add_word(draft, symbol.start, length_of(symbol));
  read_size(line, symbol, &variable);
  variable.is_used = mentions((span){symbol.end, end_of_ptx}, symbol);
  gp_text_append(&draft->variables, &variable, sizeof variable);
}

// Gives whether that is news.
static bool require_threads(routine *user, int32_t least, int32_t most) {
  const routine before = *user;
  user->least_threads = (int32_t)gp_max(before.least_threads, least);
  user->most_threads = (int32_t)(before.most_threads ? gp_min(before.most_threads, most) : most);
  return user->least_threads != before.least_threads || user->most_threads != before.most_threads;
}

// What a function that was not inlined needs, so do its callers.
static void pass_to_callers(routine *all, size_t count) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const routine *callee = all; callee < all + count; callee++) {
      if (callee->is_kernel || !callee->most_threads) continue;
      for (routine *caller = all; caller < all + count; caller++)
        if (mentions(caller->body, callee->symbol))
          changed |= require_threads(caller, callee->least_threads, callee->most_threads);
    }
  }
}

static void add_kernels(gp_draft *draft, routine *all, size_t count) {
  pass_to_callers(all, count);
  for (const routine *kernel = all; kernel < all + count; kernel++) {
    if (!kernel->is_kernel) continue;
    gp_entry entry = {.name = add_name(draft, kernel->symbol),
                      .least_threads = kernel->least_threads,
                      .most_threads = kernel->most_threads};
    entry.symbol = gp_add_word(draft, kernel->symbol.start, length_of(kernel->symbol));
    gp_text_append(&draft->entries, &entry, sizeof entry);
  }
}

void gp_reflect_ptx(const char *ptx, gp_draft *draft) {
  const char *const end_of_ptx = strchr(ptx, '\0');
  gp_text routines = {0};
  routine *current = NULL;
  for (const char *at = ptx, *end; at < end_of_ptx; at = end + 1) {
    end = at + strcspn(at, "\n");
    (void)(take(&at, ".visible ") || take(&at, ".weak "));
    const bool is_kernel = take(&at, ".entry "), is_constant = take(&at, ".const ");
    if (is_kernel || take(&at, ".func ")) {
      const routine next = {last_symbol((span){at, end}), {end, end}, is_kernel, 0, 0};
      current = (routine *)gp_text_extend(&routines, sizeof next);
      if (current) *current = next;
    } else if (is_constant || take(&at, ".global ")) {
      add_variable(draft, at, end_of_ptx, is_constant);
    } else if (current && take(&at, "\t// gpuprim threads ")) { // from require_threads in ptx.cuh
      char *rest = NULL;
      const int32_t least = (int32_t)strtol(at, &rest, 10);
      require_threads(current, least, (int32_t)strtol(rest, NULL, 10));
    } else if (current && *at == '}') {
      current->body.end = at;
    }
  }
  if (current) add_kernels(draft, (routine *)routines.data, routines.length / sizeof *current);
  draft->entries.failed |= routines.failed;
  gp_text_free(&routines);
}
