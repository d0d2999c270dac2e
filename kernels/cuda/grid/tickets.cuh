// How the blocks of one launch share out work, and learn which of them finished last.
#pragma once

#include <gpuprim/common/types.hpp>
#include <gpuprim/plan.h>
#include <gpuprim/ptx.cuh>

namespace gpuprim {

// Numbers that blocks draw from a counter in the workspace. The GPU may start blocks in any order,
// but whoever drew a lower ticket is running already, and so can safely be waited for.
template <class Word> class Tickets {
public:
  Word drawn = 0; // in thread 0

  GP_INLINE explicit Tickets(Word *counter) : counter(counter) {}

  // The answer travels while the block works on. A block that is alone counts for itself.
  GP_INLINE void request(bool is_alone) {
    if (threadIdx.x == 0) drawn = is_alone ? drawn + 1 : atomicAdd(counter, Word(1));
  }

  // Gives all threads the ticket that was last requested. A barrier.
  GP_INLINE Word receive() const {
    if (threadIdx.x == 0) received() = drawn;
    __syncthreads();
    return received();
  }

  static GP_INLINE Word &received() {
    __shared__ Word ticket;
    return ticket;
  }

  // A volatile store is relaxed too, and compiles sooner than `ptx::store`.
  GP_INLINE void restart_at(Word ticket) const { *static_cast<volatile Word *>(counter) = ticket; }

private:
  Word *counter;
};

// Hands out tiles in order. Every block must take tiles until none is left, because the last ticket
// of all resets the counter and opens the next epoch.
class TileQueue {
public:
  u32 tile = 0;
  u32 epoch = 0; // never that of an earlier launch, nor 0

  GP_INLINE TileQueue(gp_workspace *workspace, i64 tiles)
      : tickets(&workspace->tickets), tiles(u32(tiles)) {
    if (!is_alone()) request();
  }

  GP_INLINE void request() { tickets.request(is_alone()); }

  // Also a barrier, after which the last tile's shared memory is free.
  GP_INLINE bool next() {
    // Each block draws one ticket too many.
    if (threadIdx.x == 0 && !is_alone() && u32(tickets.drawn) == tiles + gridDim.x - 1)
      tickets.restart_at((tickets.drawn | ~0U) + 1);
    const u64 ticket = tickets.receive();
    tile = u32(ticket);
    epoch = u32(ticket >> 32) + 1;
    return tile < tiles;
  }

  // For a block that gives up.
  GP_INLINE void drain() {
    for (; next(); request()) __syncthreads();
  }

  // `epoch` again, from shared memory, for a kernel that cannot spare a register.
  static GP_INLINE u32 last_epoch() { return u32(Tickets<u64>::received() >> 32) + 1; }

  GP_INLINE bool is_last() const { return tile == tiles - 1; }

private:
  Tickets<u64> tickets;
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

} // namespace gpuprim
