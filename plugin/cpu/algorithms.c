// Each algorithm's one kernel on the CPU, and the scratch that it needs.
#include "cpu/cpu.h"
#include "cpu/tasks.h"
#include "expr/request.h"
#include "runtime/graph.h"

typedef struct cpu_algorithm {
  const char *header; // its kernel there has the algorithm's name
  int chunk;
  // Sets the sizes of the plan's scratch, and its pieces. NULL if there are none.
  void (*plan)(const gp_request *request, gp_cpu_plan *plan, int64_t *scratch_bytes);
} cpu_algorithm;

static int64_t chunks(const gp_request *request) {
  return gp_divide_up(request->over->length, GP_CPU_CHUNK);
}

static void plan_reduce(const gp_request *request, gp_cpu_plan *plan, int64_t *scratch_bytes) {
  plan->pieces = gp_min(chunks(request), GP_CPU_MAX_PIECES);
  scratch_bytes[0] = plan->pieces * request->reduce.in->type->size;
}

static void plan_segmented_reduce(const gp_request *request, gp_cpu_plan *plan,
                                  int64_t *scratch_bytes) {
  const int64_t segments = request->segmented_reduce.out->length;
  plan->pieces = gp_min(chunks(request) + segments / GP_CPU_CHUNK + 1, GP_CPU_MAX_PIECES);
  scratch_bytes[0] = plan->pieces * request->segmented_reduce.in->type->size;
}

// A piece must have items enough to repay clearing and adding up its own counters.
static void plan_histogram(const gp_request *request, gp_cpu_plan *plan, int64_t *scratch_bytes) {
  const int64_t bins = request->histogram.bins, least = gp_max(16 * bins, GP_CPU_CHUNK);
  plan->pieces = gp_max(gp_min(plan->threads, request->over->length / least), 1);
  scratch_bytes[0] = plan->pieces > 1 ? plan->pieces * bins * 8 : 0;
}

static void plan_radix_sort(const gp_request *request, gp_cpu_plan *plan, int64_t *scratch_bytes) {
  plan->pieces = gp_min(plan->threads, GP_CPU_MAX_SORT_PIECES);
  scratch_bytes[0] = gp_bytes(request->radix_sort.keys);
  scratch_bytes[1] = request->radix_sort.has_values ? gp_bytes(request->radix_sort.values) : 0;
  // A row for each piece, and one for each level of splitting, which takes a bit at least.
  scratch_bytes[2] = (int64_t)(GP_CPU_MAX_SORT_PIECES + 64) * GP_CPU_RADIX * 8;
}

static void plan_merge_sort(const gp_request *request, gp_cpu_plan *plan, int64_t *scratch_bytes) {
  (void)plan;
  scratch_bytes[0] = gp_bytes(request->merge_sort.in);
}

static void plan_expand(const gp_request *request, gp_cpu_plan *plan, int64_t *scratch_bytes) {
  (void)plan;
  scratch_bytes[0] = gp_divide_up(request->over->length, GP_CPU_EXPAND_GROUP) * 8;
}

static const cpu_algorithm cpu_copy = {"cpu/elementwise.hpp", GP_CPU_CHUNK, NULL};
static const cpu_algorithm cpu_each = {"cpu/elementwise.hpp", GP_CPU_EACH_CHUNK, NULL};
static const cpu_algorithm cpu_reduce = {"cpu/reduce.hpp", GP_CPU_CHUNK, plan_reduce};
static const cpu_algorithm cpu_find = {"cpu/find.hpp", GP_CPU_CHUNK, NULL};
static const cpu_algorithm cpu_scan = {"cpu/scan.hpp", GP_CPU_CHUNK, NULL};
static const cpu_algorithm cpu_compact = {"cpu/compact.hpp", GP_CPU_COMPACTION_CHUNK, NULL};
static const cpu_algorithm cpu_reduce_runs = {"cpu/compact.hpp", GP_CPU_COMPACTION_CHUNK, NULL};
static const cpu_algorithm cpu_segmented_reduce = {"cpu/segmented.hpp", GP_CPU_CHUNK,
                                                   plan_segmented_reduce};
static const cpu_algorithm cpu_histogram = {"cpu/histogram.hpp", GP_CPU_CHUNK, plan_histogram};
static const cpu_algorithm cpu_radix_sort = {"cpu/radix.hpp", GP_CPU_CHUNK, plan_radix_sort};
static const cpu_algorithm cpu_merge = {"cpu/merge.hpp", GP_CPU_CHUNK, NULL};
static const cpu_algorithm cpu_set_operation = {"cpu/set_operation.hpp", GP_CPU_CHUNK, NULL};
static const cpu_algorithm cpu_merge_sort = {"cpu/merge_sort.hpp", GP_CPU_CHUNK, plan_merge_sort};
static const cpu_algorithm cpu_search = {"cpu/search.hpp", GP_CPU_EACH_CHUNK, NULL};
static const cpu_algorithm cpu_shortlist = {"cpu/shortlist.hpp", GP_CPU_COMPACTION_CHUNK, NULL};
static const cpu_algorithm cpu_expand = {"cpu/expand.hpp", GP_CPU_CHUNK, plan_expand};
static const cpu_algorithm cpu_transpose = {"cpu/transpose.hpp", GP_CPU_CHUNK, NULL};

#define GP_ENTRY(name) [GP_ALGORITHM_##name] = {#name, &cpu_##name},
static const struct {
  const char *name;
  const cpu_algorithm *on_cpu;
} algorithms[] = {GP_ALGORITHMS(GP_ENTRY)};
#undef GP_ENTRY

void gp_cpu_list_variants(const gp_request *request, int arch, gp_variant *variants) {
  (void)arch;
  const cpu_algorithm *algorithm = algorithms[request->algorithm].on_cpu;
  variants[GP_ONLY_VARIANT] = (gp_variant){.name = algorithms[request->algorithm].name,
                                           .header = algorithm->header,
                                           .tile_items = algorithm->chunk};
}

bool gp_cpu_launch(gp_device *device, const gp_launch *launch) {
  if (gp_run_kernel((gp_cpu_kernel *)launch->function, launch->arguments[0], launch->arguments[1]))
    return true;
  if (!device->log->taken)
    device->mailbox->async_error =
        (gp_async_error){.site = gp_packed_site(launch->arguments[0]), .kind = GP_BAD_DIVISION};
  device->log->taken = 1;
  return false;
}

void gp_cpu_run(const gp_job *job) {
  gp_context *context = job->context;
  gp_device *device = job->device;
  const gp_request *request = job->request;
  const bool answers = request->algorithm == GP_ALGORITHM_find ||
                       (request->algorithm == GP_ALGORITHM_reduce && request->reduce.answers);
  gp_cpu_plan plan = {.threads = context->settings.threads,
                      .length = request->over->length,
                      .answer = answers ? device->mailbox->answer : NULL};
  int64_t bytes[GP_COUNT_OF(plan.scratch)] = {0};
  const cpu_algorithm *algorithm = algorithms[request->algorithm].on_cpu;
  if (algorithm->plan) algorithm->plan(request, &plan, bytes);
  for (int k = 0; k < GP_COUNT_OF(bytes); k++)
    if (bytes[k]) plan.scratch[k] = gp_scratch(context, device, bytes[k]);
  const gp_kernel *kernel = job->kernel(job, GP_ONLY_VARIANT);
  if (!kernel || context->call->abandoned) return;

  const gp_launch launch = {kernel->function, .argument_count = 2,
                            .arguments = (void *[]){job->arguments, &plan},
                            .argument_bytes = (int64_t[]){job->argument_bytes, sizeof plan}};
  if (context->recording) {
    gp_record(context, device, (gp_command){.kind = GP_LAUNCH, .launch = launch});
    return;
  }
  context->stats.launches++;
  context->call->abandoned = !gp_cpu_launch(device, &launch);
}
