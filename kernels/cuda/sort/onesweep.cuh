// Onesweep: the stable radix sort, from the lowest digit up, that reads the items once a pass.
//
// 1. One pass counts all the digits of all the keys (onesweep_plan.cuh).
// 2. For each digit, blocks take tiles in order. A block sorts its tile by the digit, learns from a
//    decoupled look-back how many keys of each value lie in earlier tiles, and writes its items.
//
// Our departures: the device plans the passes, and leaves out those that would change nothing. All
// passes are phases of one launch. And the digits may be those of a key's bucket (bucket_sort.cuh).
#pragma once

#include <gpuprim/grid/phases.cuh>
#include <gpuprim/sort/bucket_map.cuh>
#include <gpuprim/sort/onesweep_plan.cuh>
#include <gpuprim/tile/prefetch.cuh>

namespace gpuprim {

template <class Tuning, class Request>
using RadixTileFor = RadixTile<Tuning, ItemOf<decltype(Request::keys)>,
                               ItemOf<decltype(Request::values)>, Request::has_values>;

// How many keys of one digit lie in a tile, or in all tiles through it. Every pass rewrites every
// status, so one bit tells this pass's from the last one's.
template <class Tuning, class Word> struct DigitStatus {
  static constexpr Word odd_pass = Word(1) << (8 * sizeof(Word) - 1), inclusive = odd_pass >> 1;
  Word *mine;
  Word pass;

  GP_INLINE DigitStatus(const gp_plan &plan, u32 tile, bool is_odd)
      : mine(static_cast<Word *>(plan.radix.statuses) + u64(tile) * GP_RADIX + threadIdx.x),
        pass(is_odd ? odd_pass : 0) {}

  GP_INLINE void publish(Word count) const { ptx::store<ptx::relaxed>(mine, pass | count); }

  // Sums the counts of the `tiles` before, back to the nearest inclusive one. After the XOR, a
  // status that is not yet written has its top bit set, and is read again.
  GP_INLINE Word look_back(u32 tiles) const {
    Word total = 0;
    for (const Word *from = mine; tiles > 0;) {
      Word seen[Tuning::look_back];
#pragma unroll
      for (int k = 0; k < Tuning::look_back; k++)
        seen[k] = k < tiles ? ptx::load<ptx::relaxed>(from - (k + 1) * GP_RADIX) ^ pass : odd_pass;
#pragma unroll
      for (int k = 0; k < Tuning::look_back; k++) {
        if (seen[k] & odd_pass) break;
        total += seen[k] & (inclusive - 1);
        if (seen[k] & inclusive) return total;
        from -= GP_RADIX;
        tiles--;
      }
    }
    return total;
  }
};

// Calls `use` with the function from a key to its digit in this pass.
template <bool may_bucket, class Request, class Use>
GP_INLINE void with_digit(const Request &request, const gp_radix_pass &pass, Use use) {
  using Key = ItemOf<decltype(request.keys)>;
  const u32 shift = pass.shift, mask = pass.mask;
  if constexpr (may_bucket) {
    if (pass.by_bucket) {
      const BucketMap<Key> bucket_of;
      return use([&](Key key) { return bucket_of(key) >> shift & mask; });
    }
  }
  use(Digit{shift, mask, request.descending ? ~0U : 0});
}

template <class Tuning, bool may_bucket, class Request>
GP_INLINE void move_by_digit(const Request &request, const gp_plan &plan, Phases &phases,
                             const gp_radix_pass &pass, const i64 &length, u32 tile_index) {
  using Tile = RadixTileFor<Tuning, Request>;
  using Key = ItemOf<decltype(request.keys)>;
  using Value = ItemOf<decltype(request.values)>;
  using Offset = Bits<Tuning::offset_bytes>;
  __shared__ Offset shifts[GP_RADIX]; // from a place in the tile to one in the output
  // With values, the passes are mostly by bucket. Those digits are slow to find, so they are kept.
  constexpr bool keeps_digits = may_bucket && Request::has_values;
  using Shared = Pair<typename Tile::Shared, u8[keeps_digits ? Tile::capacity : 1]>;
  static_assert(sizeof(Shared) <= Tuning::shared_bytes);
  u8 *const digits = ptx::dynamic_shared<Shared>().second;
  const bool owns_digit = threadIdx.x < GP_RADIX;
  const auto source = [&](auto *in, auto *out, void *spare) {
    return pass.from_input ? in : pass.to_output ? static_cast<decltype(in)>(spare) : out;
  };
  // Worked out anew for each use, which spares registers.
  const auto keys = [&] { return source(request.keys.data, request.keys_out.data, plan.spare); };
  const auto values = [&] {
    return pass.from_input && request.by_position
               ? nullptr
               : source(request.values.data, request.values_out.data, plan.spare_values);
  };

  const i64 first = i64(tile_index) * Tile::capacity;
  Tile tile(int(lesser<i64>(length - first, Tile::capacity)));
  tile.load_keys(keys() + first);
  tile.load_values(values(), request.origin, first);
  with_digit<may_bucket>(request, pass, [&](auto digit) {
    tile.find_digits([&](int row) { return digit(tile.key_at(row)); });
  });

  const DigitStatus<Tuning, Offset> status(plan, tile_index, pass.is_odd);
  const u32 count = tile.count_digits();
  if (owns_digit) status.publish(count);
  const u32 start =
      keeps_digits
          ? tile.arrange(count, pass.mask, [&](u32 place, u32 digit) { digits[place] = u8(digit); })
          : tile.arrange(count);
  if constexpr (Request::has_values) {
    // Keeps the memory busy during the look-back, with a tile that some block will soon take. About
    // half a wave of blocks ahead does best.
    const i64 later = i64(tile_index + gridDim.x * 9 / 16) * Tile::capacity;
    if (later + Tile::capacity <= length) {
      prefetch_stretch<Tuning>(keys() + later, Tile::capacity);
      if (values()) prefetch_stretch<Tuning>(values() + later, Tile::capacity);
    }
  }
  if (owns_digit) {
    const Offset digit_start = Offset(plan.radix.schedule->starts[pass.digit][threadIdx.x]),
                 before = status.look_back(tile_index);
    status.publish(status.inclusive | (before + count));
    shifts[threadIdx.x] = digit_start + before - start;
  }
  __syncthreads();
  phases.request();
  const bool to_output = pass.to_output;
  with_digit<may_bucket && !keeps_digits>(request, pass, [&](auto digit) {
    tile.store(to_output ? request.keys_out.data : static_cast<Key *>(plan.spare),
               to_output ? request.values_out.data : static_cast<Value *>(plan.spare_values),
               [&](Key key, int place) {
                 return Offset(shifts[keeps_digits ? digits[place] : digit(key)] + place);
               });
  });
}

template <class Tuning, bool may_bucket, class Request>
GP_INLINE void run_passes(const Request &request, const gp_plan &plan, Phases &phases) {
  __shared__ gp_radix_pass pass; // which is nearer than global memory, and spares registers
  __shared__ i64 length;
  if (threadIdx.x == 0) length = request.length.get();
#pragma unroll 1
  for (bool is_first = true;; is_first = false) {
    __shared__ int index;
    if (threadIdx.x == 0)
      index = is_first ? 0 : index + 1, pass = plan.radix.schedule->passes[index];
    __syncthreads();
    if (!pass.needed) return;
    phases.run(divide_up<i64>(length, RadixTileFor<Tuning, Request>::capacity), [&](u32 tile) {
      move_by_digit<Tuning, may_bucket>(request, plan, phases, pass, length, tile);
    });
    __syncthreads();
  }
}

// For a long sort, after bucket_plan.cuh and onesweep_plan.cuh.
template <class Tuning, class Request>
GP_INLINE void radix_passes(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  if (request.length.get() <= plan.radix.capacity || route_of(plan) == GP_BARE_BUCKETS) return;
  if constexpr (has_stable_buckets<Request>)
    if (route_of(plan) == GP_STABLE_BUCKETS)
      BucketMap<Key>::template stage<Tuning>(*plan.radix.buckets);
  Phases phases(plan.workspace);
  run_passes<Tuning, has_stable_buckets<Request>>(request, plan, phases);
  phases.finish();
}

// All the steps in one launch.
template <class Tuning, class Request>
GP_INLINE void radix_sort(const Request &request, const gp_plan &plan) {
  Phases phases(plan.workspace);
  phases.run(gridDim.x, [&](u32 k) { count_all_digits<Tuning>(request, plan, {k, gridDim.x}); });
  phases.run(1, [&](u32) { plan_radix_passes<Tuning>(request, plan); });
  phases.wait();
  run_passes<Tuning, false>(request, plan, phases);
  phases.finish();
}

} // namespace gpuprim
