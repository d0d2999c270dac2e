// How the sort of segments (segmented_sort.cuh) shares its items out: in windows of one length, and
// the long segments in chunks.
#pragma once

#include <gpuprim/common/segments.hpp>
#include <gpuprim/plan.h>

namespace gpuprim {

// Items that are sorted together. Unless they are a chunk, they need no rounds of merging.
struct Chunk {
  i64 first, end;
  Cut segment;
  int rounds;
  u32 windows_before; // it, in its segment

  // Rounds alternate between the two homes, and end in the output.
  template <class By> GP_INLINE auto home(const By &sorting, const gp_plan &plan, int round) const {
    return (rounds - round) % 2 ? By::spare(plan) : sorting.out();
  }
};

GP_INLINE int rounds_for(const Cut &segment, const gp_plan &plan) {
  const i64 size = segment.end - segment.begin;
  if (size <= plan.merge.capacity) return 0;
  // The top bits tell the answer to within one.
  const int rounds = leading_zeros(u64(plan.merge.chunk)) - leading_zeros(u64(size));
  return rounds + (i64(plan.merge.chunk) << rounds < size);
}

GP_INLINE u32 windows_in_a_chunk(const gp_plan &plan) {
  return 1U << (leading_zeros(u32(plan.merge.window)) - leading_zeros(u32(plan.merge.chunk)));
}

struct Window {
  const gp_plan &plan;
  u32 index;
  i64 first;
  Cut entering, leaving; // the segments that cross its ends

  GP_INLINE Window(const gp_plan &plan, u32 index, const Cut *cuts)
      : plan(plan), index(index), first(i64(index) * plan.merge.window), entering(cuts[0]),
        leaving(cuts[1]) {}
  GP_INLINE Window(const gp_plan &plan, u32 index)
      : Window(plan, index, static_cast<const Cut *>(plan.merge.cuts) + index) {}

  static GP_INLINE u32 count(const gp_plan &plan, i64 length) {
    return u32(divide_up<i64>(length, plan.merge.window));
  }

  // The chunk of a long segment that begins here. It may be empty.
  GP_INLINE Chunk chunk(bool of_leaving) const {
    const Cut segment = of_leaving ? leaving : entering;
    const int rounds = rounds_for(segment, plan);
    if (rounds == 0 || (of_leaving && segment.begin < first)) return {};
    const u32 later = index - u32(segment.begin / plan.merge.window); // than its first window
    if (later & (windows_in_a_chunk(plan) - 1)) return {};
    const i64 begin = segment.begin + i64(later) * plan.merge.window;
    return {begin, lesser(begin + plan.merge.chunk, segment.end), segment, rounds, later};
  }

  // Parts 0 and 2 are those chunks. Part 1 is the whole segments that fit a tile together; if the
  // last does not, it is part 2.
  GP_INLINE Chunk part(int k, const Extent &extent) const {
    if (k == 0 || (k == 2 && rounds_for(leaving, plan) > 0)) return chunk(k == 2);
    if (leaving.begin < first) return {};
    const i64 begin = greater(entering.end, extent.first);
    const i64 middle = leaving.end - begin <= plan.merge.capacity ? leaving.end : leaving.begin;
    if (k == 1) return {begin, lesser(middle, extent.second)};
    return {middle, leaving.end};
  }
};

} // namespace gpuprim
