// What a stretch of items adds up to, when heads restart the total.
#pragma once

#include <gpuprim/common/async_error.hpp>

namespace gpuprim {

template <class T, class Count> struct RunTotal {
  Count heads; // how many, or just whether any
  T open;      // the total since the last head
};

template <class Op> struct Restarting {
  const Op &op;

  template <class Total> GP_INLINE Total operator()(const Total &a, const Total &b) const {
    return {decltype(a.heads)(a.heads + b.heads), b.heads ? b.open : op(a.open, b.open)};
  }
};

// How many items go to each part of a partition.
template <int parts> struct Counts { i64 of[parts]; };

struct AddCounts {
  template <int parts>
  GP_INLINE Counts<parts> operator()(Counts<parts> a, const Counts<parts> &b) const {
#pragma unroll
    for (int part = 0; part < parts; part++) a.of[part] += b.of[part];
    return a;
  }
};

// The part that a compaction's predicates choose for an item. `Request::parts` means none.
template <class Request, class T> GP_INLINE int part_of(const Request &request, const T &x, i64 i) {
  if (request.choose(x, i)) return 0;
  if constexpr (Request::predicates == 2)
    return request.choose_next(x, i) ? 1 : 2;
  else
    return 1;
}

// Calls `visit(part, out, count)` for each part.
template <class Request, class Visit>
GP_INLINE void for_parts(const Request &request, Visit visit) {
  visit(0, request.out0, request.count0);
  if constexpr (Request::parts > 1) visit(1, request.out1, request.count1);
  if constexpr (Request::parts > 2) visit(2, request.out2, request.count2);
}

template <class T> GP_INLINE void send_answer(const Maybe<T> &result, u64 *answer) {
  constexpr int count = divide_up<int>(sizeof(T), 4);
  u32 words[count] = {};
  copy_bytes(words, &result.value, sizeof(T));
  const u64 state = u64(result.present ? GP_HAS_RESULT : GP_NO_RESULT) << 32;
  for (int k = 0; k < count; k++) static_cast<volatile u64 *>(answer)[k] = state | words[k];
}

// Hands a reduction's result to the host if it is waiting for `answer`, else to `out`.
template <class T, class Out>
GP_INLINE void deliver(const Maybe<T> &result, u64 *answer, const Out &out) {
  if (answer)
    send_answer(result, answer);
  else if (result.present)
    out.set(0, result.value);
}

template <class Request> GP_INLINE auto init_of(const Request &request) {
  return Maybe<decltype(request.init.get())>{request.init.get(), request.has_init != 0};
}

} // namespace gpuprim
