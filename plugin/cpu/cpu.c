// The device interface over the host itself. Work is done by the time it has been queued.
#include "cpu/cpu.h"

#include "core/graph.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

typedef struct cpu_device {
  gp_device device;
  gp_mailbox mailbox;
  _Alignas(256) gp_mistake_log log;
} cpu_device;

void gp_cpu_info(const char *key, char *value, size_t size) {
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

static void prepare(gp_context *context, gp_device *device) { (void)context, (void)device; }
static bool is_working(const gp_device *device) { return device; }
static void drain(gp_device *device) { (void)device; }
static void close_cpu(gp_device *device) { free(device); }

static void *allocate(gp_context *context, gp_device *device, int64_t bytes) {
  (void)context, (void)device;
  // A sort's scattered writes would otherwise miss the TLB at every step.
  const size_t huge_page = (size_t)2 << 20, size = (size_t)bytes;
  void *data = NULL;
  if (posix_memalign(&data, size >= 2 * huge_page ? huge_page : 256, size) != 0) return NULL;
  if (size >= 2 * huge_page) madvise(data, size, MADV_HUGEPAGE);
  return data;
}

static void release(gp_device *device, void *data) {
  (void)device;
  free(data);
}

static void transfer(gp_context *context, gp_device *device, gp_direction direction, void *to,
                     const void *from, int64_t bytes) {
  (void)context, (void)device, (void)direction;
  memcpy(to, from, (size_t)bytes);
}

static void zero(gp_context *context, gp_device *device, void *data, int64_t bytes) {
  (void)context, (void)device;
  memset(data, 0, (size_t)bytes);
}

// The loader takes a path that it has seen for the same library, and descriptors are reused. So a
// serial number is spelt into the path, in steps that lead nowhere.
static void name_uniquely(int file, char path[160]) {
  static atomic_ullong serial;
  int length = snprintf(path, 160, "/proc/self/fd/");
  for (unsigned long long bits = ++serial; bits; bits >>= 1)
    length += snprintf(path + length, 3, bits & 1 ? "./" : "//");
  snprintf(path + length, 16, "%d", file);
}

// From memory that has been checked, not from a file that may be cut short or mounted noexec.
static void load(gp_context *context, gp_device *device, const gp_binary *binary,
                 gp_kernel *kernel) {
  (void)device;
  const int file = memfd_create("gpuprim-kernel", MFD_CLOEXEC);
  if (file < 0 || !gp_text_write(&binary->code, file)) {
    gp_fail(context, GP_DEVICE, "cannot hold a kernel in memory (errno %d)", errno);
  } else {
    char path[160];
    name_uniquely(file, path);
    kernel->module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    kernel->function = kernel->module ? dlsym(kernel->module, "gp_kernel") : NULL;
    if (!kernel->function) gp_fail(context, GP_DEVICE, "cannot load a kernel: %s", dlerror());
    if (!kernel->function && kernel->module) dlclose(kernel->module);
  }
  if (file >= 0) close(file);
}

static void unload(gp_device *device, gp_kernel *kernel) {
  (void)device;
  dlclose(kernel->module);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *mark_time(gp_context *context, gp_device *device) {
  (void)device;
  double *mark = gp_may_wait(context) ? gp_temporary(context, sizeof *mark) : NULL;
  if (mark) *mark = now();
  return mark;
}

static double seconds_since(gp_context *context, gp_device *device, void *mark) {
  gp_wait(context, device, 0);
  return mark ? now() - *(double *)mark : 0;
}

gp_device *gp_cpu_new(void) {
  static const gp_backend backend = {
      .kind = "cpu",
      .prepare = prepare,
      .is_working = is_working,
      .close = close_cpu,
      .allocate = allocate,
      .release = release,
      .transfer = transfer,
      .zero = zero,
      .drain = drain,
      .load = load,
      .unload = unload,
      .run = gp_cpu_run,
      .mark_time = mark_time,
      .seconds_since = seconds_since,
      .launch_graph = gp_cpu_replay,
  };
  cpu_device *cpu = aligned_alloc(_Alignof(cpu_device), sizeof *cpu);
  if (!cpu) return NULL;
  memset(cpu, 0, sizeof *cpu);
  gp_device *device = &cpu->device;
  device->backend = &backend;
  device->target = gp_cpu_target();
  device->memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  device->mailbox = &cpu->mailbox;
  device->mailbox_memory = (gp_memory){.device = device, .data = (char *)&cpu->mailbox};
  device->lanes.at[0].finished = UINT64_MAX;
  device->log = &cpu->log;
  cpu->log.first = &cpu->mailbox.mistake;
  snprintf(device->name, sizeof device->name, "cpu");
  gp_cpu_info("model name", device->model, sizeof device->model);
  if (!*device->model) snprintf(device->model, sizeof device->model, "CPU");
  return device;
}
