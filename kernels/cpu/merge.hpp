// Merging two sorted stretches.
#pragma once

#include <gpuprim/common/search.hpp>
#include <gpuprim/cpu/tasks.hpp>

namespace gpuprim {

// Items `begin` up to `end` of a view.
template <class View> struct Stretch {
  const View &view;
  i64 begin, end;

  i64 count() const { return end - begin; }
  auto operator()(i64 k) const { return view.get(begin + k); }
  Stretch part(i64 from, i64 to) const { return {view, begin + from, begin + to}; }
};

template <class A, class B, class Out, class Less>
void merge_stretches(Stretch<A> a, Stretch<B> b, const Out &out, i64 at, const Less &less) {
  while (a.count() > 0 && b.count() > 0) {
    const auto earlier = a(0), later = b(0);
    const bool take_later = less(later, earlier);
    out.set(at++, take_later ? later : earlier);
    a.begin += !take_later;
    b.begin += take_later;
  }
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
