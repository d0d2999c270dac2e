// Flat buffers as grids, whose x runs fastest.
#pragma once

#include <gpuprim/common/views.hpp>

namespace gpuprim {

// Division by multiplying, as a GPU takes long over the real thing.
struct Divisor {
  u64 value, reciprocal; // 2^64 - 1 over the value

  // The quotient and the remainder. The estimate is at most one short.
  GP_INLINE Pair<i64, i64> divide(u64 dividend) const {
    const u64 estimate = u64((unsigned __int128)dividend * reciprocal >> 64);
    const u64 rest = dividend - estimate * value;
    return {i64(estimate + (rest >= value)), i64(rest >= value ? rest - value : rest)};
  }
};

struct Grid {
  Divisor width, height;
  i64 depth;

  GP_INLINE Vector<i64, 3> cell_of(i64 i) const {
    const Pair<i64, i64> row = width.divide(i), layer = height.divide(row.first);
    return {row.second, layer.second, layer.first};
  }
};

// The parameters ix, iy and iz.
template <class, class Sizes, int axis> struct Coordinate {
  Sizes grid;

  GP_INLINE i64 get(i64 i = 0) const { return component(grid.cell_of(i), axis); }
};

template <class T, class Sizes, int axis>
GP_INLINE i64 parameter_at(const Coordinate<T, Sizes, axis> &coordinate, i64, i64 i) {
  return coordinate.get(i);
}

// The parameter `at` of a stencil.
template <class T, class Base, class Sizes, class Outside, int edge> struct Neighbours {
  Base base;
  Sizes grid;
  Outside outside;

  struct Around {
    const Neighbours &all;
    i64 i;

    template <class X = int, class Y = int, class Z = int>
    GP_INLINE Arithmetic<T> operator()(X dx = 0, Y dy = 0, Z dz = 0) const {
      static_assert(is_integer<X> && is_integer<Y> && is_integer<Z>, "at takes integers");
      const Vector<i64, 3> cell = all.grid.cell_of(i);
      const i64 width = all.grid.width.value, height = all.grid.height.value;
      const i64 x = step(cell.x, dx, width), y = step(cell.y, dy, height),
                z = step(cell.z, dz, all.grid.depth);
      const T item = all.base.get(i + x + (y + z * height) * width);
      const bool has_left = x != i64(dx) || y != i64(dy) || z != i64(dz);
      return edge == GP_EDGE_VALUE && has_left ? all.outside.get() : item;
    }
  };

  GP_INLINE Around get(i64 i = 0) const { return {*this, i}; }

  // How far a move by `wanted` really goes. That is usually a constant, so few of the tests remain.
  static GP_INLINE i64 step(i64 from, i64 wanted, i64 size) {
    if (wanted == 0) return 0;
    if constexpr (edge == GP_EDGE_WRAP) {
      if (wanted < -size || wanted > size) wanted = far_remainder(wanted, size);
      return wanted > 0 ? wanted - (wanted >= size - from ? size : 0)
                        : wanted + (wanted < -from ? size : 0);
    } else {
      return wanted > 0 ? lesser(wanted, size - 1 - from) : greater(wanted, -from);
    }
  }

  static GP_OUTLINE i64 far_remainder(i64 wanted, i64 size) { return wanted % size; }
};

// The base has rows of `grid.height` items, and this view rows of `grid.width`.
template <class T, class Base, class Sizes> struct Transpose {
  using Item = T;
  Base base;
  Sizes grid;

  GP_INLINE T get(i64 i) const { return base.get(source_of(i)); }
  GP_INLINE void set(i64 i, const T &item) const { base.set(source_of(i), item); }
  GP_INLINE i64 source_of(i64 i) const {
    const Pair<i64, i64> row = grid.width.divide(i);
    return row.second * i64(grid.height.value) + row.first;
  }
};

} // namespace gpuprim
