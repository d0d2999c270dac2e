#include "jit/build.h"

#include "jit/bundle.h"
#include "jit/compilation.h"
#include "jit/headers.h"
#include "jit/misses.h"
#include "jit/precompile.h"
#include "jit/store.h"
#include "runtime/graph.h"

enum { MILLISECONDS_BETWEEN_LOOKS = 20 };

struct gp_build {
  gp_object object;
  gp_build *next, **link; // in the context's list, if `link` is not NULL
  gp_digest identity;     // of its key in the disk cache
  gp_program program;
  gp_compilation *compilation; // NULL once `binary` is there
  gp_binary binary;
};

static void enlist(gp_context *context, gp_build *build) {
  if ((build->next = context->builds)) build->next->link = &build->next;
  build->link = &context->builds;
  context->builds = build;
}

static void unlist(gp_build *build) {
  if (build->link && (*build->link = build->next)) build->next->link = build->link;
  build->link = NULL;
}

static void destroy_build(gp_context *context, gp_object *object) {
  gp_build *build = (gp_build *)object;
  unlist(build);
  if (build->compilation) gp_abandon_task(&build->compilation->task);
  gp_release_all(context, &build->program.sources);
  gp_program_free(&build->program);
  gp_text_free(&build->binary.code);
}

static gp_build *new_build(gp_context *context, const gp_program *program) {
  gp_build *build = gp_object_new(context, sizeof *build, destroy_build);
  if (!build) return NULL;
  gp_text_append(&build->program.text, program->text.data, program->text.length);
  for (size_t k = 0; k < program->sources.length / sizeof(gp_source *); k++)
    gp_keep(context, &build->program.sources, ((gp_source **)program->sources.data)[k]);
  return gp_check_text(context, &build->program.text) ? build : NULL;
}

static void start_compiling(gp_context *context, gp_build *build, const gp_target *target,
                            gp_text *key) {
  build->compilation =
      gp_compilation_new(context, target, key, key->length - build->program.text.length);
  if (!build->compilation) return;
  gp_task *task = &build->compilation->task;
  task->in_background = gp_records_in_background(context);
  if (task->in_background && task->threads > 1) task->threads--; // one is left for the frames
  gp_pursue_task(task, 0);
}

// Gives `build`, or another that is making the same binary already.
static gp_build *start_through_cache(gp_context *context, gp_build *build, const gp_target *target,
                                     const char *name) {
  gp_text key = {0};
  gp_text_print(&key, "gpuprim %s\n%s\n%s%s\n", GP_VERSION, gp_headers_digest, target->name,
                target->portable ? ", portable" : "");
  target->compiler->identify(context, target->arch, &key);
  gp_text_append(&key, build->program.text.data, build->program.text.length);
  build->identity = gp_digest_of(key.data, key.length);
  gp_build *twin = context->builds;
  while (twin && !gp_digest_equal(twin->identity, build->identity)) twin = twin->next;

  if (gp_check_text(context, &key) && !twin) {
    if (gp_store_read(&context->settings, &key, &build->binary))
      context->stats.disk_hits++;
    else if (gp_check_text(context, &build->binary.code) &&
             (context->settings.compile || gp_is_bundling(context)))
      start_compiling(context, build, target, &key);
    else
      gp_fail(context, GP_COMPILE,
              "the kernel '%s' for %s is not in the cache, and compile = false; run this call once "
              "with compile = true",
              name, target->name);
    if (!gp_failed(context)) enlist(context, build);
  }
  gp_text_free(&key);
  return twin ? gp_hold(context, twin) : build;
}

static bool uses_bundles(const gp_context *context) {
  return context->settings.bundles && !gp_is_bundling(context);
}

gp_build *gp_start_build(gp_context *context, const gp_target *target, const char *name,
                         const gp_program *program) {
  gp_build *build = new_build(context, program);
  if (!build) return NULL;
  if (uses_bundles(context) && gp_bundles_read(context, target, &program->text, &build->binary))
    context->stats.disk_hits++;
  else if (uses_bundles(context) && !context->settings.compile)
    gp_bundles_refuse(context, target, name);
  else
    build = start_through_cache(context, build, target, name);
  return gp_failed(context) ? NULL : build;
}

gp_build *gp_start_variant(gp_context *context, const gp_request *request, const gp_target *target,
                           const gp_variant *variant) {
  gp_program program = {0};
  gp_generate(context, request, target, variant, &program);
  if (!gp_failed(context) && uses_bundles(context) && !context->settings.compile &&
      !gp_bundles_have(context, target, &program.text))
    gp_blame_parameters(context, request, target, variant);
  gp_build *build = gp_start_build(context, target, variant->name, &program);
  gp_program_free(&program);
  return build;
}

// A build that has failed keeps its compilation, to tell each who holds it why. Others start anew.
static void collect(gp_context *context, gp_build *build) {
  gp_compilation *job = build->compilation;
  if (!job->has_compiled) {
    unlist(build);
    gp_fail_like(context, &job->call);
    gp_diagnose(context, &build->program, gp_text_string(&job->log));
    return;
  }
  context->stats.compiles++;
  build->binary = job->binary;
  job->binary.code = (gp_text){0};
  build->compilation = NULL;
  gp_abandon_task(&job->task);
}

const gp_binary *gp_finish_build(gp_context *context, gp_build *build, gp_patience patience) {
  while (build && build->compilation && !gp_failed(context)) {
    const gp_task_outcome outcome = gp_pursue_task(
        &build->compilation->task, patience == GP_POLL ? 0 : MILLISECONDS_BETWEEN_LOOKS);
    if (outcome == GP_FINISHED)
      collect(context, build);
    else if (outcome == GP_NO_THREAD)
      gp_fail_host_memory(context);
    else if (patience == GP_POLL)
      return NULL;
    else if (patience == GP_WAIT)
      context->keep_waiting(context);
  }
  return build && !gp_failed(context) ? &build->binary : NULL;
}

const gp_text *gp_source_of_build(const gp_build *build) { return &build->program.text; }

void gp_build_program(gp_context *context, const gp_target *target, const char *name,
                      const gp_program *program, gp_binary *binary) {
  const gp_binary *built =
      gp_finish_build(context, gp_start_build(context, target, name, program), GP_WAIT);
  if (!built) return;
  binary->resources = built->resources;
  gp_text_append(&binary->code, built->code.data, built->code.length);
  if (gp_check_text(context, &binary->code) && target->bundled)
    gp_bundle_write(context, context->precompilation->bundle, target, &program->text, binary);
}
