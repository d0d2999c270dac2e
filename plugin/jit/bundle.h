// Bundles: kernels that a program ships. They hold the cache's entries, keyed without the compiler,
// and a manifest: in a folder, or in one file. Unlike the cache's, trouble with one is an error.
#pragma once

#include "runtime/device.h"

// One that a script has named, in a list.
typedef struct gp_bundle {
  gp_object object;
  struct gp_bundle *next;
  gp_text path; // empty if it was given as bytes
  gp_text targets;
  bool is_archive;
  gp_text members; // see archive.h
} gp_bundle;

// Each puts a bundle before the list `next`. NULL once the call has failed.
gp_bundle *gp_bundle_open(gp_context *context, const char *path, gp_bundle *next);
gp_bundle *gp_bundle_take(gp_context *context, const char *bytes, size_t size, gp_bundle *next);
// Adds what its file holds, or is to hold.
void gp_bundle_print_archive(const gp_bundle *bundle, gp_text *archive);
bool gp_bundles_serve(const gp_bundle *bundles, const gp_target *target);
// Whether any was made by a compiler so old that the host must test the flags of its loops.
bool gp_bundles_lack_loops(const gp_bundle *bundles);
bool gp_bundles_have(gp_context *context, const gp_target *target, const gp_text *source);
// Gives false, without failing, if none of the context's bundles has it.
bool gp_bundles_read(gp_context *context, const gp_target *target, const gp_text *source,
                     gp_binary *binary);
// Fails, saying that the kernel `name` is not there and what to do about it.
void gp_bundles_refuse(gp_context *context, const gp_target *target, const char *name);

// A new one, or the one that is there, to add to it. NULL once the call has failed.
gp_bundle *gp_bundle_create(gp_context *context, const char *path, bool is_archive);
void gp_bundle_write(gp_context *context, gp_bundle *bundle, const gp_target *target,
                     const gp_text *source, const gp_binary *binary);
// Only from then on does it serve these targets.
void gp_bundle_finish(gp_context *context, gp_bundle *bundle, const gp_target *targets, int count,
                      bool lacks_loops);
