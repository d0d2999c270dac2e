#include "jit/kernels.h"

#include "runtime/graph.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_KERNELS = 2048, BUCKETS = 1024 };

// The cache holds it, and so does each graph that launches it.
typedef struct loaded {
  gp_object object;
  gp_kernel kernel;
  gp_digest shape;
  gp_device *device;
  int variant;
  bool is_only;            // of its shape
  int64_t equipped_length; // see gp_is_equipped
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

unsigned gp_variants_of(const gp_job *job, gp_variant variants[GP_MAX_VARIANTS]) {
  const gp_target *target = &job->device->target;
  memset(variants, 0, GP_MAX_VARIANTS * sizeof *variants);
  target->compiler->list_variants(job->request, target->arch, variants);
  unsigned listed = 0;
  for (int k = 0; k < GP_MAX_VARIANTS; k++) listed |= (unsigned)(variants[k].name != NULL) << k;
  return listed;
}

// The first of the job's kernels from `entry` on.
static loaded *next_of(const gp_job *job, loaded *entry) {
  while (entry && !(gp_digest_equal(entry->shape, job->shape) && entry->device == job->device))
    entry = entry->next;
  return entry;
}

static loaded *first_of(const gp_job *job) {
  const struct gp_kernel_cache *cache = job->context->kernels;
  return cache ? next_of(job, cache->buckets[job->shape.low % BUCKETS]) : NULL;
}

static loaded *find(const gp_job *job, int variant) {
  loaded *entry = first_of(job);
  while (entry && entry->variant != variant) entry = next_of(job, entry->next);
  return entry;
}

bool gp_is_loaded(const gp_job *job, int variant) { return find(job, variant); }

const gp_kernel *gp_find_loaded(const gp_job *job, int variant) {
  loaded *entry = find(job, variant);
  if (!entry) return NULL;
  entry->last_use = ++job->context->kernels->uses;
  gp_keep_in_graph(job->context, entry);
  return &entry->kernel;
}

bool gp_is_equipped(const gp_job *job) {
  const loaded *entry = first_of(job);
  while (entry && !entry->is_only && entry->equipped_length != job->request->over->length)
    entry = next_of(job, entry->next);
  return entry;
}

void gp_note_equipped(const gp_job *job, int variant) {
  loaded *entry = find(job, variant);
  if (entry) entry->equipped_length = job->request->over->length;
}

void gp_load_kernel(const gp_job *job, int variant, const gp_binary *binary) {
  gp_context *context = job->context;
  if (!binary || gp_failed(context) || find(job, variant)) return;
  if (!context->kernels) context->kernels = calloc(1, sizeof *context->kernels);
  struct gp_kernel_cache *cache = context->kernels;
  loaded *entry = cache ? malloc(sizeof *entry) : NULL;
  if (!entry) {
    gp_fail_host_memory(context);
    return;
  }
  gp_variant variants[GP_MAX_VARIANTS];
  const unsigned listed = gp_variants_of(job, variants);
  *entry = (loaded){.object = {.references = 1},
                    .kernel = {.variant = variants[variant]},
                    .shape = job->shape,
                    .device = job->device,
                    .variant = variant,
                    .is_only = listed == 1U << variant,
                    .equipped_length = -1,
                    .last_use = ++cache->uses};
  while (cache->count >= MAX_KERNELS && unload_least_used(context)) continue;
  job->device->backend->load(context, job->device, binary, &entry->kernel);
  if (gp_failed(context)) {
    free(entry);
    return;
  }
  loaded **bucket = &cache->buckets[job->shape.low % BUCKETS];
  entry->next = *bucket;
  *bucket = entry;
  cache->count++;
}
