// The algorithms that every device has, and the slots of each one's request.
//
// A primitive fills the slots by name, a device's host code reads them by name, and a kernel sees
// them as the members of a struct, in this order. A slot is one of:
//   READ      a node that the kernel reads; NULL leaves it out of the kernel's struct
//   WRITE     the same, for one that it writes
//   NUMBER    an argument of the kernel
//   CONSTANT  a number that is compiled into the kernel
//   HOST      a number that only the host's code sees
#pragma once

// clang-format off
#define GP_ALGORITHMS(X)                                                                           \
  X(copy) X(each) X(reduce) X(find) X(scan) X(compact) X(reduce_runs) X(segmented_reduce)          \
  X(histogram) X(radix_sort) X(merge) X(merge_sort) X(search) X(shortlist) X(expand) X(transpose) \
  X(set_operation)

// `init` is always there, and holds zeros unless `has_init`.
#define GP_SLOTS_OF_A_FOLD(X) X(READ, in) X(READ, op) X(READ, init) X(NUMBER, has_init)

#define GP_SLOTS_copy(X) X(READ, in) X(WRITE, out)

// The children of `op` say what it writes. With `has_own_items` it uses some only as `p[i]`, and
// with `may_hold` no other parameter overlaps those.
#define GP_SLOTS_each(X) X(READ, op) X(CONSTANT, has_own_items) X(NUMBER, may_hold)

// With `answers`, the result goes to the mailbox's answer, not to `out`.
#define GP_SLOTS_reduce(X) GP_SLOTS_OF_A_FOLD(X) X(WRITE, out) X(HOST, answers)

// Answers with the offset of the first item that passes, and with that item unless it is large.
#define GP_SLOTS_find(X) X(READ, in) X(READ, passes)

// If `segmented`, the total starts anew at each of `heads`, a view of bools; or with `has_segments`
// at each of `segments`. Items outside those are copied from `original` to `original_out`.
#define GP_SLOTS_scan(X)                                                                           \
  GP_SLOTS_OF_A_FOLD(X) X(WRITE, out) X(READ, heads) X(CONSTANT, segmented) X(CONSTANT, exclusive) \
  X(READ, segments) X(READ, original) X(WRITE, original_out) X(CONSTANT, has_segments)             \
  X(NUMBER, in_place)

// With no `predicates`, it keeps the first item of each run that `equal` finds. With
// `has_pairs`, `in` zips keys with values, or items with flags.
#define GP_SLOTS_compact(X)                                                                        \
  X(READ, in) X(READ, equal) X(READ, choose) X(READ, choose_next)                                  \
  X(WRITE, out0) X(WRITE, out1) X(WRITE, out2) X(WRITE, count0) X(WRITE, count1) X(WRITE, count2)  \
  X(CONSTANT, parts) X(CONSTANT, predicates) X(CONSTANT, has_pairs)

// With `are_lengths`, the fold is a sum of ones.
#define GP_SLOTS_reduce_runs(X)                                                                    \
  GP_SLOTS_OF_A_FOLD(X) X(READ, keys) X(READ, equal)                                               \
  X(WRITE, keys_out) X(WRITE, out) X(WRITE, count) X(CONSTANT, are_lengths)

#define GP_SLOTS_segmented_reduce(X) GP_SLOTS_OF_A_FOLD(X) X(READ, segments) X(WRITE, out)

// `out` is a buffer of i64.
#define GP_SLOTS_histogram(X) X(READ, in) X(READ, binning) X(WRITE, out) X(NUMBER, bins)

// All four are buffers, and values are unsigned integers. Unless `has_values`, the values' two repeat
// the keys'. With `by_position`, `values` is not read: they count from `origin`. With `drops_keys`,
// `keys_out` is only room to work in.
#define GP_SLOTS_radix_sort(X)                                                                     \
  X(READ, keys) X(WRITE, keys_out) X(READ, values) X(WRITE, values_out) X(CONSTANT, has_values)    \
  X(NUMBER, low_bit) X(NUMBER, high_bit) X(NUMBER, descending)                                     \
  X(NUMBER, in_place) X(NUMBER, all_in_place) X(NUMBER, by_position) X(NUMBER, origin)             \
  X(NUMBER, drops_keys) X(READ, segments) X(CONSTANT, segmented)

// The request is over the result. `in` wins ties with `later`.
#define GP_SLOTS_merge(X) X(READ, in) X(READ, later) X(READ, in_length) X(WRITE, out) X(READ, less)

// The request is over both inputs together. `keeps` is a gp_set_operation.
#define GP_SLOTS_set_operation(X) GP_SLOTS_merge(X) X(WRITE, count) X(NUMBER, keeps)

// `out` is a buffer.
#define GP_SLOTS_merge_sort(X)                                                                     \
  X(READ, in) X(WRITE, out) X(READ, less) X(READ, segments) X(CONSTANT, segmented)

// The request is over the needles. Each goes after its equals if `upper`, else before them.
#define GP_SLOTS_search(X)                                                                         \
  X(READ, needles) X(READ, sorted) X(READ, sorted_length) X(READ, less) X(WRITE, out)              \
  X(NUMBER, origin) X(CONSTANT, upper)

// Keeps, in order, the `wanted` best keys and some of the next best: no more than `capacity`. Lower
// ranks are better, once `flip` has flipped them.
#define GP_SLOTS_shortlist(X)                                                                      \
  X(READ, keys) X(READ, wanted) X(WRITE, keys_out) X(WRITE, offsets) X(WRITE, count)               \
  X(NUMBER, flip) X(NUMBER, capacity) X(NUMBER, seed)

// Of the result's first `capacity` items, `out` takes the owners, and `ranks` the ranks plus their
// owners' `starts`. `count` takes the result's full length.
#define GP_SLOTS_expand(X)                                                                         \
  X(READ, counts) X(READ, starts) X(WRITE, out) X(WRITE, ranks) X(WRITE, count) X(NUMBER, origin)  \
  X(NUMBER, capacity)

// A copy whose `in` is a Transpose, with no count.
#define GP_SLOTS_transpose(X) X(READ, in) X(WRITE, out)
// clang-format on
