// The reader of one-file bundles takes one only if it is whole, and stays within any that is not.
#include "jit/archive.h"

#undef NDEBUG
#include <assert.h>
#include <stdlib.h>
#include <string.h>

static const char *const names[] = {"first", "second", "absent"};
static gp_text genuine;

int LLVMFuzzerInitialize(void) {
  gp_text text = {0}, members = {0};
  gp_text_print(&text, "some text");
  gp_archive_put(&members, names[0], &text);
  gp_archive_put(&members, names[1], &text);
  gp_archive_write(&genuine, &text, &members);
  gp_text_free(&text);
  gp_text_free(&members);
  return 0;
}

static bool is_taken(const char *bytes, size_t size) {
  gp_text members = {0};
  const bool taken = gp_archive_read(bytes, size, &members);
  for (int k = 0; taken && k < GP_COUNT_OF(names); k++) {
    size_t length = 0;
    const char *entry = gp_archive_find(&members, names[k], &length);
    assert(!entry || memmem(bytes, size, entry, length));
  }
  for (int k = 0; taken && k < GP_COUNT_OF(names); k++) {
    size_t length = 0;
    gp_archive_put(&members, names[k], &genuine);
    assert(gp_archive_find(&members, names[k], &length));
  }
  gp_text_free(&members);
  return taken;
}

// The input says which bits of the genuine archive to flip, and its size is the archive's.
int LLVMFuzzerTestOneInput(const uint8_t *flips, size_t size) {
  char *bytes = malloc(size);
  if (!bytes) return 0;
  for (size_t k = 0; k < size; k++)
    bytes[k] = (char)(flips[k] ^ (k < genuine.length ? genuine.data[k] : 0));
  assert(is_taken(bytes, size) ==
         (size == genuine.length && memcmp(bytes, genuine.data, size) == 0));

  // With a checksum to match, the damage gets further.
  if (size >= sizeof(gp_digest)) {
    const gp_digest checksum = gp_digest_of(bytes, size - sizeof checksum);
    memcpy(bytes + size - sizeof checksum, &checksum, sizeof checksum);
    is_taken(bytes, size);
  }
  free(bytes);
  return 0;
}
