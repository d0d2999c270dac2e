// The device interface over the host itself. Work is done by the time it has been queued.
#include "cpu/cpu.h"

#include "os/library.h"
#include "os/machine.h"
#include "runtime/graph.h"

#include <stdio.h>
#include <string.h>

typedef struct cpu_device {
  gp_device device;
  gp_mailbox mailbox;
  _Alignas(256) gp_device_log log;
} cpu_device;

static void prepare(gp_context *context, gp_device *device) { (void)context, (void)device; }
static bool is_working(const gp_device *device) { return device; }
static void drain(gp_device *device) { (void)device; }
static void close_cpu(gp_device *device) { gp_aligned_free(device); }

static void *allocate(gp_context *context, gp_device *device, int64_t bytes) {
  (void)context, (void)device;
  return gp_aligned_allocate((size_t)bytes);
}

static void release(gp_device *device, void *data) {
  (void)device;
  gp_aligned_free(data);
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

static void load(gp_context *context, gp_device *device, const gp_binary *binary,
                 gp_kernel *kernel) {
  (void)device;
  kernel->module = gp_library_load(binary->code.data, binary->code.length);
  if (kernel->module && gp_library_find(kernel->module, "gp_kernel", &kernel->function)) return;
  gp_fail(context, GP_DEVICE, "cannot load a kernel: %s", gp_library_error());
  if (kernel->module) gp_library_unload(kernel->module);
}

static void unload(gp_device *device, gp_kernel *kernel) {
  (void)device;
  gp_library_unload(kernel->module);
}

static void *start_timer(gp_context *context, gp_device *device) {
  (void)device;
  int64_t *timer = gp_may_wait(context) ? gp_temporary(context, sizeof *timer) : NULL;
  if (timer) *timer = gp_nanoseconds();
  return timer;
}

static double stop_timer(gp_context *context, gp_device *device, void *timer) {
  gp_wait(context, device, 0);
  return timer ? (double)(gp_nanoseconds() - *(int64_t *)timer) / 1e9 : 0;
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
      .start_timer = start_timer,
      .stop_timer = stop_timer,
      .launch_graph = gp_cpu_replay,
  };
  cpu_device *cpu = gp_aligned_allocate(sizeof *cpu);
  if (!cpu) return NULL;
  memset(cpu, 0, sizeof *cpu);
  gp_device *device = &cpu->device;
  device->backend = &backend;
  device->target = gp_cpu_target(GP_THIS_SYSTEM);
  device->memory = gp_physical_memory();
  device->mailbox = &cpu->mailbox;
  device->mailbox_memory = (gp_memory){.device = device, .data = (char *)&cpu->mailbox};
  device->queues.at[0].finished = UINT64_MAX;
  device->log = &cpu->log;
  cpu->log.first = &cpu->mailbox.async_error;
  snprintf(device->name, sizeof device->name, "cpu");
  gp_processor_model(device->model, sizeof device->model);
  if (!*device->model) snprintf(device->model, sizeof device->model, "CPU");
  return device;
}
