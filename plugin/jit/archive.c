#include "jit/archive.h"

#include <stdio.h>
#include <string.h>

typedef struct member_header {
  char name[GP_ENTRY_NAME_BYTES];
  uint64_t size;
} member_header;

// Members are not aligned.
static member_header header_at(const char *member) {
  member_header header;
  memcpy(&header, member, sizeof header);
  return header;
}

static bool are_members(const char *at, const char *end) {
  while ((size_t)(end - at) >= sizeof(member_header)) {
    const uint64_t size = header_at(at).size;
    at += sizeof(member_header);
    if (size > (size_t)(end - at)) return false;
    at += size;
  }
  return at == end;
}

bool gp_archive_read(const char *bytes, size_t size, gp_text *members) {
  gp_digest checksum;
  if (size <= sizeof checksum) return false;
  size -= sizeof checksum;
  memcpy(&checksum, bytes + size, sizeof checksum);
  const char *zero = memchr(bytes, '\0', size), *end = bytes + size;
  if (!zero || !gp_digest_equal(checksum, gp_digest_of(bytes, size)) || !are_members(zero + 1, end))
    return false;
  gp_text_append(members, zero + 1, (size_t)(end - zero - 1));
  return true;
}

void gp_archive_write(gp_text *archive, const gp_text *manifest, const gp_text *members) {
  gp_text_append(archive, gp_text_string(manifest), manifest->length + 1);
  gp_text_append(archive, members->data, members->length);
  const gp_digest checksum = gp_digest_of(archive->data, archive->length);
  gp_text_append(archive, &checksum, sizeof checksum);
  archive->failed |= manifest->failed || members->failed;
}

const char *gp_archive_find(const gp_text *members, const char *name, size_t *size) {
  for (size_t at = 0; at < members->length; at += *size) {
    const member_header header = header_at(members->data + at);
    at += sizeof header;
    *size = header.size;
    if (strncmp(header.name, name, sizeof header.name) == 0) return members->data + at;
  }
  return NULL;
}

void gp_archive_put(gp_text *members, const char *name, const gp_text *entry) {
  member_header header = {.size = entry->length};
  snprintf(header.name, sizeof header.name, "%s", name);
  size_t size = 0;
  char *old = (char *)gp_archive_find(members, name, &size);
  if (old) {
    memmove(old - sizeof header, old + size,
            (size_t)(members->data + members->length - old) - size);
    members->length -= sizeof header + size;
  }
  char *room = gp_text_extend(members, sizeof header + entry->length);
  if (!room) return;
  memcpy(room, &header, sizeof header);
  memcpy(room + sizeof header, gp_text_string(entry), entry->length);
}
