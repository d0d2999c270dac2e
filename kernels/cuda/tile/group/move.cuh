// Moving a tile of `count` items between memory and a crew's threads, and among the threads.
#pragma once

#include <gpuprim/tile/group/share.cuh>

namespace gpuprim {

template <class Items> GP_INLINE bool is_packet_aligned(const void *address) {
  return reinterpret_cast<u64>(address) % sizeof(typename Packets<sizeof(Items)>::Packet) == 0;
}

template <class Items> GP_INLINE auto &as_vector(Items &items) {
  return reinterpret_cast<ItemIn<Items>(&)[ShareOf<Items>::items_per_thread]>(items);
}

// Row k of the thread is item `place(k)` of the tile.
template <class Items, class Place>
GP_INLINE void load_at(Items &items, const ItemIn<Items> *from, int count,
                       const ItemIn<Items> &fill, Place place) {
  GP_FOR_SHARE(row, Items) item_at(items, row) = place(row) < count ? from[place(row)] : fill;
}

template <class Items, class Place>
GP_INLINE void store_at(const Items &items, ItemIn<Items> *to, int count, Place place) {
  GP_FOR_SHARE(row, Items) {
    if (place(row) < count) to[place(row)] = item_at(items, row);
  }
}

template <class Crew, class Items>
GP_INLINE void load_blocked(Items &items, const ItemIn<Items> *from, int count,
                            const ItemIn<Items> &fill) {
  using T = ItemIn<Items>;
  const int first = Crew::template blocked<Items>(0);
  if (first + ShareOf<Items>::items_per_thread <= count && is_packet_aligned<Items>(from))
    load_vector(Buffer<T>{const_cast<T *>(from)}, first, as_vector(items), Aligned{});
  else
    load_at(items, from, count, fill, [=](int row) { return first + row; });
}

template <class Crew, class Items>
GP_INLINE void store_blocked(const Items &items, ItemIn<Items> *to, int count) {
  const int first = Crew::template blocked<Items>(0);
  if (first + ShareOf<Items>::items_per_thread <= count && is_packet_aligned<Items>(to))
    store_vector(Buffer<ItemIn<Items>>{to}, first, as_vector(items), Aligned{});
  else
    store_at(items, to, count, [=](int row) { return first + row; });
}

// Row k goes to place `give(k)` of the tile, and is replaced by what comes to place `take(k)`.
// Places from `count` on take no part. A barrier.
template <class Crew, class Items, class Give, class Take>
GP_INLINE void exchange(Items &items, int count, Give give, Take take) {
  // A gap after every 32 items keeps threads that hold neighbours on different banks.
  constexpr int items_per_thread = ShareOf<Items>::items_per_thread,
                gap = items_per_thread % 2 == 0 && sizeof(ItemIn<Items>) <= 8;
  const auto spread = [](u32 place) { return place + gap * (place / warp_lanes); };
  auto &tile = Crew::template scratch<
      ItemIn<Items>[(Crew::threads + gap * Crew::warps) * items_per_thread]>();
  GP_FOR_SHARE(row, Items) {
    if (u64(give(row)) < u64(count)) tile[spread(give(row))] = item_at(items, row);
  }
  Crew::sync();
  GP_FOR_SHARE(row, Items) {
    if (take(row) < count) item_at(items, row) = tile[spread(take(row))];
  }
  Crew::sync();
}

} // namespace gpuprim
