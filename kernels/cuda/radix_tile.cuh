// A block's tile of keys and values, put in stable order by one digit.
#pragma once

#include <gpuprim/common/buffer.hpp>
#include <gpuprim/common/order.hpp>
#include <gpuprim/ptx.cuh>
#include <gpuprim/tile.cuh>

namespace gpuprim {

// The sum of `count` over the threads before this one, for the first GP_RADIX threads. A barrier.
template <class Count> GP_INLINE Count sum_of_lower_digits(Count count) {
  __shared__ Count warp_totals[GP_RADIX / warp_lanes];
  const Count through = warp_scan(count, Plus{});
  if (threadIdx.x < GP_RADIX && lane_index() == warp_lanes - 1) warp_totals[warp_index()] = through;
  __syncthreads();
  Count before = through - count;
#pragma unroll
  for (int warp = 0; warp < GP_RADIX / warp_lanes - 1; warp++)
    if (warp < warp_index()) before += warp_totals[warp];
  return before;
}

// Each warp holds a stretch of the tile, an item a lane in each row. Thread d speaks for digit d.
template <class Tuning, class Key, class Value, bool has_values> class RadixTile {
public:
  static constexpr int warps = Tuning::threads / warp_lanes,
                       capacity = Tuning::threads * Tuning::rows;
  static_assert(Tuning::threads >= GP_RADIX);

  struct Shared {
    u32 places[warps][GP_RADIX]; // where each warp's next key of each digit goes
    Key keys[capacity];
    Value values[has_values ? capacity : 1];
    u32 spare;
  };
  static_assert(sizeof(Shared) <= Tuning::shared_bytes);
  Shared &shared = ptx::dynamic_shared<Shared>();

  GP_INLINE explicit RadixTile(int count) : count(count) {}

  GP_INLINE void load(const Key *from_keys, const Value *from_values) {
    load_array(keys, from_keys + first());
    if constexpr (has_values) load_array(values, from_values + first());
  }

  // Gives how many keys have this thread's digit. A barrier.
  GP_INLINE u32 count_digits(Digit digit) {
    u32 *mine = shared.places[warp_index()];
#pragma unroll
    for (int k = 0; k < GP_RADIX; k += warp_lanes) mine[k + lane_index()] = 0;
    __syncwarp();
    // A lane without an item counts into a spare word, as a branch would cost more.
    GP_FOR_ROWS(row) atomicAdd(has(row) ? mine + digit(keys[row]) : &shared.spare, 1U);
    __syncthreads();
    u32 total = 0;
    if (threadIdx.x < GP_RADIX) {
#pragma unroll
      for (int warp = 0; warp < warps; warp++) total += shared.places[warp][threadIdx.x];
    }
    return total;
  }

  // Puts the tile in order in `shared`, and gives where this thread's digit starts there. The
  // caller's next barrier completes it.
  GP_INLINE u32 arrange(Digit digit, u32 digit_count) {
    const u32 start = sum_of_lower_digits(digit_count);
    if (threadIdx.x < GP_RADIX) {
      u32 place = start;
#pragma unroll
      for (int warp = 0; warp < warps; warp++) {
        const u32 in_warp = shared.places[warp][threadIdx.x];
        shared.places[warp][threadIdx.x] = place;
        place += in_warp;
      }
    }
    __syncthreads();

    // Lanes without an item come after all that have one, so they disturb no place that counts.
    GP_FOR_ROWS(row) {
      const u32 mine = digit(keys[row]), peers = ptx::match_digit<GP_RADIX_BITS>(mine);
      u32 &next = shared.places[warp_index()][mine];
      const u32 place = next + count_ones(peers & lanes_before());
      __syncwarp();
      if (peers >> lane_index() == 1) next = place + 1;
      __syncwarp();
      if (has(row)) {
        shared.keys[place] = keys[row];
        if constexpr (has_values) shared.values[place] = values[row];
      }
    }
    return start;
  }

  // Writes the arranged tile; `destination(key, place)` says where each goes.
  template <class Destination>
  GP_INLINE void store(Key *to_keys, Value *to_values, Destination destination) const {
#pragma unroll 8
    for (int place = threadIdx.x; place < count; place += Tuning::threads) {
      const Key key = shared.keys[place];
      const auto to = destination(key, place);
      to_keys[to] = key;
      if constexpr (has_values) to_values[to] = shared.values[place];
    }
  }

private:
  int count;
  Key keys[Tuning::rows];
  Value values[has_values ? Tuning::rows : 1];

  // A whole tile needs no branch between its rows, so their latencies overlap.
  GP_INLINE bool is_whole() const { return count >= capacity; }

  template <class T> GP_INLINE void load_array(T (&items)[Tuning::rows], const T *from) const {
    if (is_whole()) {
      GP_FOR_ROWS(row) items[row] = from[row * warp_lanes];
    } else {
      GP_FOR_ROWS(row) items[row] = has(row) ? from[row * warp_lanes] : T{};
    }
  }

  static GP_INLINE int first() { return warp_index() * warp_lanes * Tuning::rows + lane_index(); }
  GP_INLINE bool has(int row) const { return row * warp_lanes < count - first(); }
};

} // namespace gpuprim
