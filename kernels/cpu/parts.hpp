// Cutting a view into parts whose items are read with no branch, so that a loop over one can be
// vectorised.
#pragma once

#include <gpuprim/common/concat.hpp>
#include <gpuprim/common/grids.hpp>
#include <gpuprim/common/views.hpp>

namespace gpuprim {

// Each part takes a loop of its own, so a large view is not worth the compiler's time.
template <class View> using IfSmall = typename Only<sizeof(View) <= 256>::Type;

// Calls `visit(item_at, from, to)` for each part of the items from `begin` up to `end`, in order.
// Some may be empty.
template <class View, class Visit>
GP_ALWAYS_INLINE void for_parts_of(const View &view, i64 begin, i64 end, Visit visit) {
  visit([&](i64 i) { return view.get(i); }, begin, end);
}

template <class Op, class = void> constexpr bool has_grid = false;
template <class Op> constexpr bool has_grid<Op, decltype(void(&Op::gp_grid))> = true;

// Parts take turns: the cells around the start of a row, and then that row's inner cells.
template <class View, class Visit>
GP_ALWAYS_INLINE void for_parts_of_stencil(const View &view, i64 begin, i64 end, Visit visit) {
  const auto &grid = view.op.gp_grid();
  const i64 width = i64(grid.width.value);
  const bool is_narrow = width < 3 * Cell::margin; // too few inner cells to repay their loop
  for (i64 row = begin - grid.cell_of(begin).x; begin < end; row += width) {
    const i64 first = is_narrow ? end : lesser(greater(begin, row + Cell::margin), end);
    const i64 last = greater(first, lesser(row + width - Cell::margin, end));
    const auto cell = grid.cell_of(row);
    visit([&](i64 i) { return view.get(i); }, begin, first);
    visit(
        [&](i64 i) -> ItemOf<View> {
          return view.op(view.base.get(i), {i, i - row, cell.y, cell.z});
        },
        first, last);
    begin = last;
  }
}

template <class T, class Base, class Op, class Visit>
GP_ALWAYS_INLINE IfSmall<Map<T, Base, Op>> for_parts_of(const Map<T, Base, Op> &view, i64 begin,
                                                        i64 end, Visit visit) {
  if constexpr (has_grid<Op>)
    for_parts_of_stencil(view, begin, end, visit);
  else
    for_parts_of(view.base, begin, end, [&](auto base_at, i64 from, i64 to) {
      visit([&](i64 i) -> T { return view.op(base_at(i), i); }, from, to);
    });
}

template <class T, class Base, class Op, class Visit>
GP_ALWAYS_INLINE IfSmall<Adjacent<T, Base, Op>> for_parts_of(const Adjacent<T, Base, Op> &view,
                                                             i64 begin, i64 end, Visit visit) {
  visit([&](i64) { return view.base.get(0); }, begin, lesser<i64>(end, 1));
  visit([&](i64 i) -> T { return view.op(view.base.get(i - 1), view.base.get(i)); },
        greater<i64>(begin, 1), end);
}

template <class T, class First, class Second, class FirstLength, class Visit>
GP_ALWAYS_INLINE IfSmall<Concat<T, First, Second, FirstLength>>
for_parts_of(const Concat<T, First, Second, FirstLength> &view, i64 begin, i64 end, Visit visit) {
  const i64 split = view.first_length.get(), last = split + view.second_bound;
  for_parts_of(view.first, begin, lesser(end, split), visit);
  for_parts_of(view.second, greater(begin, split) - split, lesser(end, last) - split,
               [&](auto second_at, i64 from, i64 to) {
                 visit([&](i64 i) { return second_at(i - split); }, from + split, to + split);
               });
  visit([](i64) { return T{}; }, greater(begin, last), end);
}

} // namespace gpuprim
