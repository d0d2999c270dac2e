#include "base/digest.h"

#include <string.h>

static uint64_t rotate(uint64_t word, int bits) { return word << bits | word >> (64 - bits); }

static void stir(uint64_t v[4]) {
  v[0] += v[1];
  v[2] += v[3];
  v[1] = rotate(v[1], 13) ^ v[0];
  v[3] = rotate(v[3], 16) ^ v[2];
  v[0] = rotate(v[0], 32) + v[3];
  v[2] += v[1];
  v[1] = rotate(v[1], 17) ^ v[2];
  v[3] = rotate(v[3], 21) ^ v[0];
  v[2] = rotate(v[2], 32);
}

static void absorb(uint64_t v[4], uint64_t word) {
  v[3] ^= word;
  stir(v);
  v[0] ^= word;
}

static uint64_t squeeze(uint64_t v[4], int lane, uint64_t mark) {
  v[lane] ^= mark;
  for (int round = 0; round < 3; round++) stir(v);
  return v[0] ^ v[1] ^ v[2] ^ v[3];
}

gp_digest gp_digest_of(const void *bytes, size_t count) {
  uint64_t v[4] = {0x736f6d6570736575, 0x646f72616e646f83, 0x6c7967656e657261, 0x7465646279746573};
  absorb(v, count);
  for (size_t at = 0; at < count; at += 8) {
    uint64_t word = 0;
    memcpy(&word, (const char *)bytes + at, count - at < 8 ? count - at : 8);
    absorb(v, word);
  }
  const uint64_t low = squeeze(v, 2, 0xee);
  return (gp_digest){low, squeeze(v, 1, 0xdd)};
}

gp_digest gp_mix_bytes(gp_digest so_far, const void *bytes, size_t count) {
  const unsigned char *at = bytes, *const end = at + count;
  // The odd bytes go in with the length, so that a short name takes one step.
  uint64_t odd = 0;
  for (size_t k = 0; k < count % 8; k++) odd = odd << 8 | *at++;
  so_far = gp_mix_words(so_far, odd, count);
  for (uint64_t word; at < end; at += sizeof word) {
    memcpy(&word, at, sizeof word);
    so_far = gp_mix_words(so_far, word, 0);
  }
  return so_far;
}
