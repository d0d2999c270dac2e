// Ways to put an item in a bin. `prepare(bins)` gives a function from an item to its bin, or to
// `bins` for an item that is dropped.
#pragma once

#include <gpuprim/common/double_double.hpp>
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

// whole * 2^exponent
struct Dyadic {
  i128 whole;
  int exponent;
};

// The exact product of a finite number and a count of bins.
GP_INLINE Dyadic times(DoubleDouble x, i32 factor) {
  const u64 bits = from_bytes<u64>(&x.first);
  const int biased = int(bits >> 52 & 0x7ff), exponent = greater(biased, 1) - 1075;
  const i64 size = i64((bits & ~0ULL >> 12) | u64(biased != 0) << 52);
  const i128 whole = i128(x.first < 0 ? -size : size) * factor;
  if (x.second == 0 || exponent < 0) return {whole, exponent};
  return {whole * (1 << exponent) + i64(x.second) * factor, 0}; // an integer past 2^53
}

// Whether x * bins >= low * (bins - edge) + high * edge, exactly. The terms are added from the
// finest up; rounding each partial sum down to the next term's unit cannot change the answer.
[[maybe_unused]] GP_OUTLINE static inline bool reaches_edge(DoubleDouble x, DoubleDouble low,
                                                            DoubleDouble high, i32 edge, i32 bins) {
  Dyadic fine = times(x, bins), middle = times(low, edge - bins), coarse = times(high, -edge);
  const auto put_in_order = [](Dyadic &a, Dyadic &b) {
    const Dyadic first = a;
    if (b.exponent < a.exponent) a = b, b = first;
  };
  put_in_order(fine, middle);
  put_in_order(middle, coarse);
  put_in_order(fine, middle);
  const i128 sum = (fine.whole >> lesser(middle.exponent - fine.exponent, 127)) + middle.whole;
  return (sum >> lesser(coarse.exponent - middle.exponent, 127)) + coarse.whole >= 0;
}

// Equal bins between any two numbers, exactly. With `closed`, the last takes `high` too.
struct RealBins {
  DoubleDouble low, high;
  f64 shrink, scale;
  f32 step; // of a bin, if that gives every edge exactly; else 0. An f64 would spill.
  bool closed;
  u32 bins;

  GP_INLINE RealBins(DoubleDouble low, DoubleDouble high, bool closed, u32 bins)
      : low(low), high(high),
        // A power of two that keeps both the width and bins / width finite.
        shrink(high.first - low.first > 0x1p900                                       ? 0x1p-64
               : high.first - low.first < 0x1p-900 && GP_BUILTIN(fabs)(low.first) < 1 ? 0x1p512
                                                                                      : 1),
        scale(bins / distance_to(high)), step(exact_step(low.first, high.first, bins)),
        closed(closed), bins(bins) {}

  // Whole numbers in bins of a whole width all lie on edges, and reaches_edge would be slow.
  GP_INLINE static f32 exact_step(f64 low, f64 high, u32 bins) {
    const auto is_short = [](f64 x) { // so that sums of such take at most 53 bits
      return GP_BUILTIN(fabs)(x) <= 0x1p34 && x * 0x1p16 == GP_BUILTIN(trunc)(x * 0x1p16);
    };
    if (!is_short(low) || !is_short(high)) return 0;
    const f32 step = f32((high - low) / bins);
    return is_short(step) && low + f64(step) * bins == high ? step : 0;
  }

  GP_INLINE f64 distance_to(DoubleDouble x) const {
    return (x.first * shrink - low.first * shrink) + (x.second - low.second) * shrink;
  }

  GP_INLINE bool holds(DoubleDouble x) const {
    if (low.first < x.first && x.first < high.first) return true;
    const PrecedesExactly<> less;
    return !less(x, low) && (closed ? !less(high, x) : less(x, high));
  }

  template <class T> GP_INLINE u32 operator()(T item) const {
    const DoubleDouble x = to_double_double(item);
    if (!holds(x)) return bins;
    // `place` is off by less than 2^-21 of a bin, so only an item next to an edge is in doubt.
    const f64 place = distance_to(x) * scale;
    const u32 bin = u32(place + 0x1p-20);
    if (bin >= bins) return bins - 1;
    if (place - 0x1p-20 >= bin || bin == 0) return bin; // the CPU can predict the first test
    if (step != 0) return bin - (x.first < low.first + bin * f64(step));
    return bin - !reaches_edge(x, low, high, i32(bin), i32(bins));
  }
};

// RealBins that need no f64 for an f32, unless it is near an edge. Most GPUs are slow at f64.
class QuickBins {
public:
  GP_INLINE explicit QuickBins(const RealBins &exact) : exact(exact), low(f32(exact.low.first)) {
    // Rounded up, so that `item >= low` is an exact test.
    if (!exact.holds({low, 0})) low = GP_BUILTIN(nextafterf)(low, 0x1.fffffep127F);
    const f64 slip = GP_BUILTIN(fabs)(low - exact.low.first) + GP_BUILTIN(fabs)(exact.low.second);
    // Twice what `place` can be off by: from the slip of `low`, and from four roundings to f32.
    const f64 doubt = 2 * slip * exact.scale + exact.bins * 0x1p-21;
    const bool fits = exact.shrink == 1 && exact.scale > 0x1p-100 && exact.scale < 0x1p100;
    scale = fits && doubt <= margin ? f32(exact.scale) : 0; // which puts every item on an edge
  }

  template <class T> GP_INLINE u32 operator()(T item) const {
    if constexpr (is_same<Arithmetic<T>, f32>) {
      // Adding this leaves the nearest whole number in a float's low bits.
      constexpr f32 magic = 0x1.8p23F;
      const f32 place = (f32(item) - low) * scale - 0.5F, rounded = place + magic;
      const u32 bin = from_bytes<u32>(&rounded) - 0x4b400000;
      if (GP_BUILTIN(fabsf)(place - (rounded - magic)) < 0.5F - margin && bin < exact.bins)
        return bin;
      // Items often crowd at the first edge. Those need no f64 either.
      if (f32(item) >= low && place < 0 && scale > 0) return 0;
    }
    return exact(item);
  }

private:
  static constexpr f32 margin = 0x1p-9F; // of a bin
  RealBins exact;
  f32 low, scale;
};

template <class T> struct WholeRange {
  u64 low[2], high[2];

  GP_INLINE auto prepare(u32 bins) const {
    return WholeBins<T>(from_bytes<i128>(low), from_bytes<i128>(high), false, bins);
  }
};

template <class> struct RealRange {
  DoubleDouble low, high;

  GP_INLINE QuickBins prepare(u32 bins) const { return QuickBins({low, high, false, bins}); }
};

// From the least finite item to the greatest. A single value gets the middle bin. Its bounds
// take registers, which leaves none for QuickBins.
template <class T, class Found> struct DataRange {
  Found found;

  GP_INLINE auto prepare(u32 bins) const {
    const auto [low, high] = found.get(0);
    const bool single = !(low < high);
    if constexpr (is_integer<T>) {
      return WholeBins<T>(i128(low) - single, i128(high) + single, true, bins);
    } else {
      if (low > high) return RealBins({1, 0}, {0, 0}, true, bins);
      const f64 margin = single ? greater(0.5, GP_BUILTIN(fabs)(f64(low)) * 0x1p-52) : 0;
      constexpr f64 most = 0x1.fffffffffffffp1023;
      return RealBins({greater(low - margin, -most), 0}, {lesser(high + margin, most), 0}, true,
                      bins);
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
  Reporter report;

  GP_INLINE auto prepare(u32 bins) const {
    return [this, bins](auto x) {
      const PrecedesExactly<> less;
      const u32 passed =
          partition_point<u32>(0, bins + 1, [&](u32 k) { return !less(x, edges.get(k)); });
      return lesser(passed - 1, bins);
    };
  }
};

// Reports edges that are NaN or fall, among those from `first` on by `step`.
template <class T, class Edges>
GP_INLINE void check_binning(const EdgeBins<T, Edges> &binning, u32 bins, u32 first, u32 step) {
  for (u32 k = first; k <= bins; k += step) {
    const auto edge = binning.edges.get(k);
    if (is_nan(to_double_double(edge).first) ||
        (k > 0 && PrecedesExactly<>()(edge, binning.edges.get(k - 1))))
      binning.report(GP_BAD_EDGE, k + 1);
  }
}

template <class Range> GP_INLINE void check_binning(const Range &, u32, u32, u32) {}

// An item's bin; `bins` itself if it has none. As statements, it checks edge `k`.
template <class, class Binning> struct BinOf {
  Binning binning;
  u64 bins;

  template <class T> GP_INLINE u32 operator()(T x, i64) const {
    return binning.prepare(u32(bins))(x);
  }
  GP_INLINE void operator()(i64 k) const {
    check_binning(binning, u32(bins), u32(k), u32(bins) + 1);
  }
};

} // namespace gpuprim
