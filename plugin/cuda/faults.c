#include "cuda/faults.h"

const char *gp_cause_of_fault(cu_result error) {
  switch (error) {
  case GP_CU_ERROR_ILLEGAL_ADDRESS:
  case GP_CU_ERROR_ILLEGAL_INSTRUCTION:
  case GP_CU_ERROR_MISALIGNED_ADDRESS:
  case GP_CU_ERROR_INVALID_ADDRESS_SPACE:
  case GP_CU_ERROR_INVALID_PC:
  case GP_CU_ERROR_LAUNCH_FAILED:
    return "a kernel faulted; look for a stray raw pointer in the source of an operator or a "
           "module";
  case GP_CU_ERROR_HARDWARE_STACK_ERROR:
    return "a kernel overran its stack; look for deep recursion, or a write past a local array";
  case GP_CU_ERROR_ASSERT: return "an assert failed in a kernel; the driver has printed which";
  case GP_CU_ERROR_LAUNCH_TIMEOUT:
    return "a kernel ran so long that the display's watchdog ended it; give each call less to do, "
           "or use a GPU that drives no display";
  case GP_CU_ERROR_ECC_UNCORRECTABLE:
    return "its memory had an ECC error that cannot be corrected, which is a fault of the "
           "hardware; see nvidia-smi -q -d ECC";
  case GP_CU_ERROR_CONTAINED:
    return "it contained an error of the hardware, or a bad access to another GPU's memory; see "
           "nvidia-smi -q and the system's log";
  case GP_CU_ERROR_TENSOR_MEMORY_LEAK:
    return "a kernel ended with tensor memory still allocated; have it free that";
  case GP_CU_ERROR_MPS_CLIENT_TERMINATED:
    return "the MPS server terminated this client; see the server's log";
  case GP_CU_ERROR_EXTERNAL_DEVICE:
    return "an external device that CUDA was waiting for reported an error; check that device";
  default: return NULL;
  }
}
