// Results with any number of items for each item of the input.
#pragma once

#include <gpuprim/common/search.hpp>
#include <gpuprim/common/user.hpp>

namespace gpuprim {

template <class T> GP_INLINE bool is_good_repeat(T count) { return u64(count) <= 1ULL << 48; }
template <class T> GP_INLINE i64 repeats_or_none(T count) {
  return is_good_repeat(count) ? count : 0;
}

template <class> struct alignas(8) SaturatingSum {
  GP_INLINE i64 operator()(i64 a, i64 b) const { return lesser(a + b, 1LL << 61); }
};

// Item `at` of the result of an `expand` request.
template <class Request>
GP_INLINE void write_repeat(const Request &request, i64 at, i64 owner, i64 rank) {
  request.out.set(at, request.origin + owner);
  request.ranks.set(at, request.origin + request.starts.get(owner) + rank);
}

// What the `emit` of flat_map takes.
template <class T, bool strict> using Emitted = Either<is_struct<T>, Plain<T>, Returned<T, strict>>;

template <class T, class Op, class Take> struct Emitter {
  Take take;

  GP_INLINE void operator()(const Emitted<T, Op::gp_is_strict> &item) const {
    if constexpr (is_struct<T>)
      take(item);
    else
      take(item.value);
  }
};

// The items of flat_map, in stretches of `size`. That is 1, unless memory is short.
template <class, class In, class InLength, class Op> struct Emissions {
  using Item = i64;
  In in;
  InLength length;
  Op op;
  i64 size;

  template <class Take> GP_INLINE void for_each(i64 stretch, Take take) const {
    const i64 end = lesser((stretch + 1) * size, length.get());
#pragma unroll 1
    for (i64 i = stretch * size; i < end; i++) {
      Arithmetic<ItemOf<In>> own = in.get(i);
      op(own, i, Emitter<typename Op::gp_result, Op, Take>{take});
    }
  }

  // How many items a stretch emits.
  GP_INLINE i64 get(i64 stretch) const {
    i64 count = 0;
    for_each(stretch, [&](const auto &) { count++; });
    return count;
  }
};

// A stretch keeps to the room that it was counted to need, whatever it emits this time.
template <class, class Stretches, class Ends, class Out> struct WriteEmitted {
  Stretches stretches;
  Ends ends;
  Out out;

  GP_INLINE void operator()(i64 stretch) const {
    i64 at = stretch > 0 ? ends.get(stretch - 1) : 0;
    const i64 end = lesser(ends.get(stretch), out.capacity);
    if (at >= end) return;
    stretches.for_each(stretch, [&](const auto &item) {
      if (at < end) out.set(at++, item);
    });
  }
};

// The lower or upper bound of each needle. If there was no room to keep them, it searches anew.
template <class, class Kept, class Needles, class Sorted, class SortedLength, class Less, int which>
struct Bound {
  using Item = i64;
  static constexpr bool upper = which;
  Kept kept;
  Needles needles;
  Sorted sorted;
  SortedLength sorted_length;
  Less less;

  GP_INLINE i64 get(i64 i) const { return kept.data ? kept.get(i) : search(i); }
  GP_OUTLINE i64 search(i64 i) const { return place_of(*this, needles.get(i), SerialSearch{}); }
};

// How many items lie between a lower and an upper bound. Unsorted input can reverse them.
template <class> struct alignas(8) Distance {
  GP_INLINE i64 operator()(const Pair<i64, i64> &bounds, i64) const {
    return greater<i64>(bounds.second - bounds.first, 0);
  }
};

} // namespace gpuprim
