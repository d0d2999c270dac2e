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

gp_hasher gp_hash_start(void);
void gp_hash_word(gp_hasher *hasher, uint64_t word);
void gp_hash_digest(gp_hasher *hasher, gp_digest digest);
void gp_hash_bytes(gp_hasher *hasher, const void *bytes, size_t count);
gp_digest gp_hash_finish(gp_hasher *hasher);
gp_digest gp_digest_of(const void *bytes, size_t count);

static inline bool gp_digest_equal(gp_digest a, gp_digest b) {
  return a.low == b.low && a.high == b.high;
}
