// Files and folders, by paths in UTF-8. A function that gives false, NULL or GP_NO_FILE leaves the
// reason in errno.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GP_PATH_BYTES = 4096, GP_NO_FILE = -1 };

typedef int gp_file;
typedef struct gp_folder gp_folder;

typedef struct gp_file_status {
  int64_t bytes;
  int64_t modified; // in microseconds since 1970
  bool is_regular;
  bool is_private; // this user owns it, and nobody else can change it
} gp_file_status;

// To read. Opening never blocks, even on a pipe.
gp_file gp_file_open(const char *path, bool follows_links);
// Gives how many bytes came: 0 at the end, and -1 on failure.
int64_t gp_file_read(gp_file file, void *to, size_t bytes);
bool gp_file_write(gp_file file, const void *from, size_t bytes);
bool gp_file_describe(gp_file file, gp_file_status *status);
// Sets the time of its last change to now.
void gp_file_touch(gp_file file);
bool gp_file_is_terminal(gp_file file);
// Leaves errno as it was.
void gp_file_close(gp_file file);

bool gp_path_describe(const char *path, gp_file_status *status);
bool gp_path_is_writable(const char *path);
bool gp_path_join(char path[GP_PATH_BYTES], const char *folder, const char *name);
// What follows its last folder.
const char *gp_path_name(const char *path);
// From the root, and with no links in it.
bool gp_path_resolve(char resolved[GP_PATH_BYTES], const char *path);
// The same path, as C's own functions and so Lua's can take it.
void gp_path_for_stdio(char narrow[GP_PATH_BYTES], const char *path);
// A file, or an empty folder. Leaves errno as it was.
void gp_path_remove(const char *path);

// With its parents. Whoever opens it next learns whether that worked.
void gp_make_folders(const char *path, bool is_private);
// Where programs keep this user's caches. Gives false if there is no such place.
bool gp_caches_folder(char path[GP_PATH_BYTES]);

gp_folder *gp_folder_open(const char *path);
// The next name, which lasts until the one after; NULL at the end. Links are not followed.
const char *gp_folder_next(gp_folder *folder, gp_file_status *status);
// Removes one of the names in it.
void gp_folder_remove(gp_folder *folder, const char *name);
void gp_folder_close(gp_folder *folder);

// errno in words. They last until this thread asks again.
const char *gp_os_error(void);
