// Flat buffers as grids, whose x runs fastest.
#pragma once

#include <gpuprim/common/vectors.hpp>
#include <gpuprim/common/views.hpp>

namespace gpuprim {

// Division by multiplying, as a GPU takes long over the real thing.
struct Divisor {
  u64 value, reciprocal; // 2^64 - 1 over the value

  // The quotient and the remainder. The estimate is at most one short.
  template <class Index> GP_INLINE Pair<Index, Index> divide(Index dividend) const {
    using Word = Bits<sizeof(Index)>;
    const Word estimate = sizeof(Index) == 4
                              ? Word(u64(Word(dividend)) * u32(reciprocal >> 32) >> 32)
                              : Word((unsigned __int128)Word(dividend) * reciprocal >> 64);
    const Word rest = Word(dividend) - estimate * Word(value);
    const bool is_short = rest >= Word(value);
    return {Index(estimate + is_short), Index(is_short ? rest - Word(value) : rest)};
  }
};

// An item's index in a grid. A kernel that walks along rows knows more of those that are `inner`:
// at least `margin` from both ends of their row.
struct Cell {
  static constexpr int margin = 2;
  i64 i;
  bool is_inner = false;
  i64 x = 0, y = 0, z = 0; // only of an inner cell

  GP_INLINE Cell(i64 i) : i(i) {}
  GP_INLINE Cell(i64 i, i64 x, i64 y, i64 z) : i(i), is_inner(true), x(x), y(y), z(z) {}
  GP_INLINE operator i64() const { return i; }
};

// An `Index` holds the number of cells. With an i32, a GPU needs half the instructions.
template <class Index> struct Grid {
  Divisor width, height;
  i64 depth;

  GP_ALWAYS_INLINE Vector<Index, 3> cell_of(Cell at) const {
    if (at.is_inner) return {Index(at.x), Index(at.y), Index(at.z)};
    const Pair<Index, Index> row = width.divide(Index(at.i)), layer = height.divide(row.first);
    return {row.second, layer.second, layer.first};
  }
};

// The parameters ix, iy and iz.
template <class, class Sizes, int axis> struct Coordinate {
  Sizes grid;

  GP_INLINE i64 get(Cell at = 0) const { return component(grid.cell_of(at), axis); }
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

  using Index = decltype(grid.cell_of(0).x);

  struct Around {
    const Neighbours &all;
    Cell at;

    template <class X = int, class Y = int, class Z = int>
    GP_ALWAYS_INLINE Arithmetic<T> operator()(X dx = 0, Y dy = 0, Z dz = 0) const {
      static_assert(is_integer<X> && is_integer<Y> && is_integer<Z>, "at takes integers");
      const Vector<Index, 3> cell = all.grid.cell_of(at);
      const Index width = Index(all.grid.width.value), height = Index(all.grid.height.value);
      const bool stays_in_row = at.is_inner && -Cell::margin <= i64(dx) && i64(dx) <= Cell::margin;
      const Index x = stays_in_row ? Index(dx) : step(cell.x, dx, width),
                  y = step(cell.y, dy, height), z = step(cell.z, dz, Index(all.grid.depth));
      const Index to_row = (y + z * height) * width;
      // An inner cell adds in 64 bits, as a sum that may wrap would not be vectorised.
      const T item =
          all.base.get(at.is_inner ? at.i + x + to_row : Index(Index(at.i) + x + to_row));
      const bool has_left = x != i64(dx) || y != i64(dy) || z != i64(dz);
      return edge == GP_EDGE_VALUE && has_left ? all.outside.get() : item;
    }
  };

  GP_INLINE Around get(Cell at = 0) const { return {*this, at}; }

  // How far a move by `wanted` really goes. That is usually a constant, so few of the tests remain.
  static GP_ALWAYS_INLINE Index step(Index from, i64 wanted, Index size) {
    if (wanted == 0) return 0;
    if constexpr (edge == GP_EDGE_WRAP) {
      const bool is_far = (wanted < -1 && wanted < -size) || (wanted > 1 && wanted > size);
      const Index near = Index(is_far ? far_remainder(wanted, size) : wanted);
      return near > 0 ? near - (near >= size - from ? size : 0) : near + (near < -from ? size : 0);
    } else {
      return wanted > 0 ? lesser(Index(lesser<i64>(wanted, highest<Index>)), size - 1 - from)
                        : greater(Index(greater<i64>(wanted, lowest<Index>)), -from);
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
