// The disk cache. An entry holds its whole key and a checksum; any trouble with it is a miss.
#pragma once

#include "runtime/device.h"

// Adds the cache's folder to `path`, or nothing if there is no disk cache.
void gp_store_folder(const gp_settings *settings, gp_text *path);
bool gp_store_read(const gp_settings *settings, const gp_text *key, gp_binary *binary);
void gp_store_write(const gp_settings *settings, const gp_text *key, const gp_binary *binary);

// Entries, which bundles hold too.
enum { GP_ENTRY_NAME_BYTES = 48 };
void gp_store_name(const gp_text *key, const char *ending, char name[GP_ENTRY_NAME_BYTES]);
bool gp_store_is_name(const char *name, const char *ending);
void gp_store_encode(gp_text *entry, const gp_text *key, const gp_binary *binary);
// Takes the binary from the bytes of an entry, if they are whole and were written for `key`.
bool gp_store_decode(const void *entry, size_t size, const gp_text *key, gp_binary *binary);
