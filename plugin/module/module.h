// A script's own CUDA source, and its instances: one for each GPU that it has been used on, and
// one for the CPU if it has had a dry run there (see dry_run.h).
#pragma once

#include "cuda/image.h"
#include "jit/generate.h"
#include "module/catalogue.h"

enum { GP_MAX_MODULE_BYTES = 16 << 20 };

typedef struct gp_instance gp_instance;

typedef struct gp_user_module {
  gp_object object;
  gp_program program;
  gp_digest identity;
  gp_text structs; // an array of the types that the source knows by name
  gp_instance *instances;
} gp_user_module;

struct gp_instance {
  gp_object object;
  gp_instance *next;
  gp_device *device;
  gp_text binary;
  gp_catalogue catalogue;
  gp_image *image; // NULL in a dry run, as is `code`
  gp_memory *code;
  gp_loaded_kernel *functions; // for each entry
  gp_memory **memories;        // for each variable; NULL while nothing has used it
};

typedef struct gp_module_parts {
  const char *source;
  size_t length;
  const gp_type *const *types;
  const char *const *kernels;
  int type_count, kernel_count;
} gp_module_parts;

// Compiles nothing yet. NULL once the call has failed.
gp_user_module *gp_user_module_new(gp_context *context, const gp_module_parts *parts);
// Adds it to the precompilation that is under way, if there is one.
void gp_precompile_module(gp_context *context, const gp_user_module *module);

// What a parameter holds or points to.
typedef struct gp_parameter_type {
  gp_passing passing;
  const gp_type *type; // NULL for void, and for any type that Lua does not know
  bool is_void, is_char;
} gp_parameter_type;

gp_parameter_type gp_decode_parameter(const gp_user_module *module, int32_t code);

// The instance on the call's device: a GPU, unless this is a dry run. NULL once the call has
// failed.
gp_instance *gp_instance_of(gp_context *context, gp_user_module *module);

typedef struct gp_user_kernel {
  const char *name;
  const gp_entry *entry;
  gp_loaded_kernel *function;
} gp_user_kernel;

// Both fail if there is none of that name. The first does nothing without an instance.
gp_user_kernel gp_find_kernel(gp_context *context, gp_instance *instance, const char *name);
gp_node *gp_global(gp_context *context, gp_user_module *module, const char *name,
                   const gp_type *type);
