// The options of <gpuprim/ptx.cuh>: how each is spelt, where it exists, and which go together.
#pragma once

#include <gpuprim/common/types.hpp>

// X(name, group, number in its group, first architecture, spelling)
#define GP_PTX_OPTIONS(X)                                                                          \
  X(relaxed, ordering, 0, 70, ".relaxed")                                                          \
  X(acquire, ordering, 1, 70, ".acquire")                                                          \
  X(release, ordering, 2, 70, ".release")                                                          \
  X(acq_rel, ordering, 3, 70, ".acq_rel")                                                          \
  X(block, scope, 0, 70, ".cta")                                                                   \
  X(device, scope, 1, 70, ".gpu")                                                                  \
  X(system, scope, 2, 70, ".sys")                                                                  \
  X(noncoherent, coherence, 0, 70, ".nc")                                                          \
  X(streaming, cache_operator, 0, 70, ".cs")                                                       \
  X(l1_evict_normal, l1_priority, 0, 70, ".L1::evict_normal")                                      \
  X(l1_evict_unchanged, l1_priority, 1, 70, ".L1::evict_unchanged")                                \
  X(l1_evict_first, l1_priority, 2, 70, ".L1::evict_first")                                        \
  X(l1_evict_last, l1_priority, 3, 70, ".L1::evict_last")                                          \
  X(l1_no_allocate, l1_priority, 4, 70, ".L1::no_allocate")                                        \
  X(l2_prefetch_64, l2_prefetch, 0, 75, ".L2::64B")                                                \
  X(l2_prefetch_128, l2_prefetch, 1, 75, ".L2::128B")                                              \
  X(l2_prefetch_256, l2_prefetch, 2, 80, ".L2::256B")                                              \
  X(l2_evict_normal, l2_policy, 0, 80, ".L2::evict_normal")                                        \
  X(l2_evict_unchanged, l2_policy, 1, 80, ".L2::evict_unchanged")                                  \
  X(l2_evict_first, l2_policy, 2, 80, ".L2::evict_first")                                          \
  X(l2_evict_last, l2_policy, 3, 80, ".L2::evict_last")

namespace gpuprim::access {

// A set of options has a bit for each, and a hexadecimal digit or two for each group.
enum Group : u32 {
  ordering = 0xf,
  scope = 0xf0,
  coherence = 0x100,
  cache_operator = 0x200,
  l1_priority = 0xff000,
  l2_prefetch = 0xf00000,
  l2_policy = 0xf000000,
};

} // namespace gpuprim::access

namespace gpuprim::ptx {

#define GP_DECLARE(name, group, number, arch, text)                                                \
  name = (access::group & -access::group) << (number),
enum Option : u32 { GP_PTX_OPTIONS(GP_DECLARE) };
#undef GP_DECLARE

} // namespace gpuprim::ptx

namespace gpuprim::access {

#define GP_IF_PRESENT(name, group, number, arch, text) | (__CUDA_ARCH__ >= 10 * (arch)) * ptx::name
enum : u32 { present = 0 GP_PTX_OPTIONS(GP_IF_PRESENT) };
#undef GP_IF_PRESENT

// The checks do not depend on the architecture, so what compiles for one compiles for all.
template <u32 asked> constexpr u32 checked() {
  static_assert(!(asked & ordering & ((asked & ordering) - 1)), "ptx: give only one memory order");
  static_assert(!(asked & scope & ((asked & scope) - 1)), "ptx: give only one scope");
  static_assert(!(asked & l1_priority & ((asked & l1_priority) - 1)),
                "ptx: give only one L1 priority");
  static_assert(!(asked & l2_prefetch & ((asked & l2_prefetch) - 1)),
                "ptx: give only one L2 prefetch size");
  static_assert(!(asked & l2_policy & ((asked & l2_policy) - 1)), "ptx: give only one L2 policy");
  static_assert(!(asked & scope) || (asked & ordering),
                "ptx: a scope needs a memory order, such as relaxed");
  static_assert(!(asked & (ptx::noncoherent | ptx::streaming)) || !(asked & ordering),
                "ptx: a noncoherent or streaming access cannot have a memory order");
  static_assert(!(asked & ptx::streaming) || !(asked & l1_priority),
                "ptx: a streaming access cannot have an L1 priority");
  return (asked & present) | ((asked & ordering) && !(asked & scope) ? +ptx::device : 0);
}

template <class T> constexpr void check_word() {
  static_assert(sizeof(T) <= 32 && (sizeof(T) & (sizeof(T) - 1)) == 0,
                "ptx: a load or store moves 1, 2, 4, 8, 16 or 32 bytes");
  static_assert(alignof(T) == sizeof(T), "ptx: the type must be aligned to its size; use alignas");
}

// Each of these gives the options that the instruction will have.

template <class T, u32 asked> constexpr u32 for_load() {
  check_word<T>();
  static_assert(!(asked & (ptx::release | ptx::acq_rel)), "ptx: a load cannot release");
  return checked<asked>();
}

template <class T, u32 asked> constexpr u32 for_store() {
  check_word<T>();
  static_assert(!(asked & (ptx::acquire | ptx::acq_rel)), "ptx: a store cannot acquire");
  static_assert(!(asked & ptx::noncoherent), "ptx: a store cannot be noncoherent");
  static_assert(!(asked & l2_prefetch), "ptx: a store cannot prefetch");
  return checked<asked>();
}

template <u32 asked> constexpr u32 for_fence() {
  static_assert(asked == (asked & scope), "ptx: a fence takes only a scope");
  return checked<asked | ptx::acq_rel>();
}

enum class Update { add, min, max, bit_and, bit_or, bit_xor, exchange, compare_exchange };

template <Update update, class T, u32 asked> constexpr u32 for_atomic() {
  static_assert(asked == (asked & (ordering | scope)),
                "ptx: an atomic takes only a memory order and a scope");
  static_assert((sizeof(T) == 4 || sizeof(T) == 8) && alignof(T) == sizeof(T),
                "ptx: an atomic needs a type of 4 or 8 bytes, aligned to its size");
  static_assert(update >= Update::exchange || is_integer<T> ||
                    (update == Update::add && is_float<T>),
                "ptx: this atomic needs integers");
  return checked<((asked & ordering) ? asked : asked | ptx::relaxed)>();
}

// The instructions themselves, which <gpuprim/ptx.cuh> defines.
template <u32 options, class T> GP_INLINE T load(const T *from);
template <u32 options, class T> GP_INLINE void store(T *to, const T &value);
template <u32 options> GP_INLINE void fence();
template <u32 options, Update update, class T> GP_INLINE T atomic(T *at, T value, T expected);

// An argument that converts to T, and has no say in what T is.
template <class T> using Like = Either<true, T, void>;

} // namespace gpuprim::access

namespace gpuprim::ptx {

// `from` and `to` are in global memory.
template <Option... options, class T> GP_INLINE T load(const T *from) {
  return access::load<access::for_load<T, (0U | ... | options)>()>(from);
}

template <Option... options, class T> GP_INLINE void store(T *to, const access::Like<T> &value) {
  access::store<access::for_store<T, (0U | ... | options)>()>(to, value);
}

// Acquires and releases: with a relaxed access between two of them, it passes data between blocks.
template <Option... options> GP_INLINE void fence() {
  access::fence<access::for_fence<(0U | ... | options)>()>();
}

// Each gives what was there before. `at` is in global or shared memory.
#define GP_ATOMIC(name, update, expected, ...)                                                     \
  template <Option... options, class T> GP_INLINE T name(T *at, __VA_ARGS__) {                     \
    constexpr auto change = access::Update::update;                                                \
    constexpr u32 chosen = access::for_atomic<change, T, (0U | ... | options)>();                  \
    return access::atomic<chosen, change>(at, value, expected);                                    \
  }
#ifdef GP_MODULE // no algorithm needs these, and all that it reads costs it time
GP_ATOMIC(atomic_add, add, value, access::Like<T> value)
GP_ATOMIC(atomic_min, min, value, access::Like<T> value)
GP_ATOMIC(atomic_max, max, value, access::Like<T> value)
GP_ATOMIC(atomic_and, bit_and, value, access::Like<T> value)
GP_ATOMIC(atomic_or, bit_or, value, access::Like<T> value)
GP_ATOMIC(atomic_xor, bit_xor, value, access::Like<T> value)
GP_ATOMIC(atomic_exchange, exchange, value, access::Like<T> value)
GP_ATOMIC(atomic_cas, compare_exchange, expected, access::Like<T> expected, access::Like<T> value)
#endif
#undef GP_ATOMIC

} // namespace gpuprim::ptx

namespace gp {
namespace ptx = gpuprim::ptx; // NOLINT(misc-unused-alias-decls): for modules
}
