// One step of a block radix sort: a tile of keys and values, put in stable order by one digit.
//
// 1. Each warp counts the digits of its keys.
// 2. A sum over the digits, and then over the warps, gives each warp's first place for each digit.
// 3. Row by row, the lanes that share a digit find each other by ballots, and take its next places.
#pragma once

#include <gpuprim/common/buffer.hpp>
#include <gpuprim/common/order.hpp>
#include <gpuprim/ptx.cuh>
#include <gpuprim/tile/span.cuh>
#include <gpuprim/tile/totals.cuh>

namespace gpuprim {

// Each warp holds a stretch of the tile, an item a lane in each row. Thread d keeps digit d's
// count.
template <class Tuning, class Key, class Value, bool has_values, int bits = GP_RADIX_BITS,
          class Team = WholeBlock>
class RadixTile {
public:
  static constexpr int radix = 1 << bits, warps = Tuning::threads / warp_lanes,
                       capacity = Tuning::threads * Tuning::items_per_thread;
  static_assert(warp_lanes <= radix && radix <= Tuning::threads);

  struct Shared {
    u32 places[warps][radix]; // where each warp's next key of each digit goes
    Key keys[capacity];
    Value values[has_values ? capacity : 1];
    u32 spare;
  };
  Shared &shared;

  GP_INLINE RadixTile(int count, Shared &shared) : shared(shared), count(count) {}
  GP_INLINE explicit RadixTile(int count) : RadixTile(count, ptx::dynamic_shared<Shared>()) {
    static_assert(sizeof(Shared) <= Tuning::shared_bytes);
  }

  GP_INLINE void load_keys(const Key *from) { load_array(keys, from + first()); }
  GP_INLINE void load_values(const Value *from) {
    if constexpr (has_values) load_array(values, from + first());
  }

  // Of a tile that begins at item `at`. If `from` is null, they are positions from `origin`.
  GP_INLINE void load_values(const Value *from, i64 origin, i64 at) {
    if (from) return load_values(from + at);
    if constexpr (has_values) GP_FOR_ITEMS(row) values[row] = Value(origin + at + place_of(row));
  }

  // Calls `visit(key, value, place)` on each of this thread's items, even past the tile's end.
  template <class Visit> GP_INLINE void for_items(Visit visit) {
    GP_FOR_ITEMS(row) visit(keys[row], values[has_values ? row : 0], place_of(row));
  }

  GP_INLINE const Key &key_at(int row) const { return keys[row]; }
  static GP_INLINE int place_of(int row) { return first() + row * warp_lanes; }

  // `digit_at(row)` must be below the radix, even past the tile's end.
  template <class DigitAt> GP_INLINE void find_digits(DigitAt digit_at) {
    GP_FOR_ITEMS(row) {
      u32 &word = digits[row / in_a_word];
      word = (row % in_a_word ? word : 0) + (digit_at(row) << row % in_a_word * digit_bits);
    }
  }

  // Gives how many keys have this thread's digit. A barrier.
  GP_INLINE u32 count_digits() {
    u32 *mine = shared.places[Team::warp()];
#pragma unroll
    for (int k = 0; k < radix; k += warp_lanes) mine[k + lane_index()] = 0;
    __syncwarp();
    // A lane without an item counts into a spare word, as a branch would cost more.
    GP_FOR_ITEMS(row) atomicAdd(has(row) ? mine + digit(row) : &shared.spare, 1U);
    Team::sync();
    u32 total = 0;
    if (Team::rank() < radix) {
#pragma unroll
      for (int warp = 0; warp < warps; warp++) total += shared.places[warp][Team::rank()];
    }
    return total;
  }

  // Puts the tile in order in `shared`, and gives where this thread's digit starts there. The
  // caller's next barrier completes it. With `is_often_short`, warps that have no items take no
  // time, and the others a little more.
  template <bool is_often_short = false> GP_INLINE u32 arrange(u32 digit_count) {
    return arrange<is_often_short>(digit_count, radix - 1, [](u32, u32) {});
  }

  // The same, where no digit is above `mask`. Calls `placed(place, digit)` on each item.
  template <bool is_often_short = false, class Placed>
  GP_INLINE u32 arrange(u32 digit_count, u32 mask, Placed placed) {
    const u32 start = block_exclusive_sum<radix, Team>(digit_count);
    if (Team::rank() < radix) {
      u32 place = start;
#pragma unroll
      for (int warp = 0; warp < warps; warp++) {
        const u32 in_warp = shared.places[warp][Team::rank()];
        shared.places[warp][Team::rank()] = place;
        place += in_warp;
      }
    }
    Team::sync();
    if (is_often_short && !__any_sync(all_lanes, has(0))) return start;

    // Lanes without an item come after all that have one, so they disturb no place that counts.
    GP_FOR_ITEMS(row) {
      const u32 mine = digit(row);
      u32 peers = match_digit<short_bits>(mine);
      if (mask >= 1 << short_bits) peers &= match_digit<bits - short_bits>(mine >> short_bits);
      u32 &next = shared.places[Team::warp()][mine];
      const u32 place = next + count_ones(peers & lanes_before());
      __syncwarp();
      if (peers >> lane_index() == 1) next = place + 1;
      __syncwarp();
      if (has(row)) {
        shared.keys[place] = keys[row];
        placed(place, mine);
        if constexpr (has_values) shared.values[place] = values[row];
      }
    }
    return start;
  }

  // Puts the loaded tile in order in `shared`, by `digit_of(0)` and each later digit that has a
  // mask. A barrier.
  template <class DigitOf> GP_INLINE void sort(DigitOf digit_of) {
    for (int index = 0;; index++) {
      const auto digit = digit_of(index);
      find_digits([&](int row) { return digit(keys[row]); });
      arrange<true>(count_digits());
      Team::sync();
      if (digit_of(index + 1).mask == 0) break;
      load_keys(shared.keys);
      load_values(shared.values);
    }
  }

  // Writes the arranged tile; `destination(key, place)` says where each goes.
  template <class Destination>
  GP_INLINE void store(Key *to_keys, Value *to_values, Destination destination) const {
#pragma unroll 8
    for (int place = Team::rank(); place < count; place += Tuning::threads) {
      const Key key = shared.keys[place];
      const auto to = destination(key, place);
      to_keys[to] = key;
      if constexpr (has_values) to_values[to] = shared.values[place];
    }
  }

private:
  static constexpr int digit_bits = bits > 8 ? 16 : 8, in_a_word = 32 / digit_bits;
  // Each bit takes a ballot, and the digits of buckets often have no more than these.
  static constexpr int short_bits = lesser(bits, 6);
  int count;
  u32 digits[divide_up(+Tuning::items_per_thread, +in_a_word)];
  Key keys[Tuning::items_per_thread];
  Value values[has_values ? Tuning::items_per_thread : 1];

  GP_INLINE u32 digit(int row) const {
    return Bits<digit_bits / 8>(digits[row / in_a_word] >> row % in_a_word * digit_bits);
  }

  // A whole tile needs no branch between its rows, so their latencies overlap.
  GP_INLINE bool is_whole() const { return count >= capacity; }

  template <class T>
  GP_INLINE void load_array(T (&items)[Tuning::items_per_thread], const T *from) const {
    if (is_whole()) {
      GP_FOR_ITEMS(row) items[row] = from[row * warp_lanes];
    } else {
      GP_FOR_ITEMS(row) items[row] = has(row) ? from[row * warp_lanes] : T{};
    }
  }

  static GP_INLINE int first() {
    return Team::warp() * warp_lanes * Tuning::items_per_thread + lane_index();
  }
  GP_INLINE bool has(int row) const { return row * warp_lanes < count - first(); }
};

} // namespace gpuprim
