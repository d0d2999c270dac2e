// Listing some items of a warp's share, which stay where they are in global memory.
#pragma once

#include <gpuprim/common/operators.hpp>
#include <gpuprim/common/views.hpp>
#include <gpuprim/tile/words.cuh>

namespace gpuprim {

// Lane k gets bit k of every lane's word.
GP_INLINE u32 transpose_bits(u32 bits) {
#pragma unroll
  for (int distance = warp_lanes / 2; distance > 0; distance /= 2) {
    const u32 low = ~0U / ((1U << distance) + 1), theirs = shuffle_xor(bits, distance);
    bits = lane_index() & distance ? (bits & ~low) | (theirs >> distance & low)
                                   : (bits & low) | (theirs & low) << distance;
  }
  return bits;
}

// A lane's items are striped, and it has a bit of a word for each.
template <class Tuning> struct Picks : Span<Tuning> {
  using Base = Span<Tuning>;
  using Base::capacity, Base::count, Base::first;
  static_assert(Tuning::items_per_thread <= 32);
  static constexpr int list_bytes = Base::tile_items * sizeof(u16);
  // What a lane loads at once.
  static constexpr int rows = Tuning::vector_items;
  using Scratch = WarpScratch<Tuning, list_bytes>;

  GP_INLINE Picks(i64 tile, i64 length, const gp_plan &plan)
      : Base(tile, length, true, plan.lane_items * warp_lanes),
        is_followed(length - first - count >= 16) {}

  // Calls `visit(item, bit, i)` on the lane's items.
  template <class View, class Visit> GP_INLINE void for_items(const View &view, Visit visit) const {
#pragma unroll 1
    for (int row = 0; row * warp_lanes < count; row += rows) {
      const Striped layout = Base::striped(row * warp_lanes);
      const i64 i = first + row * warp_lanes + lane_index();
      ItemOf<View> items[rows];
      load_vector(view, i, items, layout);
      GP_FOR_VECTOR_ITEMS(k)
      visit(items[k], layout.has(k) ? 1U << (row + k) : 0, i + layout.offset(k));
    }
  }

  // The bits of the keys that start a run.
  template <class Keys, class Equal>
  GP_INLINE u32 heads(const Keys &keys, const Equal &equal) const {
    if constexpr (is_plain_buffer<Keys> && sizeof(ItemOf<Keys>) <= 2)
      if (is_followed) return transpose_bits(heads_of_row(keys, equal));
    u32 bits = 0;
    if constexpr (sizeof(ItemOf<Keys>) <= 8) {
      // The last lane hands its key of the row before to the first.
      auto earlier_row = count > 0 ? keys.get(greater<i64>(first - 1, 0)) : ItemOf<Keys>{};
      const u32 opening = first == 0 && lane_index() == 0; // the bit of the very first key
      for_items(keys, [&](const ItemOf<Keys> &key, u32 bit, i64) {
        const auto earlier = shuffle(choose(lane_index() == warp_lanes - 1, earlier_row, key),
                                     (lane_index() - 1) & (warp_lanes - 1));
        earlier_row = key;
        // Past the end there is no bit. There, as for the very first key, both keys are the same
        // one, which `equal` must not see.
        bits |= bit <= opening || !equal(earlier, key) ? bit : 0;
      });
    } else { // wider keys are loaded twice instead, as `equal` may need only a part
      for_items(Heads<bool, const Keys &, const Equal &>{keys, equal},
                [&](bool is_head, u32 bit, i64) { bits |= is_head ? bit : 0; });
    }
    return bits;
  }

  // Of keys with values, which then need not be read.
  template <class T, class Keys, class Values, class Equal>
  GP_INLINE u32 heads(const Zip<T, Keys, Values> &pairs, const ByFirst<bool, Equal> &equal) const {
    return heads(static_cast<const Keys &>(pairs).base, equal.compare);
  }

  static GP_INLINE int in_warp(u32 bits) {
    return shuffle(warp_reduce(count_ones(bits), Plus{}), 0);
  }

  static GP_INLINE u16 *list() {
    return reinterpret_cast<u16 *>(&ptx::dynamic_shared<u8>() + Tuning::shared_bytes - list_bytes) +
           warp_index() * capacity;
  }

  // Writes the offsets of the items whose bits are set, in order, from `to` on.
  static GP_INLINE void write_offsets(u32 bits, u16 *to) {
    if (!__any_sync(all_lanes, bits)) return;
    constexpr u32 all_rows = ~0U >> (32 - Tuning::items_per_thread);
    if (__all_sync(all_lanes, bits == all_rows)) { // as with runs of one item
#pragma unroll 4
      for (int k = lane_index(); k < capacity; k += warp_lanes) to[k] = u16(k);
      return __syncwarp();
    }
    // If they are few, lane k lists those of row k.
    if (u32 row = transpose_bits(bits); __all_sync(all_lanes, count_ones(row) <= 12)) {
      to += warp_scan(count_ones(row), Plus{}) - count_ones(row);
#pragma unroll 1
      for (; row; row &= row - 1) *to++ = u16(lane_index() * warp_lanes + trailing_zeros(row));
      return __syncwarp();
    }
#pragma unroll 8
    for (int row = 0; row < Tuning::items_per_thread; row++) {
      const u32 votes = __ballot_sync(all_lanes, bits >> row & 1);
      if (bits >> row & 1) to[count_ones(votes & lanes_before())] = row * warp_lanes + lane_index();
      to += count_ones(votes);
    }
    __syncwarp();
  }

  // Copies the `picked` items that `offsets` lists to `out`, from `out_first` on.
  template <class In, class Out>
  GP_INLINE void copy(const In &in, const u16 *offsets, int picked, const Out &out,
                      i64 out_first) const {
    constexpr int batch = lesser<int>(divide_up<int>(64, sizeof(ItemOf<In>)), lesser(rows, 8));
#pragma unroll 1
    for (int at = lane_index(); at - lane_index() < picked; at += batch * warp_lanes) {
      const Striped layout{picked - 1 - at};
      ItemOf<In> items[batch];
#pragma unroll
      for (int k = 0; k < batch; k++) items[k] = in.get(first + offsets[at + layout.offset(k)]);
      store_vector(out, out_first + at, items, Coalesced<Scratch>{layout});
    }
  }

private:
  bool is_followed; // by 16 items or more, and so whole

  // Lane k finds the heads of row k, which it loads as vectors. Those read up to 16 keys further.
  template <class Keys, class Equal>
  GP_INLINE u32 heads_of_row(const Keys &keys, const Equal &equal) const {
    if (lane_index() * warp_lanes >= count) return 0;
    const i64 i = first + lane_index() * warp_lanes;
    ItemOf<Keys> row[warp_lanes];
    load_vector(keys, i, row, Unaligned{});
    u32 bits = i == 0 || !equal(keys.get(i - 1), row[0]);
#pragma unroll
    for (int k = 1; k < warp_lanes; k++) bits |= equal(row[k - 1], row[k]) ? 0 : 1U << k;
    return bits;
  }
};

} // namespace gpuprim
