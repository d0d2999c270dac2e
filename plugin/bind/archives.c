// Reading zip archives, for `load`. An archive has one entry open at a time.
#include "bind/internal.h"
#include "foreign/libzip.h"

static const char archive_tag[] = "gpuprim archive";

typedef struct archive {
  gp_object object;
  const gp_libzip *library;
  gp_zip_archive *zip;
  gp_zip_entry *entry;
} archive;

static void close_entry(archive *self) {
  if (self->entry) self->library->fclose(self->entry);
  self->entry = NULL;
}

static void destroy_archive(gp_context *context, gp_object *object) {
  (void)context;
  archive *self = (archive *)object;
  close_entry(self);
  if (self->zip) self->library->discard(self->zip);
  self->zip = NULL;
}

static archive *check_archive(lua_State *L, gp_context *context) {
  const gp_handle *handle = gp_to_handle(L, 1, archive_tag);
  archive *self = handle ? handle->object : NULL;
  if (!self || !self->zip) GP_REFUSE(L, context, "the archive is not open");
  return self;
}

static void push_entries(lua_State *L, gp_context *context, const archive *self) {
  const int64_t count = self->library->get_num_entries(self->zip, 0);
  lua_newtable(L);
  for (int64_t k = 0; k < count; k++) {
    gp_zip_stat status = {0};
    if (self->library->stat_index(self->zip, (uint64_t)k, 0, &status) != 0)
      GP_REFUSE(L, context, "the archive is damaged: %s", self->library->strerror(self->zip));
    lua_newtable(L);
    gp_set_string(L, "name", status.name ? status.name : "");
    gp_set_integer(L, "index", k);
    lua_pushnumber(L, (lua_Number)status.size);
    lua_setfield(L, -2, "size");
    lua_rawseti(L, -2, k + 1);
  }
}

static int open_archive(lua_State *L, gp_context *context) {
  const char *path = gp_check_string(L, context, 1, "the path");
  const gp_libzip *library = gp_libzip_open();
  if (!library)
    GP_REFUSE(L, context,
              "it is a .npz archive, and libzip, which reads those, was not found; on Debian or "
              "Ubuntu, run: sudo apt-get install libzip-dev");
  archive *self = gp_object_new(context, sizeof *self, destroy_archive);
  gp_check(L, context);
  int code = 0;
  self->library = library;
  if (!(self->zip = library->open(path, GP_ZIP_RDONLY, &code))) {
    gp_zip_error error;
    library->error_init_with_code(&error, code);
    gp_fail(context, GP_ARGUMENT, "the archive is damaged: %s", library->error_strerror(&error));
    library->error_fini(&error);
  }
  gp_push_handle(L, context, archive_tag, self);
  push_entries(L, context, self);
  return 2;
}

static int open_entry(lua_State *L, gp_context *context) {
  archive *self = check_archive(L, context);
  const int64_t index = gp_check_length(L, context, 2, "the index");
  close_entry(self);
  if (!(self->entry = self->library->fopen_index(self->zip, (uint64_t)index, 0)))
    GP_REFUSE(L, context, "the array cannot be read: %s", self->library->strerror(self->zip));
  return 0;
}

static int read_entry(lua_State *L, gp_context *context) {
  const archive *self = check_archive(L, context);
  const int64_t wanted = gp_check_length(L, context, 2, "the count");
  if (!self->entry) GP_REFUSE(L, context, "no entry is open");
  char *bytes = gp_temporary(context, (size_t)wanted);
  gp_check(L, context);
  int64_t have = 0;
  for (int64_t more = 1; have < wanted && more > 0; have += more) {
    more = self->library->fread(self->entry, bytes + have, (uint64_t)(wanted - have));
    if (more < 0)
      GP_REFUSE(L, context, "the archive is damaged: %s",
                self->library->file_strerror(self->entry));
  }
  lua_pushlstring(L, bytes, (size_t)have);
  return 1;
}

static int close_archive(lua_State *L, gp_context *context) {
  destroy_archive(context, &check_archive(L, context)->object);
  return 0;
}

void gp_open_archives(lua_State *L, gp_context *context) {
  static const gp_binding bindings[] = {{"open_archive", open_archive, false},
                                        {"open_entry", open_entry, false},
                                        {"read_entry", read_entry, false},
                                        {"close_archive", close_archive, false},
                                        {0}};
  gp_new_handle_type(L, archive_tag);
  lua_pop(L, 1);
  gp_set_bindings(L, context, bindings);
}
