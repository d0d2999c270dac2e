// The stable radix sort of buffers. All threads split a large stretch by its highest bits that
// vary; one thread then finishes each bucket in its cache. Keys that are in order are only copied.
#pragma once

#include <gpuprim/common/order.hpp>
#include <gpuprim/cpu/segmented.hpp>

namespace gpuprim {

template <class Request> class RadixSort {
public:
  RadixSort(const Request &request, const gp_cpu_plan &plan)
      : plan(plan), out{request.keys_out.data, request.values_out.data},
        spare{static_cast<Key *>(plan.scratch[0]), static_cast<Value *>(plan.scratch[1])},
        places(static_cast<i64 *>(plan.scratch[2])), flip(request.descending ? ~0U : 0),
        counted(bits_below(int(request.high_bit)) & ~bits_below(int(request.low_bit))) {}

  using Key = ItemOf<decltype(Request::keys)>;
  using Value = ItemOf<decltype(Request::values)>;
  struct Items {
    Key *keys;
    Value *values;
  };

  // Sorts a stretch of `from` into the same stretch of the output.
  void sort(Items from, i64 begin, i64 end) {
    if (end - begin <= bucket_items) return finish(from, begin, end);
    const i64 share = divide_up(end - begin, plan.pieces), pieces = divide_up(end - begin, share);
    const auto for_pieces = [&](auto visit) {
      for_chunks(plan, end - begin, share, [&](i64 piece, i64 first, i64 last) {
        visit(places + piece * GP_CPU_RADIX, begin + first, begin + last);
      });
    };

    u64 varying = 0;
    for_pieces([&](i64 *, i64 first, i64 last) {
      __atomic_fetch_or(&varying, varying_bits(from.keys, first, last, from.keys[begin]),
                        __ATOMIC_RELAXED);
    });
    if (!varying)
      return for_pieces([&](i64 *, i64 first, i64 last) { move_out(from, first, last); });

    const int top = 64 - leading_zeros(varying);
    const int wanted = lesser(64 - leading_zeros(u64(end - begin) / bucket_items) + 2, 11);
    const int shift = greater(top - wanted, lowest_bit(varying));
    const Digit digit{u32(shift), u32(bits_below(top - shift)), flip};
    for_pieces([&](i64 *mine, i64 first, i64 last) { count(from, first, last, digit, mine); });
    i64 next = begin;
    for (u32 value = 0; value <= digit.mask; value++)
      for (i64 piece = 0; piece < pieces; piece++)
        advance(places[piece * GP_CPU_RADIX + value], next);
    const Items to = other(from);
    for_pieces(
        [&](i64 *mine, i64 first, i64 last) { scatter(from, to, first, last, digit, mine); });

    const i64 *ends = places + (pieces - 1) * GP_CPU_RADIX;
    parallel(plan, digit.mask + 1, [&](i64 value) {
      const i64 first = value ? ends[value - 1] : begin;
      if (ends[value] - first <= bucket_items) finish(to, first, ends[value]);
    });
    // The large buckets' ends are set aside, a row a level, as sorting one reuses `places`.
    i64 *saved = places + (GP_CPU_MAX_SORT_PIECES + depth++) * GP_CPU_RADIX;
    copy_bytes(saved, ends, (digit.mask + 1) * sizeof(i64));
    for (u32 value = 0; value <= digit.mask; begin = saved[value++])
      if (saved[value] - begin > bucket_items) sort(to, begin, saved[value]);
    depth--;
  }

  // A task takes the segments that begin in its chunk, and leaves the long ones to all threads.
  template <class Segments> void sort_segments(Items from, const Segments &segments, i64 longest) {
    const i64 count = segments.count();
    const auto first_from = [&](i64 place) {
      return partition_point<i64>(0, count, [&](i64 k) { return segments.begin(k) < place; });
    };
    const auto is_long = [&](i64 k) { return segments.end(k) - segments.begin(k) > bucket_items; };
    for_chunks(plan, segments.begin(count), GP_CPU_CHUNK, [&](i64, i64 begin, i64 end) {
      for (i64 k = first_from(begin), last = first_from(end); k < last; k++)
        if (!is_long(k)) finish(from, segments.begin(k), segments.end(k));
    });
    for (i64 k = 0; longest > bucket_items && k < count; k++)
      if (is_long(k)) sort(from, segments.begin(k), segments.end(k));
  }

  void move_out(Items from, i64 begin, i64 end) const {
    if (begin == end) return;
    if (from.keys != out.keys)
      copy_bytes(out.keys + begin, from.keys + begin, (end - begin) * sizeof(Key));
    if (Request::has_values && from.values != out.values)
      copy_bytes(out.values + begin, from.values + begin, (end - begin) * sizeof(Value));
  }

private:
  using Word = OrderedBits<Key>;
  static constexpr i64 item_bytes = sizeof(Key) + Request::has_values * sizeof(Value);
  static constexpr i64 bucket_items = (512 << 10) / item_bytes;

  const gp_cpu_plan &plan;
  const Items out, spare;
  i64 *const places;
  const u32 flip;
  const u64 counted;
  int depth = 0;

  static u64 bits_below(int bit) { return bit < 64 ? (1ULL << bit) - 1 : ~0ULL; }
  static int lowest_bit(u64 bits) { return __builtin_ctzll(bits); }

  // The input may be the output, so the first pass goes to the spare buffers.
  Items other(Items from) const { return from.keys == spare.keys ? out : spare; }

  u64 varying_bits(const Key *keys, i64 begin, i64 end, Key sample) const {
    OrderedBits<Key> varying = 0;
    for (i64 i = begin; i < end; i++) varying |= ordered_bits(keys[i]) ^ ordered_bits(sample);
    return varying & counted;
  }

  template <class Place> static void advance(Place &count, Place &next) {
    const Place start = next;
    next += count;
    count = start;
  }

  static void count(Items from, i64 begin, i64 end, Digit digit, i64 *counts) {
    for (i64 value = 0; value <= digit.mask; value++) counts[value] = 0;
    for (i64 i = begin; i < end; i++) counts[digit(from.keys[i])]++;
  }

  template <class Place>
  static void scatter(Items from, Items to, i64 begin, i64 end, Digit digit, Place *next) {
    for (i64 i = begin; i < end; i++) {
      const Key key = from.keys[i];
      const Place place = next[digit(key)]++;
      to.keys[place] = key;
      if constexpr (Request::has_values) to.values[place] = from.values[i];
    }
  }

  // Moves each item back past those that go after it. Gives up after `budget` such steps, with all
  // the items still there.
  bool insert_each(Items from, i64 begin, i64 end, i64 budget) const {
    const auto bits_of = [&](Key key) {
      return (ordered_bits(key) ^ Word(i64(i32(flip)))) & Word(counted);
    };
    move_out(from, begin, end);
    Word greatest = 0;
    for (i64 next = begin; next < end; next++) {
      const Key key = out.keys[next];
      const Word bits = bits_of(key);
      if (bits >= greatest) {
        greatest = bits;
        continue;
      }
      const Value value = out.values[next];
      i64 at = next;
      do {
        out.keys[at] = out.keys[at - 1];
        if constexpr (Request::has_values) out.values[at] = out.values[at - 1];
      } while (--at > begin && bits < bits_of(out.keys[at - 1]));
      out.keys[at] = key;
      if constexpr (Request::has_values) out.values[at] = value;
      if ((budget -= next - at) < 0) return false;
    }
    return true;
  }

  // Cuts `varying` into digits of equal width, and takes the lowest out; of 0, one with no bits.
  Digit take_digit(u64 &varying, int widest) const {
    if (!varying) return {};
    const int shift = lowest_bit(varying), left = 64 - leading_zeros(varying) - shift;
    const int bits = divide_up(left, divide_up(left, widest));
    varying &= ~bits_below(shift + bits);
    return {u32(shift), u32(bits_below(bits)), flip};
  }

  // One read counts two digits. Gives where the items then are.
  Items sort_by_digits(Items from, i64 begin, i64 end, u64 varying, int widest) const {
    while (varying) {
      const Digit low = take_digit(varying, widest), high = take_digit(varying, widest);
      const i64 values = greater(low.mask, high.mask) + 1;
      u32 lows[GP_CPU_RADIX], highs[GP_CPU_RADIX], low_start = 0, high_start = 0;
      for (i64 value = 0; value < values; value++) lows[value] = highs[value] = 0;
      for (i64 i = begin; i < end; i++) {
        const Key key = from.keys[i];
        lows[low(key)]++, highs[high(key)]++;
      }
      for (i64 value = 0; value < values; value++)
        advance(lows[value], low_start), advance(highs[value], high_start);
      const auto pass = [&](Digit digit, u32 *next) {
        const Items to = other(from);
        scatter(from, {to.keys + begin, to.values + begin}, begin, end, digit, next);
        from = to;
      };
      pass(low, lows);
      if (high.mask) pass(high, highs);
    }
    return from;
  }

  // The two highest digits that vary tell most keys apart, and insertion sorts the rest. If it has
  // too much to do, all digits are used after all.
  void finish(Items from, i64 begin, i64 end) const {
    constexpr i64 longest_inserted = 24;
    const i64 size = end - begin;
    if (size <= longest_inserted) return void(insert_each(from, begin, end, size * size));
    const u64 varying = varying_bits(from.keys, begin, end, from.keys[begin]);
    const int widest = lesser(greater(65 - leading_zeros(u64(size)), 7), 11);
    const int low_bits = 64 - leading_zeros(varying) - 2 * widest;
    if (low_bits > 0 && varying & bits_below(low_bits)) {
      from = sort_by_digits(from, begin, end, varying & ~bits_below(low_bits), widest);
      if (insert_each(from, begin, end, 2 * size)) return;
      from = out;
    }
    move_out(sort_by_digits(from, begin, end, varying, widest), begin, end);
  }
};

template <class Request> void radix_sort(const Request &request, const gp_cpu_plan &plan) {
  using Sort = RadixSort<Request>;
  count_sort(request, GP_SORTED_BY_cpu_radix);
  const i64 length = request.length.get();
  const typename Sort::Items in{request.keys.data, request.values.data};
  if constexpr (Request::has_values)
    for_chunks(plan, request.by_position ? length : 0, GP_CPU_CHUNK, [&](i64, i64 begin, i64 end) {
      for (i64 i = begin; i < end; i++) in.values[i] = typename Sort::Value(request.origin + i);
    });
  Sort sort(request, plan);
  if constexpr (Request::segmented) {
    const i64 longest = longest_segment(request, plan);
    const Extent extent = longest < 0 ? Extent{} : request.segments.extent();
    sort.move_out(in, 0, extent.first);
    sort.move_out(in, extent.second, length);
    if (longest >= 0) sort.sort_segments(in, request.segments, longest);
  } else {
    const KeyOrder<typename Sort::Key> rank(request);
    const auto falls = [&](i64 i) { return rank(in.keys[i + 1]) < rank(in.keys[i]); };
    if (length > 1 && first_passing(plan, length - 1, falls) < u64(length))
      sort.sort(in, 0, length);
    else
      for_chunks(plan, length, GP_CPU_CHUNK,
                 [&](i64, i64 begin, i64 end) { sort.move_out(in, begin, end); });
  }
}

} // namespace gpuprim
