#include "jit/precompile.h"

#include "expr/retype.h"
#include "jit/build.h"
#include "jit/bundle.h"

#include <stdlib.h>

static void free_row(gp_context *context, gp_precompiled *row) {
  gp_release(context, row->build);
  gp_text_free(&row->name);
  gp_text_free(&row->target);
  gp_text_free(&row->source);
  free(row);
}

static void remove_row(gp_context *context, gp_precompilation *report, gp_precompiled **link) {
  gp_precompiled *row = *link;
  if (!(*link = row->next)) report->end = link;
  free_row(context, row);
}

static void destroy_precompilation(gp_context *context, gp_object *object) {
  gp_precompilation *report = (gp_precompilation *)object;
  while (report->first) remove_row(context, report, &report->first);
  gp_text_free(&report->failure.message);
  gp_text_free(&report->first_mistake);
  gp_release(context, report->bundle);
}

gp_precompilation *gp_precompilation_new(gp_context *context) {
  gp_precompilation *report = gp_object_new(context, sizeof *report, destroy_precompilation);
  if (report) report->end = report->unfinished = &report->first;
  return report;
}

static gp_precompiled *first_row_of(const gp_context *context, gp_digest shape) {
  gp_precompiled *row = context->precompilation->first;
  while (row && !gp_digest_equal(row->shape, shape)) row = row->next;
  return row;
}

bool gp_precompile_has(const gp_context *context, gp_digest shape) {
  return first_row_of(context, shape);
}

static gp_precompiled *add_row(gp_context *context, gp_digest shape, const gp_variant *variant,
                               const gp_target *target, const gp_text *source) {
  gp_precompiled *row = gp_failed(context) ? NULL : malloc(sizeof *row);
  if (!row) {
    gp_fail_host_memory(context);
    return NULL;
  }
  *row = (gp_precompiled){.shape = shape,
                          .resources = {.shared_bytes = variant->shared_bytes},
                          .threads = variant->threads,
                          .tile_items = gp_tile_items(variant),
                          .built_for = target,
                          .call = context->call->serial};
  gp_text_print(&row->name, "%s", variant->name);
  gp_text_print(&row->target, "%s", target->name);
  gp_text_append(&row->source, source->data, source->length);
  if (!gp_check_text(context, &row->name) || !gp_check_text(context, &row->target) ||
      !gp_check_text(context, &row->source)) {
    free_row(context, row);
    return NULL;
  }
  *context->precompilation->end = row;
  context->precompilation->end = &row->next;
  return row;
}

void gp_precompile_add_row(gp_context *context, gp_digest shape, const gp_variant *variant,
                           const gp_target *target, const gp_text *source, gp_resources resources) {
  gp_precompiled *row = add_row(context, shape, variant, target, source);
  if (row) row->resources = resources;
}

static void add_rows(gp_context *context, const gp_request *request, gp_digest shape,
                     bool is_spare) {
  gp_precompilation *report = context->precompilation;
  for (const gp_target *target = report->targets; target < report->targets + report->target_count;
       target++) {
    if (report->is_at_optional_test && target->compiler->lacks_loops &&
        target->compiler->lacks_loops()) {
      report->lacks_loops = true;
      continue;
    }
    gp_variant variants[GP_MAX_VARIANTS] = {0};
    target->compiler->list_variants(request, target->arch, variants);
    for (const gp_variant *variant = variants; variant < variants + GP_MAX_VARIANTS; variant++) {
      gp_build *build = variant->name ? gp_start_variant(context, request, target, variant) : NULL;
      gp_precompiled *row =
          build ? add_row(context, shape, variant, target, gp_source_of_build(build)) : NULL;
      if (!row) continue;
      row->build = gp_retain(build);
      row->is_spare = is_spare;
    }
  }
}

static bool add_spare_rows(gp_context *context, const gp_retyping *way, void *unused) {
  (void)unused;
  const gp_digest shape = gp_request_shape(&way->request);
  if (!gp_precompile_has(context, shape)) add_rows(context, &way->request, shape, true);
  gp_forgive(context, GP_COMPILE);
  return false;
}

static bool may_turn_whole(const gp_node *parameter) { return parameter->may_turn_whole; }

void gp_precompile_request(gp_context *context, const gp_request *request, gp_digest shape) {
  if (!gp_precompile_has(context, shape)) add_rows(context, request, shape, false);
  gp_precompiled *row = first_row_of(context, shape);
  if (!row || row->has_spares || !gp_is_bundling(context)) return;
  const gp_parameter_list *fractions = gp_list_parameters(context, request, may_turn_whole);
  for (int count = 1; fractions && count <= gp_most_retyped(fractions); count++)
    gp_for_retypings(context, request, fractions, count, &gp_i64, add_spare_rows, NULL);
  row->has_spares = fractions && fractions->count > 0 && !gp_failed(context);
}

// Gives false if its build has not finished, or has failed.
static bool finish_row(gp_context *context, const gp_precompilation *report, gp_precompiled *row,
                       gp_patience patience) {
  if (!row->build) return true;
  const gp_binary *binary = gp_finish_build(context, row->build, patience);
  if (binary && row->built_for->bundled)
    gp_bundle_write(context, report->bundle, row->built_for, &row->source, binary);
  if (!binary || gp_failed(context)) return false;
  row->resources.registers = binary->resources.registers;
  row->resources.shared_bytes += binary->resources.shared_bytes;
  row->resources.local_bytes = binary->resources.local_bytes;
  gp_release(context, row->build);
  row->build = NULL;
  return true;
}

// Gives whether the row did not compile, and the rest may go on without it.
static bool overlook_failure(gp_context *context, gp_precompilation *report,
                             const gp_precompiled *row) {
  if (context->call->error != GP_COMPILE || !(row->is_spare || report->is_capture)) return false;
  if (!row->is_spare && !report->first_mistake.length)
    gp_text_print(&report->first_mistake, "%s", gp_text_string(&context->call->message));
  return gp_forgive(context, GP_COMPILE);
}

// In order, so that the report does not depend on timing. Calls that `announce` or a finalizer
// makes meanwhile are not precompiled.
static void finish_rows(gp_context *context, gp_precompilation *report, gp_patience patience) {
  gp_precompilation *const open = context->precompilation;
  context->precompilation = NULL;
  for (gp_precompiled *row; !gp_failed(context) && (row = *report->unfinished);) {
    const bool is_finished = finish_row(context, report, row, patience);
    if (!is_finished && !overlook_failure(context, report, row)) break;
    const gp_target *target = row->built_for;
    // Nobody asked by name for a bundle's PTX.
    if (!is_finished || (gp_is_cuda(target) && target->portable && target->bundled)) {
      remove_row(context, report, report->unfinished);
      continue;
    }
    report->unfinished = &row->next;
    if (report->announce) report->announce(context, row);
  }
  context->precompilation = open;
}

void gp_precompile_end_of_call(gp_context *context) {
  gp_precompilation *report = context->precompilation;
  gp_call *call = context->call;
  if (gp_failed(context)) {
    for (gp_precompiled **link = report->unfinished; *link;)
      if ((*link)->call == call->serial)
        remove_row(context, report, link);
      else
        link = &(*link)->next;
  } else if (!call->outer && !report->failure.error) {
    // Trouble here is not this call's, and is kept for the end.
    context->call = &report->failure;
    finish_rows(context, report, GP_POLL);
    context->call = call;
  }
}

void gp_finish_precompilation(gp_context *context, gp_precompilation *report) {
  gp_fail_like(context, &report->failure);
  finish_rows(context, report, GP_WAIT);
  if (report->bundle && !gp_failed(context))
    gp_bundle_finish(context, report->bundle, report->targets, report->target_count,
                     report->lacks_loops);
  if (gp_check_text(context, &report->first_mistake) && report->first_mistake.length)
    gp_fail(context, GP_COMPILE,
            "the bundle was written without a kernel that does not compile: %s",
            report->first_mistake.data);
}
