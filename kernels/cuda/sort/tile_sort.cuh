// Sorting one tile on chip: by interpolation if the keys are numbers, and else by merging.
#pragma once

#include <gpuprim/sort/items.cuh>
#include <gpuprim/tile/merge.cuh>
#include <gpuprim/tile/numbers.cuh>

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

} // namespace gpuprim
