// Finding the k-th best key a digit at a time, and the items that are at least as good.
#pragma once

#include <gpuprim/common/buffer.hpp>
#include <gpuprim/common/order.hpp>

namespace gpuprim {

// The digits of the k-th best rank that are known, and how many keys are better than those allow.
// Ranks are flipped so that lower is better.
using Threshold = Pair<u64, i64>;

// Bins, by their next digit, the keys that agree with the known ones.
template <class, class Known> struct NextDigit {
  Known known;
  u64 flip, known_mask, shift;

  GP_INLINE auto prepare(u32 bins) const {
    return [*this, bins, digits = known.get(0).first](auto key) {
      using Word = decltype(ordered_bits(key));
      const Word ordered = ordered_bits(key) ^ Word(flip);
      return (ordered & Word(known_mask)) == Word(digits) ? u32(ordered >> shift) & (bins - 1)
                                                          : bins;
    };
  }
};

// The one bin whose running total reaches the k-th key adds its digit.
template <class, class Known, class Totals, class Next, class Wanted> struct AddDigit {
  Known known;
  Totals totals;
  Next next;
  Wanted wanted;
  i64 shift;

  GP_INLINE void operator()(i64 bin) const {
    const auto [digits, better] = known.get(0);
    const i64 k = wanted.get();
    const i64 before = better + (bin > 0 ? totals.get(bin - 1) : 0);
    if (before < k && k <= better + totals.get(bin))
      next.set(0, Threshold{digits | u64(bin) << shift, before});
  }
};

// Whether a key, paired with its offset, is better than the threshold (or, with `tie`, equal).
template <class, class Known, bool tie> struct Reaches {
  Known known;
  u64 flip;

  template <class Entry> GP_INLINE bool operator()(const Entry &entry, i64) const {
    const u64 ordered = ordered_bits(entry.first) ^ flip;
    return tie ? ordered == known.get(0).first : ordered < known.get(0).first;
  }
};

// Fills what room the better keys leave among the k, and drops the rest.
template <class T, class Out, class Known, class Wanted> struct Ties {
  using Item = T;
  Out out;
  Known known;
  Wanted wanted;

  GP_INLINE void set(i64 i, const T &item) const {
    const i64 at = known.get(0).second + i;
    if (at < wanted.get()) out.set(at, item);
  }
};

} // namespace gpuprim
