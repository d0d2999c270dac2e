// Sorting one tile on chip: numbers by interpolation or by digits, and other items by merging.
#pragma once

#include <gpuprim/sort/items.cuh>
#include <gpuprim/tile/merge.cuh>
#include <gpuprim/tile/numbers.cuh>
#include <gpuprim/tile/radix.cuh>

namespace gpuprim {

template <class Tuning, class Request>
GP_INLINE auto empty_tile(const ByNumber<Request> &sorting, int count) {
  using By = ByNumber<Request>;
  return NumberTile<Tuning, typename By::Key, typename By::Value, Request::has_values>(
      count, sorting.order);
}

template <class Tuning, class Request>
GP_INLINE auto empty_tile(const ByLess<Request> &, int count) {
  return MergeTile<Tuning, typename ByLess<Request>::Item>(count);
}

// Writes a filled tile, in order, to `out` from `first` on. Gives whether the order held.
template <class By, class Tile>
GP_INLINE bool sort_tile(const By &sorting, Tile &tile, const typename By::Home &out, i64 first) {
  if constexpr (By::by_number) {
    tile.sort_into(NoSegments{tile.size()}, out.from(first));
    return true;
  } else {
    const bool held = tile.sort(sorting.less());
    if (!held && threadIdx.x == 0) sorting.request.length.report(GP_BAD_ORDER);
    tile.store(out, first);
    return held;
  }
}

// The tiles to sort so that `size` items end in order. If they outgrow one tile, the tiles move by
// a half every other turn: an odd-even sort of the halves.
template <class Tuning> struct OddEvenTiles {
  static constexpr u32 capacity = Tuning::threads * Tuning::items_per_thread, half = capacity / 2;
  u32 turn, first;

  GP_INLINE int count(u32 size) const { return int(lesser(size - first, +capacity)); }

  // Gives whether there is another.
  GP_INLINE bool advance(u32 size) {
    first += capacity;
    // The first turn puts each half in order. After it, a tile of only one half can be skipped.
    if (first + (turn ? half : 0) < size) return true;
    first = ++turn % 2 * half;
    return size > capacity && turn * half < size;
  }
};

// For narrow keys. Writes `count` items of the input from `first` on, in order, to the same places
// of the output. Barriers.
template <class Tuning, class Request>
GP_INLINE void sort_by_digits(const ByNumber<Request> &sorting, i64 first, int count) {
  using Key = typename ByNumber<Request>::Key;
  RadixTile<Tuning, Key, typename ByNumber<Request>::Value, Request::has_values> tile(count);
  const auto in = sorting.in(), out = sorting.out().from(first);
  tile.load_keys(in.keys + first);
  tile.load_values(in.values, in.origin, first);
  tile.sort(
      [&](int index) { return index < sizeof(Key) ? digit_of(sorting.request, index) : Digit{}; });
  tile.store(out.keys, out.values, [](Key, int place) { return place; });
}

} // namespace gpuprim
