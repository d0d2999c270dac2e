// Lets a helper that takes a built-in function's name leave it the calls that it cannot take.
//
// A plain overload would not do: the built-in is a template, so it would win wherever the helper
// needs a conversion. Instead GP_FALL_BACK, which stands before the helpers, tries the call with
// stand-ins for the arguments. Their namespace leads to the helpers that are declared by then.
#pragma once

#include <gpuprim/common/vector_functions.hpp>

namespace gp_fallback {

struct NoHelper {};

template <class To> void take(To);

template <class T, class Scope> struct StandIn {
  operator T &() const;
  template <class To, class = decltype(take<To>(*static_cast<T *>(nullptr)))> operator To() const;
};

// The fallback takes only numbers and vectors. So it takes no stand-in, and no array either, for
// which a pointer would stand in.
template <class... T>
using ForBuiltIn =
    decltype(typename gpuprim::Only<((!gpuprim::is_struct<T> || gpuprim::components<T> > 0) &&
                                     ...)>::Type(),
             ((T() * 1), ...));

} // namespace gp_fallback

// `int &...` keeps a call with template arguments of its own from the fallback.
#define GP_FALL_BACK(name)                                                                         \
  struct gp_here;                                                                                  \
  namespace gp_try_##name {                                                                        \
    ::gp_fallback::NoHelper name(...);                                                             \
    template <class... T> auto gp_try()->decltype(name(::gp_fallback::StandIn<T, gp_here>()...));  \
  }                                                                                                \
  template <int &..., class... T, class = ::gp_fallback::ForBuiltIn<T...>,                         \
            class = typename ::gpuprim::Only<::gpuprim::is_same<                                   \
                decltype(gp_try_##name::gp_try<T...>()), ::gp_fallback::NoHelper>>::Type>          \
  GP_INLINE auto name(T... x) {                                                                    \
    return ::gp_user::name(x...);                                                                  \
  }
