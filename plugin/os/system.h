// The systems that CPU kernels can be compiled for.
#pragma once

typedef enum gp_system { GP_LINUX, GP_WINDOWS } gp_system;

#ifdef _WIN32
#define GP_THIS_SYSTEM GP_WINDOWS
#else
#define GP_THIS_SYSTEM GP_LINUX
#endif
