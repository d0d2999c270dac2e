// The stable radix sort of buffers. One launch counts every digit and plans the passes; each pass
// then moves the items once. Digits that all keys share get no pass.
#pragma once

#include <gpuprim/chain.cuh>
#include <gpuprim/radix_tile.cuh>
#include <gpuprim/tally.cuh>

namespace gpuprim {

template <class Tuning, class Request>
using RadixTileFor = RadixTile<Tuning, ItemOf<decltype(Request::keys)>,
                               ItemOf<decltype(Request::values)>, Request::has_values>;

template <class Request> GP_INLINE Digit digit_of(const Request &request, int index) {
  const int shift = int(request.low_bit) + index * GP_RADIX_BITS;
  const int left = int(request.high_bit) - shift;
  if (left <= 0) return {};
  return {u32(shift), u8(~0ULL >> (64 - left)), request.descending ? ~0U : 0};
}

// All of a sort that fits one tile.
template <class Tuning, class Request>
GP_INLINE void radix_block(const Request &request, const gp_plan &) {
  RadixTileFor<Tuning, Request> tile(int(request.length.get()));
  tile.load(request.keys.data, request.values.data);
  for (int index = 0;; index++) {
    const Digit digit = digit_of(request, index);
    tile.arrange(digit, tile.count_digits(digit));
    __syncthreads();
    if (digit_of(request, index + 1).mask == 0) break;
    tile.load(tile.shared.keys, tile.shared.values);
  }
  tile.store(request.keys_out.data, request.values_out.data, [](auto, int place) { return place; });
}

// The passes alternate between the output and the spare buffers, and end in the output.
template <int digits, class Request>
GP_INLINE void plan_radix_passes(const Request &request, const gp_plan &plan, u64 length) {
  gp_radix_pass *passes = plan.radix.passes;
  const bool speaks = threadIdx.x < GP_RADIX;
  u64 counts[digits] = {};
#pragma unroll
  for (int index = 0; index < digits; index++) {
    if (!speaks) break;
    u64 &count = plan.workspace->digit_counts[index * GP_RADIX + threadIdx.x];
    counts[index] = count;
    count = 0;
  }

  int needed = 0;
  const auto add_pass = [&](Digit digit, u64 start) {
    if (speaks) passes[needed].starts[threadIdx.x] = start;
    if (threadIdx.x == 0) passes[needed].shift = digit.shift, passes[needed].mask = digit.mask;
    needed++;
  };
#pragma unroll
  for (int index = 0; index < digits; index++)
    if (!__syncthreads_or(counts[index] == length))
      add_pass(digit_of(request, index), sum_of_lower_digits(counts[index]));
  // Without a pass nothing would be copied; in place, the first pass must go to the spare buffers.
  if (needed == 0 ? !request.all_in_place : request.in_place && needed % 2 == 1)
    add_pass(Digit{}, 0);

  if (threadIdx.x < GP_MAX_RADIX_PASSES) {
    passes[threadIdx.x].needed = int(threadIdx.x) < needed;
    passes[threadIdx.x].to_output = (needed - threadIdx.x) % 2;
  }
}

template <class Tuning, class Request>
GP_INLINE void radix_count(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  constexpr int digits = sizeof(Key);
  const i64 length = request.length.get();

  const i64 threads = i64(gridDim.x) * Tuning::threads;
  for (i64 k = i64(blockIdx.x) * Tuning::threads + threadIdx.x; k < plan.radix.status_words;
       k += threads)
    static_cast<u64 *>(plan.radix.statuses)[k] = 0;

  const Tally<Tuning> tally(digits * GP_RADIX, plan.radix.copies_log2);
  const Rank<Key> flip = request.descending ? ~Rank<Key>(0) : 0;
  const int bits = int(request.high_bit - request.low_bit);
  const Rank<Key> mask = bits ? ~Rank<Key>(0) >> (8 * sizeof(mask) - bits) : 0;
  for_items<Tuning>(request.keys, length, request.aligned, [&](Key key) {
    const Rank<Key> rank = ((rank_of(key) ^ flip) >> int(request.low_bit)) & mask;
#pragma unroll
    for (int index = 0; index < digits; index++)
      tally.add(index * GP_RADIX + u8(rank >> index * GP_RADIX_BITS));
  });
  tally.for_counts(
      [&](u32 bin, u64 count) { atomicAdd(plan.workspace->digit_counts + bin, count); });

  if (is_last_block(plan.workspace)) plan_radix_passes<digits>(request, plan, length);
}

// How many keys of one digit lie in a tile, or in all tiles through it. Every pass rewrites every
// status, so one bit tells this pass's from the last one's.
template <class Tuning, class Word> struct DigitStatus {
  static constexpr Word odd_pass = Word(1) << (8 * sizeof(Word) - 1), inclusive = odd_pass >> 1;
  Word *mine;
  Word pass;

  GP_INLINE DigitStatus(const gp_plan &plan, u32 tile)
      : mine(static_cast<Word *>(plan.radix.statuses) + u64(tile) * GP_RADIX + threadIdx.x),
        pass(plan.radix.pass % 2 ? 0 : odd_pass) {}

  GP_INLINE void publish(Word count) const {
    ptx::store<ptx::Access::relaxed_device>(mine, pass | count);
  }

  GP_INLINE Word look_back(u32 tiles) const {
    Word total = 0;
    for (const Word *from = mine; tiles > 0;) {
      Word seen[Tuning::look_back];
#pragma unroll
      for (int k = 0; k < Tuning::look_back; k++)
        seen[k] = k < tiles
                      ? ptx::load<ptx::Access::relaxed_device>(from - (k + 1) * GP_RADIX) ^ pass
                      : odd_pass;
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
GP_INLINE void radix_pass(const Request &request, const gp_plan &plan) {
  using Tile = RadixTileFor<Tuning, Request>;
  using Key = ItemOf<decltype(request.keys)>;
  using Value = ItemOf<decltype(request.values)>;
  using Offset = Bits<Tuning::offset_bytes>;
  __shared__ Offset shifts[GP_RADIX]; // from a place in the tile to one in the output

  const gp_radix_pass &pass = plan.radix.passes[plan.radix.pass];
  if (!pass.needed) return;
  const Digit digit{pass.shift, pass.mask, request.descending ? ~0U : 0};
  const bool to_output = pass.to_output, speaks = threadIdx.x < GP_RADIX;
  const auto source = [&](auto *in, auto *out, void *spare) {
    return plan.radix.pass == 0 ? in : to_output ? static_cast<decltype(in)>(spare) : out;
  };

  const i64 length = request.length.get();
  for (TileQueue queue(plan.workspace, divide_up<i64>(length, Tile::capacity)); queue.next();) {
    const i64 first = i64(queue.tile) * Tile::capacity;
    Tile tile(int(lesser<i64>(length - first, Tile::capacity)));
    const Key *keys = source(request.keys.data, request.keys_out.data, plan.radix.spare_keys);
    const Value *values =
        source(request.values.data, request.values_out.data, plan.radix.spare_values);
    tile.load(keys + first, values + first);

    const DigitStatus<Tuning, Offset> status(plan, queue.tile);
    const u32 count = tile.count_digits(digit);
    if (speaks) status.publish(count);
    const u32 start = tile.arrange(digit, count);
    if (speaks) {
      const Offset digit_start = Offset(pass.starts[threadIdx.x]),
                   before = status.look_back(queue.tile);
      status.publish(status.inclusive | (before + count));
      shifts[threadIdx.x] = digit_start + before - start;
    }
    __syncthreads();
    queue.request();
    tile.store(to_output ? request.keys_out.data : static_cast<Key *>(plan.radix.spare_keys),
               to_output ? request.values_out.data : static_cast<Value *>(plan.radix.spare_values),
               [&](Key key, int place) { return Offset(shifts[digit(key)] + place); });
  }
}

} // namespace gpuprim
