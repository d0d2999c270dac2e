// The cache's reader takes an entry only if it is whole, and stays within any that is not.
#include "jit/store.h"
#include "base/files.h"

#undef NDEBUG
#include <assert.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static gp_text key, genuine_entry;
static gp_binary genuine;

// Has the product write an entry, so that nothing here needs to know the format.
int LLVMFuzzerInitialize(void) {
  char folder[] = "/tmp/gpuprim-fuzz-XXXXXX", pattern[64];
  if (!mkdtemp(folder)) abort();
  gp_text_print(&key, "the key");
  gp_text_print(&genuine.code, "the code");
  gp_store_write(&(gp_settings){.cache_dir = folder, .cache_bytes = 1 << 20}, &key, &genuine);

  snprintf(pattern, sizeof pattern, "%s/*", folder);
  glob_t found;
  if (glob(pattern, 0, NULL, &found) != 0) abort();
  const int file = open(found.gl_pathv[0], O_RDONLY);
  if (!gp_read_open_file(file, &genuine_entry)) abort();
  close(file);
  unlink(found.gl_pathv[0]);
  rmdir(folder);
  globfree(&found);
  return 0;
}

static bool is_taken(const char *entry, size_t size) {
  gp_binary binary = {0};
  const bool taken = gp_store_decode(entry, size, &key, &binary);
  if (taken) {
    assert(memmem(entry, size, key.data, key.length));
    assert(memmem(entry, size, binary.code.data, binary.code.length));
  }
  gp_text_free(&binary.code);
  return taken;
}

// The input says which bits of the genuine entry to flip, and its size is the entry's.
int LLVMFuzzerTestOneInput(const uint8_t *flips, size_t size) {
  char *entry = malloc(size);
  if (!entry) return 0;
  for (size_t k = 0; k < size; k++)
    entry[k] = (char)(flips[k] ^ (k < genuine_entry.length ? genuine_entry.data[k] : 0));
  const bool is_genuine =
      size == genuine_entry.length && memcmp(entry, genuine_entry.data, size) == 0;
  assert(is_taken(entry, size) == is_genuine);

  // With a checksum to match, the damage gets further.
  if (size >= sizeof(gp_digest)) {
    const gp_digest checksum = gp_digest_of(entry, size - sizeof checksum);
    memcpy(entry + size - sizeof checksum, &checksum, sizeof checksum);
    is_taken(entry, size);
  }
  free(entry);
  return 0;
}
