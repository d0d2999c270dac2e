// Checks what a module is made of, and writes its program.
#include "module/module.h"

#include "expr/names.h"
#include "jit/build.h"
#include "jit/precompile.h"
#include "module/compiler.h"

#include <string.h>

// The order of GP_KNOWN_TYPES: the number types, these two, and then the structs.
enum { VOID_PLACE = GP_COUNT_OF(gp_number_types), CHAR_PLACE, FIRST_STRUCT_PLACE };
enum { LONGEST_KERNEL_NAME = 1024 };

static const gp_type *const *structs_of(const gp_user_module *module, int *count) {
  *count = (int)(module->structs.length / sizeof(gp_type *));
  return (const gp_type **)module->structs.data;
}

static void destroy_module(gp_context *context, gp_object *object) {
  gp_user_module *module = (gp_user_module *)object;
  gp_release(context, module->instances);
  gp_release_all(context, &module->structs);
  gp_release_all(context, &module->program.sources);
  gp_program_free(&module->program);
}

static void add_struct(gp_context *context, gp_user_module *module, const gp_type *type) {
  if (gp_is_number(type) || gp_failed(context)) return;
  int count = 0;
  const gp_type *const *known = structs_of(module, &count);
  for (int k = 0; k < count; k++) {
    if (strcmp(known[k]->name, type->name) != 0) continue;
    if (!gp_same_type(known[k], type))
      gp_fail(context, GP_ARGUMENT, "two different structs are named %s; rename one", type->name);
    return;
  }
  gp_keep(context, &module->structs, type);
  for (int k = 0; k < type->field_count; k++) add_struct(context, module, type->fields[k].type);
}

// It goes into source, where it must stay one name.
static void check_kernel_name(gp_context *context, const char *name) {
  bool is_name = gp_is_name_letter(*name) && strlen(name) <= LONGEST_KERNEL_NAME;
  int depth = 0;
  for (const char *c = name; *c && is_name; c++) {
    depth += (*c == '<') - (*c == '>');
    is_name = depth >= 0 && (gp_is_name_letter(*c) || strchr(depth ? ":<>, *&-" : ":> ", *c));
  }
  if (!is_name || depth != 0)
    gp_fail(context, GP_ARGUMENT, "kernels must hold names such as \"add<f32, 4>\", not \"%.80s\"",
            name);
}

// Compilers' errors name the text by its number, so that it can be quoted.
static void write_source(gp_context *context, gp_program *program, const char *text,
                         size_t length) {
  const int number = (int)(program->sources.length / sizeof(gp_source *));
  const gp_source *source = gp_source_unlexed(context, text, length);
  gp_keep(context, &program->sources, source);
  if (gp_failed(context)) return;
  gp_text_print(&program->text, "#line 1 \"gp-source-%d\"\n%s\n\n#line 1 \"gp-after-%d\"\n", number,
                source->text, number);
}

static void write_types(gp_text *out, const gp_user_module *module) {
  int count = 0;
  const gp_type *const *structs = structs_of(module, &count);
  gp_declare_types(out, structs, count);
  gp_text_print(out, "using " GP_KNOWN_TYPES " = gpuprim::signature::Types<");
  for (int k = 0; k < VOID_PLACE; k++) gp_text_print(out, "%s, ", gp_number_types[k]->name);
  gp_text_print(out, "void, char");
  for (int k = 0; k < count; k++) gp_text_print(out, ", %s", structs[k]->name);
  gp_text_print(out, ">;\n");
}

static void write_program(gp_context *context, gp_user_module *module,
                          const gp_module_parts *parts) {
  gp_text *out = &module->program.text;
  for (int k = 0; k < parts->kernel_count; k++)
    gp_text_print(out, GP_LISTED_KERNEL "%s\n", parts->kernels[k]);
  gp_text_print(out, "#define GP_MODULE 1\n#define GP_CUDA 1\n#include <gpuprim/module.cuh>\n");
  write_types(out, module);
  write_source(context, &module->program, parts->source, parts->length);
  // These serve only to have a mistake in a listed name shown in that name.
  for (int k = 0; k < parts->kernel_count; k++) {
    gp_text_print(out, "#line 1 \"gp-source-%d\"\n", k + 1);
    gp_text_print(out, "using gp_listed%d = decltype(gpuprim::signature::kernel_in(&\n", k);
    write_source(context, &module->program, parts->kernels[k], strlen(parts->kernels[k]));
    gp_text_print(out, "));\n");
  }
  if (gp_check_text(context, out)) module->identity = gp_digest_of(out->data, out->length);
}

gp_user_module *gp_user_module_new(gp_context *context, const gp_module_parts *parts) {
  if (parts->length > GP_MAX_MODULE_BYTES)
    gp_fail(context, GP_ARGUMENT, "the source has %zu bytes; the limit on module source is 16 MiB",
            parts->length);
  for (int k = 0; k < parts->kernel_count; k++) check_kernel_name(context, parts->kernels[k]);
  gp_user_module *module = gp_object_new(context, sizeof *module, destroy_module);
  if (!module) return NULL;
  for (int k = 0; k < parts->type_count; k++) add_struct(context, module, parts->types[k]);
  write_program(context, module, parts);
  return gp_failed(context) ? NULL : module;
}

gp_parameter_type gp_decode_parameter(const gp_user_module *module, int32_t code) {
  const int place = code / GP_WAYS;
  gp_parameter_type parameter = {code % GP_WAYS, NULL, place == VOID_PLACE, place == CHAR_PLACE};
  int count = 0;
  const gp_type *const *structs = structs_of(module, &count);
  if (place < VOID_PLACE) parameter.type = gp_number_types[place];
  if (place == CHAR_PLACE) parameter.type = &gp_i8;
  if (place >= FIRST_STRUCT_PLACE && place - FIRST_STRUCT_PLACE < count)
    parameter.type = structs[place - FIRST_STRUCT_PLACE];
  return parameter;
}

static void precompile_for(gp_context *context, const gp_user_module *module,
                           const gp_target *gpu) {
  const gp_target target = gp_module_target(gpu);
  gp_binary binary = {0};
  gp_build_program(context, &target, "module", &module->program, &binary);
  if (!gp_failed(context)) {
    const gp_catalogue catalogue = gp_read_catalogue(&binary.code);
    for (int k = 0; k < catalogue.entry_count; k++)
      gp_precompile_add_row(context, module->identity,
                            &(gp_variant){.name = catalogue.words + catalogue.entries[k].name}, gpu,
                            &module->program.text, catalogue.entries[k].resources);
  } else if (gpu->portable) {
    // A bundle's spare PTX is for the oldest GPU, which a user's source need not suit.
    gp_forgive(context, GP_COMPILE);
  }
  gp_text_free(&binary.code);
}

void gp_precompile_module(gp_context *context, const gp_user_module *module) {
  const gp_precompilation *report = context->precompilation;
  if (!report || gp_failed(context) || gp_precompile_has(context, module->identity)) return;
  // All start before any is waited for.
  for (int k = 0; k < report->target_count; k++) {
    const gp_target target = gp_module_target(&report->targets[k]);
    if (gp_is_cuda(&target)) gp_start_build(context, &target, "module", &module->program);
  }
  for (int k = 0; k < report->target_count && !gp_failed(context); k++)
    if (gp_is_cuda(&report->targets[k])) precompile_for(context, module, &report->targets[k]);
}
