// Repeating each offset as often as its count: a load-balancing search.
//
// 1. `expand`: a warp scans a group of counts in shared memory, and a decoupled look-back tells it
//    where the group's items begin. Each lane searches the group for the owners of its items.
// 2. `expand_pieces`: the result is cut into equal pieces. Those that lie wholly in one group were
//    left out of step 1, and are now shared among all warps.
//
// The usual search scans all counts beforehand. Here small counts are read only once, and no warp
// writes more than two pieces' worth for a group, however large its counts are.
#pragma once

#include <gpuprim/common/expansion.hpp>
#include <gpuprim/common/views.hpp>
#include <gpuprim/grid/look_back.cuh>
#include <gpuprim/tile/stage.cuh>

namespace gpuprim {

// The counts of a warp's stage. A Word holds any count, and any offset at which an item is written.
template <class Tuning, class Request> class CountGroup {
public:
  using Word = Bits<Tuning::offset_bytes>;
  i64 total;

  GP_INLINE CountGroup(const Request &request, const Stage<Tuning> &stage)
      : request(request), stage(stage), words(stage.template array<Word>()) {
    const auto widen = [](Count count, i64) { return Word(count); };
    stage.load(Map<Word, const Counts &, decltype(widen)>{request.counts, widen}, words);
    i64 own = 0;
    stage.template for_stretch<false>(words, AllFalse{}, [&](Word word, bool, int) {
      own += repeats_or_none(Count(word));
      if (!is_good_repeat(Count(word))) bad = word;
    });
    if (bad) request.length.report(GP_BAD_REPEATS, i64(Count(bad)));
    const i64 through = warp_scan(own, Plus{});
    before_lane = through - own;
    total = shuffle(through, warp_lanes - 1);
  }

  // Turns each count into the offset in the group at which its items end.
  GP_INLINE void scan() const {
    u64 end = before_lane;
    stage.template for_stretch<true>(words, AllFalse{}, [&](Word &word, bool, int) {
      end += repeats_or_none(Count(word));
      word = Word(lesser<u64>(end, highest<Word>));
    });
    __syncwarp();
  }

  // Writes the result from `begin` up to `end`, in whole cache lines. The group's own items begin
  // at `first`.
  GP_INLINE void write(i64 first, i64 begin, i64 end) const {
    constexpr int rows = 4;
#pragma unroll 1
    for (i64 at = (begin & -warp_lanes) + lane_index(); at < end; at += rows * warp_lanes) {
      const auto offset = [&](int row) { return Word(at - first) + row * warp_lanes; };
      u32 owners[rows] = {};
      partition_points(owners, u32(stage.count - 1),
                       [&](int row, u32 k) { return words.data[k] <= offset(row); });
#pragma unroll
      for (int row = 0; row < rows; row++) {
        const i64 i = at + row * warp_lanes;
        const Word rank = offset(row) - (owners[row] ? words.data[owners[row] - 1] : 0);
        if (begin <= i && i < end) write_repeat(request, i, stage.first + owners[row], rank);
      }
    }
  }

private:
  using Counts = decltype(Request::counts);
  using Count = ItemOf<Counts>;
  const Request &request;
  const Stage<Tuning> stage;
  const Buffer<Word> words;
  i64 before_lane;
  Word bad = 0;
};

template <class Tuning, class Request>
GP_INLINE void expand(const Request &request, const gp_plan &plan) {
  constexpr int warps = Stage<Tuning>::warps;
  const i64 length = request.length.get();
  const i64 tiles = greater<i64>(Stage<Tuning>::tiles(length), 1); // even no items have a count
  for (TileQueue queue(plan.workspace, tiles); queue.next();) {
    const CountGroup<Tuning, Request> group(request, {queue.tile, length, bool(request.aligned)});
    const SaturatingSum<i64> add;
    LookBack<Tuning, i64, SaturatingSum<i64>> look_back(plan.workspace, queue, add, warps);
    const i64 first = look_back.before_warp(group.total, {0, true}, [&] { group.scan(); }).value;
    if (lane_index() == 0)
      plan.expand.ends[i64(queue.tile) * warps + warp_index()] = add(first, group.total);
    if (queue.is_last() && threadIdx.x == 0) request.count.set(look_back.through_warps(warps));

    const i64 end = lesser(first + group.total, request.capacity);
    const i64 pieces_begin = divide_up<i64>(first, GP_EXPAND_PIECE) * GP_EXPAND_PIECE,
              pieces_end = end & -GP_EXPAND_PIECE;
    const bool has_pieces = pieces_begin < pieces_end;
#pragma unroll 1
    for (int side = 0; side <= has_pieces && first < end; side++)
      group.write(first, side ? pieces_end : first, side == has_pieces ? end : pieces_begin);
  }
}

// Each lane finds the group of one piece, and the warp then writes those that have only one.
template <class Tuning, class Request>
GP_INLINE void expand_pieces(const Request &request, const gp_plan &plan) {
  const i64 *const ends = plan.expand.ends;
  const i64 length = request.length.get(), groups = divide_up<i64>(length, Stage<Tuning>::capacity);
  const i64 last = groups > 0 ? lesser(ends[groups - 1], request.capacity) : 0;
  const i64 warp = i64(warp_index()) * gridDim.x + blockIdx.x;
  const i64 stride = i64(gridDim.x) * Stage<Tuning>::warps * GP_EXPAND_PIECE;
#pragma unroll 1
  for (i64 at = warp * GP_EXPAND_PIECE; at < last; at += warp_lanes * stride) {
    const i64 own_begin = at + lane_index() * stride, own_end = own_begin + GP_EXPAND_PIECE;
    const i64 own_group = partition_point<i64>(0, own_end <= last ? groups : 0,
                                               [&](i64 k) { return ends[k] <= own_begin; });
    const bool is_whole = own_end <= last && own_end <= ends[own_group];
#pragma unroll 1
    for (u32 left = __ballot_sync(all_lanes, is_whole); left; left &= left - 1) {
      const i64 index = shuffle(own_group, trailing_zeros(left));
      const i64 begin = at + trailing_zeros(left) * stride;
      const CountGroup<Tuning, Request> group(request,
                                              {AnyShare{index}, length, bool(request.aligned)});
      group.scan();
      group.write(index > 0 ? ends[index - 1] : 0, begin, begin + GP_EXPAND_PIECE);
      __syncwarp();
    }
  }
}

} // namespace gpuprim
