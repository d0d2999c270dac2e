// Single-pass compactions: the items that are kept, and the totals of runs of equal keys.
#pragma once

#include <gpuprim/chain.cuh>
#include <gpuprim/stage.cuh>

namespace gpuprim {

// A lane's marks, which come out in the order in which they went in.
class Marks {
public:
  GP_INLINE void push(bool marked) { bits = bits << 1 | marked; }
  GP_INLINE int count() const { return count_ones(bits); }
  GP_INLINE void rewind(int pushed) { bits <<= (64 - pushed) & 63; }
  GP_INLINE bool pop() {
    const bool marked = i64(bits) < 0;
    bits <<= 1;
    return marked;
  }

private:
  u64 bits = 0;
};

template <class Tuning, class Request> GP_INLINE void compact(const Request &request, const gp_plan &plan) {
  using T = ItemOf<decltype(request.in)>;
  constexpr int parts = Request::parts;
  const i64 length = request.length.get();
  const i64 tiles = greater<i64>(Stage<Tuning>::tiles(length), 1); // even no items have a count
  for (TileQueue queue(plan.workspace, tiles); queue.next();) {
    const Stage<Tuning> stage(queue.tile, length, request.aligned);
    const auto items = stage.template array<T>();
    const auto choose = [&] {
      if constexpr (Request::predicates == 0)
        return [&, heads = HeadFinder<T>(stage, request.in)](int at) { return int(!heads.is_head(items, at, request.equal)); };
      else return [&](int at) { return part_of(request, items.get(at), stage.first + at); };
    }();
    stage.load(request.in, items);

    Marks kept[parts];
    int turns = 0;
    stage.for_turns([&](int at) {
      const int chosen = at < stage.count ? choose(at) : parts;
#pragma unroll
      for (int part = 0; part < parts; part++) kept[part].push(chosen == part);
      turns++;
    });

    Counts<parts> counts;
#pragma unroll
    for (int part = 0; part < parts; part++) counts.of[part] = warp_reduce(kept[part].count(), Plus{});
    const AddCounts add;
    Chain<Tuning, Counts<parts>, AddCounts> chain(plan.workspace, queue, add, stage.warps);
    const Counts<parts> before = chain.before_warp(counts, {{}, true}).value;

    for_parts(request, [&](int part, const auto &out, const Counter &count) {
      kept[part].rewind(turns);
      stage.for_marked([&](int) { return kept[part].pop(); },
                       [&](int at, int rank) { out.set(before.of[part] + rank, items.get(at)); });
      if (queue.is_last() && threadIdx.x == 0) count.set(chain.through_warps(stage.warps).of[part]);
    });
  }
}

// Each head writes its key, and the total of the run that it ends.
template <class Tuning, class Request> GP_INLINE void reduce_runs(const Request &request, const gp_plan &plan) {
  using Key = ItemOf<decltype(request.keys)>;
  using T = ItemOf<decltype(request.in)>;
  using Op = Restarting<decltype(request.op)>;
  const i64 length = request.length.get();
  const Maybe<T> init = init_of(request);
  if (length == 0 && blockIdx.x == 0 && threadIdx.x == 0) request.count.set(0);
  for (TileQueue queue(plan.workspace, Stage<Tuning>::tiles(length)); queue.next();) {
    const Stage<Tuning> stage(queue.tile, length, request.aligned);
    const auto keys = stage.template array<Key>();
    const auto totals = stage.template array<T, Key>();
    const auto heads = stage.template array<bool, Key, T>();
    const HeadFinder<Key> finder(stage, request.keys);
    stage.load(request.keys, keys, request.in, totals);
    stage.for_turns([&](int at) { heads.set(at, at < stage.count && finder.is_head(keys, at, request.equal)); });
    __syncwarp();

    const Op restarting{request.op};
    Chain<Tuning, RunTotal<T, i64>, Op> chain(plan.workspace, queue, restarting, stage.filled);
    const auto before = chain.before_lane(stage.template fold<i64>(totals, heads, init, request.op), stage.lanes_filled(), {});
    Maybe<T> running{before.value.open, true};
    stage.template for_stretch<true>(totals, heads, [&](T &item, bool is_head) {
      const T ended = running.value;
      if (is_head) running = init;
      running.append(item, request.op);
      item = ended;
    });
    __syncwarp();

    const i64 first = stage.first > 0 ? chain.through_warps(warp_index()).heads : 0;
    stage.for_marked([&](int at) { return heads.get(at); }, [&](int at, int rank) {
      request.keys_out.set(first + rank, keys.get(at));
      if (first + rank > 0) request.out.set(first + rank - 1, totals.get(at));
    });
    if (queue.is_last() && threadIdx.x == 0) {
      const RunTotal<T, i64> all = chain.through_warps(stage.filled);
      request.out.set(all.heads - 1, all.open);
      request.count.set(all.heads);
    }
  }
}

} // namespace gpuprim
