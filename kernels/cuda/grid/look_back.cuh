// Decoupled look-back: how the tiles of one launch learn the total of all before them, in a single
// pass over the data.
//
// 1. A block takes a tile by ticket, totals it, and publishes that total.
// 2. Its first warp reads the totals of the tiles just before, and the inclusive prefix of the tile
//    before those.
// 3. It publishes its own inclusive prefix.
//
// The usual look-back stops at the nearest prefix that happens to be ready. Ours always reads the
// same window, so floats are added in the same order on every run. Nor are statuses cleared
// between launches: each carries the epoch of the launch that wrote it.
#pragma once

#include <gpuprim/common/runs.hpp>
#include <gpuprim/grid/tickets.cuh>
#include <gpuprim/tile/totals.cuh>

namespace gpuprim {

// A value that one tile publishes for others, on 32-byte sectors of its own. Each word carries
// four bytes of it and the epoch, so a reader needs no fence, and old words are never mistaken
// for new, whatever type they held.
template <class T> struct alignas(32) Status {
  static constexpr int count = divide_up<int>(sizeof(T), 8);
  u64 cells[count][2];

  GP_INLINE void publish(const T &value, u32 epoch) {
    u32 words[2 * count] = {};
    copy_bytes(words, &value, sizeof(T));
#pragma unroll(count <= 18 ? count : 1)
    for (int k = 0; k < count; k++) store_tagged(cells[k], words[2 * k], words[2 * k + 1], epoch);
  }

  GP_INLINE bool peek(T &value, u32 epoch) const {
    u32 words[2 * count];
    bool ready = true;
#pragma unroll(count <= 18 ? count : 1)
    for (int k = 0; k < count; k++)
      ready &= load_tagged(cells[k], words[2 * k], words[2 * k + 1], epoch);
    copy_bytes(&value, words, sizeof(T));
    return ready;
  }
};

// Fills each lane's `values` with its `depth` of `count` statuses.
template <int depth, class T, class StatusAt>
GP_INLINE void await_statuses(T (&values)[depth], StatusAt status_at, int count, u32 epoch) {
  const int first = lane_index() * depth;
  // With no branch between them, a lane's loads are in flight together. The lanes leave the loop
  // together: once parted by a wait they would stay so, and each shuffle would be far slower.
  bool ready;
  do {
    ready = true;
#pragma unroll
    for (int k = 0; k < depth; k++)
      ready &= status_at(lesser(first + k, count - 1))->peek(values[k], epoch);
  } while (!__all_sync(all_lanes, ready));
}

// What lies before a head counts for nothing, so this waits only for the statuses after the last
// one. The others become heads too, which keeps the operator from them.
template <int depth, class T, class StatusAt>
GP_INLINE void await_statuses(RunTotal<T, bool> (&values)[depth], StatusAt status_at, int count,
                              u32 epoch) {
  const int first = lane_index() * depth;
  u32 headed, waiting; // the lanes whose last head comes after all that they lack, and the reverse
  do {
    bool has_head = false, lacks = false;
#pragma unroll
    for (int k = 0; k < depth; k++) {
      const bool ready = status_at(lesser(first + k, count - 1))->peek(values[k], epoch);
      if (first + k < count && (!ready || values[k].heads)) has_head = ready, lacks = !ready;
    }
    headed = __ballot_sync(all_lanes, has_head), waiting = __ballot_sync(all_lanes, lacks);
  } while (waiting > headed);

  bool is_before_head = headed >> lane_index() > 1;
#pragma unroll
  for (int k = depth - 1; k >= 0; k--)
    if (first + k < count) is_before_head = values[k].heads = is_before_head || values[k].heads;
}

// Waits for `count` statuses, at most `depth` for each lane. Lane 0 gets their total.
template <int depth, class T, class StatusAt, class Op>
GP_INLINE T fold_statuses(StatusAt status_at, int count, u32 epoch, const Op &op) {
  const int first = lane_index() * depth;
  T values[depth];
  await_statuses(values, status_at, count, epoch);
#pragma unroll
  for (int k = 1; k < depth; k++)
    if (first + k < count) values[0] = op(values[0], values[k]);
  return warp_reduce(values[0], op, divide_up(count, depth));
}

struct Idle {
  GP_INLINE void operator()() const {}
};

// One tile's part in the look-back. Its window is `Tuning::look_back` statuses for each lane.
template <class Tuning, class T, class Op> class LookBack {
public:
  // `filled` warps have a total.
  GP_INLINE LookBack(gp_workspace *workspace, TileQueue &queue, const Op &op, int filled)
      : statuses(reinterpret_cast<TileStatus *>(workspace + 1)), queue(queue), op(op),
        filled(filled) {}

  // Gives the total of `seed` and all before this warp. Calls `meanwhile` once the tile's total is
  // on its way to the others. A barrier.
  template <class Meanwhile = Idle>
  GP_INLINE Maybe<T> before_warp(const T &warp_total, Maybe<T> seed, Meanwhile meanwhile = {}) {
    post_warp_total(shared(), warp_total);
    const bool mine = lane_index() < filled, tells = lane_index() == filled - 1 && !queue.is_last();
    T through{};
    if (warp_index() == 0) {
      through = scan_warp_totals<warps>(shared(), op, filled);
      if (tells) statuses[queue.tile][total].publish(through, queue.epoch);
    }
    meanwhile();
    if (warp_index() == 0) {
      if (queue.tile > 0) seed = {prefix_of_tile(), true};
      if (mine) through = seed.then(through, op);
      if (tells) statuses[queue.tile][prefix].publish(through, queue.epoch);
      __syncwarp();
      if (lane_index() == 0) shared()[0] = seed.value;
      if (mine) shared()[lane_index() + 1] = through;
    }
    __syncthreads();
    queue.request();
    return {through_warps(warp_index()), seed.present || queue.tile > 0 || warp_index() > 0};
  }

  // The same for each of the warp's first `lanes` lanes, which have a total each.
  template <class Meanwhile = Idle>
  GP_INLINE Maybe<T> before_lane(const T &lane_total, int lanes, const Maybe<T> &seed,
                                 Meanwhile meanwhile = {}) {
    const bool mine = lane_index() < lanes;
    const T through = warp_scan(lane_total, op, mine ? lane_index() : 0),
            earlier = shuffle_up(through, 1);
    Maybe<T> before =
        before_warp(shuffle(through, (lanes - 1) & (warp_lanes - 1)), seed, meanwhile);
    if (mine && lane_index() > 0) before.append(earlier, op);
    return before;
  }

  // After either: the total of all through this tile's first `count` warps.
  GP_INLINE T through_warps(int count) const { return shared()[count]; }

private:
  static constexpr int warps = Tuning::threads / warp_lanes, depth = Tuning::look_back;
  enum { total, prefix };
  using TileStatus = Status<T>[2];

  TileStatus *statuses;
  TileQueue &queue;
  const Op &op;
  int filled;

  static GP_INLINE T *shared() {
    __shared__ T totals[warps + 1];
    return totals;
  }

  GP_INLINE T prefix_of_tile() const {
    const int window = lesser<u32>(queue.tile, warp_lanes * depth);
    const u32 oldest = queue.tile - window;
    const auto status_at = [&](u32 k) { return &statuses[oldest + k][k == 0 ? prefix : total]; };
    return shuffle(fold_statuses<depth, T>(status_at, window, queue.epoch, op), 0);
  }
};

} // namespace gpuprim
