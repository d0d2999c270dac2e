// Which path a sort with `less` takes.
#include "cuda/algorithms/sorts.h"

static void list_variants(const gp_request *request, int arch, gp_variant *variants) {
  variants[GP_ENUMERATE] = gp_enumeration_variant(request, arch);
  if (request->merge_sort.segmented) {
    gp_list_segmented_sort(request, arch, variants);
  } else {
    gp_list_sample_sort(request, arch, variants);
    gp_list_multiway_merge(request, variants);
  }
}

static void launch(gp_launcher *launcher) {
  gp_variant variants[GP_MAX_VARIANTS] = {0};
  list_variants(launcher->request, launcher->gpu->device.target.arch, variants);
  if (gp_repays_enumeration(launcher, variants))
    gp_launch_enumeration_sort(launcher);
  else if (gp_fits_sample_sort(launcher, variants))
    gp_launch_sample_sort(launcher);
  else if (launcher->request->merge_sort.segmented)
    gp_launch_segmented_sort(launcher, variants);
  else
    gp_launch_multiway_merge(launcher);
}

const gp_cuda_algorithm gp_cuda_merge_sort = {list_variants, launch};
