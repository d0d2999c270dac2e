// A sort's items and their order, for the sorts that serve both numbers and `less`. Of two items,
// the one whose `rank` is `before` the other's goes first.
#pragma once

#include <gpuprim/common/buffer.hpp>
#include <gpuprim/common/order.hpp>
#include <gpuprim/plan.h>

namespace gpuprim {

// Keys and their values, in an array each.
template <class Key, class Value, bool has_values> struct KeysAndValues {
  using Item = Either<has_values, Pair<Key, Value>, Key>;
  Key *keys;
  Value *values; // null to read positions instead, which count from `origin`
  i64 origin = 0;
  bool drops_keys = false; // that are written

  GP_INLINE KeysAndValues from(i64 first) const {
    return {keys + first, values + first, 0, drops_keys};
  }

  GP_INLINE Item get(i64 i) const {
    if constexpr (has_values)
      return {keys[i], values ? values[i] : Value(origin + i)};
    else
      return keys[i];
  }

  GP_INLINE void set(i64 i, const Item &item) const {
    if constexpr (has_values) {
      if (!drops_keys) keys[i] = item.first;
      values[i] = item.second;
    } else {
      keys[i] = item;
    }
  }
};

template <class Request> struct ByNumber {
  using Key = ItemOf<decltype(Request::keys)>;
  using Value = ItemOf<decltype(Request::values)>;
  using Home = KeysAndValues<Key, Value, Request::has_values>;
  using Item = typename Home::Item;
  using Rank = OrderedBits<Key>;
  static constexpr bool by_number = true;
  const Request &request;
  KeyOrder<Key> order{request};

  GP_INLINE Home in() const {
    return {request.keys.data, request.by_position ? nullptr : request.values.data, request.origin};
  }
  GP_INLINE Home out() const { return {request.keys_out.data, request.values_out.data}; }
  static GP_INLINE Home spare(const gp_plan &plan) {
    return {static_cast<Key *>(plan.spare), static_cast<Value *>(plan.spare_values)};
  }

  GP_INLINE Rank rank(const Item &item) const {
    if constexpr (Request::has_values)
      return order(item.first);
    else
      return order(item);
  }
  GP_INLINE Rank rank_at(i64 i) const { return order(request.keys.data[i]); }
  GP_INLINE bool before(Rank a, Rank b) const { return a < b; }

  GP_INLINE bool operator()(const Item &a, const Item &b) const { return rank(a) < rank(b); }
  GP_INLINE const ByNumber &less() const { return *this; }
};

template <class Request> constexpr bool is_harmless<ByNumber<Request>> = true;

template <class Request> GP_INLINE Digit digit_of(const Request &request, int index) {
  const int shift = int(request.low_bit) + index * GP_RADIX_BITS;
  const int left = int(request.high_bit) - shift;
  if (left <= 0) return {};
  return {u32(shift), u8(~0ULL >> (64 - left)), request.descending ? ~0U : 0};
}

template <class Request> struct ByLess {
  using Item = ItemOf<decltype(Request::in)>;
  using Home = Buffer<Item>;
  using Rank = Item;
  static constexpr bool by_number = false;
  const Request &request;

  GP_INLINE const auto &in() const { return request.in; }
  GP_INLINE Home out() const { return {request.out.data}; }
  static GP_INLINE Home spare(const gp_plan &plan) { return {static_cast<Item *>(plan.spare)}; }

  GP_INLINE const Rank &rank(const Item &item) const { return item; }
  GP_INLINE Rank rank_at(i64 i) const { return request.in.get(i); }
  GP_INLINE bool before(const Rank &a, const Rank &b) const { return request.less(a, b); }
  GP_INLINE const auto &less() const { return request.less; }
};

template <class Request, class = void> struct SortingFor { using Type = ByNumber<Request>; };
template <class Request> struct SortingFor<Request, decltype(void(&Request::less))> {
  using Type = ByLess<Request>;
};
template <class Request> using Sorting = typename SortingFor<Request>::Type;

} // namespace gpuprim
