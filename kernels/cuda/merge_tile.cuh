// A block's tile in shared memory, merged and sorted by comparison.
//
// An operator that is no strict weak order can make neighbouring threads claim the same items.
// That is noticed before anything is overwritten, so the tile always remains a permutation.
#pragma once

#include <gpuprim/common/search.hpp>
#include <gpuprim/ptx.cuh>
#include <gpuprim/tile.cuh>

namespace gpuprim {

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

  // Merges the sorted items from `begin` to `middle` with those from there to `end`, where this
  // thread's own places lie. Gives whether the order held in the whole team. A barrier.
  template <class Less> GP_INLINE bool merge(int begin, int middle, int end, const Less &less) {
    const T *a = shared.items + begin, *b = shared.items + middle;
    const int taken = lesser(blocked(), end) - begin, making = lesser(end - begin - taken, +rows);
    const int from_a = merge_split([&](int k) { return a[k]; }, middle - begin,
                                   [&](int k) { return b[k]; }, end - middle, taken, less);
    shared.splits[Team::rank()] = from_a;
    Team::sync();

    const bool is_final = blocked() + rows >= end;
    int a_next = begin + from_a, b_next = middle + taken - from_a;
    const int a_end = is_final ? middle : begin + shared.splits[Team::rank() + 1];
    const int b_end = b_next + making - (a_end - a_next);
    const bool held = a_next <= a_end && b_next <= b_end;

    T merged[rows], a_item = shared.items[a_next], b_item = shared.items[b_next];
    if (held) {
      GP_FOR_ROWS(row) {
        const bool take_b = b_next < b_end && (a_next >= a_end || less(b_item, a_item));
        merged[row] = take_b ? b_item : a_item;
        if (take_b)
          b_item = shared.items[++b_next];
        else
          a_item = shared.items[++a_next];
      }
    }
    if (Team::any(!held)) return false;
    GP_FOR_ROWS(row) shared.items[blocked() + row] = merged[row];
    Team::sync();
    return true;
  }

  // Gives whether the order held. A barrier.
  template <class Less> GP_INLINE bool sort(const Less &less) {
    sort_own_items(less);
    Team::sync();
    bool held = true;
#pragma unroll 1
    for (int threads = 1; threads * rows < count; threads *= 2) {
      const int begin = (Team::rank() & -(2 * threads)) * rows;
      held &= merge(lesser(begin, count), lesser(begin + threads * rows, count),
                    lesser(begin + 2 * threads * rows, count), less);
    }
    return held;
  }

private:
  Shared &shared;
  int count;

  static GP_INLINE int striped(int row) { return row * Tuning::threads + Team::rank(); }
  static GP_INLINE int blocked() { return Team::rank() * rows; }

  // Swaps neighbours only, which is stable.
  template <class Less> GP_INLINE void sort_own_items(const Less &less) {
    T items[rows];
    GP_FOR_ROWS(row) items[row] = shared.items[blocked() + row];
#pragma unroll 1
    for (int round = 0; round < rows; round += 2) {
#pragma unroll
      for (int step = 0; step < rows - 1; step++) {
        const int k = step < rows / 2 ? 2 * step : 2 * (step - rows / 2) + 1; // even, then odd
        if (k + 1 < count - blocked() && less(items[k + 1], items[k])) {
          const T later = items[k];
          items[k] = items[k + 1];
          items[k + 1] = later;
        }
      }
    }
    GP_FOR_ROWS(row) shared.items[blocked() + row] = items[row];
  }
};

} // namespace gpuprim
