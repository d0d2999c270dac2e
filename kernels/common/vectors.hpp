// The built-in structs f32x3 and its kin, and their arithmetic.
#pragma once

#include <gpuprim/common/order.hpp>

// Nothing else goes here: a call with a vector would find it, and might prefer it to a helper.
namespace gp_vectors {

template <class T, int n> struct Vector;

#define GP_VECTOR(n, ...)                                                                          \
  template <class T> struct Vector<T, n> {                                                         \
    T __VA_ARGS__;                                                                                 \
                                                                                                   \
    template <class U> GP_INLINE explicit operator Vector<U, n>() const {                          \
      return gpuprim::convert<Vector<U, n>>(*this);                                                \
    }                                                                                              \
  }
GP_VECTOR(2, x, y);
GP_VECTOR(3, x, y, z);
GP_VECTOR(4, x, y, z, w);
#undef GP_VECTOR

} // namespace gp_vectors

namespace gpuprim {

using gp_vectors::Vector;

template <class T, int n> struct Components<Vector<T, n>> {
  using Type = T;
  static constexpr int count = n;
};

// Calls `visit` on the first components of its arguments, then on the second, and so on, and gives
// a vector of the results. A number stands for all components; with no vector, there is one call.
template <class Visit, class... T> GP_INLINE auto by_component(Visit visit, const T &...x) {
  constexpr int n = (components<T> | ...);
  static_assert(((components<T> == 0 || components<T> == n) && ...),
                "the vectors have different numbers of components");
  using Result = decltype(visit(component(x, 0)...));
  if constexpr (n == 0) {
    return visit(x...);
  } else {
    Result results[n];
#pragma unroll
    for (int k = 0; k < n; k++) results[k] = visit(component(x, k)...);
    return from_bytes<Vector<Result, n>>(results);
  }
}

// The vector type of an operation between a vector and its like, or a number.
template <class A, class B>
constexpr bool are_operands =
    components<A> > 0 ? is_same<A, B> || !is_struct<B> : components<B> > 0 && !is_struct<A>;
template <class A, class B, class = typename Only<are_operands<A, B>>::Type>
using VectorOf = Either<(components<A> > 0), A, B>;

} // namespace gpuprim

namespace gp_vectors {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GP_OPERATOR(sign)                                                                          \
  template <class A, class B, class V = gpuprim::VectorOf<A, B>>                                   \
  GP_INLINE V operator sign(const A &a, const B &b) {                                              \
    using T = gpuprim::Component<V>;                                                               \
    return gpuprim::by_component([](T p, T q) { return T(p sign q); }, gpuprim::convert<V>(a),     \
                                 gpuprim::convert<V>(b));                                          \
  }                                                                                                \
  template <class T, int n, class B, class V = gpuprim::VectorOf<Vector<T, n>, B>>                 \
  GP_INLINE V &operator sign##=(Vector<T, n> &a, const B &b) {                                     \
    return a = a sign b;                                                                           \
  }
// clang-format off
GP_OPERATOR(+) GP_OPERATOR(-) GP_OPERATOR(*) GP_OPERATOR(/) GP_OPERATOR(%)
GP_OPERATOR(&) GP_OPERATOR(|) GP_OPERATOR(^) GP_OPERATOR(<<) GP_OPERATOR(>>)
#undef GP_OPERATOR

#define GP_OPERATOR(sign)                                                                          \
  template <class T, int n> GP_INLINE Vector<T, n> operator sign(const Vector<T, n> &a) {          \
    return gpuprim::by_component([](T p) { return T(sign p); }, a);                                \
  }
GP_OPERATOR(+) GP_OPERATOR(-) GP_OPERATOR(~)
#undef GP_OPERATOR
// NOLINTEND(bugprone-macro-parentheses)

template <class T, int n> GP_INLINE bool operator==(const Vector<T, n> &a, const Vector<T, n> &b) {
  // clang-format on
  bool all = true;
  for (int k = 0; k < n; k++) all &= gpuprim::component(a, k) == gpuprim::component(b, k);
  return all;
}

template <class T, int n> GP_INLINE bool operator!=(const Vector<T, n> &a, const Vector<T, n> &b) {
  return !(a == b);
}

} // namespace gp_vectors
