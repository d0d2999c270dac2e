// A block's tile in shared memory, merged and sorted by comparison.
//
// An operator that is no strict weak order can make neighbouring threads claim the same items.
// That is noticed before anything is overwritten, so the tile always remains a permutation.
#pragma once

#include <gpuprim/common/search.hpp>
#include <gpuprim/tile/async_load.cuh>
#include <gpuprim/tile/span.cuh>

namespace gpuprim {

// For a tile that is all one segment. TileSegments serves the others.
struct OneSegment {
  // Whether this thread's item `k` and its next are in one segment.
  GP_INLINE bool joins(int) const { return true; }
  // Narrows a merge to the segment that runs across the start of a thread's items.
  GP_INLINE void narrow(int, int &, int &) const {}
};

// Each thread makes `items_per_thread` neighbouring items; an odd number keeps threads on different
// banks.
template <class Tuning, class T, class Team = WholeBlock> class MergeTile {
public:
  static constexpr int items_per_thread = Tuning::items_per_thread,
                       capacity = Tuning::threads * items_per_thread;

  struct Shared {
    T items[capacity + items_per_thread + 1]; // a merge reads ahead
    int splits[Tuning::threads];

    GP_INLINE T at_byte(u32 offset) const {
      return *reinterpret_cast<const T *>(reinterpret_cast<const u8 *>(items) + offset);
    }
  };

  GP_INLINE MergeTile(int count, Shared &shared) : shared(shared), count(count) {}
  GP_INLINE explicit MergeTile(int count) : MergeTile(count, ptx::dynamic_shared<Shared>()) {
    static_assert(sizeof(Shared) <= Tuning::shared_bytes);
  }

  GP_INLINE T *items() const { return shared.items; }
  GP_INLINE int size() const { return count; }
  static GP_INLINE int blocked() { return Team::rank() * items_per_thread; }

  GP_INLINE void set(int k, const T &item) const { shared.items[k] = item; }

  // Fills the tile with `get(k)`. A barrier.
  template <class Get> GP_INLINE void load(Get get) {
    T items[items_per_thread];
    GP_FOR_ITEMS(row) items[row] = striped(row) < count ? get(striped(row)) : T{};
    GP_FOR_ITEMS(row) shared.items[striped(row)] = items[row];
    Team::sync();
  }

  // The same with `from_a` items of one view, and then those of another.
  template <class A, class B>
  GP_INLINE void load(const A &a, i64 a_first, int from_a, const B &b, i64 b_first) {
    if constexpr (loads_async<A> && loads_async<B>) {
      const auto start = [](const auto &view, i64 first, int count, T *to) {
        i64 i = first + Team::rank();
#pragma unroll 4
        for (int k = Team::rank(); k < count; k += Tuning::threads, i += Tuning::threads)
          load_async(view, i, to + k);
      };
      start(a, a_first, from_a, shared.items);
      start(b, b_first, count - from_a, shared.items + from_a);
      await_copies();
      Team::sync();
    } else if constexpr (is_plain_buffer<A> && is_plain_buffer<B>) {
      T *const in_a = a.data + a_first, *const in_b = b.data + b_first - from_a;
      if constexpr (sizeof(T) == 1)
        load_bytes(in_a, from_a, in_b);
      else
        load([&](int k) { return Buffer<T>{k < from_a ? in_a : in_b}.get(k); });
    } else {
      load([&](int k) { return k < from_a ? a.get(a_first + k) : b.get(b_first - from_a + k); });
    }
  }

  template <class View> GP_INLINE void store(const View &out, i64 first) const {
    GP_FOR_ITEMS(row) {
      if (striped(row) < count) out.set(first + striped(row), shared.items[striped(row)]);
    }
  }

  // Merges the sorted items from `begin` to `middle` with those from there to `end`. This thread
  // makes those that go to the `items_per_thread` places from `place` on, and the next thread the
  // next. Gives whether the order held in the whole team. A barrier.
  template <class Less>
  GP_INLINE bool merge(int begin, int middle, int end, int place, const Less &less) {
    const int first = greater(place, begin), making = lesser(place + items_per_thread, end) - first;
    const int sum = middle + first; // this thread's diagonal: its `a` and `b` start with this sum
    int a = 0;
    if (making > 0)
      a = partition_point(greater(begin, sum - end), lesser(first, middle),
                          [&](int k) { return !less(shared.items[sum - 1 - k], shared.items[k]); });
    shared.splits[Team::rank()] = a;
    Team::sync();

    T merged[items_per_thread];
    bool held = true;
    if (making > 0) {
      const int a_end = place + items_per_thread >= end ? middle : shared.splits[Team::rank() + 1];
      held = u32(a_end - a) <= u32(making);
      const int b = sum - a;
      if (held) merge_serially(a, a_end, b, b + making - (a_end - a), merged, less);
    }
    if (Team::any(!held)) return false;
    if (making == items_per_thread) {
      GP_FOR_ITEMS(row) shared.items[first + row] = merged[row];
    } else if (making > 0) {
      GP_FOR_ITEMS(row) {
        if (row < making) shared.items[first + row] = merged[row];
      }
    }
    Team::sync();
    return true;
  }

  // Sorts each segment. Gives whether the order held. A barrier.
  template <class Less, class Segments = OneSegment>
  GP_INLINE bool sort(const Less &less, Segments segments = {}) {
    sort_own_items(less, segments);
    Team::sync();
    bool held = true;
#pragma unroll 1
    for (int threads = 1; threads * items_per_thread < count; threads *= 2) {
      const int first = Team::rank() & -(2 * threads);
      const int middle = lesser((first + threads) * items_per_thread, count);
      int begin = lesser(first * items_per_thread, count),
          end = lesser(middle + threads * items_per_thread, count);
      if (middle < count) segments.narrow(first + threads, begin, end);
      held &= merge(middle < count ? begin : end, middle, end, blocked(), less);
    }
    return held;
  }

private:
  Shared &shared;
  int count;

  static GP_INLINE int striped(int row) { return row * Tuning::threads + Team::rank(); }

  // Place k gets `a[k]` before `from_a`, and `b[k]` from there on. A vector's load reads past it,
  // so the first two warps load the items around the seam singly, and the third those at the end.
  GP_INLINE void load_bytes(T *a, int from_a, T *b) {
    constexpr int width = 16, rows = divide_up(items_per_thread, width);
    static_assert(Tuning::threads >= 3 * warp_lanes);
    const auto source = [&](int k) { return Buffer<T>{k < from_a ? a : b}; };
    const auto is_vector = [&](int k) { return k + 2 * width <= (k < from_a ? from_a : count); };
    T vectors[rows][width];
#pragma unroll
    for (int row = 0; row < rows; row++)
      if (const int k = striped(row) * width; is_vector(k))
        load_vector(source(k), k, vectors[row], Unaligned{});

    const int seam_end = from_a + width, rank = Team::rank();
    const int single = Team::warp() < 2 ? seam_end - 1 - rank : count - 1 - lane_index();
    const bool has_single = Team::warp() < 2 || (Team::warp() == 2 && single >= seam_end);
    if (has_single && u32(single) < u32(count) && !is_vector(single & -width))
      shared.items[single] = source(single).get(single);
#pragma unroll
    for (int row = 0; row < rows; row++)
      if (const int k = striped(row) * width; is_vector(k))
        store_vector(Buffer<T>{shared.items}, k, vectors[row], Aligned{});
    Team::sync();
  }

  template <class Less>
  GP_INLINE void merge_serially(u32 a, u32 a_end, u32 b, u32 b_end, T (&merged)[items_per_thread],
                                const Less &less) const {
    // In bytes, which spares a multiplication for each load.
    constexpr u32 size = sizeof(T);
    a *= size, a_end *= size, b *= size, b_end *= size;
    T a_item = shared.at_byte(a), b_item = shared.at_byte(b);
    GP_FOR_ITEMS(row) {
      const bool take_b = is_harmless<Less> ? (b < b_end) & ((a >= a_end) | less(b_item, a_item))
                                            : b < b_end && (a >= a_end || less(b_item, a_item));
      merged[row] = take_b ? b_item : a_item;
      if (take_b)
        b_item = shared.at_byte(b += size);
      else
        a_item = shared.at_byte(a += size);
    }
  }

  // Odd-even transposition sort. It swaps neighbours only, and so is stable.
  template <class Less, class Segments>
  GP_INLINE void sort_own_items(const Less &less, Segments segments) {
    T items[items_per_thread];
    GP_FOR_ITEMS(row) items[row] = shared.items[blocked() + row];
#pragma unroll 1
    for (int round = 0; round < items_per_thread; round += 2) {
#pragma unroll
      for (int step = 0; step < items_per_thread - 1; step++) {
        const int k = step < items_per_thread / 2
                          ? 2 * step
                          : 2 * (step - items_per_thread / 2) + 1; // even, then odd
        const T a = items[k], b = items[k + 1];
        const bool are_joined = (k + 1 < count - blocked()) & segments.joins(k);
        const bool swaps = is_harmless<Less> ? are_joined & less(b, a) : are_joined && less(b, a);
        items[k] = swaps ? b : a;
        items[k + 1] = swaps ? a : b;
      }
    }
    GP_FOR_ITEMS(row) shared.items[blocked() + row] = items[row];
  }
};

} // namespace gpuprim
