// Repeating each offset as often as its count.
//
// 1. `expand`: a warp totals a group of counts in shared memory, and a decoupled look-back tells it
//    where the group's items begin. It writes them, unless the group is long.
// 2. `expand_pieces`: the result is cut into equal pieces, so that all warps share the items of the
//    long groups.
//
// The usual load-balancing search scans all counts beforehand, and searches them for each item.
// Here small counts are read once. Each marks where its first item goes, and an item belongs to the
// last mark before it.
#pragma once

#include <gpuprim/common/expansion.hpp>
#include <gpuprim/common/views.hpp>
#include <gpuprim/grid/look_back.cuh>
#include <gpuprim/tile/marks.cuh>

namespace gpuprim {

// The counts of a warp's stage. Its items are written a window at a time.
template <class Tuning, class Request> class CountGroup {
public:
  i64 total;

  GP_INLINE CountGroup(const Request &request, const Stage<Tuning> &stage)
      : request(request), stage(stage) {
    const auto widen = [](Count count, i64) { return Word(count); };
    stage.load(Map<Word, const Counts &, decltype(widen)>{request.counts, widen}, words());
    i64 own = 0;
    Word bad = 0;
    stage.template for_stretch<false>(words(), AllFalse{}, [&](Word word, bool, int k) {
      const auto count = Word(repeats_or_none(Count(word)));
      own += count;
      left.set_from(k, count > 0);
      if (count != word) bad = word;
    });
    if (bad) request.length.report(GP_BAD_REPEATS, i64(Count(bad)));
    const i64 through = warp_scan(own, Plus{});
    ahead = through - own;
    total = shuffle(through, warp_lanes - 1);
  }

  // Writes the result from `begin` up to `end`, once only. The group's own items begin at `first`.
  GP_INLINE void write(i64 first, i64 begin, i64 end) {
    ahead -= begin - first;
#pragma unroll 1
    for (; begin < end; begin += window) {
      const int size = int(lesser<i64>(end - begin, window));
      const i64 rank = mark_owners(size);
      if (rank > 0 && i64(words().get(owners()[0] - 1)) - rank >= size)
        fill_window(begin, size, rank);
      else
        write_window(begin, size, rank);
    }
  }

private:
  using Counts = decltype(Request::counts);
  using Count = ItemOf<Counts>;
  using Word = Bits<greater<int>(sizeof(Count), 4)>;
  static constexpr int window = Stage<Tuning>::capacity;

  const Request &request;
  const Stage<Tuning> stage;
  Marks<Tuning> left; // the lane's counts that have items in this window or later
  i64 ahead;          // where the items of the first of those begin, from the window's start

  static GP_INLINE Buffer<Word> words() { return Stage<Tuning>::template array<Word>(); }
  // One more than the place of the count whose items start here in the window; or else 0.
  static GP_INLINE u16 *owners() { return Stage<Tuning>::template array<u16, Word>().data; }

  // Gives the rank of the window's first item.
  GP_INLINE i64 mark_owners(int size) {
    __syncwarp();
#pragma unroll 1
    for (int k = 8 * lane_index(); k < size; k += 8 * warp_lanes)
      *reinterpret_cast<WidestPacket *>(owners() + k) = {};
    __syncwarp();
    i64 rank = 0;
#pragma unroll 1
    for (; left.low && ahead < size; left.low &= left.low - 1) {
      const int at = stage.lane_first() + left.first_marked();
      const i64 end = ahead + i64(words().get(at));
      if (end > 0) owners()[greater<i64>(ahead, 0)] = u16(at + 1);
      if (ahead <= 0) rank = -ahead;
      if (end > size) break;
      ahead = end;
    }
    ahead -= size;
    __syncwarp();
    return shuffle(rank, (owners()[0] - 1) / stage.lane_items);
  }

  // With the items of one count alone.
  GP_INLINE void fill_window(i64 begin, int size, i64 first_rank) const {
    const i64 owner = stage.first - 1 + owners()[0];
    for_lines(begin, size, [&](int k) { write_repeat(request, begin + k, owner, first_rank + k); });
  }

  // In whole cache lines.
  GP_INLINE void write_window(i64 begin, int size, i64 first_rank) const {
    int last_start = 0;
#pragma unroll 4
    for (int row = -int(begin & (warp_lanes - 1)); row < size; row += warp_lanes) {
      const int k = row + lane_index();
      const bool is_inside = u32(k) < u32(size);
      const u32 starts = __ballot_sync(all_lanes, is_inside && owners()[k]);
      const auto last_of = [&](u32 lanes) {
        return lanes ? row + warp_lanes - 1 - leading_zeros(lanes) : last_start;
      };
      const int start = last_of(starts & (2 * lanes_before() + 1));
      last_start = last_of(starts);
      if (is_inside)
        write_repeat(request, begin + k, stage.first - 1 + owners()[start],
                     k - start + (start ? 0 : first_rank));
    }
  }
};

template <class Tuning, class Request>
GP_INLINE void expand(const Request &request, const gp_plan &plan) {
  constexpr int warps = Stage<Tuning>::warps;
  const i64 length = request.length.get();
  const i64 tiles =
      greater<i64>(Stage<Tuning>::tiles(length, plan), 1); // even no items have a count
  for (TileQueue queue(plan.workspace, tiles); queue.next();) {
    CountGroup<Tuning, Request> group(request, {queue.tile, length, bool(request.aligned), plan});
    const SaturatingSum<i64> add;
    LookBack<Tuning, i64, SaturatingSum<i64>> look_back(plan.workspace, queue, add, warps);
    const i64 first = look_back.before_warp(group.total, {0, true}).value;
    const i64 end = add(first, group.total);
    if (lane_index() == 0) plan.expand.ends[i64(queue.tile) * warps + warp_index()] = end;
    if (queue.is_last() && threadIdx.x == 0) request.count.set(look_back.through_warps(warps));
    if (group.total <= GP_LONGEST_PIECE)
      group.write(first, first, lesser(end, request.capacity));
    else if (first < request.capacity && lane_index() == 0)
      ptx::store<ptx::relaxed>(&plan.workspace->has_long_groups, 1U);
  }
}

// A long group has more items than any piece, so it can only be that of a piece's first item or of
// its last. Each lane finds one of these two, and the warp writes its part of those that are long.
template <class Tuning, class Request>
GP_INLINE void expand_pieces(const Request &request, const gp_plan &plan) {
  if (!plan.workspace->has_long_groups) return;
  const i64 *const ends = plan.expand.ends;
  const i64 length = request.length.get(),
            groups = divide_up<i64>(length, warp_lanes * plan.lane_items);
  const i64 last = groups > 0 ? lesser(ends[groups - 1], request.capacity) : 0;
  const i64 warps = i64(gridDim.x) * Stage<Tuning>::warps;
  // A short result has shorter pieces, so that more warps get one.
  const i64 piece = lesser<i64>((last / warps | 255) + 1, GP_LONGEST_PIECE);
  const i64 stride = warps * piece;
#pragma unroll 1
  for (i64 at = (i64(warp_index()) * gridDim.x + blockIdx.x) * piece; at < last;
       at += warp_lanes / 2 * stride) {
    const i64 begin = at + lane_index() / 2 * stride, end = lesser(begin + piece, last);
    const bool takes_last = lane_index() % 2;
    const i64 item = takes_last ? end - 1 : begin;
    const i64 own =
        partition_point<i64>(0, begin < last ? groups : 0, [&](i64 k) { return ends[k] <= item; });
    const i64 own_first = own > 0 ? ends[own - 1] : 0;
    const bool has_work = begin < last && ends[own] - own_first > GP_LONGEST_PIECE &&
                          (!takes_last || own_first > begin);
#pragma unroll 1
    for (u32 lanes = __ballot_sync(all_lanes, has_work); lanes; lanes &= lanes - 1) {
      const int lane = trailing_zeros(lanes);
      const i64 index = shuffle(own, lane), first = shuffle(own_first, lane);
      const i64 from = at + lane / 2 * stride;
      CountGroup<Tuning, Request> group(request,
                                        {AnyShare{index}, length, bool(request.aligned), plan});
      group.write(first, greater(from, first),
                  lesser(lesser(from + piece, last), first + group.total));
      __syncwarp();
    }
  }
  if (is_last_block(plan.workspace) && threadIdx.x == 0) plan.workspace->has_long_groups = 0;
}

} // namespace gpuprim
