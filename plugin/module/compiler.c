// The compiler tells a kernel's signature only if it is asked by name, and lists the kernels only
// once it has compiled them. So the names are guessed first, and a wrong guess costs another run.
#include "module/compiler.h"

#include "cuda/compiler.h"
#include "cuda/gpus.h"
#include "module/reflection.h"

#include <stdlib.h>
#include <string.h>

typedef struct attempt {
  gp_context *context;
  int arch;
  const char *source;
  gp_binary *binary;
  gp_text *log;
  gp_text names; // that the compiler is asked about, each with its zero
  gp_draft draft;
} attempt;

#define FOR_STRINGS(string, text)                                                                  \
  for (const char *(string) = gp_text_string(text);                                                \
       (string) < gp_text_string(text) + (text)->length; (string) += strlen(string) + 1)

static void list_kernels(const char *source, gp_text *names) {
  const size_t mark = strlen(GP_LISTED_KERNEL);
  while (strncmp(source, GP_LISTED_KERNEL, mark) == 0) {
    const size_t length = strcspn(source + mark, "\n");
    gp_text_append(names, source + mark, length);
    gp_text_append(names, "", 1);
    source += mark + length + 1;
  }
}

// `probe` is a mangled name, with each code as "Li" number "E".
static void add_parameters(gp_draft *draft, gp_entry *entry, const char *probe) {
  entry->first_parameter = (int32_t)(draft->parameters.length / sizeof(int32_t));
  for (const char *at = probe; (at = strstr(at, "Li")); at++) {
    const int32_t code = (int32_t)strtol(at + 2, NULL, 10);
    gp_text_append(&draft->parameters, &code, sizeof code);
    entry->parameter_count++;
  }
}

// ptxas reports each kernel from "entry function 'symbol'" to the next.
static gp_resources resources_of(const char *symbol, char *report) {
  static const char mark[] = "entry function '";
  char *start = report;
  while ((start = strstr(start, mark))) {
    start += strlen(mark);
    if (strncmp(start, symbol, strlen(symbol)) == 0 && start[strlen(symbol)] == '\'') break;
  }
  if (!start) return (gp_resources){0};
  char *end = strstr(start, mark);
  if (end) *end = '\0';
  const gp_resources resources = gp_reported_resources(start);
  if (end) *end = *mark;
  return resources;
}

static const gp_entry *find_symbol(const gp_catalogue *catalogue, const char *symbol) {
  for (int k = 0; k < catalogue->entry_count; k++)
    if (strcmp(catalogue->words + catalogue->entries[k].symbol, symbol) == 0)
      return &catalogue->entries[k];
  return NULL;
}

// Drafts the kernels that were asked about, and adds the names of any others for the next run.
static void draft_catalogue(attempt *run, const gp_naming *naming) {
  gp_draft *draft = &run->draft;
  gp_reflect_ptx(gp_text_string(&naming->ptx), draft);
  gp_text asked = {0}; // an array of entries
  const char *symbol = gp_text_string(&naming->symbols);
  FOR_STRINGS(name, &run->names) {
    const char *probe = symbol + strlen(symbol) + 1;
    const gp_catalogue found = gp_draft_catalogue(draft);
    const gp_entry *known = find_symbol(&found, symbol);
    if (known) {
      gp_entry entry = *known;
      entry.name = gp_add_word(draft, name, strlen(name));
      entry.resources = resources_of(symbol, run->log->data);
      add_parameters(draft, &entry, probe);
      gp_text_append(&asked, &entry, sizeof entry);
    }
    symbol = probe + strlen(probe) + 1;
  }

  const gp_catalogue found = gp_draft_catalogue(draft);
  gp_text all = draft->entries;
  draft->entries = asked;
  draft->entries.failed |= all.failed;
  const gp_catalogue answered = gp_draft_catalogue(draft);
  for (const gp_entry *entry = found.entries; entry && entry < found.entries + found.entry_count;
       entry++) {
    const char *name = found.words + entry->name;
    if (*name && !find_symbol(&answered, found.words + entry->symbol))
      gp_text_append(&run->names, name, strlen(name) + 1);
  }
  gp_text_free(&all);
}

static void free_naming(gp_naming *naming) {
  gp_text_free(&naming->expressions);
  gp_text_free(&naming->symbols);
  gp_text_free(&naming->ptx);
}

static bool try_names(attempt *run) {
  gp_naming naming = {0};
  FOR_STRINGS(name, &run->names) {
    gp_text_print(&naming.expressions,
                  "static_cast<decltype(::gpuprim::signature::kernel_in(&::%s))>(&::%s)%c"
                  "&::gpuprim::signature::probe<decltype("
                  "::gpuprim::signature::codes_of<::" GP_KNOWN_TYPES ">(&::%s))>%c",
                  name, name, 0, name, 0);
  }
  gp_draft_free(&run->draft);
  gp_context *context = run->context;
  const bool compiled =
      gp_check_text(context, &run->names) && gp_check_text(context, &naming.expressions) &&
      gp_cuda_compile(context, run->arch, run->source, &naming, run->binary, run->log);
  if (compiled) draft_catalogue(run, &naming);
  free_naming(&naming);
  return compiled && gp_check_text(context, &run->names);
}

static bool has(const gp_text *names, const char *wanted) {
  FOR_STRINGS(name, names) {
    if (strcmp(name, wanted) == 0) return true;
  }
  return false;
}

static void add_guesses(attempt *run) {
  gp_text guesses = {0};
  gp_guess_kernels(run->source, &guesses);
  FOR_STRINGS(name, &guesses) {
    if (!has(&run->names, name)) gp_text_append(&run->names, name, strlen(name) + 1);
  }
  gp_check_text(run->context, &guesses);
  gp_text_free(&guesses);
}

// Whether the first error lies in the questions, which the compiler puts in a file of its own.
static bool blames_names(const gp_text *log) {
  const char *text = gp_text_string(log), *file = strstr(text, "__nv_name_map");
  const char *error = strstr(text, " error");
  return file && error && file < error;
}

static void explain_unnameable(const attempt *run, size_t first_found) {
  gp_text_free(run->log);
  gp_text_print(run->log,
                "module: error: kernels are launched by name, but '%.200s'%s cannot be named; give "
                "each kernel a name of its own, and list an extern \"C\" one that is inside a "
                "namespace, with that namespace, in the option kernels\n",
                run->names.data + first_found,
                first_found + strlen(run->names.data + first_found) + 1 < run->names.length
                    ? " or a later one"
                    : "");
}

// PTX does not tell a variable's type, so the compiler is asked once their names are known. If one
// of them cannot be named, such as a private member, the types stay unknown.
static void ask_variables_types(attempt *run) {
  const gp_catalogue found = gp_draft_catalogue(&run->draft);
  gp_naming naming = {0};
  for (int k = 0; k < found.variable_count; k++)
    if (found.words[found.variables[k].name])
      gp_text_print(
          &naming.expressions,
          "&::gpuprim::signature::probe<::gpuprim::signature::Codes<::gpuprim::signature::"
          "Parameter<decltype(&::%s)>::code<::" GP_KNOWN_TYPES ">(), %d>>%c",
          found.words + found.variables[k].name, k, 0);
  gp_binary unused = {0};
  gp_text log = {0};
  if (gp_check_text(run->context, &naming.expressions) && naming.expressions.length &&
      gp_cuda_compile(run->context, run->arch, run->source, &naming, &unused, &log)) {
    const char *probe = naming.symbols.data;
    for (int k = 0; k < found.variable_count; k++) {
      if (!found.words[found.variables[k].name]) continue;
      found.variables[k].code = (int32_t)strtol(strstr(probe, "Li") + 2, NULL, 10);
      probe += strlen(probe) + 1;
    }
  }
  free_naming(&naming);
  gp_text_free(&unused.code);
  gp_text_free(&log);
}

static bool compile(gp_context *context, int arch, const char *source, gp_binary *binary,
                    gp_text *log) {
  attempt run = {.context = context, .arch = arch, .source = source, .binary = binary, .log = log};
  list_kernels(source, &run.names);
  const size_t listed = run.names.length;
  add_guesses(&run);

  size_t asked = run.names.length;
  bool compiled = try_names(&run);
  if (!compiled && asked > listed && blames_names(log)) {
    asked = run.names.length = listed;
    compiled = try_names(&run);
  }
  if (compiled && run.names.length > asked) {
    const size_t found = run.names.length;
    compiled = try_names(&run) && run.names.length == found;
    if (!compiled && !gp_failed(context)) explain_unnameable(&run, asked);
  }
  if (compiled) ask_variables_types(&run);
  if (compiled) gp_append_catalogue(&binary->code, &run.draft);
  gp_text_free(&run.names);
  gp_draft_free(&run.draft);
  return compiled;
}

static void identify(gp_context *context, int arch, gp_text *identity) {
  gp_cuda_target(arch).compiler->identify(context, arch, identity);
}

gp_target gp_module_target(const gp_target *gpu) {
  static const gp_compiler compiler = {.identify = identify, .compile = compile};
  gp_target target = *gpu;
  target.compiler = &compiler;
  return target;
}
