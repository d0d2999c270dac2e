// Means, variances and quantiles, of all items or of each segment.
#pragma once

#include <gpuprim/common/segments.hpp>
#include <gpuprim/common/vectors.hpp>

namespace gpuprim {

GP_INLINE f64 not_a_number() {
  const u64 bits = 0x7ffULL << 52 | 1ULL << 51;
  return from_bytes<f64>(&bits);
}

GP_INLINE Extent group_of(const Length &length, i64) { return {0, length.get()}; }

// Bad offsets, which the algorithm before has reported, give no items.
template <class Segments> GP_INLINE Extent group_of(const Segments &segments, i64 k) {
  const u64 begin = segments.begin(k), end = segments.end(k);
  return begin <= end && end <= u64(segments.length.get()) ? Extent{i64(begin), i64(end)}
                                                           : Extent{0, 0};
}

template <class Groups> GP_INLINE i64 size_of_group(const Groups &groups, i64 k) {
  const Extent group = group_of(groups, k);
  return group.second - group.first;
}

// From a group's sum.
template <class T, class Groups> struct Mean {
  Groups groups;

  GP_INLINE T operator()(const T &sum, i64 k) const {
    const i64 size = size_of_group(groups, k);
    return sum / (size ? f64(size) : not_a_number()); // on x86, 0 / 0 would print as -nan
  }
};

// Terms that add up to the mean of evenly spaced items. They are the first item, and then each
// other's share of its distance from that, so that equal items give exactly their value.
template <class, class View, class ViewLength> struct Sample {
  using Item = f64;
  View view;
  ViewLength length;

  GP_INLINE f64 get(i64 k) const {
    const i64 count = length.get();
    if (count == 0) return 0;
    const f64 first = f64(view.get(0)), item = f64(view.get(k * count / GP_VARIANCE_SAMPLES));
    return k == 0 ? first : item / int(GP_VARIANCE_SAMPLES) - first / int(GP_VARIANCE_SAMPLES);
  }
};

// An item's deviation from a pivot near the mean, and the square of that.
template <class T, class Pivot> struct Deviation {
  Pivot pivot;

  template <class Item> GP_INLINE T operator()(Item x, i64) const {
    const f64 deviation = f64(x) - pivot.get(0);
    return {deviation, deviation * deviation};
  }
};

// Moments are a vector of a count, a mean, and a sum of squared deviations from that mean.
using Moments = Vector<f64, 3>;

template <class> struct alignas(8) MomentsOf {
  template <class Item> GP_INLINE Moments operator()(Item x, i64) const {
    return {1, f64(x), f64(x) - f64(x)};
  }
};

// By the formula of Chan, Golub and LeVeque.
template <class> struct alignas(8) JoinMoments {
  GP_INLINE Moments operator()(const Moments &a, const Moments &b) const {
    if (a.x == 0) return b;
    const f64 count = a.x + b.x, gap = b.y - a.y, move = gap * (b.x / count);
    return {count, a.y + move, a.z + b.z + gap * move * a.x};
  }
};

// From a group's sums of deviations and of their squares, or from its moments.
template <class, class Groups> struct Variance {
  Groups groups;
  f64 ddof;

  GP_INLINE f64 operator()(const Vector<f64, 2> &sums, i64 k) const {
    const f64 count = f64(size_of_group(groups, k));
    const f64 excess = sums.x * (sums.x / count);
    const bool overflows = sums.x - sums.x == 0 && sums.y - sums.y != 0;
    const f64 squares = overflows ? sums.y : excess > sums.y ? 0 : sums.y - excess;
    return (*this)(Moments{count, 0, squares}, k);
  }
  GP_INLINE f64 operator()(const Moments &moments, i64) const {
    return moments.x > greater(ddof, 0.0) ? moments.z / (moments.x - ddof) : not_a_number();
  }
};

// Item k is quantile `shares[k]` of group k. The groups are sorted, so a NaN is last.
template <class, class Sorted, class Groups, class Shares> struct Quantiles {
  using Item = f64;
  Sorted sorted;
  Groups groups;
  Shares shares;
  Reporter report;

  GP_INLINE f64 get(i64 k) const {
    const auto [begin, end] = group_of(groups, k);
    const f64 share = shares.get(k);
    const bool is_valid = share >= 0 && share <= 1;
    if (!is_valid) report(GP_BAD_QUANTILE, k + 1);
    if (!is_valid || begin == end || is_nan(sorted.get(end - 1))) return not_a_number();
    const f64 place = share * f64(end - 1 - begin), part = place - f64(i64(place));
    const i64 at = begin + i64(place);
    const f64 low = f64(sorted.get(at)), high = f64(sorted.get(lesser(at + 1, end - 1)));
    if (part == 0 || low == high) return low;
    const f64 gap = high - low;
    if (gap - gap != 0) return low * (1 - part) + high * part;
    return part < 0.5 ? low + gap * part : high - gap * (1 - part);
  }
};

// The size of each segment, up to `most`; 0 past the last.
template <class, class Segments> struct SegmentSizes {
  using Item = i64;
  Segments segments;
  i64 most;

  GP_INLINE i64 get(i64 k) const {
    return k < segments.count() ? lesser(size_of_group(segments, k), most) : 0;
  }
};

} // namespace gpuprim
