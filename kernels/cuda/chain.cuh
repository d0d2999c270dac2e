// How the tiles of one launch learn what came before them, in a single pass.
#pragma once

#include <gpuprim/group/totals.cuh>
#include <gpuprim/plan.h>
#include <gpuprim/ptx.cuh>

namespace gpuprim {

// Deals out tiles in order, so that a block only ever waits for blocks that are running. Every
// block must take tiles until none is left: the last ticket of all opens the next epoch.
class TileQueue {
public:
  u32 tile = 0;
  u32 epoch = 0; // never that of an earlier launch, nor 0

  GP_INLINE TileQueue(gp_workspace *workspace, i64 tiles)
      : tickets(&workspace->tickets), tiles(u32(tiles)) {
    if (!is_alone()) request();
  }

  // Asks for the next tile; the answer travels while the block finishes this one.
  GP_INLINE void request() {
    if (threadIdx.x != 0) return;
    ticket = is_alone() ? 1 : atomicAdd(tickets, 1ULL);
  }

  // Also a barrier, after which the last tile's shared memory is free.
  GP_INLINE bool next() {
    __shared__ u64 shared_ticket;
    if (threadIdx.x == 0) {
      shared_ticket = ticket;
      if (!is_alone() && u32(ticket) == tiles + gridDim.x - 1)
        ptx::store<ptx::relaxed>(tickets, (ticket | ~0U) + 1);
    }
    __syncthreads();
    tile = u32(shared_ticket);
    epoch = u32(shared_ticket >> 32) + 1;
    return tile < tiles;
  }

  GP_INLINE bool is_last() const { return tile == tiles - 1; }

private:
  u64 *tickets, ticket = 0;
  u32 tiles;

  GP_INLINE bool is_alone() const { return tiles == 1 && gridDim.x == 1; }
};

// True, for all its threads, in the block that gets here last; it then sees what the others wrote.
GP_INLINE bool is_last_block(gp_workspace *workspace) {
  __syncthreads();
  if (gridDim.x == 1) return true;
  bool last = false;
  if (threadIdx.x == 0) {
    ptx::fence<ptx::device>();
    last = atomicAdd(&workspace->finished_blocks, 1ULL) == gridDim.x - 1;
    if (last) {
      workspace->finished_blocks = 0;
      ptx::fence<ptx::device>();
    }
  }
  return __syncthreads_or(last);
}

// A value that one tile publishes for others, on 32-byte sectors of its own. Each word carries
// four bytes of it and the epoch, so a reader needs no fence, and old words are never mistaken
// for new, whatever type they held.
template <class T> struct alignas(32) Status {
  struct alignas(16) Cell {
    u64 low, high;
  };
  static constexpr int count = divide_up<int>(sizeof(T), 8);
  Cell cells[count];

  GP_INLINE void publish(const T &value, u32 epoch) {
    u32 words[2 * count] = {};
    copy_bytes(words, &value, sizeof(T));
    const u64 tag = u64(epoch) << 32;
#pragma unroll(count <= 8 ? count : 1)
    for (int k = 0; k < count; k++)
      ptx::store<ptx::relaxed>(cells + k, Cell{tag | words[2 * k], tag | words[2 * k + 1]});
  }

  GP_INLINE bool peek(T &value, u32 epoch) const {
    u32 words[2 * count];
    bool ready = true;
#pragma unroll(count <= 8 ? count : 1)
    for (int k = 0; k < count; k++) {
      const Cell cell = ptx::load<ptx::relaxed>(cells + k);
      ready &= (cell.low >> 32 == epoch) & (cell.high >> 32 == epoch);
      words[2 * k] = u32(cell.low);
      words[2 * k + 1] = u32(cell.high);
    }
    copy_bytes(&value, words, sizeof(T));
    return ready;
  }
};

// Waits for `count` statuses, at most `depth` for each lane. Lane 0 gets their total.
template <int depth, class T, class StatusAt, class Op>
GP_INLINE T fold_statuses(StatusAt status_at, int count, u32 epoch, const Op &op) {
  const int first = lane_index() * depth;
  T values[depth];
  // With no branch between them, a lane's loads are in flight together.
  for (bool ready = false; !ready;) {
    ready = true;
#pragma unroll
    for (int k = 0; k < depth; k++)
      ready &= status_at(lesser(first + k, count - 1))->peek(values[k], epoch);
  }
#pragma unroll
  for (int k = 1; k < depth; k++)
    if (first + k < count) values[0] = op(values[0], values[k]);
  return warp_reduce(values[0], op, divide_up(count, depth));
}

struct Idle {
  GP_INLINE void operator()() const {}
};

// A tile adds the totals of a fixed window of tiles to the prefix of the tile before those. What is
// combined with what never depends on timing, so floats come out the same every time.
template <class Tuning, class T, class Op> class Chain {
public:
  // `filled` warps have a total.
  GP_INLINE Chain(gp_workspace *workspace, TileQueue &queue, const Op &op, int filled)
      : links(reinterpret_cast<Link *>(workspace + 1)), queue(queue), op(op), filled(filled) {}

  // Gives the total of `seed` and all before this warp. Calls `meanwhile` once the tile's total is
  // on its way to the others. A barrier.
  template <class Meanwhile = Idle>
  GP_INLINE Maybe<T> before_warp(const T &warp_total, Maybe<T> seed, Meanwhile meanwhile = {}) {
    post_warp_total(shared(), warp_total);
    const bool mine = lane_index() < filled, tells = lane_index() == filled - 1 && !queue.is_last();
    T through{};
    if (warp_index() == 0) {
      through = scan_warp_totals<warps>(shared(), op, filled);
      if (tells) links[queue.tile].total.publish(through, queue.epoch);
    }
    meanwhile();
    if (warp_index() == 0) {
      if (queue.tile > 0) seed = {look_back(), true};
      if (mine) through = seed.then(through, op);
      if (tells) links[queue.tile].prefix.publish(through, queue.epoch);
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
  struct Link {
    Status<T> total, prefix;
  };

  Link *links;
  TileQueue &queue;
  const Op &op;
  int filled;

  static GP_INLINE T *shared() {
    __shared__ T totals[warps + 1];
    return totals;
  }

  GP_INLINE T look_back() const {
    const int window = lesser<u32>(queue.tile, warp_lanes * depth);
    const Link *oldest = links + (queue.tile - window);
    const auto status_at = [&](int k) { return k == 0 ? &oldest->prefix : &oldest[k].total; };
    return shuffle(fold_statuses<depth, T>(status_at, window, queue.epoch, op), 0);
  }
};

} // namespace gpuprim
