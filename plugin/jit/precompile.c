#include "jit/precompile.h"

#include "jit/build.h"

#include <stdlib.h>

static void free_row(gp_precompiled *row) {
  gp_text_free(&row->name);
  gp_text_free(&row->target);
  gp_text_free(&row->source);
  free(row);
}

static void destroy_precompilation(gp_context *context, gp_object *object) {
  (void)context;
  for (gp_precompiled *row = ((gp_precompilation *)object)->first, *next; row; row = next) {
    next = row->next;
    free_row(row);
  }
}

gp_precompilation *gp_precompilation_new(gp_context *context) {
  gp_precompilation *report = gp_object_new(context, sizeof *report, destroy_precompilation);
  if (report) report->end = &report->first;
  return report;
}

bool gp_precompile_has(const gp_context *context, gp_digest shape) {
  for (const gp_precompiled *row = context->precompilation->first; row; row = row->next)
    if (gp_digest_equal(row->shape, shape)) return true;
  return false;
}

void gp_precompile_add_row(gp_context *context, gp_digest shape, const gp_variant *variant,
                           const gp_target *target, const gp_text *source, gp_resources resources) {
  if (gp_is_cuda(target) && target->portable && target->bundled)
    return; // nobody asked for it by name
  gp_precompiled *row = gp_failed(context) ? NULL : malloc(sizeof *row);
  if (!row) {
    gp_fail_host_memory(context);
    return;
  }
  *row = (gp_precompiled){.shape = shape,
                          .resources = resources,
                          .threads = variant->threads,
                          .tile_items = gp_tile_items(variant)};
  gp_text_print(&row->name, "%s", variant->name);
  gp_text_print(&row->target, "%s", target->name);
  gp_text_append(&row->source, source->data, source->length);
  if (gp_check_text(context, &row->name) && gp_check_text(context, &row->target) &&
      gp_check_text(context, &row->source)) {
    *context->precompilation->end = row;
    context->precompilation->end = &row->next;
    if (context->precompilation->announce) context->precompilation->announce(context, row);
  } else {
    free_row(row);
  }
}

static void add_variant(gp_context *context, const gp_request *request, gp_digest shape,
                        const gp_target *target, const gp_variant *variant) {
  gp_program program = {0};
  gp_binary binary = {0};
  gp_build(context, request, target, variant, &program, &binary);
  binary.resources.shared_bytes += variant->shared_bytes;
  gp_precompile_add_row(context, shape, variant, target, &program.text, binary.resources);
  gp_program_free(&program);
  gp_text_free(&binary.code);
}

void gp_precompile_request(gp_context *context, const gp_request *request, gp_digest shape) {
  gp_precompilation *report = context->precompilation;
  if (gp_precompile_has(context, shape)) return;
  for (const gp_target *target = report->targets; target < report->targets + report->target_count;
       target++) {
    if (report->is_at_optional_test && target->compiler->lacks_loops &&
        target->compiler->lacks_loops()) {
      report->lacks_loops = true;
      continue;
    }
    gp_variant variants[GP_MAX_VARIANTS] = {0};
    target->compiler->list_variants(request, target->arch, variants);
    for (int k = 0; k < GP_MAX_VARIANTS && !gp_failed(context); k++)
      if (variants[k].name) add_variant(context, request, shape, target, &variants[k]);
  }
}
