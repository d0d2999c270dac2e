// The launch plans of the sorts, and of merging.
#pragma once

#include "cuda/launcher.h"

void gp_launch_radix_sort(gp_launcher *run);
void gp_launch_merge_sort(gp_launcher *run);
void gp_launch_merge(gp_launcher *run);
