// What comes before the source of every module: the names that it sees, and the means by which the
// host learns its kernels' signatures.
#pragma once

#include <gpuprim/common/order.hpp>
#include <gpuprim/common/user.hpp>

using gp_user::bf16, gp_user::f16, gp_user::f32, gp_user::f64;
using gp_user::i16, gp_user::i32, gp_user::i64, gp_user::i8;
using gp_user::int16_t, gp_user::int32_t, gp_user::int64_t, gp_user::int8_t;
using gp_user::intptr_t, gp_user::uintptr_t, gp_user::M_PI;
using gp_user::u16, gp_user::u32, gp_user::u64, gp_user::u8;
using gp_user::uint16_t, gp_user::uint32_t, gp_user::uint64_t, gp_user::uint8_t;

namespace gpuprim::signature {

// The types that the host knows. A parameter's is given by its place here, or by the list's length.
template <class... Known> struct Types {
  template <class T> static constexpr int place() {
    int k = 0;
    (void)((is_same<T, Known> || (k++, false)) || ...);
    return k;
  }
};

// The item type that T is laid out as.
template <class T, bool is_enum = __is_enum(T)> struct Plain { using Type = T; };
template <class T> struct Plain<T, true> : Plain<__underlying_type(T)> {};
template <class T> struct Plain<volatile T, false> : Plain<T> {};
template <> struct Plain<long> { using Type = i64; };
template <> struct Plain<unsigned long> { using Type = u64; };

// As gp_passing in module/catalogue.h.
enum { by_value, to_read, to_write, ways };

template <class T, int way> struct Passed {
  template <class Known> static constexpr int code() {
    return ways * Known::template place<typename Plain<T>::Type>() + way;
  }
};
template <class T, decltype(sizeof 0) count, int way>
struct Passed<T[count], way> : Passed<T, way> {};

template <class T> struct Parameter : Passed<T, by_value> {};
template <class T> struct Parameter<T *> : Passed<T, to_write> {};
template <class T> struct Parameter<const T *> : Passed<T, to_read> {};

// The compiler hands back the mangled name of `probe`, which spells out the codes.
template <int... codes> struct Codes {};
template <class> __device__ char probe;

template <class Known, class... Parameters>
auto codes_of(void (*)(Parameters...)) -> Codes<Parameter<Parameters>::template code<Known>()...>;

// Picks a kernel out from built-in functions of the same name, such as `norm`, as it alone is void.
template <class... Parameters> auto kernel_in(void (*kernel)(Parameters...)) -> decltype(kernel);

} // namespace gpuprim::signature
