// Running statements for each index.
//
// Statements that load, compute and store an item at a time would leave the memory idle. So where
// they use a parameter only as `p[i]`, a thread loads those items for several indexes first, lets
// the statements work on them in registers, and then stores what has changed.
#pragma once

#include <gpuprim/common/user.hpp>
#include <gpuprim/tile/words.cuh>

namespace gpuprim {

template <class Tuning, class Request>
GP_INLINE void each(const Request &request, const gp_plan &) {
  const i64 length = request.length.get(), threads = i64(gridDim.x) * Tuning::threads;
#pragma unroll 1
  for (i64 i = i64(blockIdx.x) * Tuning::threads + threadIdx.x; i < length; i += threads)
    request.op(i);
}

// The distance from a lane's first index to its `row`th. Narrow items come in vectors of
// neighbours.
template <class Tuning> GP_INLINE int row_offset(int row) {
  return row / Tuning::vector_items * Span<Tuning>::row_items + row % Tuning::vector_items;
}

// A parameter, as the statements see it at a lane's indexes, from `first` on.
template <class Tuning, class Parameter> class Rows {
public:
  GP_INLINE Rows(const Hoisted<Parameter> &given, i64 first) : given(given), first(first) {
    if constexpr (access_of<Parameter> == GP_NEARBY || access_of<Parameter> == GP_OWN) {
      constexpr int step = greater<int>(128 / sizeof(*given.value.data), 1); // a cache line
#pragma unroll 1
      for (int at = lane_index() * step; at < Span<Tuning>::capacity; at += warp_lanes * step)
        if (first - lane_index() + at < given.value.size)
          prefetch(given.value.data + first - lane_index() + at);
    }
  }

  GP_INLINE auto get(int row) {
    const i64 i = first + row_offset<Tuning>(row);
    auto array = given.at(i);
    if constexpr (access_of<Parameter> == GP_NEARBY) array.around = {i, &bad_index};
    return array;
  }

  GP_INLINE void store() const {
    if constexpr (access_of<Parameter> == GP_NEARBY)
      if (bad_index) given.value.report(GP_BAD_INDEX, bad_index, given.value.size);
  }

private:
  const Hoisted<Parameter> &given;
  i64 first;
  i64 bad_index = 0; // which is a good one, as the buffer is not empty
};

template <class Tuning, class Parameter> class HeldRows {
public:
  GP_INLINE HeldRows(const Hoisted<Parameter> &given, i64 first)
      : value(given.value), buffer{given.parameter.base.data}, first(first) {
    if constexpr (!is_assigned) {
      if constexpr (width == 1) {
        load_vector(given.parameter.base, first, loaded, Striped{});
      } else {
        GP_FOR_VECTORS(k)
        load_vector(given.parameter.base, first + k * Span<Tuning>::row_items, vector_of(loaded, k),
                    Aligned{});
      }
      GP_FOR_ITEMS(row) items[row] = loaded[row];
    }
  }

  GP_INLINE auto get(int row) {
    auto array = value;
    array.own = {true, first + row_offset<Tuning>(row), &items[row], &is_used[row]};
    return array;
  }

  GP_INLINE void store() {
    GP_FOR_VECTORS(k) {
      int changed = 0;
      if constexpr (width > 1) GP_FOR_VECTOR_ITEMS(j) changed += has_changed(k * width + j, 0);
      if (is_assigned ? changed == width : changed > 0)
        store_vector(buffer, first + k * Span<Tuning>::row_items, vector_of(items, k), Aligned{});
      else
        GP_FOR_VECTOR_ITEMS(j) store(k * width + j);
    }
  }

private:
  using T = ItemOf<decltype(Parameter::base)>;
  using Whole = PacketsOf<T>;
  static constexpr bool is_assigned = access_of<Parameter> == GP_OWN_ASSIGNED;
  static constexpr int width = Tuning::vector_items;
  // A copy: a reference can keep all of this in local memory.
  decltype(Hoisted<Parameter>::value) value;
  Buffer<T> buffer;
  i64 first;
  T loaded[Tuning::items_per_thread], items[Tuning::items_per_thread];
  bool is_used[Tuning::items_per_thread] = {};

  static GP_INLINE auto &vector_of(T *all, int k) { return reinterpret_cast<T(*)[width]>(all)[k]; }

  GP_INLINE bool has_changed(int row, int packet) const {
    if constexpr (is_assigned) return is_used[row];
    using Words = Packets<lesser<int>(sizeof(typename Whole::Packet), 4)>;
    constexpr int count = sizeof(typename Whole::Packet) / sizeof(Words);
    bool differs = false;
#pragma unroll
    for (int k = packet * count; k < (packet + 1) * count; k++)
      differs |= from_bytes<Words>(reinterpret_cast<const Words *>(loaded + row) + k).packets[0] !=
                 from_bytes<Words>(reinterpret_cast<const Words *>(items + row) + k).packets[0];
    return differs;
  }

  // The compiler drops the loads and stores of a packet that the statements never touch.
  GP_INLINE void store(int row) const {
    T *const to = buffer.data + first + row_offset<Tuning>(row);
    if constexpr (is_stored_together<T, WarpScratch<Tuning>>) {
      bool all = true;
#pragma unroll
      for (int k = 0; k < Whole::count; k++) all &= has_changed(row, k);
      if (__all_sync(all_lanes, all) && all)
        return store_together<usual_caching>(to - lane_index(), items[row], warp_lanes,
                                             WarpScratch<Tuning>::of_warp());
    }
    const auto whole = from_bytes<Whole>(items + row);
#pragma unroll
    for (int k = 0; k < Whole::count; k++)
      if (has_changed(row, k)) reinterpret_cast<Whole *>(to)->packets[k] = whole.packets[k];
  }
};

template <class Tuning, class Parameter>
using RowsOf =
    Either<access_of<Parameter> >= GP_OWN, HeldRows<Tuning, Parameter>, Rows<Tuning, Parameter>>;

template <class Tuning, class Op, class... Parameters>
GP_INLINE void run_rows(const Op &op, i64 first, Parameters &&...parameters) {
  GP_FOR_ITEMS(row) op.gp_run(first + row_offset<Tuning>(row), parameters.get(row)...);
  (parameters.store(), ...);
}

// Loads of neighbours are not held, so rows do not overlap. Then it is best to prefetch, and to use
// few registers, so that many warps can wait at once.
template <class Tuning, class Op, class... Parameters>
GP_INLINE void run_rows_in_turn(const Op &op, i64 first, Parameters &&...parameters) {
#pragma unroll 1
  for (int row = 0; row < Tuning::items_per_thread; row++)
    op.gp_run(first + row_offset<Tuning>(row), parameters.get(row)...);
  (parameters.store(), ...);
}

template <class Parameter> GP_INLINE bool suits_rows(const Hoisted<Parameter> &given, i64 end) {
  if constexpr (access_of<Parameter> == GP_NEARBY)
    return end + Neighbourhood::margin <= given.value.size;
  else
    return given.has_own_items(end);
}

template <class Parameter> GP_INLINE bool is_used_nearby(const Parameter &) {
  return access_of<Parameter> == GP_NEARBY;
}

// For a warp's whole share, from `begin` on.
template <class Tuning, class Op, class... Parameters>
GP_INLINE bool try_rows(const Op &op, i64 begin, const Hoisted<Parameters> &...given) {
  if (!(suits_rows(given, begin + Span<Tuning>::capacity) && ...)) return false;
  // The mask tells the compiler that no index is negative, which shortens a division.
  const i64 first = (begin & highest<i64> / 2) + lane_index() * Tuning::vector_items;
  if constexpr (((access_of<Parameters> == GP_NEARBY) || ...))
    run_rows_in_turn<Tuning>(op, first, Rows<Tuning, Parameters>(given, first)...);
  else
    run_rows<Tuning>(op, first, RowsOf<Tuning, Parameters>(given, first)...);
  return true;
}

// The indexes outside the whole tiles would keep one block long at work, an item at a time. So they
// are shared out first, as rows of an item a thread. If the statements use neighbours, the tiles
// leave one margin before them and two after, so that a buffer a little too short still suits them.
template <class Tuning, class Request>
GP_INLINE void each_in_rows(const Request &request, const gp_plan &) {
  constexpr int tile_items = Span<Tuning>::tile_items, capacity = Span<Tuning>::capacity;
  const bool uses_neighbours = request.op.gp_with_parameters(
      [](const auto &...parameters) { return (is_used_nearby(parameters) || ...); });
  const int margin = uses_neighbours ? Neighbourhood::margin : 0;
  const i64 length = request.length.get(),
            tiles = u64(greater<i64>(length - 3 * margin, 0)) / tile_items;
  const int odd_rows = divide_up<u32>(length - tiles * tile_items, Tuning::threads);
#pragma unroll 1
  for (i64 tile = i64(blockIdx.x) - odd_rows; tile < tiles; tile += gridDim.x) {
    i64 begin = margin + tile * tile_items + warp_index() * capacity;
    int count = capacity;
    if (tile < 0) {
      const int place = ~int(tile) * Tuning::threads + warp_index() * warp_lanes;
      begin = place + (place < margin ? 0 : tiles * tile_items);
      count = int(lesser<i64>(length - begin, warp_lanes));
    } else if (request.may_hold && request.op.gp_with_parameters([&](const auto &...parameters) {
                 return try_rows<Tuning>(request.op, begin, Hoisted(parameters)...);
               })) {
      continue;
    }
#pragma unroll 1
    for (int at = lane_index(); at < count; at += warp_lanes) request.op(begin + at);
  }
}

} // namespace gpuprim
