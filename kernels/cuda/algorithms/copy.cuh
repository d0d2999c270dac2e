// Evaluating a view into another, a tile a block.
#pragma once

#include <gpuprim/tile/words.cuh>

namespace gpuprim {

// Structs that only go from one buffer to another, as a concat's do, need not be put together.
template <class Tuning, class In, class Out>
GP_INLINE bool try_packets(const Span<Tuning> &, const In &, const Out &) {
  return false;
}
template <class Tuning, class In, class T>
GP_INLINE bool try_packets(const Span<Tuning> &span, const In &in, const Buffer<T> &out) {
  using Whole = PacketsOf<T>;
  using Packet = typename Whole::Packet;
  if (span.count != span.capacity) return false;
  T *const from = find_stretch(in, span.first, span.count), *const to = out.data + span.first;
  if (!from || !holds_packets(from) || !holds_packets(to)) return false;
  Packet packets[Whole::count * Tuning::items_per_thread];
  load_vector(Buffer<Packet>{reinterpret_cast<Packet *>(from)}, lane_index(), packets, Striped{});
  store_vector(Buffer<Packet>{reinterpret_cast<Packet *>(to)}, lane_index(), packets, Striped{});
  return true;
}

// Narrow items are slow to move one at a time. So an aligned buffer gets whole vectors of them,
// wherever the inputs start.
template <class Tuning, class In, class Out>
GP_INLINE void copy_share(const Span<Tuning> &span, const In &in, const Out &out, i64 length) {
  if constexpr (Tuning::vector_items < 8 || !loads_vectors<In> || !is_plain_buffer<Out>)
    span.move(in, span.first, out, span.first);
  else if (!span.wide && u64(out.data) % 16 == 0 && span.first + span.capacity + 16 <= length)
    span.template move_vectors<Unaligned>(in, span.first, out, span.first);
  else
    span.template move<8>(in, span.first, out, span.first); // more rows would spill
}

template <class Tuning, class Request>
GP_INLINE void copy(const Request &request, const gp_plan &) {
  const i64 length = request.length.get();
  for (i64 tile = blockIdx.x; tile < Span<Tuning>::tiles(length); tile += gridDim.x) {
    const Span<Tuning> span(tile, length, request.aligned);
    if constexpr (Tuning::shared_bytes == 0)
      copy_share(span, request.in, request.out, length);
    else if (!try_packets(span, request.in, request.out))
      span.template move_striped<Coalesced<WarpScratch<Tuning>>>(request.in, span.first,
                                                                 request.out, span.first);
  }
}

} // namespace gpuprim
