// A counting scatter of a block's tile of keys into bins in shared memory: count the keys of each
// bin, sum the counts, and give each key the next place in its bin. Atomics hand out the places, so
// within a bin the keys are in no order.
#pragma once

#include <gpuprim/tile/span.cuh>
#include <gpuprim/tile/totals.cuh>

namespace gpuprim {

template <class Tuning, class Key, int bin_count> class Bins {
public:
  // Each of the first `owners` threads sums the counts of `own` neighbouring bins.
  static constexpr int owners = lesser(bin_count, +Tuning::threads), own = bin_count / owners;
  Key keys[Tuning::items_per_thread];

  // A barrier must come between this and `count`.
  GP_INLINE Bins(const Key *from, int size, Key filler = {}) : size(size) {
    const Key *mine = from + threadIdx.x;
    GP_FOR_ITEMS(row) keys[row] = has(row) ? mine[row * Tuning::threads] : filler;
    const u32 zeros[own] = {};
    if (threadIdx.x < owners) store_vector(places(), threadIdx.x * own, zeros, Aligned{});
  }

  GP_INLINE bool has(int row) const { return row * Tuning::threads < size - int(threadIdx.x); }

  // Visits all rows that have keys, and perhaps a few that are empty: a test before each row would
  // cost more than those do.
  template <class Visit> GP_INLINE void for_rows(Visit visit) const {
    GP_FOR_ITEMS(row) {
      if (row % 3 == 0 && row >= Tuning::items_per_thread / 2 && row * Tuning::threads >= size)
        break;
      visit(row);
    }
  }

  // `bin_of(row)` is where a key goes. Gives how many go to this thread's own bins. A barrier.
  template <class BinOf> GP_INLINE u32 count(BinOf bin_of) {
    for_rows([&](int row) {
      const u32 bin = bin_of(row);
      const u32 offset = 4 * (has(row) ? bin : bin_count + lane_index());
      notes[row / in_a_note] |= offset << row % in_a_note * 16;
      if constexpr (in_a_note > 1) keep_packed(notes[row / in_a_note]);
      atomicAdd(counter_at(offset), 1U);
    });
    __syncthreads();
    u32 total = 0, sizes[own] = {};
    if (threadIdx.x < owners) load_vector(places(), threadIdx.x * own, sizes, Aligned{});
#pragma unroll
    for (int k = 0; k < own; k++) total += sizes[k];
    return total;
  }

  // Gives where this thread's own bins start. Empty rows write their filler to places after
  // the keys. The caller's next barrier completes it.
  template <bool may_have_runs = false> GP_INLINE u32 scatter(u32 total, Key *to) {
    const u32 start = block_exclusive_sum<owners>(total);
    if (threadIdx.x < owners) {
      u32 words[own], next = start;
      load_vector(places(), threadIdx.x * own, words, Aligned{});
#pragma unroll
      for (u32 &word : words) next += word, word = next - word;
      store_vector(places(), threadIdx.x * own, words, Aligned{});
    }
    __syncthreads();
    if (may_have_runs && has_runs())
      place_keys(to, [](u32 offset) { return claim_together(offset); });
    else
      place_keys(to, [](u32 offset) { return atomicAdd(counter_at(offset), 1U); });
    return start;
  }

private:
  // Where each key's counter is, in bytes. Large tiles are short of registers, and pack them.
  static constexpr int in_a_note =
      Tuning::threads * Tuning::items_per_thread > 3 << 12 && sizeof(Key) == 4 ? 2 : 1;
  u32 notes[divide_up(+Tuning::items_per_thread, +in_a_note)] = {};
  int size;

  GP_INLINE u32 offset_at(int row) const {
    return in_a_note == 1 ? notes[row] : u16(notes[row / 2] >> row % 2 * 16);
  }

  template <class Claim> GP_INLINE void place_keys(Key *to, Claim claim) const {
    for_rows([&](int row) {
      const u32 offset = offset_at(row), place = claim(offset);
      to[offset < 4 * bin_count ? place : row * Tuning::threads + threadIdx.x] = keys[row];
    });
  }

  // Whether most of a warp's neighbours share a bin, so that their atomics would take turns.
  GP_INLINE bool has_runs() const {
    const bool is_alike = offset_at(0) == shuffle_xor(offset_at(0), 1);
    return count_lanes(is_alike) > warp_lanes / 2;
  }

  // The next place in a bin. One atomic serves all the lanes that share it.
  static GP_INLINE u32 claim_together(u32 offset) {
    const u32 peers = __match_any_sync(all_lanes, offset), earlier = peers & lanes_before();
    const u32 first = earlier ? 0 : atomicAdd(counter_at(offset), u32(count_ones(peers)));
    return shuffle(first, trailing_zeros(peers)) + count_ones(earlier);
  }

  // A counter for each bin. Lanes without a key count into spare ones after those, to save a
  // branch.
  static GP_INLINE Buffer<u32> places() {
    __shared__ Packets<4 * (bin_count + warp_lanes)> words;
    return {reinterpret_cast<u32 *>(&words)};
  }
  static GP_INLINE u32 *counter_at(u32 offset) {
    return reinterpret_cast<u32 *>(reinterpret_cast<u8 *>(places().data) + offset);
  }
};

} // namespace gpuprim
