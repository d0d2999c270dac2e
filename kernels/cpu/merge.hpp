// Merging two sorted stretches.
#pragma once

#include <gpuprim/common/search.hpp>
#include <gpuprim/cpu/tasks.hpp>

namespace gpuprim {

// Items `begin` up to `end` of a view.
template <class View> struct Stretch {
  Local<View> view;
  i64 begin, end;

  i64 count() const { return end - begin; }
  auto operator()(i64 k) const { return view.get(begin + k); }
  Stretch part(i64 from, i64 to) const { return {view, begin + from, begin + to}; }
  Stretch last() const { return {view, end - 1, end}; }
};

// Of the first items of `a` and `b`, writes the one that goes first, or with `takes_last` the
// other. Gives 1 if that is from `b`, and else 0. It has no branch.
template <bool takes_last, class A, class B, class Out, class Less>
GP_ALWAYS_INLINE i64 take_one(Stretch<A> a, Stretch<B> b, const Out &out, i64 at,
                              const Less &less) {
  const ItemOf<A> items[2] = {a(0), b(0)};
  const i64 from_b = unpredictable(less(items[1], items[0])) ^ takes_last;
  if constexpr (is_same<A, Buffer<ItemOf<A>>> && is_same<A, B>) {
    // This chooses an address: a copy of a struct would be stored in parts, and slow to load whole.
    const A places[2] = {{a.view.data + a.begin}, {b.view.data + b.begin}};
    out.set(at, places[from_b].get(0));
  } else {
    out.set(at, items[from_b]);
  }
  return from_b;
}

// Merges until one stretch is empty; `at` moves past the items that are written at the front. Each
// step waits for the last one's comparison, so two go side by side, from both ends. The one at the
// back stops before they could take the same item, whatever `less` says.
template <class A, class B, class Out, class Less>
GP_ALWAYS_INLINE void interleave(Stretch<A> &a, Stretch<B> &b, const Out &out, i64 &at,
                                 const Less &less) {
  const auto take_first = [&] {
    const i64 from_b = take_one<false>(a, b, out, at++, less);
    a.begin += 1 - from_b, b.begin += from_b;
  };
  for (i64 end = at + a.count() + b.count(); lesser(a.count(), b.count()) > 1; take_first()) {
    const i64 from_b = take_one<true>(a.last(), b.last(), out, --end, less);
    a.end -= 1 - from_b, b.end -= from_b;
  }
  while (a.count() > 0 && b.count() > 0) take_first();
}

template <class A, class B, class Out, class Less>
void merge_stretches(Stretch<A> a, Stretch<B> b, const Out &to, i64 at, const Less &order) {
  Local<Out> out = to;
  Local<Less> less = order;
  // Stretches that are in order already are only copied.
  if (a.count() > 0 && b.count() > 0 && less(b(0), a.last()(0))) interleave(a, b, out, at, less);
  for (; a.count() > 0; a.begin++) out.set(at++, a(0));
  for (; b.count() > 0; b.begin++) out.set(at++, b(0));
}

// Makes `count` items of a merge, from item `taken` on. `split` passes from each task to the next,
// which keeps them from claiming the same items even if `less` is no order.
template <class A, class B, class Out, class Less>
void merge_chunk(const gp_cpu_plan &plan, i64 chunk, i64 &split, Stretch<A> a, Stretch<B> b,
                 i64 taken, i64 count, const Out &out, i64 at, const Less &less) {
  i64 a_end = merge_split(a, a.count(), b, b.count(), taken + count, less);
  plan.await_turn(chunk);
  const i64 a_begin = taken > 0 ? split : 0;
  split = a_end = lesser(greater(a_end, a_begin), a_begin + count);
  plan.pass_turn();
  merge_stretches(a.part(a_begin, a_end), b.part(taken - a_begin, taken + count - a_end), out, at,
                  less);
}

template <class Request> void merge(const Request &request, const gp_cpu_plan &plan) {
  const i64 length = request.length.get(), a_count = request.in_length.get();
  const Stretch<decltype(request.in)> a{request.in, 0, a_count};
  const Stretch<decltype(request.later)> b{request.later, 0, length - a_count};
  i64 split = 0;
  for_chunks(plan, length, GP_CPU_CHUNK, [&](i64 chunk, i64 begin, i64 end) {
    merge_chunk(plan, chunk, split, a, b, begin, end - begin, request.out, begin, request.less);
  });
}

} // namespace gpuprim
