// How a thread rounds, whether it flushes denormals to zero, and which results trap. Engines change
// these; our answers must not change with them. A new thread starts in the mode of its maker.
#pragma once

#ifdef __x86_64__

// Every call comes through here, and <fenv.h> would also save the x87's state, which is slow.
typedef unsigned gp_float_mode;
enum { GP_STANDARD_MXCSR = 0x1f80, GP_MXCSR_FLAGS = 0x3f };

// Gives the mode that the thread was in.
static inline gp_float_mode gp_enter_standard_float_mode(void) {
  const gp_float_mode before = __builtin_ia32_stmxcsr();
  if ((before & ~GP_MXCSR_FLAGS) != GP_STANDARD_MXCSR) __builtin_ia32_ldmxcsr(GP_STANDARD_MXCSR);
  return before;
}

static inline void gp_restore_float_mode(const gp_float_mode *mode) {
  if ((*mode & ~GP_MXCSR_FLAGS) != GP_STANDARD_MXCSR) __builtin_ia32_ldmxcsr(*mode);
}

#else

#include <fenv.h>

typedef fenv_t gp_float_mode;

static inline gp_float_mode gp_enter_standard_float_mode(void) {
  gp_float_mode before;
  fegetenv(&before);
  fesetenv(FE_DFL_ENV);
  return before;
}

static inline void gp_restore_float_mode(const gp_float_mode *mode) { fesetenv(mode); }

#endif
