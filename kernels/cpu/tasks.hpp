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

// The total of the chunks so far. They are added up in groups, and groups of groups, which keeps
// the error of a float sum small.
template <class T> class RunningTotal {
public:
  explicit RunningTotal(const Maybe<T> &start = {}) : start(start), all(start) {}

  // Adds a chunk's total once the earlier chunks have; gives what was there before.
  template <class Op> Maybe<T> add(const gp_cpu_plan &plan, i64 chunk, T total, const Op &op) {
    plan.await_turn(chunk);
    const Maybe<T> before = all;
    int level = 0;
    for (i64 count = ++added; count % group == 0 && level < levels - 1; count /= group, level++) {
      total = groups[level].then(total, op);
      groups[level].present = false;
    }
    groups[level].append(total, op);
    all = start;
    for (level = levels - 1; level >= 0; level--)
      if (groups[level].present) all.append(groups[level].value, op);
    plan.pass_turn();
    return before;
  }

  // For a chunk that has no items.
  void pass(const gp_cpu_plan &plan, i64 chunk) const {
    plan.await_turn(chunk);
    plan.pass_turn();
  }

  const Maybe<T> &total() const { return all; }

private:
  static constexpr int group = 32, levels = 4;
  Maybe<T> start, all, groups[levels] = {};
  i64 added = 0;
};

// The compiler keeps a copy in registers, where a store through any pointer might change the
// original. A large view is not worth the stack.
template <class View> using Local = Either<sizeof(View) <= 256, const View, const View &>;
#define GP_LOCAL(name) Local<decltype(Request::name)> name = request.name

// 0 or 1, from a test that the processor cannot predict. As the compiler no longer sees where it
// came from, it computes with it, where it would have branched.
GP_INLINE i64 unpredictable(bool outcome) {
  i64 word = outcome;
  __asm__("" : "+r"(word));
  return word;
}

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
