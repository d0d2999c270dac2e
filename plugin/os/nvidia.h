// What NVIDIA's libraries are called on this system, and where they lie.
#pragma once

#include <stddef.h>

#ifdef _WIN32
#define GP_DRIVER_LIBRARY "nvcuda.dll"
#define GP_NVRTC_LIBRARY "nvrtc64_*_0.dll"
#define GP_NVRTC_LIBRARIES "nvrtc64_130_0.dll or nvrtc64_120_0.dll"
#else
#define GP_DRIVER_LIBRARY "libcuda.so.1"
#define GP_NVRTC_LIBRARY "libnvrtc.so"
#define GP_NVRTC_LIBRARIES "libnvrtc.so.13 or libnvrtc.so.12"
#endif

// The NVRTC of that major version, from where a toolkit, pip or conda puts it; or NULL.
void *gp_open_nvrtc(int major);
// NCCL, from the same places.
void *gp_open_nccl(void);
// The library that lies beside NVRTC.
void gp_name_nvrtc_builtins(char *name, size_t size, int major, int minor);
