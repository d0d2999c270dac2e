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

// Only errors of Lua functions have `messages`. Each argument costs all callers registers.
template <class... Messages>
static GP_RARE void log_async_error(gp_device_log *log, const void *site, u32 kind, i64 value,
                                    i64 limit, Messages... messages) {
  if (compare_and_swap(&log->taken, 0U, 1U) != 0) return;
  log->first->site = site;
  log->first->messages = nullptr;
  ((log->first->messages = messages), ...);
  log->first->value = value;
  log->first->limit = limit;
#ifdef GP_CUDA
  ptx::store<ptx::release, ptx::system>(&log->first->kind, kind);
  ptx::fence<ptx::system>(); // before any answer that this thread goes on to help make
#else
  log->first->kind = kind;
#endif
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
