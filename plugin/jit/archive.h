// A bundle as one file: its manifest, a zero byte, its members, and the digest of all that. A
// member is an entry's name, its size in eight bytes, and the entry.
#pragma once

#include "jit/store.h"

// Adds the members of an archive to `members`, if it is whole. The bytes may be anything.
bool gp_archive_read(const char *bytes, size_t size, gp_text *members);
void gp_archive_write(gp_text *archive, const gp_text *manifest, const gp_text *members);

// The entry of that name, or NULL.
const char *gp_archive_find(const gp_text *members, const char *name, size_t *size);
// It replaces any of that name.
void gp_archive_put(gp_text *members, const char *name, const gp_text *entry);
