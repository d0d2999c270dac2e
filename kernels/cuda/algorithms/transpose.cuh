// Evaluating a transposed view: the tiled transpose.
//
// A block reads a square tile by rows of the input, and writes it from shared memory by rows of the
// result, so that both are coalesced. A narrow grid would leave most of a tile empty, and the cache
// serves it well enough, so it is copied an item at a time.
#pragma once

#include <gpuprim/plan.h>
#include <gpuprim/tile/span.cuh>

namespace gpuprim {

template <class Tuning, class Request>
GP_INLINE void transpose(const Request &request, const gp_plan &) {
  using T = ItemOf<decltype(request.in)>;
  constexpr int area = Span<Tuning>::tile_items, side = area == 64 * 64 ? 64 : 32;
  constexpr int rows_at_once = Tuning::threads / side;
  static_assert(side * side == area);
  __shared__ T square[side][side + 1]; // the odd width keeps lanes on different banks

  const i64 length = request.length.get(), width = request.in.grid.width.value;
  const i64 height = request.in.grid.width.divide(length).first;
  if (lesser(width, height) < side / 4) {
    for (i64 tile = blockIdx.x; tile < Span<Tuning>::tiles(length); tile += gridDim.x) {
      const Span<Tuning> span(tile, length, false);
      span.template move_striped<Striped>(request.in, span.first, request.out, span.first);
    }
    return;
  }

  const int along = threadIdx.x % side, across = threadIdx.x / side;
  const i64 columns = divide_up<i64>(width, side), tiles = columns * divide_up<i64>(height, side);
  for (i64 tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const i64 left = tile % columns * side, top = tile / columns * side;
    T items[Tuning::items_per_thread];
    GP_FOR_ITEMS(row) {
      const i64 x = lesser(left + across + row * rows_at_once, width - 1);
      items[row] = request.in.base.get(x * height + lesser(top + along, height - 1));
    }
    __syncthreads();
    GP_FOR_ITEMS(row) square[across + row * rows_at_once][along] = items[row];
    __syncthreads();
    GP_FOR_ITEMS(row) {
      const int y = across + row * rows_at_once;
      if (top + y < height && left + along < width)
        request.out.set((top + y) * width + left + along, square[along][y]);
    }
  }
}

} // namespace gpuprim
