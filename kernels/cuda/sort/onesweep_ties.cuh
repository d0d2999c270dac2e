// What is left to do after passes that skipped the low digits.
#pragma once

#include <gpuprim/common/order.hpp>
#include <gpuprim/grid/stride.cuh>
#include <gpuprim/plan.h>

namespace gpuprim {

// Keys that tie in their high digits lie together. The thread that has the first key of a short run
// of them sorts it by insertion. A long run that is out of order calls for the whole sort after
// all. Threads read keys that others are moving, but go by their high digits, which moving does not
// change.
template <class Tuning, class Request>
GP_INLINE void mend_ties(const Request &request, const gp_plan &plan, Share share) {
  constexpr int longest = 32, tile_items = Tuning::threads * Tuning::items_per_thread;
  const u32 shift = plan.radix.schedule->skipped_bits;
  if (!shift) return;
  if (share.index == 0 && threadIdx.x == 0) count_sort(request, GP_SORTED_BY_high_digits);
  const i64 length = request.length.get();
  const u64 flip = request.descending ? ~0ULL : 0;
  const auto keys = request.keys_out;
  const auto values = request.values_out;
  const auto bits_at = [&](i64 i) { return ordered_bits(keys.get(i)) ^ flip; };
  const auto ties_with = [&](i64 i, u64 ordered) {
    return u64(i) < u64(length) && !((bits_at(i) ^ ordered) >> shift);
  };

  for (i64 first = i64(share.index) * tile_items + threadIdx.x; first < length;
       first += i64(share.count) * tile_items) {
    u32 tied = 0; // a bit for each of this thread's keys that ties with the next
    GP_FOR_ITEMS(row) {
      const i64 i = lesser(first + row * Tuning::threads, length - 2);
      tied |= u32(!((bits_at(i) ^ bits_at(i + 1)) >> shift) && i == first + row * Tuning::threads)
              << row;
    }
    for (; tied; tied &= tied - 1) {
      const i64 i = first + (31 - leading_zeros(tied & -tied)) * Tuning::threads;
      const u64 ordered = bits_at(i);
      // Any key of a run that is too long to sort ties with one that is half that far away.
      if (bits_at(i + 1) < ordered &&
          (ties_with(i - longest / 2, ordered) || ties_with(i + longest / 2, ordered)))
        ptx::store<ptx::relaxed>(&plan.radix.schedule->sort_again, 1U);
      if (ties_with(i - 1, ordered) || ties_with(i + longest, ordered)) continue;

      for (i64 next = i + 1; ties_with(next, ordered); next++) {
        const u64 own = bits_at(next);
        if (bits_at(next - 1) <= own) continue;
        const auto key = keys.get(next);
        const auto value = values.get(next);
        i64 at = next;
        for (; at > i && own < bits_at(at - 1); at--) {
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
