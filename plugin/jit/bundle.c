#include "jit/bundle.h"

#include "base/files.h"
#include "jit/headers.h"
#include "jit/store.h"
#include "os/machine.h"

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
  if (gp_is_cuda(target))
    gp_text_print(text, " %s ", target->portable ? "ptx" : target->name);
  else
    gp_text_print(text, " cpu-%s ", family);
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
static bool is_ours(const gp_text *manifest) {
  return strncmp(gp_text_string(manifest), title,
                 (size_t)gp_min((int64_t)manifest->length, sizeof title - 1)) == 0;
}

typedef enum condition { ABSENT, DAMAGED, OTHER_VERSION, SOUND } condition;

static condition read_manifest(gp_context *context, gp_bundle *bundle, char found_version[80]) {
  gp_text text = {0}, rewritten = {0}, ours = {0};
  const bool is_read = gp_read_file(bundle->folder.data, manifest_name, &text);
  const char *version = next_line(gp_text_string(&text)), *targets = next_line(version);
  snprintf(found_version, 80, "%.*s", (int)strcspn(version, "\n"), version);
  print_manifest(&rewritten, version, targets);
  print_version(&ours);
  condition found = ABSENT;
  if (gp_check_text(context, &text) && gp_check_text(context, &rewritten) &&
      gp_check_text(context, &ours) && is_read)
    found =
        text.length == rewritten.length && strcmp(text.data, rewritten.data) == 0 ? SOUND : DAMAGED;
  if (found != ABSENT && *targets && is_ours(&text) &&
      strncmp(version, ours.data, ours.length) != 0)
    found = OTHER_VERSION;
  gp_text_print(&bundle->targets, "%.*s", found == SOUND ? (int)strcspn(targets, "\n") : 0,
                targets);
  gp_check_text(context, &bundle->targets);
  gp_text_free(&text);
  gp_text_free(&rewritten);
  gp_text_free(&ours);
  return found;
}

static void destroy_bundle(gp_context *context, gp_object *object) {
  gp_bundle *bundle = (gp_bundle *)object;
  gp_text_free(&bundle->folder);
  gp_text_free(&bundle->targets);
  gp_release(context, bundle->next);
}

// By its full path, since a host may change its working folder.
static gp_bundle *new_bundle(gp_context *context, const char *folder, const char *trouble) {
  gp_bundle *bundle = gp_object_new(context, sizeof *bundle, destroy_bundle);
  char *path = gp_temporary(context, GP_PATH_BYTES);
  if (!path) return NULL;
  if (gp_path_resolve(path, folder))
    gp_text_print(&bundle->folder, "%s", path);
  else
    gp_fail(context, GP_ARGUMENT, "%s '%.400s': %s", trouble, folder, gp_os_error());
  return gp_check_text(context, &bundle->folder) ? bundle : NULL;
}

gp_bundle *gp_bundle_open(gp_context *context, const char *folder, gp_bundle *next) {
  gp_bundle *bundle = new_bundle(context, folder, "there is no bundle in");
  if (!bundle) return NULL;
  bundle->next = gp_retain(next);
  char version[80];
  const condition found = read_manifest(context, bundle, version);
  if (found == ABSENT)
    gp_fail(context, GP_ARGUMENT,
            "there is no bundle in '%.400s', as its manifest cannot be read; make one with "
            "`gpuprim bundle`",
            folder);
  else if (found == DAMAGED)
    gp_fail(context, GP_COMPILE, "the manifest of the bundle in '%.400s' is damaged; %s", folder,
            remedy);
  else if (found == OTHER_VERSION)
    gp_fail(context, GP_COMPILE,
            "the bundle in '%.400s' is from version %s, and this is %s (kernels %.12s); %s", folder,
            version, GP_VERSION, gp_headers_digest, remedy);
  return gp_failed(context) ? NULL : bundle;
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
    const bool is_read = gp_read_file(bundle->folder.data, name, &entry);
    if (!is_read && errno == ENOENT) continue;
    const char *trouble = is_read ? "its checksum is wrong" : gp_os_error();
    found = is_read && gp_store_decode(entry.data, entry.length, &key, binary);
    if (!found && gp_check_text(context, &entry) && gp_check_text(context, &binary->code))
      gp_fail(context, GP_COMPILE, "the bundle in '%.400s' is damaged: %s: %s; %s",
              bundle->folder.data, name, trouble, remedy);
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

static bool has_foreign_manifest(const gp_bundle *bundle) {
  gp_text text = {0};
  const bool is_foreign =
      gp_read_file(bundle->folder.data, manifest_name, &text) && !is_ours(&text);
  gp_text_free(&text);
  return is_foreign;
}

gp_bundle *gp_bundle_create(gp_context *context, const char *folder) {
  gp_make_folders(folder, false);
  gp_bundle *bundle = new_bundle(context, folder, "cannot make the folder");
  if (!bundle) return NULL;
  if (has_foreign_manifest(bundle))
    gp_fail(context, GP_ARGUMENT,
            "'%.400s' has a file named %s that is no bundle's; remove it, or pick another folder",
            folder, manifest_name);
  char version[80];
  read_manifest(context, bundle, version);
  return gp_failed(context) ? NULL : bundle;
}

// Frees `contents`.
static void write_file(gp_context *context, const gp_bundle *bundle, const char *name,
                       gp_text *contents) {
  if (gp_check_text(context, contents) &&
      !gp_replace_file(bundle->folder.data, name, contents, GP_SHARED_FILE))
    gp_fail(context, GP_ARGUMENT, "cannot write the bundle in '%.400s': %s", bundle->folder.data,
            gp_os_error());
  gp_text_free(contents);
}

void gp_bundle_write(gp_context *context, const gp_bundle *bundle, const gp_target *target,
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
  gp_folder *folder = gp_folder_open(bundle->folder.data);
  if (!folder) return;
  gp_file_status status;
  for (const char *name; (name = gp_folder_next(folder, &status));) {
    gp_text entry = {0};
    if (gp_store_is_name(name, suffix) && gp_read_file(bundle->folder.data, name, &entry) &&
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
  gp_text version = {0}, manifest = {0};
  print_version(&version);
  if (gp_check_text(context, &bundle->targets) && gp_check_text(context, &version))
    print_manifest(&manifest, version.data, bundle->targets.data);
  write_file(context, bundle, manifest_name, &manifest);
  if (!gp_failed(context)) remove_stale_entries(bundle, &version);
  gp_text_free(&version);
}
