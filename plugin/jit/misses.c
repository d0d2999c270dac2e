#include "jit/misses.h"

#include "expr/retype.h"
#include "jit/bundle.h"
#include "jit/generate.h"

#include <string.h>

typedef struct miss {
  const gp_target *target;
  const char *name; // of the variant
} miss;

static bool is_bundled(gp_context *context, const gp_request *request, const miss *wanted) {
  gp_variant variants[GP_MAX_VARIANTS] = {0};
  wanted->target->compiler->list_variants(request, wanted->target->arch, variants);
  bool found = false;
  for (const gp_variant *variant = variants; variant < variants + GP_MAX_VARIANTS; variant++) {
    if (found || !variant->name || strcmp(variant->name, wanted->name) != 0) continue;
    gp_program program = {0};
    gp_generate(context, request, wanted->target, variant, &program);
    found = !gp_failed(context) && gp_bundles_have(context, wanted->target, &program.text);
    gp_program_free(&program);
  }
  gp_forgive(context, GP_COMPILE); // source can be a slip with one type, and sound with another
  return found;
}

static bool blame(gp_context *context, const gp_retyping *way, void *closure) {
  const miss *wanted = closure;
  if (!is_bundled(context, &way->request, wanted)) return false;
  gp_text names = {0};
  for (int k = 0; k < way->count; k++)
    gp_text_print(&names, "%sthe parameter '%.*s' is %s", k ? " and " : "",
                  (int)way->changed[k]->name.length, way->changed[k]->name.name,
                  way->changed[k]->node->type->name);
  if (gp_check_text(context, &names))
    gp_fail(context, GP_COMPILE,
            "the kernel '%s' is not in the bundle, and compile = false: %s here, where the bundle "
            "has %s; give that type (for a number, gp.%s(v) does), or make the bundle again with "
            "`gpuprim bundle`",
            wanted->name, names.data, way->type->name, way->type->name);
  gp_text_free(&names);
  return true;
}

static bool is_any(const gp_node *parameter) { return parameter; }

// Several change together only as plain numbers do, between i64 and f64.
void gp_blame_parameters(gp_context *context, const gp_request *request, const gp_target *target,
                         const gp_variant *variant) {
  const gp_parameter_list *parameters = gp_list_parameters(context, request, is_any);
  miss wanted = {target, variant->name};
  for (int count = 1; parameters && count <= gp_most_retyped(parameters); count++) {
    for (int k = 0; k < GP_COUNT_OF(gp_number_types); k++) {
      const gp_type *type = gp_number_types[k];
      if (count == 1 || type == &gp_i64 || type == &gp_f64)
        gp_for_retypings(context, request, parameters, count, type, blame, &wanted);
    }
  }
}
