#include "jit/store.h"

#include "jit/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// An entry is this, the key, the code, and the digest of all three.
typedef struct entry_header {
  char magic[8];
  uint64_t key_bytes, code_bytes;
  gp_resources resources;
  uint32_t reserved;
} entry_header;

static const char magic[8] = "gpuprim1", suffix[] = ".kernel";
enum { NAME_DIGITS = 32, ABANDONED_AFTER_SECONDS = 600 };

static const char *variable(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : NULL;
}

void gp_store_folder(const gp_settings *settings, gp_text *path) {
  const char *chosen = settings->cache_dir ? settings->cache_dir : variable("GPUPRIM_CACHE_DIR");
  const char *caches = variable("XDG_CACHE_HOME"), *home = variable("HOME");
  if (chosen)
    gp_text_print(path, "%s", chosen);
  else if (caches && *caches == '/')
    gp_text_print(path, "%s/gpuprim", caches);
  else if (home)
    gp_text_print(path, "%s/.cache/gpuprim", home);
}

// The cache holds native code, so nobody else may be able to change it.
static bool is_private(int file, struct stat *status) {
  return fstat(file, status) == 0 && status->st_uid == geteuid() &&
         !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static int open_folder(const gp_settings *settings, bool create) {
  gp_text path = {0};
  gp_store_folder(settings, &path);
  if (create && path.data) gp_make_folders(path.data, 0700);
  const int folder = open(gp_text_string(&path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  gp_text_free(&path);
  struct stat status;
  if (folder < 0 || is_private(folder, &status)) return folder;
  close(folder);
  return -1;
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
  const int folder = open_folder(settings, false);
  if (folder < 0) return false;
  char name[GP_ENTRY_NAME_BYTES];
  gp_store_name(key, suffix, name);
  const int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  close(folder);
  if (file < 0) return false;

  struct stat status;
  gp_text entry = {0};
  const bool found = is_private(file, &status) && S_ISREG(status.st_mode) &&
                     status.st_size < GP_LARGEST_FILE && gp_text_read(&entry, file) &&
                     gp_store_decode(entry.data, entry.length, key, binary);
  if (found) futimens(file, NULL); // the time of its last use
  close(file);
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
static int64_t list_entries(DIR *folder, gp_text *entries) {
  int64_t total = 0;
  for (const struct dirent *file; (file = readdir(folder));) {
    const char *name = file->d_name;
    struct stat status;
    if (strspn(name, "0123456789abcdef") != NAME_DIGITS ||
        fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) != 0)
      continue;
    if (strcmp(name + NAME_DIGITS, suffix) == 0) {
      listed_entry entry = {"", status.st_size,
                            status.st_mtim.tv_sec * 1000000 + status.st_mtim.tv_nsec / 1000};
      memcpy(entry.name, name, sizeof entry.name);
      gp_text_append(entries, &entry, sizeof entry);
      total += entry.bytes;
    } else if (strncmp(name + NAME_DIGITS, ".partial", 8) == 0 &&
               status.st_mtime + ABANDONED_AFTER_SECONDS < time(NULL)) {
      unlinkat(dirfd(folder), name, 0);
    }
  }
  return total;
}

// Closes `file`, the folder.
static void evict(int file, int64_t limit) {
  DIR *folder = fdopendir(file);
  if (!folder) {
    close(file);
    return;
  }
  gp_text entries = {0};
  int64_t total = list_entries(folder, &entries);
  listed_entry *list = (listed_entry *)entries.data;
  const size_t count = entries.length / sizeof *list;
  if (total > limit && count) qsort(list, count, sizeof *list, by_use);
  for (size_t k = 0; k < count && total > limit; total -= list[k++].bytes)
    unlinkat(file, list[k].name, 0);
  gp_text_free(&entries);
  closedir(folder);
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
  const int folder = open_folder(settings, true);
  if (folder < 0) return;
  char name[GP_ENTRY_NAME_BYTES];
  gp_store_name(key, suffix, name);
  gp_text entry = {0};
  gp_store_encode(&entry, key, binary);
  gp_file_replace(folder, name, &entry, 0600);
  gp_text_free(&entry);
  evict(folder, settings->cache_bytes);
}
