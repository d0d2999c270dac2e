// What gp::Warp and gp::Block have in common. docs/kernels.md describes it.
#pragma once

#include <gpuprim/common/operators.hpp>
#include <gpuprim/tile/group/combine.cuh>
#include <gpuprim/tile/group/sort.cuh>

namespace gp {

using Sum = gpuprim::Plus;

// These compare as the primitives do: NaN wins a Min or Max, and sorts last.
struct Min {
  template <class T> GP_INLINE T operator()(T a, T b) const { return gpuprim::Min<T>()(a, b); }
};

struct Max {
  template <class T> GP_INLINE T operator()(T a, T b) const { return gpuprim::Max<T>()(a, b); }
};

struct Less {
  template <class T> GP_INLINE bool operator()(const T &a, const T &b) const {
    if constexpr (gpuprim::is_struct<T>)
      return a < b;
    else
      return gpuprim::precedes(a, b);
  }
};

struct Greater {
  template <class T> GP_INLINE bool operator()(const T &a, const T &b) const {
    return Less()(b, a);
  }
};

enum Direction { ascending, descending };

} // namespace gp

namespace gpuprim {

// Whether an argument that was passed as `T &&` can take a result.
template <class T> struct Variable { static constexpr bool is = false; };
template <class T> struct Variable<T &> { static constexpr bool is = !is_same<T, const T>; };

// All threads of the group make each call, and differ only in their `items`: an array each, or a
// single value. Those form a tile, which is blocked unless a name says striped.
template <class Self, class Crew> class Group {
public:
  static constexpr int threads = Crew::threads;

  static GP_INLINE int rank() { return Crew::rank(); }
  static GP_INLINE void sync() { Crew::sync(); }

  // The same group, working on only the first `count` items of each tile.
  [[nodiscard]] GP_INLINE Self first(i64 count) const {
    Self part = static_cast<const Self &>(*this);
    part.limit = count > 0 ? u32(lesser<u64>(count, limit)) : 0;
    return part;
  }

  template <class Items>
  GP_INLINE void load(Items &items, const ItemIn<Items> *from,
                      const ItemIn<Items> &fill = {}) const {
    load_blocked<Crew>(items, from, count<Items>(), fill);
  }

  template <class Items>
  GP_INLINE void load_striped(Items &items, const ItemIn<Items> *from,
                              const ItemIn<Items> &fill = {}) const {
    load_at(items, from, count<Items>(), fill, Striped());
  }

  template <class Items> GP_INLINE void store(const Items &items, ItemIn<Items> *to) const {
    store_blocked<Crew>(items, to, count<Items>());
  }

  template <class Items> GP_INLINE void store_striped(const Items &items, ItemIn<Items> *to) const {
    store_at(items, to, count<Items>(), Striped());
  }

  template <class Items> GP_INLINE void to_striped(Items &items) const {
    exchange<Crew>(items, count<Items>(), Blocked<Items>(), Striped());
  }

  template <class Items> GP_INLINE void to_blocked(Items &items) const {
    exchange<Crew>(items, count<Items>(), Striped(), Blocked<Items>());
  }

  // Moves each item to its place in the tile; a place outside the tile drops it.
  template <class Items, class Places>
  GP_INLINE void scatter(Items &items, const Places &places) const {
    check_alike<Items, Places>();
    const auto place = [&](int row) {
      return Blocked<Items>()(row) < count<Items>() ? i64(item_at(places, row)) : -1;
    };
    exchange<Crew>(items, count<Items>(), place, Blocked<Items>());
  }

  // Every thread gets the total, or zeros if there are no items.
  template <class Items, class Op = gp::Sum>
  [[nodiscard]] GP_INLINE ItemIn<Items> reduce(const Items &items, const Op &op = {}) const {
    return limit ? reduce_tile<Crew>(items, count<Items>(), op) : ItemIn<Items>{};
  }

  template <class Items, class Op = gp::Sum>
  GP_INLINE void inclusive_scan(Items &items, const Op &op = {}) const {
    if (limit) scan_tile<Crew, false>(items, count<Items>(), op, {});
  }

  // `prefix` comes before the tile, and becomes the total through it, ready for the next.
  template <class Items, class Op, class Prefix>
  GP_INLINE void inclusive_scan(Items &items, const Op &op, Prefix &&prefix) const {
    scan<false>(items, op, static_cast<Prefix &&>(prefix));
  }

  template <class Items, class Op, class Prefix>
  GP_INLINE void exclusive_scan(Items &items, const Op &op, Prefix &&prefix) const {
    scan<true>(items, op, static_cast<Prefix &&>(prefix));
  }

  template <class Keys>
  GP_INLINE void radix_sort(Keys &keys, gp::Direction direction = gp::ascending, int low_bit = 0,
                            int high_bit = 64) const {
    radix_sort_tile<Crew, false>(keys, keys, count<Keys>(), direction, low_bit, high_bit);
  }

  template <class Keys, class Values>
  GP_INLINE void radix_sort_by_key(Keys &keys, Values &values,
                                   gp::Direction direction = gp::ascending, int low_bit = 0,
                                   int high_bit = 64) const {
    check_alike<Keys, Values>();
    radix_sort_tile<Crew, true>(keys, values, count<Keys>(), direction, low_bit, high_bit);
  }

  template <class Items, class Less = gp::Less>
  GP_INLINE void merge_sort(Items &items, const Less &less = {}) const {
    merge_sort_tile<Crew>(items, count<Items>(), less);
  }

  template <class Keys, class Values, class Less = gp::Less>
  GP_INLINE void merge_sort_by_key(Keys &keys, Values &values, const Less &less = {}) const {
    check_alike<Keys, Values>();
    merge_sort_pairs<Crew>(keys, values, count<Keys>(), less);
  }

private:
  u32 limit = ~0U;

  template <class Items> struct Blocked {
    GP_INLINE int operator()(int row) const { return Crew::template blocked<Items>(row); }
  };
  struct Striped {
    GP_INLINE int operator()(int row) const { return Crew::striped(row); }
  };

  template <class Items> GP_INLINE int count() const {
    return lesser<u32>(limit, threads * ShareOf<Items>::items_per_thread);
  }

  template <class A, class B> static constexpr void check_alike() {
    static_assert(ShareOf<A>::items_per_thread == ShareOf<B>::items_per_thread,
                  "the two arrays must be equally long");
  }

  template <bool exclusive, class Items, class Op, class Prefix>
  GP_INLINE void scan(Items &items, const Op &op, Prefix &&prefix) const {
    static_assert(!Variable<Prefix>::is || is_same<Prefix, ItemIn<Items> &>,
                  "a prefix that is a variable must have the items' type, to hold their total");
    if (!limit) return;
    const ItemIn<Items> before = prefix;
    const auto total = scan_tile<Crew, exclusive>(items, count<Items>(), op, {before, true});
    if constexpr (Variable<Prefix>::is) prefix = total;
  }
};

} // namespace gpuprim
