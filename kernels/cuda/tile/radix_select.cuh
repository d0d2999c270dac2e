// A block's radix select: a bound on the least of some words, without a sort.
//
// From the top byte down, the block counts the values of that byte among the words that still tie,
// and keeps those whose byte is the wanted one's. Two bytes of each word's index break the last
// ties.
#pragma once

#include <gpuprim/tile/totals.cuh>

namespace gpuprim {

// Word `row` of thread t has the index `row * threads + t`, and is no longer than `bytes`. Gives a
// word and an index that exactly `wanted` of them do not exceed. `wanted` is from 1 to their
// number. The index is past the last if no tie has to be broken. Barriers.
template <int threads, int bytes, class Word, int rows>
GP_INLINE Pair<Word, int> radix_select(const Word (&words)[rows], u32 wanted) {
  constexpr int radix = 256;
  static_assert(radix <= threads && rows <= 32 && rows * threads <= radix * radix);
  __shared__ u32 counts[radix], chosen, before_chosen, in_chosen;
  Pair<Word, int> bound{Word(~0ULL >> (64 - 8 * bytes)), radix * radix - 1};
  u32 tied = ~0U; // a bit for each row
#pragma unroll 1
  for (int byte = bytes + 1; byte >= 0; byte--) {
    const bool is_of_word = byte >= 2;
    const int shift = 8 * (is_of_word ? byte - 2 : byte);
    const auto digit = [&](int row) {
      return u8((is_of_word ? u64(words[row]) : u64(row * threads + threadIdx.x)) >> shift);
    };
    if (threadIdx.x < radix) counts[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll
    for (int row = 0; row < rows; row++)
      if (tied >> row & 1) atomicAdd(counts + digit(row), 1U);
    __syncthreads();
    const u32 count = threadIdx.x < radix ? counts[threadIdx.x] : 0;
    const u32 before = block_exclusive_sum<threads>(count);
    if (before < wanted && wanted <= before + count)
      chosen = threadIdx.x, before_chosen = before, in_chosen = count;
    __syncthreads();

    if (is_of_word)
      bound.first -= Word(radix - 1 - chosen) << shift;
    else
      bound.second -= int(radix - 1 - chosen) << shift;
    wanted -= before_chosen;
    if (wanted == in_chosen) break;
#pragma unroll
    for (int row = 0; row < rows; row++) tied &= digit(row) == chosen ? ~0U : ~(1U << row);
  }
  return bound;
}

} // namespace gpuprim
