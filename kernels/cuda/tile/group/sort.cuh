// Stable sorts of the first `count` items of a blocked tile, on the tiles of the library's sorts.
#pragma once

#include <gpuprim/tile/group/move.cuh>
#include <gpuprim/tile/merge.cuh>
#include <gpuprim/tile/radix.cuh>

namespace gpuprim {

template <class Crew, class Items> struct TileShape {
  static constexpr int threads = Crew::threads, items_per_thread = ShareOf<Items>::items_per_thread;
};

template <class Crew, class Items>
GP_INLINE void put_blocked(const Items &items, ItemIn<Items> *tile, int count) {
  store_at(items, tile, count, [](int row) { return Crew::template blocked<Items>(row); });
}

template <class Crew, class Items>
GP_INLINE void take_blocked(Items &items, const ItemIn<Items> *tile, int count) {
  const int first = Crew::template blocked<Items>(0);
  GP_FOR_SHARE(row, Items) {
    if (first + row < count) item_at(items, row) = tile[first + row];
  }
}

// By bits `low` to `high` - 1 of the keys' ranks.
template <class Crew, bool has_values, class Keys, class Values>
GP_INLINE void radix_sort_tile(Keys &keys, Values &values, int count, bool descending, int low,
                               int high) {
  using Key = ItemIn<Keys>;
  static_assert(!is_struct<Key>, "a radix sort needs keys that are numbers; use merge_sort");
  // Each value of a digit needs a thread.
  constexpr int bits = Crew::warps >= 8 ? 8 : Crew::warps >= 4 ? 7 : Crew::warps >= 2 ? 6 : 5;
  using Tile = RadixTile<TileShape<Crew, Keys>, Key, ItemIn<Values>, has_values, bits,
                         typename Crew::Members>;
  Tile tile(count, Crew::template scratch<typename Tile::Shared>());

  put_blocked<Crew>(keys, tile.shared.keys, count);
  if constexpr (has_values) put_blocked<Crew>(values, tile.shared.values, count);
  Crew::sync();
  tile.load_keys(tile.shared.keys);
  tile.load_values(tile.shared.values);
  tile.sort([=](int index) {
    const int shift = greater(low, 0) + index * bits;
    const int left = lesser<int>(high, 8 * sizeof(Key)) - shift;
    return left > 0 ? Digit{u32(shift), (1U << lesser(left, +bits)) - 1, descending ? ~0U : 0}
                    : Digit{};
  });
  take_blocked<Crew>(keys, tile.shared.keys, count);
  if constexpr (has_values) take_blocked<Crew>(values, tile.shared.values, count);
  Crew::sync();
}

template <class Crew, class Items, class Less>
GP_INLINE void merge_sort_tile(Items &items, int count, const Less &less) {
  using Tile = MergeTile<TileShape<Crew, Items>, ItemIn<Items>, typename Crew::Members>;
  Tile tile(count, Crew::template scratch<typename Tile::Shared>());
  put_blocked<Crew>(items, tile.items(), count);
  tile.sort(less);
  take_blocked<Crew>(items, tile.items(), count);
  Crew::sync();
}

template <class Crew, class Keys, class Values, class Less>
GP_INLINE void merge_sort_pairs(Keys &keys, Values &values, int count, const Less &less) {
  using Both = Pair<ItemIn<Keys>, ItemIn<Values>>;
  Both pairs[ShareOf<Keys>::items_per_thread];
  GP_FOR_SHARE(row, Keys) pairs[row] = {item_at(keys, row), item_at(values, row)};
  merge_sort_tile<Crew>(pairs, count,
                        [&](const Both &a, const Both &b) { return less(a.first, b.first); });
  GP_FOR_SHARE(row, Keys) {
    item_at(keys, row) = pairs[row].first;
    item_at(values, row) = pairs[row].second;
  }
}

} // namespace gpuprim
