// Sharing work out among the host's threads. How it is cut depends on the length alone.
#pragma once

#include <gpuprim/common/buffer.hpp>
#include <gpuprim/cpu/plan.h>

namespace gpuprim {

template <class Task> void parallel(const gp_cpu_plan &plan, i64 tasks, Task task) {
  plan.parallel(
      &plan, tasks, [](void *closure, i64 index) { (*static_cast<Task *>(closure))(index); },
      &task);
}

// Calls `visit(chunk, begin, end)`.
template <class Visit>
void for_chunks(const gp_cpu_plan &plan, i64 length, i64 chunk_items, Visit visit) {
  parallel(plan, divide_up(length, chunk_items), [&](i64 chunk) {
    visit(chunk, chunk * chunk_items, lesser((chunk + 1) * chunk_items, length));
  });
}

// Adds a chunk's total to `running` once the earlier chunks have; gives what was there before.
template <class T, class Op>
Maybe<T> take_prefix(const gp_cpu_plan &plan, i64 chunk, Maybe<T> &running, const T &total,
                     const Op &op) {
  plan.await_turn(chunk);
  const Maybe<T> before = running;
  running.append(total, op);
  plan.pass_turn();
  return before;
}

// The compiler keeps a copy in registers, where a store through any pointer might change the
// original. A large view is not worth the stack.
template <class View> using Local = Either<sizeof(View) <= 256, const View, const View &>;
#define GP_LOCAL(name) Local<decltype(Request::name)> name = request.name

inline void (*trap)();
inline void start_kernel(const gp_cpu_plan &plan) {
  __atomic_store_n(&trap, plan.trap, __ATOMIC_RELAXED);
}

// The compiler checks each integer division, and calls this where the processor would fault.
[[gnu::used]] inline void on_bad_division(void *, void *,
                                          void *) __asm__("__ubsan_handle_divrem_overflow");
inline void on_bad_division(void *, void *, void *) { __atomic_load_n(&trap, __ATOMIC_RELAXED)(); }

#ifdef __clang__
// From version 19, Clang checks other arithmetic too, in spite of -fwrapv. These handlers are
// inlined, and then the checks are optimised away.
extern "C" [[gnu::used]] inline void __ubsan_handle_add_overflow(void *, u64, u64) {} // NOLINT
extern "C" [[gnu::used]] inline void __ubsan_handle_sub_overflow(void *, u64, u64) {} // NOLINT
extern "C" [[gnu::used]] inline void __ubsan_handle_mul_overflow(void *, u64, u64) {} // NOLINT
extern "C" [[gnu::used]] inline void __ubsan_handle_negate_overflow(void *, u64) {}   // NOLINT
#endif

} // namespace gpuprim
