// Which kernel each engine has on the CPU, and the scratch that it needs.
#include "core/graph.h"
#include "core/request.h"
#include "cpu/cpu.h"
#include "cpu/workers.h"

int gp_cpu_variants(const gp_request *request, int arch, gp_variant *variants) {
  static const gp_variant kernels[] = {
      [GP_COPY] = {.name = "copy", .header = "cpu/elementwise.hpp"},
      [GP_EACH] = {.name = "each",
                   .header = "cpu/elementwise.hpp",
                   .tile_items = GP_CPU_EACH_CHUNK},
      [GP_REDUCE] = {.name = "reduce", .header = "cpu/reduce.hpp"},
      [GP_SCAN] = {.name = "scan", .header = "cpu/scan.hpp"},
      [GP_COMPACT] = {.name = "compact",
                      .header = "cpu/compact.hpp",
                      .tile_items = GP_CPU_COMPACTION_CHUNK},
      [GP_REDUCE_RUNS] = {.name = "reduce_runs",
                          .header = "cpu/compact.hpp",
                          .tile_items = GP_CPU_COMPACTION_CHUNK},
      [GP_SEGMENTED_REDUCE] = {.name = "segmented_reduce", .header = "cpu/segmented.hpp"},
      [GP_HISTOGRAM] = {.name = "histogram", .header = "cpu/histogram.hpp"},
      [GP_RADIX_SORT] = {.name = "radix_sort", .header = "cpu/radix.hpp"},
      [GP_MERGE] = {.name = "merge", .header = "cpu/merge.hpp"},
      [GP_MERGE_SORT] = {.name = "merge_sort", .header = "cpu/merge_sort.hpp"},
  };
  (void)arch;
  variants[0] = kernels[request->engine];
  if (!variants[0].tile_items) variants[0].tile_items = GP_CPU_CHUNK;
  return 1;
}

static void size_scratch(const gp_request *request, gp_cpu_plan *plan, int64_t bytes[3]) {
  const int64_t length = request->over->length, chunks = gp_divide_up(length, GP_CPU_CHUNK);
  const gp_node *in = gp_request_node(request, "in");
  const int64_t item = in ? in->type->size : 0;
  switch (request->engine) {
  case GP_REDUCE: bytes[0] = gp_min(chunks, GP_CPU_MAX_PIECES) * item; break;
  case GP_SEGMENTED_REDUCE:
    plan->pieces = gp_min(chunks + gp_request_node(request, "out")->length / GP_CPU_CHUNK + 1,
                          GP_CPU_MAX_PIECES);
    bytes[0] = plan->pieces * item;
    break;
  case GP_HISTOGRAM: {
    const int64_t bins = gp_request_number(request, "bins");
    plan->pieces = gp_max(gp_min(plan->threads, length / gp_max(16 * bins, GP_CPU_CHUNK)), 1);
    bytes[0] = plan->pieces > 1 ? plan->pieces * bins * 8 : 0;
    break;
  }
  case GP_RADIX_SORT:
    plan->pieces = gp_min(plan->threads, GP_CPU_MAX_SORT_PIECES);
    bytes[0] = gp_bytes(gp_request_node(request, "keys"));
    bytes[1] =
        gp_request_number(request, "has_values") ? gp_bytes(gp_request_node(request, "values")) : 0;
    // A row for each piece, and one for each level of splitting, which takes a bit at least.
    bytes[2] = (int64_t)(GP_CPU_MAX_SORT_PIECES + 64) * GP_CPU_RADIX * 8;
    break;
  case GP_MERGE_SORT: bytes[0] = length * item; break;
  default: break;
  }
}

bool gp_cpu_launch(gp_device *device, const gp_launch *launch, const char *call_name) {
  if (gp_run_kernel((gp_cpu_kernel *)launch->function, launch->arguments[0], launch->arguments[1]))
    return true;
  if (!device->log->taken)
    device->mailbox->mistake = (gp_mistake){.call = call_name, .kind = GP_BAD_DIVISION};
  device->log->taken = 1;
  return false;
}

void gp_cpu_run(const gp_job *job) {
  gp_context *context = job->context;
  gp_device *device = job->device;
  gp_cpu_plan plan = {.threads = context->settings.threads,
                      .answer = job->request->answers ? device->mailbox->answer : NULL};
  int64_t bytes[3] = {0};
  size_scratch(job->request, &plan, bytes);
  for (int k = 0; k < 3; k++)
    if (bytes[k]) plan.scratch[k] = gp_scratch(context, device, bytes[k]);
  const gp_kernel *kernel = job->kernel(job, 0);
  if (!kernel || context->call->abandoned) return;

  const gp_launch launch = {kernel->function, .argument_count = 2,
                            .arguments = (void *[]){job->arguments, &plan},
                            .argument_bytes = (int64_t[]){job->argument_bytes, sizeof plan}};
  if (context->recording) {
    gp_record(context, device, (gp_command){.kind = GP_LAUNCH, .launch = launch});
    return;
  }
  context->stats.launches++;
  context->call->abandoned = !gp_cpu_launch(device, &launch, context->call->name);
}
