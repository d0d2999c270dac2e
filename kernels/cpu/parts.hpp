// Cutting a view into parts whose items are read with no branch, so that a loop over one can be
// vectorised.
#pragma once

#include <gpuprim/common/concat.hpp>
#include <gpuprim/common/views.hpp>

namespace gpuprim {

// Each part takes a loop of its own, so a large view is not worth the compiler's time.
template <class View> using IfSmall = typename Only<sizeof(View) <= 256>::Type;

// Calls `visit(item_at, from, to)` for each part of the items from `begin` up to `end`, in order.
// Some may be empty.
template <class View, class Visit>
GP_INLINE void for_parts_of(const View &view, i64 begin, i64 end, Visit visit) {
  visit([&](i64 i) { return view.get(i); }, begin, end);
}

template <class T, class Base, class Op, class Visit>
GP_INLINE IfSmall<Map<T, Base, Op>> for_parts_of(const Map<T, Base, Op> &view, i64 begin, i64 end,
                                                 Visit visit) {
  for_parts_of(view.base, begin, end, [&](auto base_at, i64 from, i64 to) {
    visit([&](i64 i) -> T { return view.op(base_at(i), i); }, from, to);
  });
}

template <class T, class Base, class Op, class Visit>
GP_INLINE IfSmall<Adjacent<T, Base, Op>> for_parts_of(const Adjacent<T, Base, Op> &view, i64 begin,
                                                      i64 end, Visit visit) {
  visit([&](i64) { return view.base.get(0); }, begin, lesser<i64>(end, 1));
  visit([&](i64 i) -> T { return view.op(view.base.get(i - 1), view.base.get(i)); },
        greater<i64>(begin, 1), end);
}

template <class T, class First, class Second, class FirstLength, class Visit>
GP_INLINE IfSmall<Concat<T, First, Second, FirstLength>>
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
