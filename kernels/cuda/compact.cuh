// Single-pass compactions: the items that are kept, and the totals of runs of equal keys.
#pragma once

#include <gpuprim/chain.cuh>
#include <gpuprim/stage.cuh>

namespace gpuprim {

// A bit for each item of a lane's stretch, and where the marked ones go among the warp's.
template <class Tuning> struct Marks {
  static_assert(Stage<Tuning>::lane_items <= 64);
  u32 low = 0, high = 0; // testing a bit of a u64 takes twice the instructions
  int before_lane = 0, in_warp = 0;

  GP_INLINE void set(int at, bool marked) {
    const u64 bit = 1ULL << (at - Stage<Tuning>::lane_first());
    if (marked) low |= u32(bit);
    if (marked && Stage<Tuning>::lane_items > 32) high |= u32(bit >> 32);
  }

  GP_INLINE bool has(int k) const { return (k < 32 ? low : high) & 1U << k % 32; }
  GP_INLINE int count() const { return count_ones(low) + count_ones(high); }

  GP_INLINE void rank() {
    const int mine = count(), through = warp_scan(mine, Plus{});
    before_lane = through - mine;
    in_warp = shuffle(through, warp_lanes - 1);
  }

  // Calls `visit(k)` for each marked item, so that the warp writes whole cache lines from `first`.
  template <class Visit> GP_INLINE void for_output(i64 first, Visit visit) const {
#pragma unroll 2
    for (int k = lane_index() - int(first & (warp_lanes - 1)); k < in_warp; k += warp_lanes)
      if (k >= 0) visit(k);
  }
};

// Moves the marked items to the front of a warp's array, each part after the one before.
template <class Tuning, class T, int parts>
GP_INLINE void pack(Buffer<T> array, const Marks<Tuning> (&marks)[parts]) {
  T items[Tuning::rows][Tuning::run];
  GP_FOR_ROWS(row) read_run(array, Stage<Tuning>::lane_first() + row * Tuning::run, items[row]);
  __syncwarp();
#pragma unroll
  for (int part = 0; part < parts; part++) {
    T *next = array.data + marks[part].before_lane;
    GP_FOR_ROWS(row) GP_FOR_RUN(k) {
      if (marks[part].has(row * Tuning::run + k)) *next++ = items[row][k];
    }
    array.data += marks[part].in_warp;
  }
}

// Tells which keys of a lane's stretch, taken in order, start a run.
template <class Tuning, class Key> class HeadFinder {
public:
  // Before the stage is loaded, so that the two loads overlap.
  template <class View>
  GP_INLINE HeadFinder(const Stage<Tuning> &stage, const View &keys)
      : opens(stage.first == 0 && lane_index() == 0),
        previous(lane_index() == 0 && !opens && stage.count > 0 ? keys.get(stage.first - 1)
                                                                : Key{}) {}

  GP_INLINE void start(Buffer<Key> keys) {
    if (lane_index() > 0) previous = keys.get(Stage<Tuning>::lane_first() - 1);
  }

  template <class Equal> GP_INLINE bool is_head(const Key &key, const Equal &equal) {
    const bool differs = opens || !equal(previous, key);
    opens = false;
    previous = key;
    return differs;
  }

private:
  bool opens;
  Key previous;
};

template <class Tuning, class Request>
GP_INLINE void compact(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  constexpr int parts = Request::parts;
  const i64 length = request.length.get();
  const i64 tiles = greater<i64>(Stage<Tuning>::tiles(length), 1); // even no items have a count
  for (TileQueue queue(plan.workspace, tiles); queue.next();) {
    const Stage<Tuning> stage(queue.tile, length, request.aligned);
    auto items = stage.template array<T>();
    Marks<Tuning> kept[parts];
    if constexpr (Request::predicates == 0) {
      HeadFinder<Tuning, T> finder(stage, request.in);
      stage.load(request.in, items);
      finder.start(items);
      stage.template for_stretch<false>(items, AllFalse{}, [&](const T &item, bool, int at) {
        kept[0].set(at, finder.is_head(item, request.equal));
      });
    } else {
      stage.load(request.in, items);
      stage.template for_stretch<false>(items, AllFalse{}, [&](const T &item, bool, int at) {
        const int chosen = part_of(request, item, stage.first + at);
#pragma unroll
        for (int part = 0; part < parts; part++) kept[part].set(at, chosen == part);
      });
    }

    Counts<parts> counts;
#pragma unroll
    for (int part = 0; part < parts; part++) {
      kept[part].rank();
      counts.of[part] = kept[part].in_warp;
    }
    const AddCounts add;
    Chain<Tuning, Counts<parts>, AddCounts> chain(plan.workspace, queue, add, stage.warps);
    const Counts<parts> before =
        chain.before_warp(counts, {{}, true}, [&] { pack(items, kept); }).value;

    for_parts(request, [&](int part, const auto &out, const Counter &count) {
      kept[part].for_output(before.of[part],
                            [&](int k) { out.set(before.of[part] + k, items.get(k)); });
      items.data += kept[part].in_warp;
      if (queue.is_last() && threadIdx.x == 0) count.set(chain.through_warps(stage.warps).of[part]);
    });
  }
}

// Each head writes its key, and the total of the run that it ends.
template <class Tuning, class Request>
GP_INLINE void reduce_runs(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  using T = ItemOf<decltype(request.in)>;
  using Op = Restarting<decltype(request.op)>;
  using Total = RunTotal<T, Bits<Tuning::offset_bytes>>;
  const i64 length = request.length.get();
  if (length == 0 && blockIdx.x == 0 && threadIdx.x == 0) request.count.set(0);
  for (TileQueue queue(plan.workspace, Stage<Tuning>::tiles(length)); queue.next();) {
    const Stage<Tuning> stage(queue.tile, length, request.aligned);
    const auto keys = stage.template array<Key>();
    const auto totals = stage.template array<T, Key>();
    HeadFinder<Tuning, Key> finder(stage, request.keys);
    stage.load(request.keys, keys, request.in, totals);
    finder.start(keys);

    Marks<Tuning> heads[1];
    Maybe<T> running{};
    stage.template for_stretch<true>(totals, keys, [&](T &item, const Key &key, int at) {
      const T ended = running.value;
      const bool is_head = finder.is_head(key, request.equal);
      heads[0].set(at, is_head);
      if (is_head) running = init_of(request);
      running.append(item, request.op);
      item = ended;
    });

    const Op restarting{request.op};
    Chain<Tuning, Total, Op> chain(plan.workspace, queue, restarting, stage.filled);
    const auto before =
        chain.before_lane({u32(heads[0].count()), running.value}, stage.lanes_filled(), {}, [&] {
          heads[0].rank();
          pack(keys, heads);
          pack(totals, heads);
        });
    // The run that a lane's first head ends began before the lane's stretch.
    if (heads[0].count() > 0 && before.present) {
      T &ended = totals.data[heads[0].before_lane];
      ended = heads[0].has(0) ? before.value.open : request.op(before.value.open, ended);
    }
    __syncwarp();

    const i64 first = stage.first > 0 ? chain.through_warps(warp_index()).heads : 0;
    heads[0].for_output(first, [&](int k) {
      request.keys_out.set(first + k, keys.get(k));
      if (first + k > 0) request.out.set(first + k - 1, totals.get(k));
    });
    if (queue.is_last() && threadIdx.x == 0) {
      const Total all = chain.through_warps(stage.filled);
      request.out.set(all.heads - 1, all.open);
      request.count.set(all.heads);
    }
  }
}

} // namespace gpuprim
