#include "core/digest.h"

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

gp_hasher gp_hash_start(void) {
  return (gp_hasher){
      {0x736f6d6570736575, 0x646f72616e646f83, 0x6c7967656e657261, 0x7465646279746573}};
}

void gp_hash_word(gp_hasher *hasher, uint64_t word) {
  hasher->v[3] ^= word;
  stir(hasher->v);
  hasher->v[0] ^= word;
}

void gp_hash_digest(gp_hasher *hasher, gp_digest digest) {
  gp_hash_word(hasher, digest.low);
  gp_hash_word(hasher, digest.high);
}

void gp_hash_bytes(gp_hasher *hasher, const void *bytes, size_t count) {
  gp_hash_word(hasher, count);
  for (size_t at = 0; at < count; at += 8) {
    uint64_t word = 0;
    memcpy(&word, (const char *)bytes + at, count - at < 8 ? count - at : 8);
    gp_hash_word(hasher, word);
  }
}

static uint64_t squeeze(uint64_t v[4], int lane, uint64_t mark) {
  v[lane] ^= mark;
  for (int round = 0; round < 3; round++) stir(v);
  return v[0] ^ v[1] ^ v[2] ^ v[3];
}

gp_digest gp_hash_finish(gp_hasher *hasher) {
  const uint64_t low = squeeze(hasher->v, 2, 0xee);
  return (gp_digest){low, squeeze(hasher->v, 1, 0xdd)};
}

gp_digest gp_digest_of(const void *bytes, size_t count) {
  gp_hasher hasher = gp_hash_start();
  gp_hash_bytes(&hasher, bytes, count);
  return gp_hash_finish(&hasher);
}
