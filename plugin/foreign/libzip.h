// The part of libzip that reads archives. It is opened on first use, so the build needs none of it.
#pragma once

#include <stdint.h>

typedef struct zip gp_zip_archive;
typedef struct zip_file gp_zip_entry;

enum { GP_ZIP_RDONLY = 16 };

typedef struct gp_zip_error {
  int zip_err, sys_err;
  char *str;
} gp_zip_error;

typedef struct gp_zip_stat {
  uint64_t valid;
  const char *name;
  uint64_t index, size, comp_size;
  int64_t mtime;
  uint32_t crc;
  uint16_t comp_method, encryption_method;
  uint32_t flags;
} gp_zip_stat;

// X(result, name after "zip_", parameters)
#define GP_LIBZIP_FUNCTIONS(X)                                                                     \
  X(gp_zip_archive *, open, (const char *, int, int *))                                            \
  X(void, discard, (gp_zip_archive *))                                                             \
  X(int64_t, get_num_entries, (gp_zip_archive *, uint32_t))                                        \
  X(int, stat_index, (gp_zip_archive *, uint64_t, uint32_t, gp_zip_stat *))                        \
  X(gp_zip_entry *, fopen_index, (gp_zip_archive *, uint64_t, uint32_t))                           \
  X(int64_t, fread, (gp_zip_entry *, void *, uint64_t))                                            \
  X(int, fclose, (gp_zip_entry *))                                                                 \
  X(const char *, strerror, (gp_zip_archive *))                                                    \
  X(const char *, file_strerror, (gp_zip_entry *))                                                 \
  X(void, error_init_with_code, (gp_zip_error *, int))                                             \
  X(const char *, error_strerror, (gp_zip_error *))                                                \
  X(void, error_fini, (gp_zip_error *))

typedef struct gp_libzip {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GP_DECLARE(result, name, parameters) result(*name) parameters;
  GP_LIBZIP_FUNCTIONS(GP_DECLARE)
#undef GP_DECLARE
} gp_libzip;

// NULL if it is not installed.
const gp_libzip *gp_libzip_open(void);
