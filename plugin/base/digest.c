#include "base/digest.h"

#include <string.h>

void gp_hash_bytes(gp_hasher *hasher, const void *bytes, size_t count) {
  gp_hash_word(hasher, count);
  for (size_t at = 0; at < count; at += 8) {
    uint64_t word = 0;
    memcpy(&word, (const char *)bytes + at, count - at < 8 ? count - at : 8);
    gp_hash_word(hasher, word);
  }
}

static uint64_t squeeze(uint64_t v[4], int queue, uint64_t mark) {
  v[queue] ^= mark;
  for (int round = 0; round < 3; round++) gp_stir(v);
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
