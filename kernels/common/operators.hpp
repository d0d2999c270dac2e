// The named operators, and those that the library wraps around others. Each takes its result
// type first. One without members still fills a word of the request.
#pragma once

#include <gpuprim/common/buffer.hpp>
#include <gpuprim/common/vectors.hpp>

namespace gpuprim {

// Unsigned arithmetic wraps where signed would be undefined.
template <class T> using Wrapping = Either<is_float<T>, Arithmetic<T>, OrderedBits<T>>;

#define GP_ARITHMETIC(Name, expression)                                                            \
  template <class T> struct alignas(8) Name {                                                      \
    GP_INLINE T operator()(Wrapping<T> a, Wrapping<T> b) const { return T(expression); }           \
  }
GP_ARITHMETIC(Sum, a + b);
GP_ARITHMETIC(Product, (a * b));
GP_ARITHMETIC(Difference, b - a);
GP_ARITHMETIC(And, (a & b));
GP_ARITHMETIC(Or, a | b);
GP_ARITHMETIC(Xor, a ^ b);
#undef GP_ARITHMETIC

template <class T> struct alignas(8) Min {
  GP_INLINE T operator()(T a, T b) const { return is_below(b, a) || is_nan(b) ? b : a; }
};

template <class T> struct alignas(8) Max {
  GP_INLINE T operator()(T a, T b) const { return is_below(a, b) || is_nan(b) ? b : a; }
};

#define GP_BY_COMPONENT(Name)                                                                      \
  template <class T, int n> struct alignas(8) Name<Vector<T, n>> {                                 \
    GP_INLINE Vector<T, n> operator()(const Vector<T, n> &a, const Vector<T, n> &b) const {        \
      return by_component(Name<T>(), a, b);                                                        \
    }                                                                                              \
  }
GP_BY_COMPONENT(Sum);
GP_BY_COMPONENT(Product);
GP_BY_COMPONENT(Difference);
GP_BY_COMPONENT(And);
GP_BY_COMPONENT(Or);
GP_BY_COMPONENT(Xor);
GP_BY_COMPONENT(Min);
GP_BY_COMPONENT(Max);
#undef GP_BY_COMPONENT

// Of two items with their positions, the better, else the earlier. NaN beats everything.
template <class T, bool largest> struct alignas(8) Extreme {
  GP_INLINE T operator()(const T &a, const T &b) const {
    const bool beats = largest ? is_below(a.first, b.first) : is_below(b.first, a.first);
    return beats || (is_nan(b.first) && !is_nan(a.first)) ? b : a;
  }
};

template <class> struct alignas(8) Precedes {
  template <class A, class B> GP_INLINE bool operator()(A a, B b) const { return precedes(a, b); }
};

template <class> struct alignas(8) PrecedesByField {
  template <class T> GP_INLINE bool operator()(const T &a, const T &b) const {
    return order_of(a, b) < 0;
  }
};

template <class> struct alignas(8) Equals {
  template <class T> GP_INLINE bool operator()(const T &a, const T &b) const {
    return equals(a, b);
  }
};

template <class, class Less> struct Reversed {
  Less less;

  template <class A, class B> GP_INLINE bool operator()(const A &a, const B &b) const {
    return less(b, a);
  }
};

// Of a word and a number, a wider word that sorts by the first and then by the second.
template <class Word> struct AppendKey {
  u64 flip; // the number's bits, to sort it downward

  template <class T> GP_INLINE Word operator()(const T &both, i64) const {
    const u64 earlier = u64(both.first) << 8 * sizeof(both.second) % 64;
    return Word(earlier | (ordered_bits(both.second) ^ flip));
  }
};

// Compares pairs by their keys.
template <class, class Compare> struct ByFirst {
  Compare compare;

  template <class T> GP_INLINE bool operator()(const T &a, const T &b) const {
    return compare(a.first, b.first);
  }
};

template <class T> constexpr bool is_harmless<Precedes<T>> = true;
template <class T, class Less> constexpr bool is_harmless<Reversed<T, Less>> = is_harmless<Less>;
template <class T, class Less> constexpr bool is_harmless<ByFirst<T, Less>> = is_harmless<Less>;

// Compares offsets by the keys that stand there.
template <class, class Compare, class Keys> struct ByKeyAt {
  Compare compare;
  Keys keys;

  GP_INLINE bool operator()(i64 a, i64 b) const { return compare(keys.get(a), keys.get(b)); }
};

template <class T> struct alignas(8) Convert {
  template <class From> GP_INLINE T operator()(const From &x, i64) const { return convert<T>(x); }
};

// The T that lies `offset` bytes into a struct.
template <class T, int offset> struct alignas(8) Member {
  template <class Whole> GP_INLINE T operator()(const Whole &x, i64) const {
    return *reinterpret_cast<const T *>(reinterpret_cast<const u8 *>(&x) + offset);
  }
};

// The offset of an item that passes, and the largest T for any other.
template <class T, class Predicate> struct OffsetIf {
  Predicate passes;

  template <class Item> GP_INLINE T operator()(const Item &x, i64 i) const {
    return passes(x, i) ? i : highest<T>;
  }
};

} // namespace gpuprim
