// For rivals that call Thrust, which would otherwise allocate on every call.
#pragma once

#include <cub.cuh>
#include <thrust/execution_policy.h>
#include <thrust/set_operations.h>

struct FromScratch {
  using value_type = char;
  Scratch &scratch;

  char *allocate(std::ptrdiff_t bytes) { return scratch.array<char>(bytes); }
  void deallocate(char *, size_t) {}
};
