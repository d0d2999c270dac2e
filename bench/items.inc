// The benchmark's inputs and checksums, as functions of an item's offset. Both sides compile this
// very text: the rivals include it, and gpuprim takes it as an operator's helper source. Nothing
// here rounds differently from one compiler to the next.

constexpr u64 splitmix64(u64 i) {
  u64 z = i + 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

constexpr u8 random_u8(u64 i) { return u8(splitmix64(i)); }
constexpr u32 random_u32(u64 i) { return u32(splitmix64(i)); }
constexpr u64 random_u64(u64 i) { return splitmix64(i); }
constexpr f32 random_f32(u64 i) { return f32(splitmix64(i) >> 40) * 0x1p-24F; }
constexpr f64 random_f64(u64 i) { return f64(splitmix64(i) >> 11) * 0x1p-53; }
constexpr f32 other_random_f32(u64 i) { return random_f32(~i); }
constexpr u32 offset_u32(u64 i) { return u32(i); }

// An odd factor keeps the composed map from collapsing to a constant.
template <class S> constexpr S random_affine(u64 i) {
  return {random_u32(2 * i) | 1, random_u32(2 * i + 1)};
}

template <class S> constexpr S random_box(u64 i) {
  return {random_f32(4 * i), random_f32(4 * i + 1), random_f32(4 * i + 2), random_f32(4 * i + 3)};
}

// Runs of 3 to 5: each starts at a multiple of four, or one later.
constexpr u32 run_keys(u64 i) { return random_u32(i / 4 + (i % 4 >= splitmix64(i / 4) >> 63)); }

constexpr u32 short_keys(u64 i) { return random_u32(i) & 0xffff; }
constexpr u32 equal_keys(u64) { return random_u32(0); }
constexpr u32 sorted_keys(u64 i) { return u32(16 * i) + random_u32(i) % 16; }
constexpr u32 reversed_keys(u64 i) { return ~sorted_keys(i); }
constexpr u32 sixteen_keys(u64 i) { return random_u32(splitmix64(i) % 16); }

constexpr u32 anded_keys(u64 i) {
  return random_u32(3 * i) & random_u32(3 * i + 1) & random_u32(3 * i + 2);
}

// Key k comes with probability proportional to 1 / k: draw within a random octave, then reject.
constexpr u32 zipf_keys(u64 i) {
  for (u64 draw = splitmix64(i);; draw = splitmix64(draw)) {
    const u64 octave = u64(1) << (draw >> 59);
    const u64 key = octave + (draw & (octave - 1));
    if (random_u32(~draw) * key < octave << 32) return u32(key);
  }
}

// Twelve uniform numbers less six are close to normal, and need no logarithm.
constexpr f32 normal_keys(u64 i) {
  i64 total = -(i64(6) << 32);
  for (u64 k = 0; k < 12; k++) total += random_u32(12 * i + k);
  return f32(total) * 0x1p-32F;
}

// A checksum is the wrapping sum of digest(word, offset) over all items, so order counts.
constexpr u64 digest(u64 word, u64 i) { return splitmix64(word ^ splitmix64(i)); }

// Exact for every float above.
constexpr u64 float_word(f64 x) { return u64(i64(x * 0x1p53)); }

template <class S> constexpr u64 affine_word(S x) { return u64(x.m) << 32 | x.c; }

template <class S> constexpr u64 box_word(S x) {
  return digest(float_word(x.left), 0) + digest(float_word(x.top), 1) +
         digest(float_word(x.right), 2) + digest(float_word(x.bottom), 3);
}
