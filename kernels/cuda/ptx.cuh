// gp::ptx: memory access with the ordering and cache policy spelled out. Its functions and options
// are in ptx_options.cuh, and described in docs/kernels.md. All inline PTX is here.
#pragma once

#include <gpuprim/ptx_options.cuh>

#define GP_NVRTC_VERSION (__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__)

namespace gpuprim::access {

// GP_ASM writes an instruction with the `options`, whose texts GP_NAME_PARTS has named. It takes
// exactly six operands, so that those texts are always %6 to %12.
// NOLINTBEGIN(bugprone-macro-parentheses)
#if GP_NVRTC_VERSION >= 1205

// Templates, so that only those in use become variables of a kernel.
template <u32 option, int = 0> constexpr char spelling[] = "";
#define GP_SPELL(name, group, number, arch, text)                                                  \
  template <int any> constexpr char spelling<ptx::name, any>[] = text;
GP_PTX_OPTIONS(GP_SPELL)
#undef GP_SPELL

#define GP_NAME_PARTS                                                                              \
  constexpr const char *order = spelling<options & ordering>, *among = spelling<options & scope>,  \
                       *cs = spelling<options & cache_operator>,                                   \
                       *nc = spelling<options & coherence>, *l1 = spelling<options & l1_priority>, \
                       *ahead = spelling<options & l2_prefetch>,                                   \
                       *l2 = spelling<options & l2_policy>
#define GP_SPELT(text, ...)                                                                        \
  asm volatile(text                                                                                \
               : __VA_ARGS__, "C"(order), "C"(among), "C"(cs), "C"(nc), "C"(l1), "C"(ahead),       \
                 "C"(l2)                                                                           \
               : "memory")
#define GP_UNHINTED(verb, space, rest, ...)                                                        \
  GP_SPELT(verb "%6%7" space "%8%9%10%11" rest ";", __VA_ARGS__)
#ifdef GP_MODULE // no algorithm uses L2 policies or the atomics, and all that it reads costs it
                 // time
#define GP_ASM(verb, space, rest, ...)                                                             \
  if constexpr ((options & l2_policy) == 0)                                                        \
    GP_UNHINTED(verb, space, rest, __VA_ARGS__);                                                   \
  else                                                                                             \
    GP_SPELT("{ .reg .b64 policy; createpolicy.fractional%12.b64 policy, 1.0; " verb "%6%7" space  \
             "%8%9%10.L2::cache_hint%11" rest ", policy; }",                                       \
             __VA_ARGS__)
#else
#define GP_ASM GP_UNHINTED
#endif

#else // An older compiler cannot put text together, so hints are dropped and fences keep order.

#define GP_NAME_PARTS
#define GP_ASM(verb, space, rest, ...)                                                             \
  if constexpr ((options & (ptx::release | ptx::acq_rel)) != 0) fence<options>();                  \
  if constexpr ((options & ordering) == 0)                                                         \
    asm volatile(verb space rest ";" : __VA_ARGS__ : "memory");                                    \
  else if constexpr ((options & scope) == ptx::system)                                             \
    asm volatile(verb ".relaxed.sys" space rest ";" : __VA_ARGS__ : "memory");                     \
  else                                                                                             \
    asm volatile(verb ".relaxed.gpu" space rest ";" : __VA_ARGS__ : "memory");                     \
  if constexpr ((options & (ptx::acquire | ptx::acq_rel)) != 0) fence<options>()

#endif

// clang-format off
// A value of up to four bytes travels in a narrow register, and a larger one in wide ones.
#define GP_EACH_WIDTH(X)                                                                           \
  if constexpr (sizeof(T) == 1) { X(".u8", "%0"); }                                                \
  else if constexpr (sizeof(T) == 2) { X(".u16", "%0"); }                                          \
  else if constexpr (sizeof(T) == 4) { X(".b32", "%0"); }                                          \
  else if constexpr (sizeof(T) == 8) { X(".b64", "%1"); }                                          \
  else if constexpr (sizeof(T) == 16) { X(".v2.b64", "{%1, %2}"); }                                \
  else if constexpr (sizeof(T) == widest) { X(".v4.b64", "{%1, %2, %3, %4}"); }
#define GP_LOAD(type, to)                                                                          \
  GP_ASM("ld", ".global", type " " to ", [%5]",                                                    \
         "=r"(narrow), "=l"(wide[0]), "=l"(wide[1]), "=l"(wide[2]), "=l"(wide[3]) : "l"(from))
#define GP_STORE(type, from)                                                                       \
  GP_ASM("st", ".global", type " [%5], " from,                                                     \
         : "r"(u32(wide[0])), "l"(wide[0]), "l"(wide[1]), "l"(wide[2]), "l"(wide[3]), "l"(to))
#define GP_ATOM(name, with)                                                                        \
  if constexpr (sizeof(T) == 4) {                                                                  \
    GP_ASM("atom", "", name "32 %0, [%1], " with,                                                  \
           "=r"(old) : "l"(at), "r"(a), "r"(b), "n"(0), "n"(0));                                   \
  } else {                                                                                         \
    GP_ASM("atom", "", name "64 %0, [%1], " with,                                                  \
           "=l"(old) : "l"(at), "l"(a), "l"(b), "n"(0), "n"(0));                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

// 32 bytes take one instruction from sm_100 and CUDA 12.9 on, and two before.
enum { widest = __CUDA_ARCH__ >= 1000 && GP_NVRTC_VERSION >= 1209 ? 32 : 16 };

struct alignas(16) Sixteen { u64 words[2]; };

template <u32 options, class T> GP_INLINE T load(const T *from) {
  GP_NAME_PARTS;
  u32 narrow;
  u64 wide[4];
  GP_EACH_WIDTH(GP_LOAD)
  else for (int k = 0; k < 2; k++) {
    const Sixteen half = load<options>(reinterpret_cast<const Sixteen *>(from) + k);
    copy_bytes(wide + 2 * k, &half, sizeof half);
  }
  return sizeof(T) <= 4 ? from_bytes<T>(&narrow) : from_bytes<T>(wide);
}

template <u32 options, class T> GP_INLINE void store(T *to, const T &value) {
  GP_NAME_PARTS;
  u64 wide[4] = {};
  copy_bytes(wide, &value, sizeof(T));
  GP_EACH_WIDTH(GP_STORE)
  else for (int k = 0; k < 2; k++)
    store<options>(reinterpret_cast<Sixteen *>(to) + k, from_bytes<Sixteen>(wide + 2 * k));
}

#ifdef GP_MODULE
template <u32 options, Update update, class T> GP_INLINE T atomic(T *at, T value, T expected) {
  const auto a = from_bytes<Bits<sizeof(T)>>(&value), b = from_bytes<Bits<sizeof(T)>>(&expected);
  GP_NAME_PARTS;
  Bits<sizeof(T)> old;
  if constexpr (update == Update::compare_exchange) { GP_ATOM(".cas.b", "%3, %2") }
  else if constexpr (update == Update::exchange) { GP_ATOM(".exch.b", "%2") }
  else if constexpr (update == Update::bit_and) { GP_ATOM(".and.b", "%2") }
  else if constexpr (update == Update::bit_or) { GP_ATOM(".or.b", "%2") }
  else if constexpr (update == Update::bit_xor) { GP_ATOM(".xor.b", "%2") }
  else if constexpr (is_float<T>) { GP_ATOM(".add.f", "%2") }
  else if constexpr (update == Update::add) { GP_ATOM(".add.u", "%2") }
  else if constexpr (update == Update::min && is_signed<T>) { GP_ATOM(".min.s", "%2") }
  else if constexpr (update == Update::min) { GP_ATOM(".min.u", "%2") }
  else if constexpr (is_signed<T>) { GP_ATOM(".max.s", "%2") }
  else { GP_ATOM(".max.u", "%2") }
  return from_bytes<T>(&old);
}
#endif
// clang-format on

template <u32 options> GP_INLINE void fence() {
  if constexpr ((options & scope) == ptx::block)
    asm volatile("fence.acq_rel.cta;" ::: "memory");
  else if constexpr ((options & scope) == ptx::device)
    asm volatile("fence.acq_rel.gpu;" ::: "memory");
  else
    asm volatile("fence.acq_rel.sys;" ::: "memory");
}

#undef GP_NAME_PARTS
#undef GP_UNHINTED
#undef GP_SPELT
#undef GP_ASM
#undef GP_EACH_WIDTH
#undef GP_LOAD
#undef GP_STORE
#undef GP_ATOM
#undef GP_NVRTC_VERSION

} // namespace gpuprim::access

namespace gpuprim {

GP_INLINE u32 match_bit(u32 digit, int bit) {
  u32 alike;
  asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
               "  vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
               : "=r"(alike)
               : "r"(digit), "r"(1U << bit));
  return alike;
}

// The lanes of the warp whose `digit` equals this lane's. Every lane must call it.
template <int bits> GP_INLINE u32 match_digit(u32 digit) {
  u32 peers = bits % 2 ? match_bit(digit, bits - 1) : ~0U;
#pragma unroll
  for (int bit = 0; bit + 1 < bits; bit += 2) // one three-way AND takes two bits
    asm("lop3.b32 %0, %0, %1, %2, 0x80;"
        : "+r"(peers)
        : "r"(match_bit(digit, bit)), "r"(match_bit(digit, bit + 1)));
  return peers;
}

// A relaxed store of two 8-byte words, each with `tag` in its upper half. Packing them here
// compiles far sooner than `ptx::store` does.
GP_INLINE void store_tagged(u64 *to, u32 first, u32 second, u32 tag) {
  asm volatile("{ .reg .b64 a, b; mov.b64 a, {%1, %3}; mov.b64 b, {%2, %3};"
               "  st.relaxed.gpu.global.v2.b64 [%0], {a, b}; }" ::"l"(to),
               "r"(first), "r"(second), "r"(tag)
               : "memory");
}

// Loads such words, and says whether both have the `tag`.
GP_INLINE bool load_tagged(const u64 *from, u32 &first, u32 &second, u32 tag) {
  u32 first_tag, second_tag;
  asm volatile("{ .reg .b64 a, b; ld.relaxed.gpu.global.v2.b64 {a, b}, [%4];"
               "  mov.b64 {%0, %1}, a; mov.b64 {%2, %3}, b; }"
               : "=r"(first), "=r"(first_tag), "=r"(second), "=r"(second_tag)
               : "l"(from)
               : "memory");
  return (first_tag == tag) & (second_tag == tag);
}

// Starts to copy a word of 4, 8 or 16 bytes to shared memory, by way of no register.
template <class Word> GP_INLINE void copy_async(Word *to, const Word *from) {
#if __CUDA_ARCH__ >= 800
  const u32 place = u32(__cvta_generic_to_shared(to));
  if constexpr (sizeof(Word) == 16)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place), "l"(from) : "memory");
  else
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(place), "l"(from),
                 "n"(sizeof(Word))
                 : "memory");
#else
  *to = *from;
#endif
}

// Waits for this thread's copies.
GP_INLINE void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// threadIdx.x, read anew. What is worked out from it is then not hoisted out of a loop, where it
// would hold a register for each of a thread's items.
GP_INLINE int fresh_thread_index() {
  int index;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  __builtin_assume(index >= 0 && index < 1024);
  return index;
}

// Hides what a word was made of, so that the compiler cannot hold each part in a register.
GP_INLINE void keep_packed(u32 &word) { asm("" : "+r"(word)); }

GP_INLINE void prefetch(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// Leaves a note in the kernel's PTX, which the host holds each launch to: a block must have from
// `least` to `most` threads, in whole warps.
template <int least, int most> GP_INLINE void require_threads() {
  asm volatile("// gpuprim threads %0 %1" ::"n"(least), "n"(most));
}

} // namespace gpuprim

namespace gpuprim {

// Every algorithm starts with this, so that it can be launched before the kernel ahead of it is
// over. A small one lets the next be launched in turn; the blocks after a large one would be placed
// badly.
GP_INLINE void await_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  if (gridDim.x <= 128) asm volatile("griddepcontrol.launch_dependents;");
#endif
}

} // namespace gpuprim

namespace gpuprim::ptx {

// The launch's dynamic shared memory.
template <class T> GP_INLINE T &dynamic_shared() {
  extern __shared__ __align__(16) unsigned char gp_dynamic_shared[];
  return *reinterpret_cast<T *>(gp_dynamic_shared);
}

} // namespace gpuprim::ptx
