#include "jit/run.h"

#include "expr/operator.h"
#include "jit/kernels.h"
#include "jit/precompile.h"
#include "runtime/backlog.h"
#include "runtime/graph.h"
#include "runtime/site.h"

#include <stdio.h>
#include <string.h>

_Static_assert(GP_MAX_VARIANTS <= 32, "a set of variants is an unsigned");

// It compiles only what scouting has missed.
static const gp_kernel *find_kernel(const gp_job *job, int variant) {
  gp_context *context = job->context;
  const gp_kernel *kernel = gp_find_loaded(job, variant);
  if (!kernel && !gp_failed(context)) {
    gp_variant variants[GP_MAX_VARIANTS];
    gp_variants_of(job, variants);
    gp_build *build =
        gp_start_variant(context, job->request, &job->device->target, &variants[variant]);
    gp_load_kernel(job, variant, gp_finish_build(context, build, GP_WAIT_QUIETLY));
    kernel = gp_find_loaded(job, variant);
  }
  return gp_failed(context) ? NULL : kernel;
}

typedef struct scouting {
  gp_job job;
  const gp_variant *variants;
  unsigned wanted;
  gp_kernel mock;
} scouting;

// The CPU's plans launch any kernel that they are given.
static const gp_kernel *note_kernel(const gp_job *job, int variant) {
  scouting *scout = (scouting *)job;
  scout->wanted |= 1U << variant;
  scout->mock = (gp_kernel){.variant = scout->variants[variant], .resident_blocks = 1};
  return gp_is_cuda(&job->device->target) ? &scout->mock : NULL;
}

// Learns which variants the launch plan asks for, by running it as if the call had failed. It then
// reads straight through, and has no effect.
static unsigned scout_variants(const gp_job *job, const gp_variant *variants) {
  scouting scout = {.job = *job, .variants = variants};
  scout.job.kernel = note_kernel;
  gp_call *call = job->context->call;
  gp_deferred *const backlog = call->backlog; // which a failure would drop
  call->backlog = NULL;
  call->error = GP_STATE;
  job->device->backend->run(&scout.job);
  call->error = GP_NO_ERROR;
  call->backlog = backlog;
  return scout.wanted;
}

// Gives whether any kernel is lacking.
static bool start_builds(const gp_job *job, gp_build **builds) {
  gp_variant variants[GP_MAX_VARIANTS];
  const unsigned listed = gp_variants_of(job, variants);
  const unsigned wanted = listed & (listed - 1) ? scout_variants(job, variants) : listed;
  bool lacks_any = false;
  for (int k = 0; k < GP_MAX_VARIANTS; k++) {
    if (!(wanted >> k & 1) || gp_is_loaded(job, k)) continue;
    builds[k] = gp_start_variant(job->context, job->request, &job->device->target, &variants[k]);
    lacks_any = true;
  }
  if (wanted && !lacks_any) gp_note_equipped(job, __builtin_ctz(wanted));
  return lacks_any;
}

// Gives whether all are loaded.
static bool load_builds(const gp_job *job, gp_build *const *builds, gp_patience patience) {
  bool has_all = true;
  for (int k = 0; k < GP_MAX_VARIANTS; k++) {
    const gp_binary *binary = gp_finish_build(job->context, builds[k], patience);
    gp_load_kernel(job, k, binary);
    has_all &= binary || !builds[k];
  }
  return has_all;
}

typedef struct deferred_job {
  gp_deferred deferred;
  gp_job job;
  gp_request request;
  gp_node over; // if the request's is a bare length and count, which lies on the stack
  gp_build *builds[GP_MAX_VARIANTS];
  gp_text kept;        // an array of those, and of the nodes
  const gp_site *site; // if it outlasts its call, whose line an error then has to name
  uint64_t arguments[];
} deferred_job;

static bool prepare_deferred(gp_context *context, gp_deferred *work, bool waits) {
  const deferred_job *self = (deferred_job *)work;
  const gp_site *site = self->site;
  const char *subject = context->call->subject;
  char origin[sizeof site->name + 64];
  if (site && site->line) {
    snprintf(origin, sizeof origin, "%s:%d: %s", site->name, site->line, site->call);
    context->call->subject = origin;
  }
  const bool has_all = gp_device_started(context, self->job.device) &&
                       load_builds(&self->job, self->builds, waits ? GP_WAIT : GP_POLL);
  context->call->subject = subject;
  return has_all;
}

static void run_deferred(gp_context *context, gp_deferred *work) {
  const gp_job *job = &((deferred_job *)work)->job;
  if (!gp_failed(context)) job->device->backend->run(job);
}

static void destroy_deferred(gp_context *context, gp_object *object) {
  gp_release_all(context, &((deferred_job *)object)->kept);
}

static void defer(const gp_job *job, gp_build *const *builds) {
  gp_context *context = job->context;
  deferred_job *self =
      gp_object_new(context, sizeof *self + (size_t)job->argument_bytes, destroy_deferred);
  if (!self) return;
  self->deferred.prepare = prepare_deferred;
  self->deferred.run = run_deferred;
  self->site = gp_records_in_background(context) ? gp_site_of_call(context) : NULL;
  self->request = *job->request;
  self->job = *job;
  self->job.request = &self->request;
  self->job.arguments = memcpy(self->arguments, job->arguments, (size_t)job->argument_bytes);
  if (job->request->over->object.references) {
    gp_keep(context, &self->kept, job->request->over);
  } else {
    self->over = *job->request->over;
    self->request.over = &self->over;
    gp_keep(context, &self->kept, self->over.count);
  }
  GP_FOR_SLOTS(k, job->request) { gp_keep(context, &self->kept, gp_node_at(job->request, k)); }
  for (int k = 0; k < GP_MAX_VARIANTS; k++)
    gp_keep(context, &self->kept, self->builds[k] = builds[k]);
  gp_defer(context, job->device, &self->deferred);
}

static void run_or_defer(const gp_job *job) {
  gp_context *context = job->context;
  gp_build *builds[GP_MAX_VARIANTS] = {0};
  const bool lacks_kernels = start_builds(job, builds) &&
                             !load_builds(job, builds, gp_may_defer(context) ? GP_POLL : GP_WAIT);
  if (gp_failed(context)) return;
  if (lacks_kernels || context->call->backlog)
    defer(job, builds);
  else
    job->device->backend->run(job);
}

static void keep_messages(gp_context *context, const gp_node *node) {
  if (node && node->op) gp_keep_in_graph(context, node->op->messages);
  for (int k = 0; node && k < node->child_count; k++) keep_messages(context, node->children[k]);
}

void gp_run(gp_context *context, const gp_request *request) {
  gp_device *device = context->call->device;
  if (!gp_device_started(context, device)) return;
  uint64_t nearby[128];
  gp_job job = {
      context,    device, request, gp_request_shape(request), nearby, gp_request_bytes(request),
      find_kernel};
  if (context->precompilation) gp_precompile_request(context, request, job.shape);
  if (job.argument_bytes > (int64_t)sizeof nearby)
    job.arguments = gp_temporary(context, (size_t)job.argument_bytes);
  if (gp_failed(context)) return;
  if (context->recording) {
    GP_FOR_SLOTS(k, request) { keep_messages(context, gp_node_at(request, k)); }
  }
  gp_request_declare(context, request);
  gp_request_pack(context, request, job.arguments);
  if (gp_failed(context)) return;
  if (gp_is_equipped(&job) && !context->call->backlog && !context->recording)
    device->backend->run(&job);
  else
    run_or_defer(&job);
}
