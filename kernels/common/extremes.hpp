// The parts of argmin, argmax and find. A candidate is a key with its offset, or an offset alone.
// A negative offset stands for none.
#pragma once

#include <gpuprim/common/buffer.hpp>

namespace gpuprim {

GP_INLINE i64 offset_in(i64 candidate) { return candidate; }
template <class Key> GP_INLINE i64 offset_in(const Pair<Key, i64> &candidate) {
  return candidate.second;
}

// Of two candidates, the one that comes first, else the earlier.
template <class T, class Less> struct Foremost {
  Less less;

  GP_INLINE T operator()(const T &a, const T &b) const { return less(b, a) ? b : a; }
};

// The same for offsets, by the keys that stand there.
template <class, class Less, class Keys> struct ForemostAt {
  Less less;
  Keys keys;

  GP_INLINE i64 operator()(i64 a, i64 b) const { return less(keys.get(b), keys.get(a)) ? b : a; }
};

// Lets a fold start from no candidate.
template <class T, class Op> struct FromNone {
  Op op;

  GP_INLINE T operator()(const T &a, const T &b) const { return offset_in(a) < 0 ? b : op(a, b); }
};

// Writes the position and the item at each offset; where there is none, only a position.
template <class, class Offsets, class In, class InLength, class Positions, class Items>
struct WriteFound {
  Offsets offsets;
  In in;
  InLength length;
  Positions positions;
  Items items;
  i64 origin;

  GP_INLINE void operator()(i64 k) const {
    const i64 at = offsets.get(k);
    const bool exists = u64(at) < u64(length.get());
    positions.set(k, origin + (exists ? at : -1));
    if (exists) items.set(k, in.get(at));
  }
};

} // namespace gpuprim
