// What is left to do after passes that skipped the low digits.
#pragma once

#include <gpuprim/common/order.hpp>
#include <gpuprim/plan.h>
#include <gpuprim/tally.cuh>

namespace gpuprim {

// The first key of each short run of ties sorts that
// run. A long run that is out of order calls for the whole sort after all. Threads read keys that
// others are moving, but go by their high digits, which moving does not change.
template <class Tuning, class Request>
GP_INLINE void mend_ties(const Request &request, const gp_plan &plan, Share share) {
  constexpr int longest = 32, tile_items = Tuning::threads * Tuning::rows;
  const u32 shift = plan.radix.schedule->skipped_bits;
  if (!shift) return;
  if (share.index == 0 && threadIdx.x == 0) count_sort(request, GP_SORTED_BY_high_digits);
  const i64 length = request.length.get();
  const u64 flip = request.descending ? ~0ULL : 0;
  const auto keys = request.keys_out;
  const auto values = request.values_out;
  const auto rank_at = [&](i64 i) { return rank_of(keys.get(i)) ^ flip; };
  const auto ties_with = [&](i64 i, u64 rank) {
    return u64(i) < u64(length) && !((rank_at(i) ^ rank) >> shift);
  };

  for (i64 first = i64(share.index) * tile_items + threadIdx.x; first < length;
       first += i64(share.count) * tile_items) {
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
        ptx::store<ptx::relaxed>(&plan.radix.schedule->sort_again, 1U);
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
