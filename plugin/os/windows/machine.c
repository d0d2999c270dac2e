#include "os/machine.h"

#include "os/windows/win32.h"

#include <cpuid.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>

int gp_processor_count(void) {
  DWORD_PTR allowed = 0, all = 0;
  if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed)
    return __builtin_popcountll(allowed);
  return (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

void gp_processor_model(char *model, size_t size) {
  const unsigned first_leaf_of_name = 0x80000002;
  unsigned words[13] = {0};
  for (unsigned *at = words; at < words + 12; at += 4)
    __get_cpuid(first_leaf_of_name + (unsigned)(at - words) / 4, at, at + 1, at + 2, at + 3);
  const char *name = (const char *)words;
  snprintf(model, size, "%s", name + strspn(name, " "));
}

void gp_processor_features(char *features, size_t size) { snprintf(features, size, "%s", ""); }

void gp_processor_family(char *family, size_t size) { snprintf(family, size, "x86_64"); }

int64_t gp_physical_memory(void) {
  MEMORYSTATUSEX status = {.dwLength = sizeof status};
  GlobalMemoryStatusEx(&status);
  return (int64_t)status.ullTotalPhys;
}

void *gp_aligned_allocate(size_t bytes) { return _aligned_malloc(bytes, 256); }
void gp_aligned_free(void *data) { _aligned_free(data); }

int64_t gp_nanoseconds(void) {
  LARGE_INTEGER ticks, rate;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&rate);
  return (int64_t)((__int128)ticks.QuadPart * 1000000000 / rate.QuadPart);
}
