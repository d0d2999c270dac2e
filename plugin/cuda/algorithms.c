#include "cuda/algorithms.h"

#include "expr/view.h"

#define GP_ENTRY(name) [GP_ALGORITHM_##name] = &gp_cuda_##name,
static const gp_cuda_algorithm *const algorithms[] = {GP_ALGORITHMS(GP_ENTRY)};
#undef GP_ENTRY

static bool has_readonly_hint(const gp_node *node) {
  bool found = node->memory && node->constant == GP_READONLY;
  for (int k = 0; k < node->child_count; k++) found |= has_readonly_hint(node->children[k]);
  return found;
}

void gp_cuda_list_variants(const gp_request *request, int arch, gp_variant *variants) {
  // What a kernel reads as read-only must be so from its start, and not just from its wait.
  bool may_start_early = true;
  GP_FOR_SLOTS(k, request) {
    const gp_node *node = gp_node_at(request, k);
    may_start_early &= !node || !has_readonly_hint(node);
  }
  algorithms[request->algorithm]->list_variants(request, arch, variants);
  for (int k = 0; k < GP_MAX_VARIANTS; k++) variants[k].may_start_early = may_start_early;
}

void gp_cuda_run(const gp_job *job) {
  gp_launcher launcher = {.job = job,
                          .context = job->context,
                          .request = job->request,
                          .gpu = (gp_gpu *)job->device,
                          .length = job->request->over->length};
  if (job->argument_bytes > GP_MAX_ARGUMENT_BYTES) {
    launcher.uploaded = gp_launch_scratch(&launcher, job->argument_bytes);
    gp_transfer(job->context, job->device, GP_UPLOAD, launcher.uploaded, job->arguments,
                job->argument_bytes);
  }
  algorithms[job->request->algorithm]->launch(&launcher);
}
