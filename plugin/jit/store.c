#include "jit/store.h"

#include "base/files.h"
#include "os/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// An entry is this, the key, the code, and the digest of all three.
typedef struct entry_header {
  char magic[8];
  uint64_t key_bytes, code_bytes;
  gp_resources resources;
  uint32_t reserved;
} entry_header;

static const char magic[8] = "gpuprim1", suffix[] = ".kernel";
enum { NAME_DIGITS = 32, ABANDONED_AFTER_SECONDS = 600 };

void gp_store_folder(const gp_settings *settings, gp_text *path) {
  const char *chosen =
      settings->cache_dir ? settings->cache_dir : gp_environment("GPUPRIM_CACHE_DIR");
  char caches[GP_PATH_BYTES], ours[GP_PATH_BYTES];
  if (chosen)
    gp_text_print(path, "%s", chosen);
  else if (gp_caches_folder(caches) && gp_path_join(ours, caches, "gpuprim"))
    gp_text_print(path, "%s", ours);
}

// The cache holds native code, so nobody else may be able to change it. The caller frees `path`.
static bool find_folder(const gp_settings *settings, bool create, gp_text *path) {
  gp_store_folder(settings, path);
  if (!path->length || path->failed) return false;
  if (create) gp_make_folders(path->data, true);
  gp_file_status status;
  return gp_path_describe(path->data, &status) && status.is_private;
}

void gp_store_name(const gp_text *key, const char *ending, char name[GP_ENTRY_NAME_BYTES]) {
  const gp_digest digest = gp_digest_of(key->data, key->length);
  snprintf(name, GP_ENTRY_NAME_BYTES, "%016llx%016llx%s", (unsigned long long)digest.high,
           (unsigned long long)digest.low, ending);
}

bool gp_store_is_name(const char *name, const char *ending) {
  return strspn(name, "0123456789abcdef") == NAME_DIGITS && strcmp(name + NAME_DIGITS, ending) == 0;
}

bool gp_store_decode(const void *entry, size_t size, const gp_text *key, gp_binary *binary) {
  entry_header header;
  gp_digest checksum;
  if (size < sizeof header + key->length + sizeof checksum) return false;
  const char *bytes = entry, *code = bytes + sizeof header + key->length;
  const size_t checked = size - sizeof checksum;
  memcpy(&header, bytes, sizeof header);
  memcpy(&checksum, bytes + checked, sizeof checksum);
  if (memcmp(header.magic, magic, sizeof magic) != 0 || header.key_bytes != key->length ||
      header.code_bytes != (size_t)(bytes + checked - code) ||
      memcmp(bytes + sizeof header, gp_text_string(key), key->length) != 0 ||
      !gp_digest_equal(checksum, gp_digest_of(bytes, checked)))
    return false;
  binary->resources = header.resources;
  gp_text_append(&binary->code, code, header.code_bytes);
  return !binary->code.failed;
}

bool gp_store_read(const gp_settings *settings, const gp_text *key, gp_binary *binary) {
  char name[GP_ENTRY_NAME_BYTES], path[GP_PATH_BYTES];
  gp_store_name(key, suffix, name);
  gp_text folder = {0};
  const bool has_path =
      find_folder(settings, false, &folder) && gp_path_join(path, folder.data, name);
  gp_text_free(&folder);
  const gp_file file = has_path ? gp_file_open(path, false) : GP_NO_FILE;
  if (file == GP_NO_FILE) return false;

  gp_file_status status;
  gp_text entry = {0};
  const bool found = gp_file_describe(file, &status) && status.is_private &&
                     gp_read_open_file(file, &entry) &&
                     gp_store_decode(entry.data, entry.length, key, binary);
  if (found) gp_file_touch(file); // the time of its last use
  gp_file_close(file);
  gp_text_free(&entry);
  return found;
}

typedef struct listed_entry {
  char name[NAME_DIGITS + sizeof suffix];
  int64_t bytes, used;
} listed_entry;

static int by_use(const void *left, const void *right) {
  const listed_entry *a = left, *b = right;
  return (a->used > b->used) - (a->used < b->used);
}

// Lists the entries, and removes what killed writers left. Other files are not ours to touch.
static int64_t list_entries(gp_folder *folder, gp_text *entries) {
  int64_t total = 0;
  gp_file_status status;
  for (const char *name; (name = gp_folder_next(folder, &status));) {
    if (gp_store_is_name(name, suffix)) {
      listed_entry entry = {.bytes = status.bytes, .used = status.modified};
      memcpy(entry.name, name, sizeof entry.name);
      gp_text_append(entries, &entry, sizeof entry);
      total += entry.bytes;
    } else if (strncmp(name, GP_DRAFT_PREFIX, strlen(GP_DRAFT_PREFIX)) == 0 &&
               status.modified / 1000000 + ABANDONED_AFTER_SECONDS < time(NULL)) {
      gp_folder_remove(folder, name);
    }
  }
  return total;
}

static void evict(const char *path, int64_t limit) {
  gp_folder *folder = gp_folder_open(path);
  if (!folder) return;
  gp_text entries = {0};
  int64_t total = list_entries(folder, &entries);
  listed_entry *list = (listed_entry *)entries.data;
  const size_t count = entries.length / sizeof *list;
  if (total > limit && count) qsort(list, count, sizeof *list, by_use);
  for (size_t k = 0; k < count && total > limit; total -= list[k++].bytes)
    gp_folder_remove(folder, list[k].name);
  gp_text_free(&entries);
  gp_folder_close(folder);
}

void gp_store_encode(gp_text *entry, const gp_text *key, const gp_binary *binary) {
  entry_header header = {"", key->length, binary->code.length, binary->resources, 0};
  memcpy(header.magic, magic, sizeof magic);
  gp_text_append(entry, &header, sizeof header);
  gp_text_append(entry, key->data, key->length);
  gp_text_append(entry, binary->code.data, binary->code.length);
  const gp_digest checksum = gp_digest_of(entry->data, entry->length);
  gp_text_append(entry, &checksum, sizeof checksum);
}

void gp_store_write(const gp_settings *settings, const gp_text *key, const gp_binary *binary) {
  gp_text folder = {0}, entry = {0};
  if (find_folder(settings, true, &folder)) {
    char name[GP_ENTRY_NAME_BYTES];
    gp_store_name(key, suffix, name);
    gp_store_encode(&entry, key, binary);
    gp_replace_file(folder.data, name, &entry, GP_PRIVATE_FILE);
    evict(folder.data, settings->cache_bytes);
  }
  gp_text_free(&folder);
  gp_text_free(&entry);
}
