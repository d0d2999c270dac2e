// The types and constants that operator source sees, and what its generated wrapper is made of.
#pragma once

#include <gpuprim/common/buffer.hpp>
#include <gpuprim/common/vectors.hpp>

namespace gpuprim {

// What an operator returns to. With `strict`, it refuses conversions that would surprise.
template <class T, bool strict> struct Returned {
  T value;

  template <class U> GP_INLINE Returned(const U &result) : value(take(result)) {}

  template <class U> static GP_INLINE T take(const U &result) {
    static_assert(!is_struct<U>, "the result is a struct, but a number is expected");
    static_assert(!strict || !is_float<U> || is_float<T>,
                  "the result is a float, but the items are integers: name the result type in "
                  "the call, or cast");
    static_assert(!strict || !is_same<U, bool> || is_same<T, bool>,
                  "the result is a bool, but the items are numbers: name the result type in the "
                  "call, or cast");
    if constexpr (is_struct<U>)
      return T{};
    else
      return convert<T>(result);
  }
};

#ifdef __CUDACC_RTC__
__device__
#endif
    constexpr bool truths[] = {false, true};

// The item at the statements' own index, which needs no check, and may stand in a register.
template <class T> struct OwnItem {
  bool exists;
  i64 index;
  T *item;
  bool *is_used; // or null
};

// For statements that use a buffer near their own index, which is at least `margin` from both of
// its ends. So a constant step from there needs no check.
struct Neighbourhood {
  static constexpr int margin = 4096;
  i64 centre;
  i64 *bad_index; // one is left there for the kernel to report later; null if this does not apply

  GP_INLINE bool has(i64 index) const { return u64(index) - centre + margin <= 2 * margin; }
};

// A buffer parameter. T is const where the operator may not write.
template <class T> struct Array {
  T *data;
  i64 size;
  Reporter report;
  bool may_tidy;
  OwnItem<T> own;
  Neighbourhood around;

  // For translated source, which words its own errors.
  GP_INLINE bool gp_has(i64 index) const {
    return (own.exists && index == own.index) || u64(index) < u64(size);
  }

  template <class Index> GP_INLINE T &operator[](Index index) const {
    static_assert(is_integer<Index>, "an index must be an integer");
    if (own.exists && i64(index) == own.index) {
      if (own.is_used) *own.is_used = true;
      return *own.item;
    }
    T *const spare =
        reinterpret_cast<T *>(is_same<T, const T> ? report.log->zeros : report.log->sink);
    const bool is_good = u64(index) < u64(size);
    if (around.bad_index) { // with no branch, the loads of neighbours overlap
      const bool is_safe = around.has(i64(index)) | is_good;
      *around.bad_index = is_safe ? *around.bad_index : i64(index);
      return tidied_in_place(*(is_safe ? data + i64(index) : spare));
    }
    if (is_good) return tidied_in_place(data[i64(index)]);
    report(GP_BAD_INDEX, i64(index), size);
    return *spare;
  }

private:
  // The source gets a reference, so a bool that is neither 0 nor 1 is mended where it lies.
  template <class Item> GP_INLINE const Item &tidied_in_place(const Item &item) const {
    if constexpr (is_same<Item, bool>)
      return truths[load_item<usual_caching>(&item)];
    else
      return tidied_in_place(const_cast<Item &>(item));
  }
  template <class Item> GP_INLINE Item &tidied_in_place(Item &item) const {
    for_bools(item, [&](u8 &byte) {
      if (may_tidy && byte > 1) byte = 1;
    });
    return item;
  }
};

template <class T, class Base, class BaseLength, int use> struct ArrayParameter {
  Base base;
  BaseLength length;

  GP_INLINE Array<Either<(use & GP_IS_WRITTEN) != 0, Plain<T>, const Plain<T>>> get() const {
    return {reinterpret_cast<Plain<T> *>(base.data),
            length.get(),
            length.report,
            (use & GP_MAY_TIDY) != 0,
            {},
            {}};
  }
};

// Any other view as a parameter. Its items are const, so that writing to one does not compile.
template <class T, class View> struct ViewArray {
  struct Unchecked {
    const View &view;

    GP_INLINE const Plain<T> operator[](i64 index) const { return view.get(index); }
  } data;
  i64 size;
  Reporter report;

  GP_INLINE bool gp_has(i64 index) const { return u64(index) < u64(size); }

  template <class Index> GP_INLINE const Plain<T> operator[](Index index) const {
    static_assert(is_integer<Index>, "an index must be an integer");
    if (u64(index) < u64(size)) return data[i64(index)];
    report(GP_BAD_INDEX, i64(index), size);
    return {};
  }
};

template <class T, class View, class ViewLength> struct ViewParameter {
  View view;
  ViewLength length;

  GP_INLINE ViewArray<T, View> get() const { return {{view}, length.get(), length.report}; }
};

// How source is given a parameter. GCC keeps a const struct in memory, but not a temporary.
template <class Value> struct Passing { using Type = const Arithmetic<Value>; };
#ifndef __CUDACC_RTC__
template <class T> struct Passing<Array<T>> { using Type = const Array<T> &; };
#endif
template <class Value> using Passed = typename Passing<Value>::Type;

// A parameter as source sees it at index `i`. Only those of grids.hpp depend on that.
template <class Parameter, class Index>
GP_INLINE auto value_at(const Parameter &parameter, Index i, int) -> decltype(parameter.get(i)) {
  return parameter.get(i);
}
template <class Parameter> GP_INLINE auto value_at(const Parameter &parameter, i64, long) {
  return parameter.get();
}

template <class Parameter> constexpr int access_of = GP_ANYWHERE;
template <class T, class Base, class BaseLength, int use>
constexpr int access_of<ArrayParameter<T, Base, BaseLength, use>> = use &GP_ACCESS_BITS;

// A parameter's value for the statements at index `i`, once has_own_items has said yes.
template <class Parameter, class Value>
GP_INLINE Value parameter_at(const Parameter &, Value value, i64 i) {
  if constexpr (access_of<Parameter> >= GP_OWN_AT_TIMES)
    if constexpr (!has_bools<ItemOf<decltype(Parameter::base)>>)
      value.own = {true, i, value.data + i, nullptr};
  return value;
}

// A parameter that is read once for many indexes, since reading one may have to check a count.
template <class Parameter> struct Hoisted {
  const Parameter &parameter;
  decltype(parameter.get()) value;

  GP_INLINE explicit Hoisted(const Parameter &parameter)
      : parameter(parameter), value(parameter.get()) {}

  // Whether the own items of all indexes below `end` exist, and can be moved whole.
  GP_INLINE bool has_own_items(i64 end) const {
    if constexpr (access_of<Parameter> >= GP_OWN_AT_TIMES)
      return end <= value.size && holds_packets(parameter.base.data);
    else
      return true;
  }

  GP_INLINE auto at(i64 i) const { return parameter_at(parameter, value, i); }
};

} // namespace gpuprim

namespace gp_user {

using gpuprim::bf16, gpuprim::f16, gpuprim::f32, gpuprim::f64;
using gpuprim::i16, gpuprim::i32, gpuprim::i64, gpuprim::i8;
using gpuprim::u16, gpuprim::u32, gpuprim::u64, gpuprim::u8;
using int8_t = i8;
using int16_t = i16;
using int32_t = i32;
using int64_t = i64;
using uint8_t = u8;
using uint16_t = u16;
using uint32_t = u32;
using uint64_t = u64;
using intptr_t = i64;
using uintptr_t = u64;
using intmax_t = i64;
using uintmax_t = u64;
using size_t = u64;

#define GP_VECTORS(T)                                                                              \
  using T##x2 = gpuprim::Vector<T, 2>;                                                             \
  using T##x3 = gpuprim::Vector<T, 3>;                                                             \
  using T##x4 = gpuprim::Vector<T, 4>;
// clang-format off
GP_VECTORS(i8) GP_VECTORS(i16) GP_VECTORS(i32) GP_VECTORS(i64) GP_VECTORS(f32)
GP_VECTORS(u8) GP_VECTORS(u16) GP_VECTORS(u32) GP_VECTORS(u64) GP_VECTORS(f64)
#undef GP_VECTORS
    // clang-format on

    constexpr f64 M_PI = 3.14159265358979323846;
#ifdef __CUDACC_RTC__
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#else
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#endif

} // namespace gp_user
