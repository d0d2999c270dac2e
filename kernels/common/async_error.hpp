// How running work tells the host that its input was wrong.
#pragma once

#include <gpuprim/common/abi.h>
#include <gpuprim/common/atomics.hpp>
#ifdef GP_CUDA
#include <gpuprim/ptx.cuh>
#define GP_RARE __noinline__
#else
#define GP_RARE __attribute__((noinline, cold))
#endif

namespace gpuprim {

// Only errors of Lua functions have `messages`.
template <class... Messages>
GP_INLINE void write_async_error(gp_device_log *log, const void *site, u32 kind, i64 value,
                                 i64 limit, Messages... messages) {
#ifdef GP_CUDA
  if (::atomicOr(&log->taken, 1U) != 0) return;
#else
  if (compare_and_swap(&log->taken, 0U, 1U) != 0) return;
#endif
  gp_async_error &error = *log->first;
  error.site = site;
  error.messages = nullptr;
  ((error.messages = messages), ...);
  error.value = value;
  error.limit = limit;
#ifdef GP_CUDA
  ptx::fence<ptx::system>();
  static_cast<volatile u32 &>(error.kind) = kind;
  ptx::fence<ptx::system>(); // before any answer that this thread goes on to help make
#else
  error.kind = kind;
#endif
}

// The same, by a call. Each argument costs all callers registers.
template <class... Messages>
static GP_RARE void log_async_error(gp_device_log *log, const void *site, u32 kind, i64 value,
                                    i64 limit, Messages... messages) {
  write_async_error(log, site, kind, value, limit, messages...);
}

struct Reporter {
  gp_device_log *log;
  const void *site;

  GP_INLINE void operator()(gp_async_error_kind kind, i64 value = 0, i64 limit = 0) const {
    log_async_error(log, site, kind, value, limit);
  }
};

// For gp.stats "sorts". One thread of the sort calls it.
template <class Request> GP_INLINE void count_sort(const Request &request, gp_sort_path path) {
  atomic_add(request.length.report.log->sorts + path, 1U);
}

} // namespace gpuprim
