// Ways to put an item in a bin. `prepare(bins)` gives a function from an item to its bin, or to
// `bins` for an item that is dropped.
#pragma once

#include <gpuprim/common/order.hpp>
#include <gpuprim/common/search.hpp>

namespace gpuprim {

using i128 = __int128;
using u128 = unsigned __int128;

// Equal bins from `low` up to `high`, exactly. With `closed`, the last takes `high` too.
template <class T> struct WholeBins {
  T first, last; // the items that are kept
  u32 bins;
  i128 low;
  u128 width;
  bool narrow; // every distance from `low` fits 32 bits
  u32 whole;   // for a narrow range, bins / width is whole + fraction / 2^64
  u64 fraction;
  f64 scale;

  GP_INLINE WholeBins(i128 low, i128 high, bool closed, u32 bins)
      : bins(bins), low(low), width(high - low), narrow(width + closed <= u128(1) << 32) {
    const i128 from = greater<i128>(low, lowest<T>), to = lesser<i128>(high - !closed, highest<T>);
    first = from <= to ? T(from) : T(1);
    last = from <= to ? T(to) : T(0);
    scale = bins / to_float(width);
    // Long division by halves, rounded up: the error then stays below one part in `width`.
    const u64 divisor = narrow ? u64(width) : 1, rest = bins % divisor << 32;
    whole = u32(bins / divisor);
    fraction = (rest / divisor << 32) + divide_up(rest % divisor << 32, divisor);
  }

  GP_INLINE u32 operator()(T x) const {
    const u32 bin = narrow ? narrow_bin(u32(x) - u32(low)) : wide_bin(u128(i128(x) - low));
    return first <= x && x <= last ? lesser(bin, bins - 1) : bins;
  }

  GP_INLINE u32 narrow_bin(u32 distance) const {
    const u64 carried = u64(distance) * u32(fraction) >> 32;
    return distance * whole + u32((u64(distance) * u32(fraction >> 32) + carried) >> 32);
  }

  GP_INLINE u32 wide_bin(u128 distance) const {
    const u32 guess = convert<u32>(to_float(distance) * scale);
    const i128 excess = i128(distance * bins - width * guess);
    return guess - (excess < 0) + (excess >= i128(width));
  }

  static GP_INLINE f64 to_float(u128 number) { return u64(number >> 64) * 0x1p64 + u64(number); }
};

// Equal bins between two floats.
struct RealBins {
  f64 low, high, shrink, width, scale;
  bool closed;
  u32 bins;

  GP_INLINE RealBins(f64 low, f64 high, bool closed, u32 bins)
      : low(low), high(high),
        // A power of two that keeps both width * bins and bins / width finite.
        shrink(high - low > 0x1p900    ? 0x1p-64
               : high - low < 0x1p-900 ? 0x1p512
                                       : 1),
        width(high * shrink - low * shrink), scale(bins / width), closed(closed), bins(bins) {}

  template <class T> GP_INLINE u32 operator()(T item) const {
    const f64 x = f64(item), distance = x * shrink - low * shrink;
    if (!(low <= x && (x < high || (closed && x == high)))) return bins;
    // The product may round across an edge that the item is exactly on.
    const u32 guess = u32(distance * scale);
    const f64 reach = distance * bins;
    return lesser(guess - (reach < guess * width) + (reach >= (guess + 1) * width), bins - 1);
  }
};

template <class T> struct WholeRange {
  u64 low[2], high[2];

  GP_INLINE auto prepare(u32 bins) const {
    return WholeBins<T>(from_bytes<i128>(low), from_bytes<i128>(high), false, bins);
  }
};

template <class> struct RealRange {
  f64 low, high;

  GP_INLINE RealBins prepare(u32 bins) const { return {low, high, false, bins}; }
};

// From the least finite item to the greatest. A single value gets the middle bin.
template <class T, class Found> struct DataRange {
  Found found;

  GP_INLINE auto prepare(u32 bins) const {
    const auto [low, high] = found.get(0);
    const bool single = !(low < high);
    if constexpr (is_integer<T>) {
      return WholeBins<T>(i128(low) - single, i128(high) + single, true, bins);
    } else {
      if (low > high) return RealBins(1, 0, true, bins);
      const f64 margin = single ? greater(0.5, GP_BUILTIN(fabs)(f64(low)) * 0x1p-52) : 0;
      constexpr f64 most = 0x1.fffffffffffffp1023;
      return RealBins(greater(low - margin, -most), lesser(high + margin, most), true, bins);
    }
  }
};

// An item as the range that holds it alone; an empty one, from 1 down to 0, if it is not finite.
template <class T> struct alignas(8) FiniteRange {
  template <class Item> GP_INLINE T operator()(Item item, i64) const {
    const Arithmetic<Item> x = item;
    return x - x == 0 ? T{x, x} : T{1, 0};
  }
};

template <class T> struct alignas(8) Hull {
  GP_INLINE T operator()(const T &a, const T &b) const {
    if (a.first > a.second) return b;
    if (b.first > b.second) return a;
    return {lesser(a.first, b.first), greater(a.second, b.second)};
  }
};

template <class, class Edges> struct EdgeBins {
  Edges edges;

  GP_INLINE auto prepare(u32 bins) const {
    return [this, bins](auto x) {
      const u32 passed =
          partition_point<u32>(0, bins + 1, [&](u32 k) { return !precedes(x, edges.get(k)); });
      return lesser(passed - 1, bins);
    };
  }
};

template <class, class Edges> struct CheckEdge {
  Edges edges;
  Reporter report;

  GP_INLINE void operator()(i64 k) const {
    if (is_nan(edges.get(k)) || (k > 0 && precedes(edges.get(k), edges.get(k - 1))))
      report(GP_BAD_EDGE, k + 1);
  }
};

} // namespace gpuprim
