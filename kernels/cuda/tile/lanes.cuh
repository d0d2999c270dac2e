// Collectives of one warp, for any type and operator. All 32 lanes must make each call.
#pragma once

#include <gpuprim/common/types.hpp>

namespace gpuprim {

constexpr int warp_lanes = 32;
constexpr u32 all_lanes = ~0U;

#ifdef GP_MODULE // only users launch blocks of several dimensions
GP_INLINE u32 thread_index() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
#else
GP_INLINE u32 thread_index() { return threadIdx.x; }
#endif
GP_INLINE int lane_index() { return thread_index() % warp_lanes; }
GP_INLINE int warp_index() { return thread_index() / warp_lanes; }
GP_INLINE bool is_first_thread() { return blockIdx.x == 0 && threadIdx.x == 0; }
GP_INLINE u32 lanes_before() { return (1U << lane_index()) - 1; }
GP_INLINE int count_lanes(bool vote) { return count_ones(__ballot_sync(all_lanes, vote)); }

// The threads that work on one tile. `any` is a barrier too.
struct WholeBlock {
  static GP_INLINE u32 rank() { return thread_index(); }
  static GP_INLINE int warp() { return warp_index(); }
  static GP_INLINE void sync() { __syncthreads(); }
  static GP_INLINE bool any(bool vote) { return __syncthreads_or(vote); }
};

struct OneWarp {
  static GP_INLINE u32 rank() { return lane_index(); }
  static GP_INLINE int warp() { return 0; }
  static GP_INLINE void sync() { __syncwarp(); }
  static GP_INLINE bool any(bool vote) {
    __syncwarp();
    return __any_sync(all_lanes, vote);
  }
};

template <class T, class Move> GP_INLINE T move_words(const T &value, Move move) {
  if constexpr (is_same<T, u32> || is_same<T, i32> || is_same<T, f32>) {
    return move(value); // which compiles sooner
  } else {
    constexpr int count = divide_up<int>(sizeof(T), 4);
    u32 words[count] = {};
    copy_bytes(words, &value, sizeof(T));
#pragma unroll(count <= 36 ? count : 1)
    for (int k = 0; k < count; k++) words[k] = move(words[k]);
    return from_bytes<T>(words);
  }
}

// `first ? a : b`, a word at a time. Of two structs the compiler would choose an address, and so
// keep both in memory.
template <class T> GP_INLINE T choose(bool first, const T &a, const T &b) {
  if constexpr (!is_struct<T> || is_opaque<T>) {
    return first ? a : b;
  } else {
    constexpr int count = divide_up<int>(sizeof(T), 4);
    u32 words[count] = {}, others[count] = {};
    copy_bytes(words, &a, sizeof(T));
    copy_bytes(others, &b, sizeof(T));
#pragma unroll
    for (int k = 0; k < count; k++) words[k] = first ? words[k] : others[k];
    return from_bytes<T>(words);
  }
}

template <class T> GP_INLINE T shuffle(const T &value, int lane) {
  return move_words(value, [=](auto word) { return __shfl_sync(all_lanes, word, lane); });
}

template <class T> GP_INLINE T shuffle_up(const T &value, int distance) {
  return move_words(value, [=](auto word) { return __shfl_up_sync(all_lanes, word, distance); });
}

template <class T> GP_INLINE T shuffle_down(const T &value, int distance) {
  return move_words(value, [=](auto word) { return __shfl_down_sync(all_lanes, word, distance); });
}

template <class T> GP_INLINE T shuffle_xor(const T &value, int mask) {
  return move_words(value, [=](auto word) { return __shfl_xor_sync(all_lanes, word, mask); });
}

struct Plus {
  template <class T> GP_INLINE T operator()(T a, T b) const { return a + b; }
};

// Lane 0 gets the total, in lane order, of the first `count` lanes; `count` is at most `lanes`.
// With a `stride`, each of the first so many lanes gets the total of the lanes that far apart.
template <int lanes = warp_lanes, int stride = 1, class T, class Op>
GP_INLINE T warp_reduce(T value, const Op &op, int count = lanes) {
#pragma unroll(is_opaque <T> ? 1 : 5)
  for (int distance = stride; distance < lanes; distance *= 2) {
    const T later = shuffle_down(value, distance);
    if (lane_index() < count - distance) value = op(value, later);
  }
  return value;
}

// Each lane gets the total of the `reach` lanes before it and itself. A lane that has no item
// passes a reach of 0.
template <int lanes = warp_lanes, class T, class Op>
GP_INLINE T warp_scan(T value, const Op &op, int reach = lane_index()) {
#pragma unroll(is_opaque <T> ? 1 : 5)
  for (int distance = 1; distance < lanes; distance *= 2) {
    const T earlier = shuffle_up(value, distance);
    if (distance <= reach) value = op(earlier, value);
  }
  return value;
}

// The first index from `low` to `high` for which `is_before` fails, tried 32 at a time.
template <class Test> GP_INLINE i64 warp_partition_point(i64 low, i64 high, Test is_before) {
  while (low < high) {
    const i64 step = divide_up<i64>(high - low, warp_lanes),
              probe = low + (lane_index() + 1) * step - 1;
    low += count_lanes(probe < high && is_before(probe)) * step;
    high = lesser(high, low + step - 1);
  }
  return low;
}

struct WarpSearch {
  template <class Test> GP_INLINE i64 operator()(i64 low, i64 high, Test is_before) const {
    return warp_partition_point(low, high, is_before);
  }
};

// Takes one step if the guess is right, and a few if it is near.
template <class Test>
GP_INLINE i64 partition_point_near(i64 guess, i64 low, i64 high, Test is_before) {
  constexpr int half = warp_lanes / 2;
  const auto probe = [&](int lane) {
    return guess + (lane < half ? -(1 << (half - 1 - lane)) : (1 << (lane - half)) - 1);
  };
  const i64 mine = probe(lane_index());
  const int before = count_lanes(mine < low || (mine < high && is_before(mine)));
  if (before > 0) low = greater(low, probe(before - 1) + 1);
  if (before < warp_lanes) high = lesser(high, probe(before));
  return warp_partition_point(low, high, is_before);
}

} // namespace gpuprim
