#include "jit/compilation.h"

#include "jit/store.h"

#include <stdlib.h>

static void free_results(gp_compilation *job) {
  gp_text_free(&job->binary.code);
  gp_text_free(&job->log);
  gp_text_free(&job->call.message);
}

static void run(gp_task *task) {
  gp_compilation *job = (gp_compilation *)task;
  free_results(job);
  job->binary = (gp_binary){.portable = job->target.portable};
  gp_context context = {
      .settings = {.cache_dir = job->cache_dir.data, .cache_bytes = job->cache_bytes}};
  gp_call call;
  gp_call_begin(&context, &call, "compile");
  job->has_compiled = job->target.compiler->compile(
      &context, job->target.arch, job->key.data + job->source_start, &job->binary, &job->log);
  job->has_compiled &=
      gp_check_text(&context, &job->binary.code) && gp_check_text(&context, &job->log);
  // A compiler that was stopped may have left half a binary.
  if (job->has_compiled && !gp_should_stop(task))
    gp_store_write(&context.settings, &job->key, &job->binary);

  job->call = (gp_call){.error = call.error, .message = call.message};
  call.message = (gp_text){0};
  gp_call_end(&context);
  gp_free_spare_cells(&context);
}

static void free_compilation(gp_task *task) {
  gp_compilation *job = (gp_compilation *)task;
  free_results(job);
  gp_text_free(&job->key);
  gp_text_free(&job->cache_dir);
  free(job);
}

gp_compilation *gp_compilation_new(gp_context *context, const gp_target *target, gp_text *key,
                                   size_t source_start) {
  gp_compilation *job = gp_failed(context) ? NULL : malloc(sizeof *job);
  if (!job) {
    gp_fail_host_memory(context);
    return NULL;
  }
  *job = (gp_compilation){
      .task = {.run = run, .free = free_compilation, .threads = context->settings.threads},
      .target = *target,
      .key = *key,
      .source_start = source_start,
      .cache_bytes = context->settings.cache_bytes};
  *key = (gp_text){0};
  gp_store_folder(&context->settings, &job->cache_dir);
  gp_text_append(&job->cache_dir, "", 1); // with no text at all, it would mean the default folder
  if (gp_check_text(context, &job->cache_dir)) return job;
  free_compilation(&job->task);
  return NULL;
}
