// The commoner parts of CUDA's device library, which users' modules call and the algorithms do not.
#pragma once
#pragma GCC system_header

using size_t = decltype(sizeof 0);
constexpr int warpSize = 32;

extern "C" [[gnu::visibility("default")]] int printf(const char *, ...);

#define GP_SIM_MATH(name)                                                                          \
  template <class... T> float name##f(T... x) { return __builtin_##name##f(x...); }                \
  template <class... T> auto name(T... x) {                                                        \
    if constexpr ((__is_same(T, float) && ...))                                                    \
      return name##f(x...);                                                                        \
    else                                                                                           \
      return __builtin_##name(x...);                                                               \
  }
// clang-format off
GP_SIM_MATH(sqrt) GP_SIM_MATH(cbrt) GP_SIM_MATH(pow) GP_SIM_MATH(hypot) GP_SIM_MATH(fma)
GP_SIM_MATH(exp) GP_SIM_MATH(exp2) GP_SIM_MATH(log) GP_SIM_MATH(log2) GP_SIM_MATH(log10)
GP_SIM_MATH(sin) GP_SIM_MATH(cos) GP_SIM_MATH(tan) GP_SIM_MATH(tanh) GP_SIM_MATH(erf)
GP_SIM_MATH(asin) GP_SIM_MATH(acos) GP_SIM_MATH(atan) GP_SIM_MATH(atan2)
GP_SIM_MATH(floor) GP_SIM_MATH(ceil) GP_SIM_MATH(trunc) GP_SIM_MATH(round) GP_SIM_MATH(rint)
GP_SIM_MATH(fmod) GP_SIM_MATH(fmin) GP_SIM_MATH(fmax) GP_SIM_MATH(fabs) GP_SIM_MATH(copysign)
#undef GP_SIM_MATH

inline float rsqrtf(float x) { return 1 / sqrtf(x); }
// clang-format on
template <class T> T rsqrt(T x) { return 1 / sqrt(x); }
template <class T> bool isnan(T x) { return x != x; }
template <class T> bool isinf(T x) { return __builtin_isinf(x); }
template <class T> T abs(T x) { return x < 0 ? -x : x; }
template <class A, class B> auto min(A a, B b) { return b < a || a != a ? b : a; }
template <class A, class B> auto max(A a, B b) { return a < b || a != a ? b : a; }

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
inline unsigned __float_as_uint(float x) { return __float_as_int(x); }
inline float __uint_as_float(unsigned bits) { return __int_as_float(bits); }

template <class T> T __ldg(const T *from) { return *from; }
template <class T> T atomicSub(T *at, gp_sim::same<T> amount) { return atomicAdd(at, -amount); }
inline int __syncthreads_and(int vote) { return !__syncthreads_or(!vote); }
inline void __threadfence() { gp_sim::machine->pause(false); }
inline void __threadfence_block() { __threadfence(); }
inline void __threadfence_system() { __threadfence(); }
inline void __trap() { __builtin_trap(); }

#define GP_SIM_VECTORS(name, T)                                                                    \
  struct alignas(2 * sizeof(T)) name##2 {                                                          \
    T x, y;                                                                                        \
  };                                                                                               \
  struct name##3 {                                                                                 \
    T x, y, z;                                                                                     \
  };                                                                                               \
  struct alignas(16) name##4 {                                                                     \
    T x, y, z, w;                                                                                  \
  };                                                                                               \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                                       \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                               \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
GP_SIM_VECTORS(int, int)
GP_SIM_VECTORS(uint, unsigned)
GP_SIM_VECTORS(float, float)
GP_SIM_VECTORS(double, double)
#undef GP_SIM_VECTORS
