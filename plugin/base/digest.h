// 128-bit identities of shapes and texts, and checksums of cache entries.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct gp_digest {
  uint64_t low, high;
} gp_digest;

// SipHash's state and round, fed whole words.
typedef struct gp_hasher {
  uint64_t v[4];
} gp_hasher;

// These are inline, as every call hashes its shape.
static inline uint64_t gp_rotate_bits(uint64_t word, int bits) {
  return word << bits | word >> (64 - bits);
}

static inline void gp_stir(uint64_t v[4]) {
  v[0] += v[1];
  v[2] += v[3];
  v[1] = gp_rotate_bits(v[1], 13) ^ v[0];
  v[3] = gp_rotate_bits(v[3], 16) ^ v[2];
  v[0] = gp_rotate_bits(v[0], 32) + v[3];
  v[2] += v[1];
  v[1] = gp_rotate_bits(v[1], 17) ^ v[2];
  v[3] = gp_rotate_bits(v[3], 21) ^ v[0];
  v[2] = gp_rotate_bits(v[2], 32);
}

static inline gp_hasher gp_hash_start(void) {
  return (gp_hasher){
      {0x736f6d6570736575, 0x646f72616e646f83, 0x6c7967656e657261, 0x7465646279746573}};
}

static inline void gp_hash_word(gp_hasher *hasher, uint64_t word) {
  hasher->v[3] ^= word;
  gp_stir(hasher->v);
  hasher->v[0] ^= word;
}

static inline void gp_hash_digest(gp_hasher *hasher, gp_digest digest) {
  gp_hash_word(hasher, digest.low);
  gp_hash_word(hasher, digest.high);
}

void gp_hash_bytes(gp_hasher *hasher, const void *bytes, size_t count);
gp_digest gp_hash_finish(gp_hasher *hasher);
gp_digest gp_digest_of(const void *bytes, size_t count);

static inline bool gp_digest_equal(gp_digest a, gp_digest b) {
  return a.low == b.low && a.high == b.high;
}
