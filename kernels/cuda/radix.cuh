// The stable radix sort of buffers. One launch counts every digit and plans the passes; each pass
// then moves the items once.
#pragma once

#include <gpuprim/radix_plan.cuh>

namespace gpuprim {

template <class Tuning, class Request>
using RadixTileFor = RadixTile<Tuning, ItemOf<decltype(Request::keys)>,
                               ItemOf<decltype(Request::values)>, Request::has_values>;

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

// How many keys of one digit lie in a tile, or in all tiles through it. Every pass rewrites every
// status, so one bit tells this pass's from the last one's.
template <class Tuning, class Word> struct DigitStatus {
  static constexpr Word odd_pass = Word(1) << (8 * sizeof(Word) - 1), inclusive = odd_pass >> 1;
  Word *mine;
  Word pass;

  GP_INLINE DigitStatus(const gp_plan &plan, u32 tile, bool is_odd)
      : mine(static_cast<Word *>(plan.radix.statuses) + u64(tile) * GP_RADIX + threadIdx.x),
        pass(is_odd ? odd_pass : 0) {}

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

  const gp_radix_pass &pass = plan.radix.schedule->passes[plan.radix.pass];
  if (plan.radix.pass >= GP_MAX_RADIX_PASSES && !plan.radix.schedule->sort_again) return;
  if (!pass.needed) return;
  const Digit digit{pass.shift, pass.mask, request.descending ? ~0U : 0};
  const bool to_output = pass.to_output, is_odd = pass.is_odd, speaks = threadIdx.x < GP_RADIX;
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

    const DigitStatus<Tuning, Offset> status(plan, queue.tile, is_odd);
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

// After passes that skipped the low digits: the first key of each short run of ties sorts that
// run. A long run that is out of order calls for the whole sort after all. Threads read keys that
// others are moving, but go by their high digits, which moving does not change.
template <class Tuning, class Request>
GP_INLINE void radix_ties(const Request &request, const gp_plan &plan) {
  constexpr int longest = 32, tile_items = Tuning::threads * Tuning::rows;
  const u32 shift = plan.radix.schedule->skipped_bits;
  if (!shift) return;
  const i64 length = request.length.get();
  const u64 flip = request.descending ? ~0ULL : 0;
  const auto keys = request.keys_out;
  const auto values = request.values_out;
  const auto rank_at = [&](i64 i) { return rank_of(keys.get(i)) ^ flip; };
  const auto ties_with = [&](i64 i, u64 rank) {
    return u64(i) < u64(length) && !((rank_at(i) ^ rank) >> shift);
  };

  for (i64 first = i64(blockIdx.x) * tile_items + threadIdx.x; first < length;
       first += i64(gridDim.x) * tile_items) {
    u32 tied = 0;
    GP_FOR_ROWS(row) {
      const i64 i = lesser(first + row * Tuning::threads, length - 2);
      tied |= u32(!((rank_at(i) ^ rank_at(i + 1)) >> shift) && i == first + row * Tuning::threads)
              << row;
    }
    for (; tied; tied &= tied - 1) {
      const i64 i = first + (31 - leading_zeros(tied & -tied)) * Tuning::threads;
      const u64 rank = rank_at(i);
      if (rank_at(i + 1) < rank &&
          (ties_with(i - longest / 2, rank) || ties_with(i + longest / 2, rank)))
        ptx::store<ptx::Access::relaxed_device>(&plan.radix.schedule->sort_again, 1U);
      if (ties_with(i - 1, rank) || ties_with(i + longest, rank)) continue;

      for (i64 next = i + 1; ties_with(next, rank); next++) {
        const u64 own = rank_at(next);
        if (rank_at(next - 1) <= own) continue;
        const auto key = keys.get(next);
        const auto value = values.get(next);
        i64 at = next;
        for (; at > i && own < rank_at(at - 1); at--) {
          keys.set(at, keys.get(at - 1));
          if constexpr (Request::has_values) values.set(at, values.get(at - 1));
        }
        keys.set(at, key);
        if constexpr (Request::has_values) values.set(at, value);
      }
    }
  }
}

} // namespace gpuprim
