// Start-up, the GPUs and their contexts.
#include "driver.hpp"

#include <cstdio>
#include <pthread.h>

namespace sim {
namespace {

enum { not_started, started, forked } state;

std::vector<CUctx_st> &gpus = *new std::vector<CUctx_st>;

constexpr int max_context_depth = 1024;
thread_local cu_context context_stack[max_context_depth];
thread_local int context_depth;

cu_result check_device(cu_device device) {
  SIM_TRY(check_started());
  if (size_t(device) >= gpus.size()) return refuse(ERROR_INVALID_DEVICE, "no GPU %d", device);
  return SUCCESS;
}

} // namespace

cu_result check_started() {
  if (state == started) return SUCCESS;
  return refuse(ERROR_NOT_INITIALIZED, "a call %s",
                state == forked ? "after fork" : "before cuInit");
}

cu_context current_context() { return context_depth ? context_stack[context_depth - 1] : nullptr; }

cu_result check_context() {
  SIM_TRY(check_started());
  if (!current_context() || !current_context()->retained)
    return refuse(ERROR_INVALID_CONTEXT, "no live context is current");
  return current_context()->fault;
}

unsigned shared_bytes_limit(int arch) {
  switch (arch) {
  case 75: return 64 * 1024;
  case 80:
  case 87: return 163 * 1024;
  case 90:
  case 100: return 227 * 1024;
  default: return 99 * 1024;
  }
}

cu_result api::Init(unsigned flags) {
  if (flags != 0) return refuse(ERROR_INVALID_VALUE, "cuInit takes no flags");
  if (state != not_started) return check_started();
  if (settings().gpus.empty()) return ERROR_NO_DEVICE;
  for (int arch : settings().gpus) gpus.push_back({int(gpus.size()), arch});
  pthread_atfork(nullptr, nullptr, [] { state = forked; });
  state = started;
  return SUCCESS;
}

cu_result api::DriverGetVersion(int *version) {
  *version = settings().driver_version;
  return SUCCESS;
}

cu_result api::DeviceGetCount(int *count) {
  SIM_TRY(check_started());
  *count = int(gpus.size());
  return SUCCESS;
}

cu_result api::DeviceGet(cu_device *device, int ordinal) {
  SIM_TRY(check_device(ordinal));
  *device = ordinal;
  return SUCCESS;
}

cu_result api::DeviceGetName(char *name, int size, cu_device device) {
  SIM_TRY(check_device(device));
  snprintf(name, size, "Stand-in sm_%d", gpus[device].arch);
  return SUCCESS;
}

cu_result api::DeviceGetAttribute(int *value, int attribute, cu_device device) {
  SIM_TRY(check_device(device));
  int arch = gpus[device].arch;
  switch (attribute) {
  case GP_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = settings().multiprocessors; break;
  case GP_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = arch / 10; break;
  case GP_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = arch % 10; break;
  case GP_CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: *value = device + 1; break;
  case GP_CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID:
  case GP_CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID:
  case GP_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS: *value = 0; break;
  case GP_CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS: *value = !settings().plain_memory; break;
  case GP_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
    *value = int(shared_bytes_limit(arch));
    break;
  default: return refuse(ERROR_NOT_SUPPORTED, "device attribute %d is not modelled", attribute);
  }
  return SUCCESS;
}

cu_result api::DeviceTotalMem(size_t *bytes, cu_device device) {
  SIM_TRY(check_device(device));
  *bytes = settings().memory_bytes;
  return SUCCESS;
}

cu_result api::DevicePrimaryCtxRetain(cu_context *context, cu_device device) {
  SIM_TRY(check_device(device));
  *context = &gpus[device];
  gpus[device].retained++;
  ledger.contexts++;
  return SUCCESS;
}

cu_result api::DevicePrimaryCtxRelease(cu_device device) {
  SIM_TRY(check_device(device));
  if (!gpus[device].retained) return refuse(ERROR_INVALID_CONTEXT, "a context released twice");
  gpus[device].retained--;
  ledger.contexts--;
  return SUCCESS;
}

cu_result api::CtxPushCurrent(cu_context context) {
  SIM_TRY(check_started());
  if (!context || !context->retained) return refuse(ERROR_INVALID_CONTEXT, "a dead context pushed");
  if (context_depth == max_context_depth)
    return refuse(ERROR_INVALID_CONTEXT, "contexts are pushed and never popped");
  context_stack[context_depth++] = context;
  ledger.pushed_contexts++;
  return SUCCESS;
}

cu_result api::CtxGetCurrent(cu_context *context) {
  SIM_TRY(check_started());
  *context = current_context();
  return SUCCESS;
}

cu_result api::CtxPopCurrent(cu_context *context) {
  SIM_TRY(check_started());
  if (!context_depth) return refuse(ERROR_INVALID_CONTEXT, "no context to pop");
  if (context) *context = current_context();
  context_depth--;
  ledger.pushed_contexts--;
  return SUCCESS;
}

} // namespace sim
