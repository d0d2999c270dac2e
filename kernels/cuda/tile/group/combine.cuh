// Reducing and scanning the first `count` items of a blocked tile, in order. There is at least one.
#pragma once

#include <gpuprim/tile/group/share.cuh>
#include <gpuprim/tile/totals.cuh>

namespace gpuprim {

// How the items are spread.
template <class Crew, class Items> struct Filling {
  int remaining; // from this thread's first to the end
  int lanes;     // of this warp that have any
  int warps;     // that have any

  GP_INLINE explicit Filling(int count) {
    const int threads = divide_up(count, +ShareOf<Items>::items_per_thread);
    remaining = count - Crew::template blocked<Items>(0);
    lanes = lesser(threads - Crew::warp() * warp_lanes, +warp_lanes);
    warps = divide_up(threads, +warp_lanes);
  }
};

template <class Items, class Op>
GP_INLINE ItemIn<Items> fold_share(const Items &items, int remaining, const Op &op) {
  ItemIn<Items> total = item_at(items, 0);
  GP_FOR_SHARE(row, Items) {
    if (row > 0 && row < remaining) total = op(total, item_at(items, row));
  }
  return total;
}

// Every thread gets the total.
template <class Crew, class Items, class Op>
GP_INLINE ItemIn<Items> reduce_tile(const Items &items, int count, const Op &op) {
  const Filling<Crew, Items> filled(count);
  ItemIn<Items> total = warp_reduce(fold_share(items, filled.remaining, op), op, filled.lanes);
  if constexpr (Crew::warps > 1) {
    auto &totals = Crew::template scratch<ItemIn<Items>[Crew::warps]>();
    post_warp_total(totals, total);
    total = reduce_warp_totals<Crew::warps>(totals, op, filled.warps);
    Crew::sync();
  }
  return shuffle(total, 0);
}

// Every thread gets the total of `prefix` and the tile.
template <class Crew, bool exclusive, class Items, class Op>
GP_INLINE ItemIn<Items> scan_tile(Items &items, int count, const Op &op,
                                  const Maybe<ItemIn<Items>> &prefix) {
  using T = ItemIn<Items>;
  const Filling<Crew, Items> filled(count);
  const bool has_items = filled.remaining > 0;
  const T through =
      warp_scan(fold_share(items, filled.remaining, op), op, has_items ? lane_index() : 0);
  const T earlier_lanes = shuffle_up(through, 1);
  T total = shuffle(through, (filled.lanes - 1) & (warp_lanes - 1));

  Maybe<T> running = prefix;
  if constexpr (Crew::warps > 1) {
    auto &totals = Crew::template scratch<T[Crew::warps]>();
    post_warp_total(totals, total);
    const T warps = scan_warp_totals<Crew::warps>(totals, op, filled.warps);
    Crew::sync();
    const T earlier_warps = shuffle(warps, (Crew::warp() - 1) & (warp_lanes - 1));
    if (has_items && Crew::warp() > 0) running.append(earlier_warps, op);
    total = shuffle(warps, filled.warps - 1);
  }
  if (has_items && lane_index() > 0) running.append(earlier_lanes, op);

  GP_FOR_SHARE(row, Items) {
    if (row < filled.remaining) {
      const T before = running.value;
      running.append(item_at(items, row), op);
      item_at(items, row) = exclusive ? before : running.value;
    }
  }
  return prefix.then(total, op);
}

} // namespace gpuprim
