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

template <class T, class Op, class Item, class Take>
GP_INLINE void for_emitted(const Op &op, const Item &x, i64 i, Take take) {
  Arithmetic<Item> own = x;
  op(own, i, Emitter<T, Op, Take>{take});
}

template <class, class Op> struct CountEmitted {
  Op op;

  template <class Item> GP_INLINE i64 operator()(const Item &x, i64 i) const {
    i64 count = 0;
    for_emitted<typename Op::gp_result>(op, x, i, [&](const auto &) { count++; });
    return count;
  }
};

// An item keeps to the room that it was counted to need, whatever it emits this time.
template <class, class In, class Op, class Ends, class Out> struct WriteEmitted {
  In in;
  Op op;
  Ends ends;
  Out out;

  GP_INLINE void operator()(i64 i) const {
    i64 at = i > 0 ? ends.get(i - 1) : 0;
    const i64 end = lesser(ends.get(i), out.capacity);
    if (at >= end) return;
    for_emitted<typename Op::gp_result>(op, in.get(i), i, [&](const auto &item) {
      if (at < end) out.set(at++, item);
    });
  }
};

// How many items lie between a lower and an upper bound. Unsorted input can reverse them.
template <class> struct alignas(8) Distance {
  GP_INLINE i64 operator()(const Pair<i64, i64> &bounds, i64) const {
    return greater<i64>(bounds.second - bounds.first, 0);
  }
};

} // namespace gpuprim
