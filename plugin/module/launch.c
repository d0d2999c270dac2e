#include "module/launch.h"

enum { WARP = 32, USUAL_THREADS = 256, MOST_THREADS = 1024 };

static int64_t volume(const int64_t size[3]) { return size[0] * size[1] * size[2]; }

static void check_extents(gp_context *context, const char *what, const int64_t size[3],
                          const int64_t most[3]) {
  for (int k = 0; k < 3; k++)
    if (size[k] > most[k])
      gp_fail(context, GP_ARGUMENT, "%s is %lld along %c; the limit there is %lld", what,
              (long long)size[k], "xyz"[k], (long long)most[k]);
}

static void check_threads(gp_context *context, const gp_user_kernel *kernel, int threads) {
  const int least = kernel->entry->least_threads, most = kernel->entry->most_threads;
  if (threads > MOST_THREADS)
    gp_fail(context, GP_ARGUMENT, "a block would have %d threads; the limit is 1,024", threads);
  if (least > most)
    gp_fail(context, GP_ARGUMENT,
            "'%s' has collectives for blocks of %d threads, and others for %d; make them agree",
            kernel->name, least, most);
  if (most && least == most && threads != most)
    gp_fail(context, GP_ARGUMENT, "the collectives of '%s' are for blocks of %d threads, not %d",
            kernel->name, most, threads);
  if (most && (threads > most || threads % WARP != 0))
    gp_fail(
        context, GP_ARGUMENT,
        "the collectives of '%s' are for blocks of up to %d threads in whole warps of 32, not %d",
        kernel->name, most, threads);
  if (threads > kernel->function->most_threads)
    gp_fail(context, GP_ARGUMENT,
            "a block would have %d threads, but the launch bounds or registers of '%s' allow %d",
            threads, kernel->name, kernel->function->most_threads);
}

static void choose_threads(gp_context *context, const gp_user_kernel *kernel,
                           gp_launch_shape *shape) {
  const gp_entry *entry = kernel->entry;
  const bool is_fixed = entry->most_threads && entry->least_threads >= entry->most_threads;
  if (!is_fixed && shape->items < 0)
    gp_fail(context, GP_ARGUMENT, "give threads as well as blocks, or only items");
  int64_t threads = gp_min(USUAL_THREADS, kernel->function->most_threads);
  if (entry->most_threads) threads = gp_min(gp_max(threads / WARP, 1) * WARP, entry->most_threads);
  shape->threads[0] = is_fixed ? entry->least_threads : threads;
  shape->threads[1] = shape->threads[2] = 1;
}

static void settle(gp_context *context, const gp_user_kernel *kernel, gp_launch_shape *shape) {
  static const int64_t most_blocks[3] = {INT32_MAX, 65535, 65535};
  static const int64_t most_threads[3] = {MOST_THREADS, MOST_THREADS, 64};
  if ((shape->items >= 0) == (shape->blocks[0] > 0))
    gp_fail(context, GP_ARGUMENT, "give either blocks and threads, or items");
  if (!shape->threads[0]) choose_threads(context, kernel, shape);
  check_extents(context, "threads", shape->threads, most_threads);
  if (gp_failed(context)) return;
  check_threads(context, kernel, (int)volume(shape->threads));
  if (shape->items >= 0) {
    shape->blocks[0] = gp_divide_up(shape->items, volume(shape->threads));
    shape->blocks[1] = shape->blocks[2] = 1;
  }
  check_extents(context, "blocks", shape->blocks, most_blocks);
  if (shape->shared_bytes > kernel->function->most_dynamic_bytes)
    gp_fail(context, GP_ARGUMENT, "shared is %lld bytes; the limit for '%s' on %s is %d",
            (long long)shape->shared_bytes, kernel->name, context->call->device->name,
            kernel->function->most_dynamic_bytes);
}

// Any kernel may touch any variable that one of them does.
static void use_instance(gp_context *context, const gp_instance *instance) {
  gp_use_memory(context, instance->code, false);
  for (int k = 0; k < instance->catalogue.variable_count; k++) {
    const gp_variable *variable = &instance->catalogue.variables[k];
    if (variable->is_used) gp_use_memory(context, instance->memories[k], !variable->is_constant);
  }
}

void gp_launch_kernel(gp_context *context, gp_instance *instance, const gp_user_kernel *kernel,
                      gp_launch_shape shape, const gp_argument *arguments) {
  settle(context, kernel, &shape);
  if (gp_failed(context) || shape.items == 0) return;

  void *pointers[GP_MAX_PARAMETERS], *values[GP_MAX_PARAMETERS];
  int64_t sizes[GP_MAX_PARAMETERS];
  gp_launch launch = {.function = kernel->function->handle,
                      .shared_bytes = (unsigned)shape.shared_bytes,
                      .argument_count = kernel->entry->parameter_count,
                      .arguments = values,
                      .argument_bytes = sizes};
  for (int k = 0; k < 3; k++) {
    launch.blocks[k] = (unsigned)shape.blocks[k];
    launch.threads[k] = (unsigned)shape.threads[k];
  }
  for (int k = 0; k < launch.argument_count; k++) {
    const gp_node *node = arguments[k].node;
    const bool is_value = arguments[k].passing == GP_BY_VALUE;
    pointers[k] = gp_address(node);
    values[k] = is_value ? (void *)node->words : (void *)&pointers[k];
    sizes[k] = is_value ? node->type->size : (int64_t)sizeof(void *);
    gp_use_node(context, node, arguments[k].passing == GP_TO_WRITE);
  }
  if (!instance->image) return; // a dry run
  use_instance(context, instance);
  gp_image_launch(context, instance->image, kernel->function, &launch);
}
