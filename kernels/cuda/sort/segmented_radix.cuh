// The radix sort of long segments of numbers, which takes a pass for each byte however long they
// are. Each pass has three phases over the chunks (windows.cuh), all in one launch.
//
// 1. A block counts the digits of a chunk, which makes a row of a table.
// 2. A block sums the rows of a segment, to learn where each chunk's keys of each digit go.
// 3. A block sorts a chunk by the digit, and writes its items there.
#pragma once

#include <gpuprim/grid/phases.cuh>
#include <gpuprim/sort/items.cuh>
#include <gpuprim/sort/windows.cuh>
#include <gpuprim/tile/radix.cuh>

namespace gpuprim {

// This thread's digit's column of the table. A window has a row for each of its two chunks.
template <class Tuning> struct DigitColumn {
  using Count = Bits<Tuning::offset_bytes>;
  const gp_plan &plan;

  GP_INLINE Count &at(u32 window, bool is_first) const {
    return static_cast<Count *>(
        plan.merge.digit_counts)[(2 * u64(window) + is_first) * GP_RADIX + threadIdx.x];
  }

  // Leaves where the digit starts in the row of the segment's first chunk, and in each other row
  // how many came before it. A barrier.
  GP_INLINE void sum(u32 window, const Cut &segment) const {
    constexpr u32 at_once = 8;
    const bool owns_digit = threadIdx.x < GP_RADIX;
    const u32 step = windows_in_a_chunk(plan),
              end = owns_digit ? window + Window::count(plan, segment.end - segment.begin) : 0;
    Count total = owns_digit ? at(window, true) : 0;
#pragma unroll 1
    for (u32 next = window + step; next < end; next += at_once * step) {
      Count counts[at_once];
#pragma unroll
      for (u32 k = 0; k < at_once; k++)
        counts[k] = next + k * step < end ? at(next + k * step, false) : 0;
#pragma unroll
      for (u32 k = 0; k < at_once; total += counts[k++])
        if (next + k * step < end) at(next + k * step, false) = total;
    }
    const Count start = block_exclusive_sum<GP_RADIX>(total);
    if (owns_digit) at(window, true) = start;
  }

  // After `sum`: where the chunk's keys of the digit go in their segment.
  GP_INLINE Count start_of(u32 window, const Chunk &chunk) const {
    return at(window - chunk.windows_before, true) + (chunk.windows_before ? at(window, false) : 0);
  }
};

// Steps 1 and 3 begin alike. Barriers.
template <class Tuning, class Request>
GP_INLINE void count_or_move(const Request &request, const gp_plan &plan, u32 window,
                             const Chunk &chunk, int pass, bool goes_home, bool moves) {
  using By = ByNumber<Request>;
  using Key = typename By::Key;
  using Value = typename By::Value;
  using Count = typename DigitColumn<Tuning>::Count;
  __shared__ Count shifts[GP_RADIX]; // from a place in the tile to one in the segment
  const DigitColumn<Tuning> column{plan};
  const bool owns_digit = threadIdx.x < GP_RADIX;
  const auto from = pass == 0 ? By{request}.in() : goes_home ? By::spare(plan) : By{request}.out();
  const Digit digit = digit_of(request, pass);

  RadixTile<Tuning, Key, Value, Request::has_values> tile(int(chunk.end - chunk.first));
  tile.load_keys(from.keys + chunk.first);
  tile.find_digits([&](int row) { return digit(tile.key_at(row)); });
  const u32 count = tile.count_digits();
  if (!moves) {
    if (owns_digit) column.at(window, chunk.windows_before == 0) = count;
    return;
  }

  tile.load_values(from.values, from.origin, chunk.first);
  const Count in_segment = owns_digit ? column.start_of(window, chunk) : 0;
  const u32 in_tile = tile.template arrange<true>(count);
  if (owns_digit) shifts[threadIdx.x] = in_segment - in_tile;
  __syncthreads();
  const auto to = (goes_home ? By{request}.out() : By::spare(plan)).from(chunk.segment.begin);
  tile.store(to.keys, to.values,
             [&](Key key, int place) { return Count(shifts[digit(key)] + place); });
}

template <class Tuning, class Request>
GP_INLINE void radix_chunks(const Request &request, const gp_plan &plan) {
  enum { counting, summing, moving, steps };
  if (*plan.merge.rounds <= 0) return;
  // Passes alternate between the two homes, and end in the output. In place, the first must leave
  // it, so a digit of no bits may be needed to bring the items back.
  const int digits = greater(divide_up<int>(request.high_bit - request.low_bit, GP_RADIX_BITS), 1);
  const int passes = digits + (request.in_place ? digits % 2 : 0);
  const u32 windows = Window::count(plan, request.length.get());
  Phases phases(plan.workspace);
#pragma unroll 1
  for (int phase = 0; phase < passes * steps; phase++) {
    const int pass = phase / steps, step = phase % steps;
    phases.run(windows, [&](u32 window) {
      phases.request();
#pragma unroll 1
      for (int is_first = step == summing; is_first < 2; is_first++) {
        const Chunk chunk = Window(plan, window).chunk(is_first);
        if (chunk.first >= chunk.end) continue;
        if (step == summing)
          DigitColumn<Tuning>{plan}.sum(window, chunk.segment);
        else
          count_or_move<Tuning>(request, plan, window, chunk, pass, (passes - pass) % 2,
                                step == moving);
        __syncthreads();
      }
    });
  }
  phases.finish();
}

} // namespace gpuprim
