// Moving items as words, a warp together. A lane that stores a struct of its own touches a part
// of a sector at a time, which wastes most of the memory's bandwidth.
#pragma once

#include <gpuprim/plan.h>
#include <gpuprim/ptx.cuh>
#include <gpuprim/tile/span.cuh>

namespace gpuprim {

// Calls `move(to, from)` on the words of `count` items. One of the two is in shared memory, on 16
// bytes; `global` is the other.
template <class T, class Move>
GP_INLINE void for_words(T *to, const T *from, const T *global, int count, Move move) {
  const auto by = [&](auto word, int begin, int end) {
    using Word = decltype(word);
#pragma unroll 4
    for (int k = begin / int(sizeof word) + lane_index(); k < end / int(sizeof word);
         k += warp_lanes)
      move(reinterpret_cast<Word *>(to) + k, reinterpret_cast<const Word *>(from) + k);
  };
  const int bytes = count * int(sizeof(T)), in_packets = u64(global) % 16 ? 0 : bytes & -16;
  by(WidestPacket{}, 0, in_packets);
  by(Bits<lesser<int>(alignof(T), 8)>{}, in_packets, bytes);
}

// Striped, but all lanes make the call, and `Scratch::of_warp()` gives shared memory in which
// structs change hands.
template <class Scratch> struct Coalesced : Striped {};

// At the start of the block's dynamic shared memory. The host leaves it out if it has no use.
template <class Tuning, int other_bytes = 0> struct WarpScratch {
  static constexpr int bytes =
      (Tuning::shared_bytes - other_bytes) / (Tuning::threads / warp_lanes);

  static GP_INLINE u8 *of_warp() { return &ptx::dynamic_shared<u8>() + warp_index() * bytes; }
};

// Each lane has one of `count` items, which go to `to` and after.
template <int policy, class T>
GP_INLINE void store_together(T *to, const T &item, int count, u8 *scratch) {
  using Packet = typename PacketsOf<T>::Packet;
  constexpr int each = PacketsOf<T>::count, pitch = each | 1; // which keeps lanes on their banks
  Packet *const packets = reinterpret_cast<Packet *>(scratch);
  __syncwarp();
  store_packets<usual_caching>(reinterpret_cast<T *>(packets + lane_index() * pitch), item);
  __syncwarp();
#pragma unroll
  for (int row = 0; row < each; row++) {
    const int k = row * warp_lanes + lane_index();
    if (k < count * each)
      store_cached<policy>(reinterpret_cast<Packet *>(to) + k,
                           packets[k / each * pitch + k % each]);
  }
}

template <class T, class Scratch>
constexpr bool is_stored_together =
    PacketsOf<T>::count > 1 &&
    sizeof(T) <= GP_LARGEST_COALESCED_ITEM &&warp_lanes *(sizeof(T) + 16) <= Scratch::bytes;

template <class T, int policy, int width, class Scratch>
GP_INLINE void store_vector(const Buffer<T, policy> &buffer, i64 i, const T (&items)[width],
                            Coalesced<Scratch> layout) {
  if constexpr (is_stored_together<T, Scratch>) {
    if (holds_packets(buffer.data)) {
#pragma unroll
      for (int k = 0; k < width; k++) {
        const int first = k * warp_lanes - lane_index();
        store_together<policy>(buffer.data + i + first, items[k],
                               lesser(layout.reach - first + 1, warp_lanes), Scratch::of_warp());
      }
      return;
    }
  }
  store_singly(buffer, i, items, layout);
}

} // namespace gpuprim
