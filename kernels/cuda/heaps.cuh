// A block's tile of keys, dealt into heaps in shared memory. Within a heap they are in no order.
#pragma once

#include <gpuprim/radix_tile.cuh>

namespace gpuprim {

template <class Tuning, class Key, int heaps> class Heaps {
public:
  static constexpr int speakers = lesser(heaps, +Tuning::threads), own = heaps / speakers;
  Key keys[Tuning::rows];
  u32 notes[Tuning::rows] = {}; // the caller's until `count`; then where the heap's counter is

  // A barrier must come between this and `count`.
  GP_INLINE Heaps(const Key *from, int size, Key filler = {}) : size(size) {
    const Key *mine = from + threadIdx.x;
    GP_FOR_ROWS(row) keys[row] = has(row) ? mine[row * Tuning::threads] : filler;
    const u32 zeros[own] = {};
    if (threadIdx.x < speakers) write_run(places(), threadIdx.x * own, zeros);
  }

  GP_INLINE bool has(int row) const { return row * Tuning::threads < size - int(threadIdx.x); }

  // Branching on each row would cost more than a few rows that are empty.
  template <class Visit> GP_INLINE void for_rows(Visit visit) const {
    GP_FOR_ROWS(row) {
      if (row % 3 == 0 && row >= Tuning::rows / 2 && row * Tuning::threads >= size) break;
      visit(row);
    }
  }

  // `heap_of(row)` is where a key goes. Gives how many go to this thread's own heaps. A barrier.
  template <class HeapOf> GP_INLINE u32 count(HeapOf heap_of) {
    for_rows([&](int row) {
      const u32 heap = heap_of(row);
      notes[row] = 4 * (has(row) ? heap : heaps + lane_index());
      atomicAdd(counter_at(notes[row]), 1U);
    });
    __syncthreads();
    u32 total = 0;
    if (threadIdx.x < speakers) read_run(places(), threadIdx.x * own, starts);
#pragma unroll
    for (int k = 0; k < own; k++) total += starts[k], starts[k] = total - starts[k];
    return total;
  }

  // Gives where this thread's own heaps start. Some places after the keys get the filler. The
  // caller's next barrier completes it.
  GP_INLINE u32 deal(u32 total, Key *to) {
    const u32 start = sum_of_lower_digits<speakers>(total);
#pragma unroll
    for (int k = 0; k < own; k++) starts[k] += start;
    if (threadIdx.x < speakers) write_run(places(), threadIdx.x * own, starts);
    __syncthreads();
    for_rows([&](int row) {
      const u32 place = atomicAdd(counter_at(notes[row]), 1U);
      to[notes[row] < 4 * heaps ? place : row * Tuning::threads + threadIdx.x] = keys[row];
    });
    return start;
  }

private:
  int size;
  u32 starts[own] = {};

  // Lanes without a key count into spare words.
  static GP_INLINE Buffer<u32> places() {
    __shared__ Packets<4 * (heaps + warp_lanes)> words;
    return {reinterpret_cast<u32 *>(&words)};
  }
  static GP_INLINE u32 *counter_at(u32 offset) {
    return reinterpret_cast<u32 *>(reinterpret_cast<u8 *>(places().data) + offset);
  }
};

} // namespace gpuprim
