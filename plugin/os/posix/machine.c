#include "os/machine.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

int gp_processor_count(void) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

static void read_cpuinfo(const char *key, char *value, size_t size) {
  *value = '\0';
  FILE *file = fopen("/proc/cpuinfo", "re");
  if (!file) return;
  for (char line[4096]; fgets(line, sizeof line, file);) {
    const char *colon = strchr(line, ':');
    if (!colon || strncmp(line, key, strlen(key)) != 0) continue;
    snprintf(value, size, "%.*s", (int)strcspn(colon + 2, "\n"), colon + 2);
    break;
  }
  fclose(file);
}

void gp_processor_model(char *model, size_t size) { read_cpuinfo("model name", model, size); }

void gp_processor_features(char *features, size_t size) {
  read_cpuinfo("flags", features, size);
  if (!*features) read_cpuinfo("Features", features, size); // as Arm has it
}

void gp_processor_family(char *family, size_t size) {
  struct utsname system;
  snprintf(family, size, "%s", uname(&system) == 0 ? system.machine : "unknown");
}

int64_t gp_physical_memory(void) {
  return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

// Without huge pages, a sort's scattered writes would miss the TLB at every step.
void *gp_aligned_allocate(size_t bytes) {
  const size_t huge_page = (size_t)2 << 20;
  void *data = NULL;
  if (posix_memalign(&data, bytes >= 2 * huge_page ? huge_page : 256, bytes) != 0) return NULL;
  if (bytes >= 2 * huge_page) madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

void gp_aligned_free(void *data) { free(data); }

int64_t gp_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}
