// A block's tile of numbers, perhaps with values, sorted stably by interpolation.
//
// 1. The keys' bounds give each a bin, with about one key to a bin. Atomics count the bins.
// 2. A sum of the counts lists the items bin by bin.
// 3. Each item counts those of its bin that go before it, and is written to its place.
//
// If the keys crowd into a few bins, another spacing is tried, and then a radix sort. Items stay
// where they were loaded in all these. That place, an item's *source*, is what breaks ties.
#pragma once

#include <gpuprim/tile/interpolation.cuh>
#include <gpuprim/tile/source_sort.cuh>

namespace gpuprim {

// Some places of a tile.
struct Places {
  int begin, size;
};

// For a tile that is all one segment. SegmentMap serves the others.
struct NoSegments {
  static constexpr bool are_several = false;
  int count;

  GP_INLINE Places around(int) const { return {0, count}; }
};

template <class Tuning, class Key, class Value, bool has_values> class NumberTile {
public:
  using Item = Either<has_values, Pair<Key, Value>, Key>;
  static constexpr int threads = Tuning::threads, capacity = threads * Tuning::items_per_thread;

  GP_INLINE NumberTile(int count, KeyOrder<Key> order) : count(count), order(order) {
    static_assert(sizeof(Shared) <= Tuning::shared_bytes && capacity <= most_bins);
  }

  GP_INLINE int size() const { return count; }

  GP_INLINE void set(int k, const Item &item) const {
    if constexpr (has_values)
      shared().keys[k] = item.first, shared().values[k] = item.second;
    else
      shared().keys[k] = item;
  }

  // Starts to fill the tile from `first` on. If `values` is null, they are positions from `origin`.
  GP_INLINE void start_load(const Key *keys, const Value *values, i64 origin, i64 first) const {
    start_copy(shared().keys, keys + first);
    if (has_values && values) start_copy(shared().values, values + first);
    if constexpr (has_values) {
#pragma unroll 1
      for (int k = threadIdx.x; !values && k < count; k += threads)
        shared().values[k] = Value(origin + first + k);
    }
  }

  // A barrier.
  static GP_INLINE void await_load() {
    await_copies();
    __syncthreads();
  }

  // Writes the items, with each segment in order, to `out`. There must be some.
  template <class Segments, class Out>
  GP_INLINE void sort_into(const Segments &segments, const Out &out) const {
    const Spread<Word> spread = measure();
    const int likeliest = Interpolation<Key>::likeliest(spread);
#pragma unroll 1
    for (int spacing = likeliest; spacing < likeliest + 2; spacing++)
      if (list_by_bin({spread, spacing}, segments)) return rank_in_bins(out);

    list_by_digits(spread, segments);
#pragma unroll 1
    for (int place = threadIdx.x; place < count; place += threads)
      out.set(place, get(shared().radix.source_at(place)));
  }

  // This thread alone sorts a segment of up to `longest` items where it lies, by counting.
  template <int longest> GP_INLINE void sort_tiny(int begin, int size) const {
    static_assert(longest <= 16);
    Word bits[longest];
    u32 places[] = {0x76543210, 0xfedcba98}; // four bits for each item
#pragma unroll
    for (int k = 0; k < longest; k++) {
      if (k >= size) break;
      bits[k] = bits_at(begin + k);
#pragma unroll
      for (int earlier = 0; earlier < k; earlier++)
        if (bits[k] < bits[earlier])
          places[earlier / 8] += 1U << earlier % 8 * 4, places[k / 8] -= 1U << k % 8 * 4;
    }
    permute<longest>(shared().keys + begin, size, places);
    if constexpr (has_values) permute<longest>(shared().values + begin, size, places);
  }

  template <class Out> GP_INLINE void store(const Out &out) const {
    for_sources([&](int k) {
      if (k < count) out.set(k, get(k));
    });
  }

private:
  using Word = OrderedBits<Key>;
  // A thread sums up to five vectors of four counters. An odd number keeps threads on their banks.
  static constexpr int most_vectors = 5, most_bins = 4 * most_vectors * threads, fullest_bin = 40;

  struct Shared {
    union {
      alignas(16) u32 words[most_bins]; // first one for each bin, and then one for each place
      SourceSort<Tuning> radix;
    };
    Key keys[capacity];
    Value values[has_values ? capacity : 1];
  };

  int count;
  KeyOrder<Key> order;

  static GP_INLINE Shared &shared() { return ptx::dynamic_shared<Shared>(); }
  GP_INLINE Word bits_at(int source) const { return order(shared().keys[source]); }

  GP_INLINE Item get(int source) const {
    if constexpr (has_values)
      return {shared().keys[source], shared().values[source]};
    else
      return shared().keys[source];
  }

  template <int longest, class T>
  static GP_INLINE void permute(T *items, int size, const u32 (&places)[2]) {
    T held[longest] = {};
#pragma unroll
    for (int k = 0; k < longest; k++) {
      if (k % 4 == 0 && k >= size) break;
      if (k < size) held[k] = items[k];
    }
#pragma unroll
    for (int k = 0; k < longest; k++) {
      if (k % 4 == 0 && k >= size) break;
      if (k < size) items[places[k / 8] >> k % 8 * 4 & 15] = held[k];
    }
  }

  // Visits this thread's sources three at a time, so up to two that are past the end. A loop that
  // the compiler unrolls takes longer to compile.
  template <class Visit> GP_INLINE void for_sources(Visit visit) const {
#pragma unroll 1
    for (int first = fresh_thread_index(); first < count; first += 3 * threads) {
#pragma unroll
      for (int k = 0; k < 3; k++) visit(first + k * threads);
    }
  }

  template <class T> GP_INLINE void start_copy(T *to, const T *from) const {
    if constexpr (sizeof(T) >= 4) {
      for_sources([&](int k) {
        if (k < count) copy_async(to + k, from + k);
      });
    } else {
#pragma unroll 4
      for (int k = threadIdx.x; k < count; k += threads) to[k] = from[k];
    }
  }

  // A word for each of a thread's items, made a group at a time in a loop that is not unrolled.
  // Registers cannot be indexed, so each group pushes the earlier ones along.
  struct Slots {
    static constexpr int group = 3, rows = divide_up(+Tuning::items_per_thread, +group) * group;
    u32 words[rows] = {};
    int end = fresh_thread_index(); // the source after this thread's last

    // With no branch between them, the rows of a group overlap. So `source` may be past the end.
    template <class Make> GP_INLINE void push(Make make) {
#pragma unroll
      for (int row = rows - 1; row >= group; row--) words[row] = words[row - group];
#pragma unroll
      for (int row = group - 1; row >= 0; row--, end += threads) words[row] = make(end);
    }

    template <class Visit> GP_INLINE void for_each(Visit visit) {
#pragma unroll
      for (int row = 0; row < rows; row++) {
        if (row % group == 0 && row > 0 && end < (row + 1) * threads) break;
        visit(words[row], end - (row + 1) * threads);
      }
    }
  };

  // A barrier.
  GP_INLINE Spread<Word> measure() const {
    const Word first = bits_at(0);
    Spread<Word> spread{first, first, 0};
    for_sources([&](int source) {
      const Word bits = bits_at(lesser(source, count - 1));
      spread = widen(spread, {bits, bits, bits ^ first});
    });
    __shared__ Spread<Word> of_warps[threads / warp_lanes];
    post_warp_total(of_warps, warp_spread(spread));
    spread = warp_spread(of_warps[lane_index() % (threads / warp_lanes)]);
    // With only two distinct keys, all bits below the top one of their difference can be shifted
    // out, as if they did not vary.
    if (spread.varying && spread.varying == (spread.low ^ spread.high) && has_only_bounds(spread))
      spread.varying = Word(1) << (8 * sizeof(Word) - 1 - leading_zeros(spread.high - spread.low));
    return spread;
  }

  // A barrier.
  GP_INLINE bool has_only_bounds(const Spread<Word> &spread) const {
    int source = threadIdx.x;
#pragma unroll 1
    while (source < count && (bits_at(source) == spread.low || bits_at(source) == spread.high))
      source += threads;
    return !__syncthreads_or(source < count);
  }

  // Leaves a word for each place: from the top, an item's source in 16 bits, the size of its bin in
  // 8, and how many of the bin came before it in 8. Gives up if a bin is too full. Barriers.
  template <class Segments>
  GP_INLINE bool list_by_bin(const Interpolation<Key> &scale, const Segments &segments) const {
    u32 *const words = shared().words;
    const int least_bins = Segments::are_several ? count : count + count / 2;
    const int vectors = lesser(divide_up(least_bins, 4 * threads) | 1, +most_vectors);
    auto *const own = reinterpret_cast<WidestPacket *>(words) + threadIdx.x * vectors;
#pragma unroll 1
    for (int k = 0; k < vectors; k++) own[k] = {};
    __syncthreads();

    Slots slots;
    u32 most_earlier = 0;
#pragma unroll 1
    for (int made = 0; made < count; made += Slots::group * threads) {
      // A thread that has no item adds 0. So does one that has met a crowded bin, where atomics
      // are slow.
      const bool goes_on = most_earlier < fullest_bin;
      slots.push([&](int source) {
        const bool counts = source < count && goes_on;
        const int held =
            Slots::rows > Tuning::items_per_thread ? lesser(source, capacity - 1) : source;
        const Places segment = segments.around(held);
        const int bins = Segments::are_several ? segment.size : 4 * vectors * threads;
        const f32 tie = f32(source - segment.begin) * __fdividef(1, f32(segment.size));
        const u32 guess = segment.begin + scale.part_of(bits_at(held), tie, bins);
        const u32 bin = counts ? guess : lane_index();
        const u32 earlier = atomicAdd(words + bin, u32(counts));
        most_earlier = greater(most_earlier, earlier);
        return bin << 16 | earlier;
      });
    }
    if (__syncthreads_or(most_earlier >= fullest_bin)) return false;

    sum_bins(own, vectors);
    slots.for_each([&](u32 &slot, int) { slot = words[slot >> 16] | u8(slot); });
    __syncthreads();
    slots.for_each([&](u32 slot, int source) {
      if (source < count) words[(slot >> 16) + u8(slot)] = source << 16 | u16(slot);
    });
    __syncthreads();
    return true;
  }

  // Turns each bin's count into its start << 16 | its size << 8. Barriers.
  static GP_INLINE void sum_bins(WidestPacket *own, int vectors) {
    u32 total = 0;
#pragma unroll 1
    for (int k = 0; k < vectors; k++) {
      const WidestPacket sizes = own[k];
      total += sizes.words[0] + sizes.words[1] + sizes.words[2] + sizes.words[3];
    }
    u32 start = block_exclusive_sum<threads>(total) << 16;
#pragma unroll 1
    for (int k = 0; k < vectors; k++) {
      WidestPacket bins = own[k];
#pragma unroll
      for (u32 &bin : bins.words) {
        const u32 size = bin;
        bin = start + (size << 8);
        start += size << 16;
      }
      own[k] = bins;
    }
    __syncthreads();
  }

  // Where `source` goes in its bin, in whose list it stands at `own`.
  GP_INLINE u32 place_among(int source, int own, Places bin) const {
    const Word bits = bits_at(source);
    const int last = bin.begin + bin.size - 1;
    u32 place = bin.begin;
#pragma unroll 1
    for (int k = bin.begin; k < last; k++) {
      const u32 other = shared().words[k == own ? last : k] >> 16;
      const Word theirs = bits_at(int(other));
      if constexpr (sizeof(Word) == 4)
        place += (u64(theirs) << 32 | other) < (u64(bits) << 32 | u32(source));
      else
        place += (theirs < bits) | ((theirs == bits) & (other < u32(source)));
    }
    return place;
  }

  template <class Out> GP_INLINE void rank_in_bins(const Out &out) const {
    const u32 *const words = shared().words;
#pragma unroll 1
    for (int place = threadIdx.x; place < count; place += threads) {
      const u32 word = words[place];
      const int source = int(word >> 16);
      const Item item = get(source);
      const Places bin{place - u8(word), u8(word >> 8)};
      out.set(place_among(source, place, bin), item);
    }
  }

  // Whether the bits of `key - low` from `shift` up tell all distinct keys apart, as they may if
  // those are few. The bits pick a word, which keeps one such key for the others to equal.
  // Barriers.
  GP_INLINE bool top_bits_tell(Word low, int shift) const {
    const auto witness = [&](int source) {
      return shared().words + ((bits_at(source) - low) >> shift);
    };
#pragma unroll 1
    for (int source = threadIdx.x; source < count; source += threads)
      atomicExch(witness(source), u32(source));
    __syncthreads();
    int source = threadIdx.x;
#pragma unroll 1
    while (source < count && bits_at(source) == bits_at(int(*witness(source)))) source += threads;
    return !__syncthreads_or(source < count);
  }

  // Sorts the sources by the digits in which keys differ, and then by segment. Barriers.
  template <class Segments>
  GP_INLINE void list_by_digits(const Spread<Word> &spread, const Segments &segments) const {
    constexpr int bits = SourceSort<Tuning>::bits;
    static_assert(!Segments::are_several || capacity <= 1 << 2 * bits);
    const int top = 8 * sizeof(Word) - leading_zeros(spread.high - spread.low);
    int shift = spread.shared_low_bits();
    const int coarse = top - (31 - leading_zeros(u32(most_bins)));
    if (top - shift > 2 * bits && top_bits_tell(spread.low, coarse)) shift = coarse;
    const int key_digits = divide_up(top - shift, bits);
    const int digits = key_digits + (segments.around(0).size < count ? 2 : 0);
    shared().radix.sort(count, digits, [&](int source, int index) -> u32 {
      if (Segments::are_several && index >= key_digits)
        return segments.around(source).begin >> (index - key_digits) * bits;
      return u32((bits_at(source) - spread.low) >> (shift + index * bits));
    });
  }
};

} // namespace gpuprim
