// The functions that operator source can call on vectors.
#pragma once

#include <gpuprim/common/functions.hpp>

namespace gp_user {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GP_BY_COMPONENT(name)                                                                      \
  template <class T, int n> GP_INLINE auto name(gpuprim::Vector<T, n> a) {                         \
    return gpuprim::by_component([](T p) { return gpuprim::is_float<T> ? T(name(p)) : p; }, a);    \
  }
// clang-format off
GP_BY_COMPONENT(floor) GP_BY_COMPONENT(ceil)
#undef GP_BY_COMPONENT
// NOLINTEND(bugprone-macro-parentheses)

template <class T, int n> GP_INLINE auto abs(gpuprim::Vector<T, n> a) {
  // clang-format on
  return gpuprim::by_component([](T p) { return T(abs(p)); }, a);
}

template <class T, int n> GP_INLINE auto dot(gpuprim::Vector<T, n> a, gpuprim::Vector<T, n> b) {
  auto total = a.x * b.x;
  for (int k = 1; k < n; k++) total += gpuprim::component(a, k) * gpuprim::component(b, k);
  return total;
}

template <class T> GP_INLINE auto cross(gpuprim::Vector<T, 3> a, gpuprim::Vector<T, 3> b) {
  return gpuprim::Vector<T, 3>{T(a.y * b.z - a.z * b.y), T(a.z * b.x - a.x * b.z),
                               T(a.x * b.y - a.y * b.x)};
}

// These three work on integers as on f64, so that no square or difference wraps.
template <class T, int n> GP_INLINE auto length(gpuprim::Vector<T, n> a) {
  const gpuprim::Vector<gpuprim::Real<T>, n> real(a);
  return sqrt(dot(real, real));
}

template <class T, int n>
GP_INLINE auto distance(gpuprim::Vector<T, n> a, gpuprim::Vector<T, n> b) {
  using Real = gpuprim::Vector<gpuprim::Real<T>, n>;
  return length(Real(a) - Real(b));
}

template <class T, int n> GP_INLINE auto normalize(gpuprim::Vector<T, n> a) {
  return gpuprim::Vector<gpuprim::Real<T>, n>(a) / length(a);
}

// Of numbers too. It is exact at both ends.
template <class A, class B, class Share> GP_INLINE auto mix(A a, B b, Share share) {
  using T = gpuprim::Component<decltype(a + b)>;
  using Real = gpuprim::Real<T>;
  return gpuprim::convert<decltype(a + b)>(gpuprim::by_component(
      [](Real p, Real q, Real t) { return p * (1 - t) + q * t; }, a, b, share));
}

} // namespace gp_user
