// 128-bit identities of shapes and texts, and checksums of cache entries.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct gp_digest {
  uint64_t low, high;
} gp_digest;

// SipHash's rounds, over whole words. Files hold these, so they must never change.
gp_digest gp_digest_of(const void *bytes, size_t count);

// What follows is for identities that stay in the process. Every call makes several, so it is made
// to be quick, and not to withstand someone who seeks a collision.
#define GP_EMPTY_DIGEST ((gp_digest){0x243f6a8885a308d3, 0x13198a2e03707344})

static inline uint64_t gp_folded_product(uint64_t a, uint64_t b) {
  const unsigned __int128 product = (unsigned __int128)a * b;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// Adds to a digest that began as GP_EMPTY_DIGEST. The two are weighted apart, so that their order
// matters, and four Feistel rounds then spread each bit without losing any.
static inline gp_digest gp_mix(gp_digest so_far, gp_digest next) {
  uint64_t low = 3 * so_far.high + next.low, high = 3 * so_far.low + next.high;
  high ^= gp_folded_product(low, 0x9e3779b97f4a7c15);
  low ^= gp_folded_product(high, 0xbf58476d1ce4e5b9);
  high ^= gp_folded_product(low, 0x94d049bb133111eb);
  low ^= gp_folded_product(high, 0xd6e8feb86659fd93);
  return (gp_digest){low, high};
}
static inline gp_digest gp_mix_words(gp_digest so_far, uint64_t first, uint64_t second) {
  return gp_mix(so_far, (gp_digest){first, second});
}
gp_digest gp_mix_bytes(gp_digest so_far, const void *bytes, size_t count);

static inline bool gp_digest_equal(gp_digest a, gp_digest b) {
  return a.low == b.low && a.high == b.high;
}
