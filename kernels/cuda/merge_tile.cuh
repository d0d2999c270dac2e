// A block's tile in shared memory, merged and sorted by comparison.
//
// An operator that is no strict weak order can make neighbouring threads claim the same items.
// That is noticed before anything is overwritten, so the tile always remains a permutation.
#pragma once

#include <gpuprim/common/search.hpp>
#include <gpuprim/ptx.cuh>
#include <gpuprim/tile.cuh>

namespace gpuprim {

// How a tile is cut into segments, if it is not.
struct OneSegment {
  // Whether this thread's item `k` and its next are in one segment.
  GP_INLINE bool joins(int) const { return true; }
  // Keeps a stretch to the segment that has items on both sides of where a thread's begin.
  GP_INLINE void narrow(int, int &, int &) const {}
};

// Each thread makes `rows` neighbouring items; an odd number keeps threads on different banks.
template <class Tuning, class T, class Team = WholeBlock> class MergeTile {
public:
  static constexpr int rows = Tuning::rows, capacity = Tuning::threads * rows;

  struct Shared {
    T items[capacity + rows + 1]; // a merge reads ahead
    int splits[Tuning::threads];
  };

  GP_INLINE MergeTile(int count, Shared &shared) : shared(shared), count(count) {}
  GP_INLINE explicit MergeTile(int count) : MergeTile(count, ptx::dynamic_shared<Shared>()) {
    static_assert(sizeof(Shared) <= Tuning::shared_bytes);
  }

  GP_INLINE T *items() const { return shared.items; }
  GP_INLINE int size() const { return count; }
  static GP_INLINE int blocked() { return Team::rank() * rows; }

  // Fills the tile with `get(k)`. A barrier.
  template <class Get> GP_INLINE void load(Get get) {
    T items[rows];
    GP_FOR_ROWS(row) items[row] = striped(row) < count ? get(striped(row)) : T{};
    GP_FOR_ROWS(row) shared.items[striped(row)] = items[row];
    Team::sync();
  }

  template <class View> GP_INLINE void store(const View &out, i64 first) const {
    GP_FOR_ROWS(row) {
      if (striped(row) < count) out.set(first + striped(row), shared.items[striped(row)]);
    }
  }

  // Merges the sorted items from `begin` to `middle` with those from there to `end`. This thread
  // makes those that go to the `rows` places from `place` on, and the next thread the next. Gives
  // whether the order held in the whole team. A barrier.
  template <class Less>
  GP_INLINE bool merge(int begin, int middle, int end, int place, const Less &less) {
    const int first = greater(place, begin), making = lesser(place + rows, end) - first;
    const int sum = middle + first; // of where this thread starts in the two
    int a = 0;
    if (making > 0)
      a = partition_point(greater(begin, sum - end), lesser(first, middle),
                          [&](int k) { return !less(shared.items[sum - 1 - k], shared.items[k]); });
    shared.splits[Team::rank()] = a;
    Team::sync();

    T merged[rows];
    bool held = true;
    if (making > 0) {
      const int a_end = place + rows >= end ? middle : shared.splits[Team::rank() + 1];
      held = u32(a_end - a) <= u32(making);
      const int b = sum - a;
      if (held) merge_serially(a, a_end, b, b + making - (a_end - a), merged, less);
    }
    if (Team::any(!held)) return false;
    if (making == rows) {
      GP_FOR_ROWS(row) shared.items[first + row] = merged[row];
    } else if (making > 0) {
      GP_FOR_ROWS(row) {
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
    for (int threads = 1; threads * rows < count; threads *= 2) {
      const int first = Team::rank() & -(2 * threads);
      const int middle = lesser((first + threads) * rows, count);
      int begin = lesser(first * rows, count), end = lesser(middle + threads * rows, count);
      if (middle < count) segments.narrow(first + threads, begin, end);
      held &= merge(middle < count ? begin : end, middle, end, blocked(), less);
    }
    return held;
  }

private:
  Shared &shared;
  int count;

  static GP_INLINE int striped(int row) { return row * Tuning::threads + Team::rank(); }

  template <class Less>
  GP_INLINE void merge_serially(u32 a, u32 a_end, u32 b, u32 b_end, T (&merged)[rows],
                                const Less &less) const {
    // In bytes, which spares a multiplication for each load.
    constexpr u32 size = sizeof(T);
    a *= size, a_end *= size, b *= size, b_end *= size;
    const auto at = [&](u32 offset) {
      return *reinterpret_cast<const T *>(reinterpret_cast<const u8 *>(shared.items) + offset);
    };
    T a_item = at(a), b_item = at(b);
    GP_FOR_ROWS(row) {
      const bool take_b = is_harmless<Less> ? (b < b_end) & ((a >= a_end) | less(b_item, a_item))
                                            : b < b_end && (a >= a_end || less(b_item, a_item));
      merged[row] = take_b ? b_item : a_item;
      if (take_b)
        b_item = at(b += size);
      else
        a_item = at(a += size);
    }
  }

  // Swaps neighbours only, which is stable.
  template <class Less, class Segments>
  GP_INLINE void sort_own_items(const Less &less, Segments segments) {
    T items[rows];
    GP_FOR_ROWS(row) items[row] = shared.items[blocked() + row];
#pragma unroll 1
    for (int round = 0; round < rows; round += 2) {
#pragma unroll
      for (int step = 0; step < rows - 1; step++) {
        const int k = step < rows / 2 ? 2 * step : 2 * (step - rows / 2) + 1; // even, then odd
        const T a = items[k], b = items[k + 1];
        const bool are_joined = (k + 1 < count - blocked()) & segments.joins(k);
        const bool swaps = is_harmless<Less> ? are_joined & less(b, a) : are_joined && less(b, a);
        items[k] = swaps ? b : a;
        items[k + 1] = swaps ? a : b;
      }
    }
    GP_FOR_ROWS(row) shared.items[blocked() + row] = items[row];
  }
};

} // namespace gpuprim
