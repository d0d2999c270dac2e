#include "jit/bundle.h"

#include "base/files.h"
#include "jit/archive.h"
#include "jit/headers.h"
#include "os/machine.h"
#include "os/system.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

// A manifest has four lines: this title, the version, the targets, and a checksum of those three.
// Every version begins it with the same two.
static const char manifest_name[] = "manifest", title[] = "gpuprim bundle\n", suffix[] = ".code";
static const char no_loops[] = " host-loops "; // among the targets
static const char remedy[] = "make it again with `gpuprim bundle`";

static void print_version(gp_text *text) {
  gp_text_print(text, "%s (kernels %.12s)\n", GP_VERSION, gp_headers_digest);
}

// With a space on either side, as in a list of targets.
static void print_target(gp_text *text, const gp_target *target) {
  char family[72];
  gp_processor_family(family, sizeof family);
  if (gp_is_cuda(target) && target->portable)
    gp_text_print(text, " ptx ");
  else if (gp_is_cuda(target))
    gp_text_print(text, " sm_%d ", target->arch);
  else if (target->arch == GP_WINDOWS)
    gp_text_print(text, " cpu-windows-x86_64 ");
  else
    gp_text_print(text, " cpu-%s ", target->arch == GP_THIS_SYSTEM ? family : "x86_64");
}

static void print_manifest(gp_text *text, const char *version, const char *targets) {
  gp_text_print(text, "%s%.*s\n%.*s\n", title, (int)strcspn(version, "\n"), version,
                (int)strcspn(targets, "\n"), targets);
  const gp_digest checksum = gp_digest_of(text->data, text->length);
  gp_text_print(text, "%016llx\n", (unsigned long long)checksum.low);
}

static const char *next_line(const char *text) {
  text += strcspn(text, "\n");
  return text + (*text != '\0');
}

// So far as it goes: a manifest that was cut short is still ours.
static bool is_ours(const char *bytes, size_t size) {
  return memcmp(bytes, title, (size_t)gp_min((int64_t)size, sizeof title - 1)) == 0;
}

typedef enum condition { ABSENT, UNREADABLE, FOREIGN, DAMAGED, OTHER_VERSION, SOUND } condition;

typedef struct finding {
  condition condition;
  char version[80];
} finding;

// Takes the bytes of a manifest or an archive, which a zero follows. Keeps them if they are sound.
static finding read_bytes(gp_context *context, gp_bundle *bundle, const char *bytes, size_t size) {
  gp_text rewritten = {0}, ours = {0};
  const char *version = next_line(bytes), *targets = next_line(version);
  finding found = {is_ours(bytes, size) ? DAMAGED : FOREIGN, ""};
  snprintf(found.version, sizeof found.version, "%.*s", (int)strcspn(version, "\n"), version);
  print_manifest(&rewritten, version, targets);
  print_version(&ours);
  if (gp_check_text(context, &rewritten) && gp_check_text(context, &ours) &&
      found.condition == DAMAGED) {
    if (*targets && strncmp(version, ours.data, ours.length) != 0)
      found.condition = OTHER_VERSION;
    else if (strcmp(bytes, rewritten.data) == 0 &&
             (bundle->is_archive ? gp_archive_read(bytes, size, &bundle->members)
                                 : size == rewritten.length))
      found.condition = SOUND;
  }
  if (found.condition == SOUND)
    gp_text_print(&bundle->targets, "%.*s", (int)strcspn(targets, "\n"), targets);
  gp_check_text(context, &bundle->targets);
  gp_check_text(context, &bundle->members);
  gp_text_free(&rewritten);
  gp_text_free(&ours);
  return found;
}

static finding read_from_disk(gp_context *context, gp_bundle *bundle) {
  gp_text text = {0};
  const bool is_read = bundle->is_archive ? gp_read_path(bundle->path.data, &text)
                                          : gp_read_file(bundle->path.data, manifest_name, &text);
  finding found = {errno == ENOENT ? ABSENT : UNREADABLE, ""};
  if (gp_check_text(context, &text) && is_read)
    found = read_bytes(context, bundle, gp_text_string(&text), text.length);
  gp_text_free(&text);
  return found;
}

static void destroy_bundle(gp_context *context, gp_object *object) {
  gp_bundle *bundle = (gp_bundle *)object;
  gp_text_free(&bundle->path);
  gp_text_free(&bundle->targets);
  gp_text_free(&bundle->members);
  gp_release(context, bundle->next);
}

// By its full path, since a host may change its working folder. It lies at `name` in `folder`, or
// is that folder itself.
static gp_bundle *new_bundle(gp_context *context, const char *folder, const char *name,
                             const char *trouble) {
  gp_bundle *bundle = gp_object_new(context, sizeof *bundle, destroy_bundle);
  char *path = gp_temporary(context, GP_PATH_BYTES);
  if (!path) return NULL;
  if (gp_path_resolve(path, folder))
    gp_text_print(&bundle->path, "%s%s%s", path, name ? "/" : "", name ? name : "");
  else
    gp_fail(context, GP_ARGUMENT, "%s '%.400s': %s", trouble, folder, gp_os_error());
  return gp_check_text(context, &bundle->path) ? bundle : NULL;
}

typedef struct place {
  char text[416];
} place;

static place place_of(const gp_bundle *bundle) {
  place named = {"the given bytes"};
  if (bundle->path.length) snprintf(named.text, sizeof named.text, "'%.400s'", bundle->path.data);
  return named;
}

static gp_bundle *enlist(gp_context *context, gp_bundle *bundle, finding found, gp_bundle *next) {
  const place where = place_of(bundle);
  if (found.condition == ABSENT || found.condition == UNREADABLE ||
      (found.condition == FOREIGN && bundle->is_archive))
    gp_fail(context, GP_ARGUMENT, "there is no bundle in %s%s; make one with `gpuprim bundle`",
            where.text, bundle->is_archive ? "" : ", as its manifest cannot be read");
  else if (found.condition == OTHER_VERSION)
    gp_fail(context, GP_COMPILE,
            "the bundle in %s is from version %s, and this is %s (kernels %.12s); %s", where.text,
            found.version, GP_VERSION, gp_headers_digest, remedy);
  else if (found.condition != SOUND)
    gp_fail(context, GP_COMPILE, "%sthe bundle in %s is damaged%s; %s",
            bundle->is_archive ? "" : "the manifest of ", where.text,
            bundle->is_archive ? ", or cut short" : "", remedy);
  bundle->next = gp_retain(next);
  return gp_failed(context) ? NULL : bundle;
}

gp_bundle *gp_bundle_open(gp_context *context, const char *path, gp_bundle *next) {
  gp_bundle *bundle = new_bundle(context, path, NULL, "there is no bundle in");
  if (!bundle) return NULL;
  gp_file_status status;
  bundle->is_archive = gp_path_describe(bundle->path.data, &status) && status.is_regular;
  return enlist(context, bundle, read_from_disk(context, bundle), next);
}

gp_bundle *gp_bundle_take(gp_context *context, const char *bytes, size_t size, gp_bundle *next) {
  gp_bundle *bundle = gp_object_new(context, sizeof *bundle, destroy_bundle);
  if (!bundle) return NULL;
  bundle->is_archive = true;
  return enlist(context, bundle, read_bytes(context, bundle, bytes, size), next);
}

static void print_own_manifest(gp_text *manifest, const gp_bundle *bundle) {
  gp_text version = {0};
  print_version(&version);
  print_manifest(manifest, gp_text_string(&version), gp_text_string(&bundle->targets));
  manifest->failed |= version.failed || bundle->targets.failed;
  gp_text_free(&version);
}

void gp_bundle_print_archive(const gp_bundle *bundle, gp_text *archive) {
  gp_text manifest = {0};
  print_own_manifest(&manifest, bundle);
  gp_archive_write(archive, &manifest, &bundle->members);
  gp_text_free(&manifest);
}

static bool serves(const gp_bundle *bundle, const gp_target *target) {
  char room[96];
  gp_text name = {room, 0, sizeof room, false}; // so that asking cannot fail
  print_target(&name, target);
  return strstr(gp_text_string(&bundle->targets), room);
}

bool gp_bundles_serve(const gp_bundle *bundles, const gp_target *target) {
  return bundles && (serves(bundles, target) || gp_bundles_serve(bundles->next, target));
}

bool gp_bundles_lack_loops(const gp_bundle *bundles) {
  return bundles && (strstr(gp_text_string(&bundles->targets), no_loops) ||
                     gp_bundles_lack_loops(bundles->next));
}

static void print_key(gp_text *key, const gp_target *target, const gp_text *source) {
  print_version(key);
  print_target(key, target);
  gp_text_append(key, source->data, source->length);
}

// Leaves the reason in errno.
static bool read_entry(const gp_bundle *bundle, const char *name, gp_text *entry) {
  if (!bundle->is_archive) return gp_read_file(bundle->path.data, name, entry);
  size_t size = 0;
  const char *bytes = gp_archive_find(&bundle->members, name, &size);
  if (bytes) gp_text_append(entry, bytes, size);
  errno = ENOENT;
  return bytes;
}

bool gp_bundles_have(gp_context *context, const gp_target *target, const gp_text *source) {
  gp_binary binary = {0};
  const bool found = gp_bundles_read(context, target, source, &binary);
  gp_text_free(&binary.code);
  return found;
}

bool gp_bundles_read(gp_context *context, const gp_target *target, const gp_text *source,
                     gp_binary *binary) {
  if (!context->settings.bundles) return false;
  gp_text key = {0}, entry = {0};
  char name[GP_ENTRY_NAME_BYTES];
  print_key(&key, target, source);
  gp_store_name(&key, suffix, name);
  bool found = false;
  for (const gp_bundle *bundle = context->settings.bundles;
       bundle && !found && gp_check_text(context, &key); bundle = bundle->next) {
    const bool is_read = read_entry(bundle, name, &entry);
    if (!is_read && errno == ENOENT) continue;
    const char *trouble = is_read ? "its checksum is wrong" : gp_os_error();
    found = is_read && gp_store_decode(entry.data, entry.length, &key, binary);
    if (!found && gp_check_text(context, &entry) && gp_check_text(context, &binary->code))
      gp_fail(context, GP_COMPILE, "the bundle in %s is damaged: %s: %s; %s", place_of(bundle).text,
              name, trouble, remedy);
  }
  gp_text_free(&key);
  gp_text_free(&entry);
  return found;
}

void gp_bundles_refuse(gp_context *context, const gp_target *target, const char *name) {
  if (gp_bundles_serve(context->settings.bundles, target))
    gp_fail(context, GP_COMPILE,
            "the kernel '%s' for this call's types and operators is not in the bundle, and compile "
            "= false; %s, from a script that makes this call",
            name, remedy);
  else
    gp_fail(context, GP_COMPILE,
            "the bundle has no kernels for %s, and compile = false; %s, with that among its "
            "targets%s",
            target->name, remedy,
            gp_is_cuda(target) ? ", or name it before a device is first used" : "");
}

static void fail_to_write(gp_context *context, const gp_bundle *bundle) {
  gp_fail(context, GP_ARGUMENT, "cannot write the bundle in '%.400s': %s", bundle->path.data,
          gp_os_error());
}

// A capture may last for hours, so it should not learn only then that its file cannot be written.
static gp_bundle *new_archive(gp_context *context, const char *path) {
  const char *name = gp_path_name(path);
  char *folder = gp_temporary(context, strlen(path) + 2);
  gp_replacement *trial = gp_temporary(context, sizeof *trial);
  if (gp_failed(context)) return NULL;
  sprintf(folder, "%.*s.", (int)(name - path), path);
  gp_make_folders(folder, false);
  gp_bundle *bundle = new_bundle(context, folder, name, "cannot make the folder");
  if (!bundle) return NULL;
  bundle->is_archive = true;
  gp_file_status status;
  if (gp_path_describe(bundle->path.data, &status) && !status.is_regular) {
    gp_fail(context, GP_ARGUMENT, "'%.400s' is no file; for a folder, give dir", path);
    return NULL;
  }
  if (!gp_replacement_open(trial, bundle->path.data, GP_DATA_FILE)) fail_to_write(context, bundle);
  gp_replacement_close(trial);
  return bundle;
}

gp_bundle *gp_bundle_create(gp_context *context, const char *path, bool is_archive) {
  if (!is_archive) gp_make_folders(path, false);
  gp_bundle *bundle = is_archive ? new_archive(context, path)
                                 : new_bundle(context, path, NULL, "cannot make the folder");
  const condition found = bundle ? read_from_disk(context, bundle).condition : ABSENT;
  if (found == FOREIGN || found == UNREADABLE)
    gp_fail(context, GP_ARGUMENT,
            is_archive
                ? "'%.400s' is there already, and is no bundle; remove it, or pick another name"
                : "'%.400s' has a file named manifest that is no bundle's; remove it, or "
                  "pick another folder",
            path);
  return gp_failed(context) ? NULL : bundle;
}

// Frees `contents`.
static void write_file(gp_context *context, gp_bundle *bundle, const char *name,
                       gp_text *contents) {
  if (gp_check_text(context, contents) && bundle->is_archive)
    gp_archive_put(&bundle->members, name, contents);
  else if (!gp_failed(context) &&
           !gp_replace_file(bundle->path.data, name, contents, GP_SHARED_FILE))
    fail_to_write(context, bundle);
  gp_check_text(context, &bundle->members);
  gp_text_free(contents);
}

void gp_bundle_write(gp_context *context, gp_bundle *bundle, const gp_target *target,
                     const gp_text *source, const gp_binary *binary) {
  gp_text key = {0}, entry = {0};
  char name[GP_ENTRY_NAME_BYTES];
  print_key(&key, target, source);
  gp_store_name(&key, suffix, name);
  if (gp_check_text(context, &key)) gp_store_encode(&entry, &key, binary);
  write_file(context, bundle, name, &entry);
  gp_text_free(&key);
}

// Another version's entries would never be read again. Other files are not ours to touch.
static void remove_stale_entries(const gp_bundle *bundle, const gp_text *version) {
  gp_folder *folder = gp_folder_open(bundle->path.data);
  if (!folder) return;
  gp_file_status status;
  for (const char *name; (name = gp_folder_next(folder, &status));) {
    gp_text entry = {0};
    if (gp_store_is_name(name, suffix) && gp_read_file(bundle->path.data, name, &entry) &&
        !gp_find_bytes(entry.data, entry.length, version->data, version->length))
      gp_folder_remove(folder, name);
    gp_text_free(&entry);
  }
  gp_folder_close(folder);
}

void gp_bundle_finish(gp_context *context, gp_bundle *bundle, const gp_target *targets, int count,
                      bool lacks_loops) {
  if (lacks_loops && !gp_bundles_lack_loops(bundle))
    gp_text_print(&bundle->targets, "%s", no_loops);
  for (int k = 0; k < count; k++)
    if (!serves(bundle, &targets[k])) print_target(&bundle->targets, &targets[k]);
  gp_text contents = {0};
  if (bundle->is_archive) {
    gp_bundle_print_archive(bundle, &contents);
    if (gp_check_text(context, &contents) &&
        !gp_replace_path(bundle->path.data, &contents, GP_DATA_FILE))
      fail_to_write(context, bundle);
  } else {
    print_own_manifest(&contents, bundle);
    write_file(context, bundle, manifest_name, &contents);
    print_version(&contents);
    if (gp_check_text(context, &contents)) remove_stale_entries(bundle, &contents);
  }
  gp_text_free(&contents);
}
