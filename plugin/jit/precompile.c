#include "jit/precompile.h"

#include "jit/build.h"

#include <stdlib.h>

static void destroy_precompilation(gp_context *context, gp_object *object) {
  (void)context;
  for (gp_precompiled *row = ((gp_precompilation *)object)->first, *next; row; row = next) {
    next = row->next;
    gp_text_free(&row->source);
    free(row);
  }
}

gp_precompilation *gp_precompilation_new(gp_context *context) {
  gp_precompilation *report = gp_object_new(context, sizeof *report, destroy_precompilation);
  if (report) report->end = &report->first;
  return report;
}

static void add_row(gp_context *context, const gp_request *request, gp_digest shape,
                    const gp_target *target, const gp_variant *variant) {
  gp_program program = {0};
  gp_binary binary = {0};
  gp_build(context, request, target, variant, &program, &binary);
  gp_precompiled *row = gp_failed(context) ? NULL : malloc(sizeof *row);
  if (row) {
    *row = (gp_precompiled){NULL, shape, variant->name, target, program.text, binary.resources};
    row->resources.shared_bytes += variant->shared_bytes;
    program.text = (gp_text){0};
    *context->precompilation->end = row;
    context->precompilation->end = &row->next;
  } else {
    gp_fail_host_memory(context);
  }
  gp_program_free(&program);
  gp_text_free(&binary.code);
}

void gp_precompile_request(gp_context *context, const gp_request *request, gp_digest shape) {
  const gp_precompilation *report = context->precompilation;
  for (const gp_precompiled *row = report->first; row; row = row->next)
    if (gp_digest_equal(row->shape, shape)) return;
  for (const gp_target *target = report->targets; target < report->targets + report->target_count;
       target++) {
    gp_variant variants[GP_MAX_VARIANTS];
    const int count = target->compiler->list_variants(request, target->arch, variants);
    for (int k = 0; k < count && !gp_failed(context); k++)
      add_row(context, request, shape, target, &variants[k]);
  }
}
