// Results with any number of items for each item of the input.
#pragma once

#include <gpuprim/common/search.hpp>
#include <gpuprim/common/user.hpp>

namespace gpuprim {

// A bad count is reported, and counts as 0.
template <class> struct CheckedRepeats {
  Reporter report;

  template <class T> GP_INLINE i64 operator()(T count, i64) const {
    if (u64(count) <= 1ULL << 48) return i64(count);
    report(GP_BAD_REPEATS, i64(count));
    return 0;
  }
};

template <class> struct alignas(8) SaturatingSum {
  GP_INLINE i64 operator()(i64 a, i64 b) const { return lesser(a + b, 1LL << 61); }
};

// The work of `expand` is shared out evenly along a path, as that of the segmented reduction is.
// It has a step for each count, and then one for each item of the result, a group at a time.
template <class Request> struct ExpansionPath {
  const Request &request;
  i64 length, groups;

  GP_INLINE explicit ExpansionPath(const Request &request)
      : request(request), length(request.length.get()),
        groups(divide_up<i64>(length, GP_EXPAND_GROUP)) {}

  // Where a group's items begin in the result.
  GP_INLINE i64 first_item(i64 group) const {
    return group > 0 ? lesser(request.ends.get(group - 1), request.capacity) : 0;
  }
  GP_INLINE i64 first_step(i64 group) const { return first_item(group) + group * GP_EXPAND_GROUP; }

  // Calls `visit(group, begin, end)` for each group that has items in one of `pieces` equal parts
  // of the path. `begin` and `end` count from the group's first item.
  template <class Search, class Visit>
  GP_INLINE void for_groups(i64 piece, i64 pieces, Search search, Visit visit) const {
    const i64 steps = divide_up(first_step(groups), pieces), from = piece * steps;
    i64 group = search(0, groups, [&](i64 k) { return first_step(k + 1) <= from; });
#pragma unroll 1
    for (; group < groups && first_step(group) < from + steps; group++) {
      const i64 start = first_step(group) + GP_EXPAND_GROUP;
      const i64 begin = greater<i64>(from - start, 0),
                end = lesser(from + steps, first_step(group + 1)) - start;
      if (begin < end) visit(group, begin, end);
    }
  }

  GP_INLINE void write(i64 at, i64 owner, i64 rank) const {
    request.out.set(at, request.origin + owner);
    request.ranks.set(at, request.origin + request.starts.get(owner) + rank);
  }
};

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
