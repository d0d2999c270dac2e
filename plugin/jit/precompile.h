// Compiling, for other targets, all that the requests of some calls could need.
#pragma once

#include "expr/request.h"
#include "runtime/device.h"

typedef struct gp_precompiled {
  struct gp_precompiled *next;
  gp_digest shape;
  gp_text name, target, source;
  gp_resources resources;
  int64_t threads, tile_items; // both 0 in a script's own kernel

  struct gp_build *build; // until it has finished
  const gp_target *built_for;
  bool is_spare;   // for another type of a parameter: it is left out if it does not compile
  bool has_spares; // they have been asked for, so one that failed is not tried at every call
  int64_t call;    // the serial number of the one that asked for it
} gp_precompiled;

enum { GP_MAX_TARGETS = 32 };

// While the context points to one, every request adds to it.
typedef struct gp_precompilation {
  gp_object object;
  gp_target targets[GP_MAX_TARGETS + 1]; // a bundle for GPUs has one more, for PTX
  int target_count;
  gp_precompiled *first, **end;
  gp_precompiled **unfinished; // the link to the first row that has not been announced
  void (*announce)(gp_context *context, const gp_precompiled *row); // each new one; may be NULL
  struct gp_bundle *bundle;                                         // that is being made
  // While a loop's test is compiled that the host could do in its place, and whether any target has
  // had to go without one.
  bool is_at_optional_test, lacks_loops;
  gp_call failure; // of a row that was finished early
  // A capture goes on past a row that does not compile, and tells of the first at its end.
  bool is_capture;
  gp_text first_mistake;
} gp_precompilation;

// A script that ships with compile = false can still be run to make its bundle.
static inline bool gp_is_bundling(const gp_context *context) {
  return context->precompilation && context->precompilation->bundle;
}

// With no targets yet. NULL once the call has failed.
gp_precompilation *gp_precompilation_new(gp_context *context);
// Starts its builds, which go on beside the calls that follow.
void gp_precompile_request(gp_context *context, const gp_request *request, gp_digest shape);
// After each call. What one that has failed asked for is forgotten, as the script may go on.
void gp_precompile_end_of_call(gp_context *context);
// Waits for all the rows, and finishes the bundle if there is one.
void gp_finish_precompilation(gp_context *context, gp_precompilation *report);

// For code that no request stands for: whether it is in the report yet, and a row for it, of
// copies.
bool gp_precompile_has(const gp_context *context, gp_digest shape);
void gp_precompile_add_row(gp_context *context, gp_digest shape, const gp_variant *variant,
                           const gp_target *target, const gp_text *source, gp_resources resources);
