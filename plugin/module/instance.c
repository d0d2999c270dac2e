// Loads a module on a GPU, and finds what is in it.
#include "module/module.h"

#include "jit/build.h"
#include "module/compiler.h"
#include "module/dry_run.h"

#include <stdlib.h>
#include <string.h>

// What the driver spends on any module, as far as the collector should care.
enum { OVERHEAD_BYTES = 1 << 20 };

static void destroy_instance(gp_context *context, gp_object *object) {
  gp_instance *instance = (gp_instance *)object;
  for (int k = 0; instance->memories && k < instance->catalogue.variable_count; k++)
    gp_release(context, instance->memories[k]);
  gp_release(context, instance->code);
  gp_release(context, instance->next);
  free(instance->memories);
  free(instance->functions);
  gp_text_free(&instance->binary);
}

static gp_memory *memory_of(gp_context *context, gp_instance *instance, int variable) {
  const gp_catalogue *catalogue = &instance->catalogue;
  const gp_variable *wanted = &catalogue->variables[variable];
  if (!instance->memories[variable])
    instance->memories[variable] =
        gp_retain(instance->image ? gp_image_variable(context, instance->image,
                                                      catalogue->words + wanted->symbol)
                                  : gp_dry_run_variable(context, instance->device, wanted));
  return instance->memories[variable];
}

static void load(gp_context *context, const gp_user_module *module, gp_instance *instance) {
  const bool is_dry_run = !gp_is_cuda(&instance->device->target);
  gp_target target =
      gp_module_target(is_dry_run ? gp_dry_run_target(context) : &instance->device->target);
  target.bundled = false; // precompiling has seen to that
  gp_binary binary = {0};
  gp_build_program(context, &target, "module", &module->program, &binary);
  instance->binary = binary.code;
  if (gp_failed(context)) return;

  const gp_catalogue catalogue = instance->catalogue = gp_read_catalogue(&binary.code);
  instance->functions = calloc((size_t)catalogue.entry_count + 1, sizeof(gp_loaded_kernel));
  instance->memories = calloc((size_t)catalogue.variable_count + 1, sizeof(gp_memory *));
  if (!instance->functions || !instance->memories) {
    gp_fail_host_memory(context);
    return;
  }
  if (is_dry_run) return;
  const int64_t weight =
      OVERHEAD_BYTES + (int64_t)(binary.code.length + module->program.text.length);
  instance->code =
      gp_retain(gp_load_image(context, instance->device, &binary.code, weight, &instance->image));
  for (int k = 0; k < catalogue.variable_count; k++)
    if (catalogue.variables[k].is_used) memory_of(context, instance, k);
}

static gp_instance *loaded_on(const gp_user_module *module, const gp_device *device) {
  gp_instance *instance = module->instances;
  while (instance && instance->device != device) instance = instance->next;
  return instance;
}

gp_instance *gp_instance_of(gp_context *context, gp_user_module *module) {
  gp_device *device = context->call->device;
  gp_precompile_module(context, module);
  if (!gp_failed(context) && !gp_is_cuda(&device->target) && !gp_dry_run_target(context))
    gp_fail(
        context, GP_DEVICE,
        "a module's kernels and variables exist only on a GPU, but this call is on the CPU "
        "device; use a GPU (gp.info() says why none is in use), or gp.each, which runs on both");
  if (!gp_device_ready(context, device)) return NULL;
  gp_instance *instance = loaded_on(module, device);
  if (instance) return instance;

  if (!(instance = gp_object_new(context, sizeof *instance, destroy_instance))) return NULL;
  instance->device = device;
  load(context, module, instance);
  if (gp_failed(context)) return NULL;
  // A finalizer may have loaded it meanwhile, and there must be one state.
  if (!loaded_on(module, device)) {
    instance->next = module->instances;
    module->instances = gp_retain(instance);
  }
  return loaded_on(module, device);
}

// "add<f32, 4>" is "add<f32,4>".
static bool is_named(const char *name, const char *wanted) {
  for (;; name++, wanted++) {
    name += strspn(name, " ");
    wanted += strspn(wanted, " ");
    if (*name != *wanted || !*name) return *name == *wanted;
  }
}

static void fail_unknown(gp_context *context, const char *what, gp_spelling *spelling,
                         const char *advice) {
  if (*spelling->offered)
    gp_fail(context, GP_ARGUMENT, "the module has no %s '%.200s'; %s%s%s", what, spelling->word,
            gp_spelling_advice(spelling, "names"), spelling->nearest ? "" : ".", advice);
  else
    gp_fail(context, GP_ARGUMENT, "the module has no %s '%.200s', nor any other.%s", what,
            spelling->word, advice);
}

gp_user_kernel gp_find_kernel(gp_context *context, gp_instance *instance, const char *name) {
  if (!instance) return (gp_user_kernel){0};
  const gp_catalogue *catalogue = &instance->catalogue;
  for (int k = 0; k < catalogue->entry_count; k++) {
    const gp_entry *entry = &catalogue->entries[k];
    if (!is_named(catalogue->words + entry->name, name)) continue;
    gp_loaded_kernel *function = &instance->functions[k];
    if (!instance->image)
      *function = gp_dry_run_kernel(entry);
    else if (!function->handle)
      gp_image_function(context, instance->image, catalogue->words + entry->symbol, function);
    return (gp_user_kernel){catalogue->words + entry->name, entry, function};
  }
  gp_spelling spelling = {.word = name};
  for (int k = 0; k < catalogue->entry_count; k++)
    gp_spelling_offer(&spelling, catalogue->words + catalogue->entries[k].name);
  fail_unknown(context, "kernel", &spelling,
               " A template's instances must be listed in gp.module's option kernels");
  return (gp_user_kernel){0};
}

// u8 gives the bytes of any variable. A type that Lua does not know is taken on trust.
static void check_variable_type(gp_context *context, const gp_user_module *module, const char *name,
                                int32_t code, const gp_type *type) {
  const gp_type *own = code < 0 ? NULL : gp_decode_parameter(module, code).type;
  if (own && type != &gp_u8 && !gp_has_same_numbers(own, type))
    gp_fail(context, GP_ARGUMENT,
            "'%s' holds %s, not %s; ask for that, and then convert it with copy, or see its bits "
            "with x:reinterpret",
            name, own->name, type->name);
}

gp_node *gp_global(gp_context *context, gp_user_module *module, const char *name,
                   const gp_type *type) {
  gp_instance *instance = gp_instance_of(context, module);
  if (!instance) return gp_placeholder();
  const gp_catalogue *catalogue = &instance->catalogue;
  gp_spelling spelling = {.word = name};
  gp_memory *memory = NULL;
  int32_t code = -1;
  for (int k = 0; k < catalogue->variable_count && !memory; k++) {
    const char *known = catalogue->words + catalogue->variables[k].name;
    code = catalogue->variables[k].code;
    if (*known && is_named(known, name))
      memory = memory_of(context, instance, k);
    else if (*known)
      gp_spelling_offer(&spelling, known);
  }
  if (gp_failed(context)) return gp_placeholder();
  if (!memory) {
    fail_unknown(context, "__device__ or __constant__ variable", &spelling, "");
    return gp_placeholder();
  }
  if (memory->bytes % type->size != 0)
    gp_fail(context, GP_ARGUMENT,
            "'%s' has %lld bytes, which is no whole number of %s, of %lld bytes each; name its own "
            "type",
            name, (long long)memory->bytes, type->name, (long long)type->size);
  check_variable_type(context, module, name, code, type);
  if ((uintptr_t)memory->data % (uintptr_t)type->align != 0)
    gp_fail(context, GP_ARGUMENT, "'%s' is not aligned for %s; declare it with alignas(%lld)", name,
            type->name, (long long)type->align);
  return GP_NODE(context, &gp_buffer_kind, .type = type, .length = memory->bytes / type->size,
                 .memory = memory);
}
