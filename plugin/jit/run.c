#include "jit/run.h"

#include "expr/operator.h"
#include "jit/build.h"
#include "jit/precompile.h"
#include "runtime/graph.h"

#include <stdlib.h>

enum { MAX_KERNELS = 2048, BUCKETS = 1024 };

// The cache holds it, and so does each graph that launches it.
typedef struct loaded {
  gp_object object;
  gp_kernel kernel;
  gp_digest shape;
  gp_device *device;
  int variant;
  uint64_t last_use;
  struct loaded *next;
} loaded;

struct gp_kernel_cache {
  loaded *buckets[BUCKETS];
  int count;
  uint64_t uses;
};

static void unload(gp_context *context, loaded **link) {
  loaded *entry = *link;
  *link = entry->next;
  entry->device->backend->drain(entry->device);
  entry->device->backend->unload(entry->device, &entry->kernel);
  free(entry);
  context->kernels->count--;
}

// Those of graphs stay, so that a finalizer never has one to unload, which would wait.
static bool unload_least_used(gp_context *context) {
  struct gp_kernel_cache *cache = context->kernels;
  loaded **oldest = NULL;
  for (int bucket = 0; bucket < BUCKETS; bucket++)
    for (loaded **link = &cache->buckets[bucket]; *link; link = &(*link)->next)
      if ((*link)->object.references == 1 && (!oldest || (*link)->last_use < (*oldest)->last_use))
        oldest = link;
  if (oldest) unload(context, oldest);
  return oldest;
}

void gp_unload_kernels(gp_context *context) {
  struct gp_kernel_cache *cache = context->kernels;
  for (int bucket = 0; cache && bucket < BUCKETS; bucket++)
    while (cache->buckets[bucket]) unload(context, &cache->buckets[bucket]);
  free(cache);
  context->kernels = NULL;
}

static loaded *load(const gp_job *job, int variant) {
  gp_context *context = job->context;
  const gp_target *target = &job->device->target;
  gp_variant variants[GP_MAX_VARIANTS] = {0};
  target->compiler->list_variants(job->request, target->arch, variants);

  gp_program program = {0};
  gp_binary binary = {0};
  gp_build(context, job->request, target, &variants[variant], &program, &binary);
  loaded *entry = gp_failed(context) ? NULL : malloc(sizeof *entry);
  if (entry) {
    *entry = (loaded){{.references = 1},
                      {.variant = variants[variant]},
                      job->shape,
                      job->device,
                      variant,
                      0,
                      NULL};
    while (context->kernels->count >= MAX_KERNELS && unload_least_used(context)) continue;
    job->device->backend->load(context, job->device, &binary, &entry->kernel);
  } else {
    gp_fail_host_memory(context);
  }
  gp_program_free(&program);
  gp_text_free(&binary.code);
  if (!gp_failed(context)) return entry;
  free(entry);
  return NULL;
}

static const gp_kernel *find_kernel(const gp_job *job, int variant) {
  gp_context *context = job->context;
  if (!context->kernels && !(context->kernels = calloc(1, sizeof *context->kernels)))
    gp_fail_host_memory(context);
  struct gp_kernel_cache *cache = context->kernels;
  if (!cache || gp_failed(context)) return NULL;

  loaded **bucket = &cache->buckets[job->shape.low % BUCKETS], *entry = *bucket;
  while (entry && !(gp_digest_equal(entry->shape, job->shape) && entry->variant == variant &&
                    entry->device == job->device))
    entry = entry->next;
  if (!entry) {
    if (!(entry = load(job, variant))) return NULL;
    entry->next = *bucket;
    *bucket = entry;
    cache->count++;
  }
  entry->last_use = ++cache->uses;
  gp_keep_in_graph(context, entry);
  return gp_failed(context) ? NULL : &entry->kernel;
}

static void keep_messages(gp_context *context, const gp_node *node) {
  if (node && node->op) gp_keep_in_graph(context, node->op->messages);
  for (int k = 0; node && k < node->child_count; k++) keep_messages(context, node->children[k]);
}

void gp_run(gp_context *context, const gp_request *request) {
  gp_device *device = context->call->device;
  if (!gp_device_ready(context, device)) return;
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
  if (!gp_failed(context)) device->backend->run(&job);
}
