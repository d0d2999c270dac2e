// Onesweep: the stable radix sort, from the lowest digit up, that reads the items once a pass.
//
// 1. One pass counts all the digits of all the keys (onesweep_plan.cuh).
// 2. For each digit, blocks take tiles in order. A block sorts its tile by the digit, learns from a
//    decoupled look-back how many keys of each value lie in earlier tiles, and writes its items.
//
// Our departures: the device plans the passes, and leaves out those that would change nothing. All
// passes are phases of one launch. And 64-bit keys may be sorted by their high digits alone, with
// the ties put right afterwards (onesweep_ties.cuh).
#pragma once

#include <gpuprim/grid/phases.cuh>
#include <gpuprim/sort/onesweep_plan.cuh>
#include <gpuprim/sort/onesweep_ties.cuh>

namespace gpuprim {

template <class Tuning, class Request>
using RadixTileFor = RadixTile<Tuning, ItemOf<decltype(Request::keys)>,
                               ItemOf<decltype(Request::values)>, Request::has_values>;

// All of a sort that fits one tile.
template <class Tuning, class Request>
GP_INLINE void radix_block(const Request &request, const gp_plan &) {
  if (is_first_thread()) count_sort(request, GP_SORTED_BY_block_radix);
  RadixTileFor<Tuning, Request> tile(int(request.length.get()));
  tile.load(request.keys.data, request.values.data);
  tile.sort([&](int index) { return digit_of(request, index); });
  tile.store(request.keys_out.data, request.values_out.data, [](auto, int place) { return place; });
}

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

template <class Tuning, class Request>
GP_INLINE void move_by_digit(const Request &request, const gp_plan &plan, Phases &phases,
                             const gp_radix_pass &pass, u32 tile_index) {
  using Tile = RadixTileFor<Tuning, Request>;
  using Key = ItemOf<decltype(request.keys)>;
  using Value = ItemOf<decltype(request.values)>;
  using Offset = Bits<Tuning::offset_bytes>;
  __shared__ Offset shifts[GP_RADIX]; // from a place in the tile to one in the output
  const Digit digit{pass.shift, pass.mask, request.descending ? ~0U : 0};
  const bool owns_digit = threadIdx.x < GP_RADIX;
  const auto source = [&](auto *in, auto *out, void *spare) {
    return pass.from_input ? in : pass.to_output ? static_cast<decltype(in)>(spare) : out;
  };

  const i64 first = i64(tile_index) * Tile::capacity;
  Tile tile(int(lesser<i64>(request.length.get() - first, Tile::capacity)));
  tile.load(source(request.keys.data, request.keys_out.data, plan.radix.spare_keys) + first,
            source(request.values.data, request.values_out.data, plan.radix.spare_values) + first);

  const DigitStatus<Tuning, Offset> status(plan, tile_index, pass.is_odd);
  const u32 count = tile.count_digits(digit);
  if (owns_digit) status.publish(count);
  const u32 start = tile.arrange(digit, count);
  if (owns_digit) {
    const Offset digit_start = Offset(plan.radix.schedule->starts[pass.digit][threadIdx.x]),
                 before = status.look_back(tile_index);
    status.publish(status.inclusive | (before + count));
    shifts[threadIdx.x] = digit_start + before - start;
  }
  __syncthreads();
  phases.request();
  const bool to_output = pass.to_output;
  tile.store(to_output ? request.keys_out.data : static_cast<Key *>(plan.radix.spare_keys),
             to_output ? request.values_out.data : static_cast<Value *>(plan.radix.spare_values),
             [&](Key key, int place) { return Offset(shifts[digit(key)] + place); });
}

template <class Tuning, class Request>
GP_INLINE void run_passes(const Request &request, const gp_plan &plan, Phases &phases, bool again) {
  __shared__ gp_radix_pass pass; // which is nearer than global memory, and spares registers
  const gp_radix_pass *next = plan.radix.schedule->passes[again];
  if (again && is_first_thread()) count_sort(request, GP_SORTED_BY_second_sort);
#pragma unroll 1
  for (; next->needed; next++) {
    if (threadIdx.x == 0) pass = *next;
    __syncthreads();
    phases.run(divide_up<i64>(request.length.get(), RadixTileFor<Tuning, Request>::capacity),
               [&](u32 tile) { move_by_digit<Tuning>(request, plan, phases, pass, tile); });
    __syncthreads();
  }
}

GP_INLINE bool is_sorted_in_buckets(const gp_plan &plan) {
  return plan.radix.buckets && plan.radix.buckets->accepted;
}

// A long sort has a launch for each of these steps, with the shape that suits it.

template <class Tuning, class Request>
GP_INLINE void radix_count(const Request &request, const gp_plan &plan) {
  if (is_sorted_in_buckets(plan)) return;
  if (is_first_thread()) count_sort(request, GP_SORTED_BY_onesweep);
  count_all_digits<Tuning>(request, plan, Share::of_block());
  if (is_last_block(plan.workspace)) plan_radix_passes<Tuning>(request, plan);
}

template <class Tuning, class Request>
GP_INLINE void radix_passes(const Request &request, const gp_plan &plan) {
  if (is_sorted_in_buckets(plan) || (plan.radix.is_second_sort && !plan.radix.schedule->sort_again))
    return;
  Phases phases(plan.workspace);
  run_passes<Tuning>(request, plan, phases, plan.radix.is_second_sort);
  phases.finish();
}

template <class Tuning, class Request>
GP_INLINE void radix_ties(const Request &request, const gp_plan &plan) {
  if (!is_sorted_in_buckets(plan)) mend_ties<Tuning>(request, plan, Share::of_block());
}

// A shorter one has one launch for them all.
template <class Tuning, class Request>
GP_INLINE void radix_sort(const Request &request, const gp_plan &plan) {
  if (is_first_thread()) count_sort(request, GP_SORTED_BY_short_onesweep);
  Phases phases(plan.workspace);
  phases.run(gridDim.x, [&](u32 k) { count_all_digits<Tuning>(request, plan, {k, gridDim.x}); });
  phases.run(1, [&](u32) { plan_radix_passes<Tuning>(request, plan); });
#pragma unroll 1
  for (bool again = false;; again = true) {
    phases.wait();
    if (again && !plan.radix.schedule->sort_again) break;
    run_passes<Tuning>(request, plan, phases, again);
    if constexpr (sizeof(ItemOf<decltype(request.keys)>) < 8) {
      break;
    } else {
      if (again || !plan.radix.schedule->skipped_bits) break;
      phases.run(gridDim.x, [&](u32 k) { mend_ties<Tuning>(request, plan, {k, gridDim.x}); });
    }
  }
  phases.finish();
}

} // namespace gpuprim
