// gp.module, and the methods of what it gives.
#include "bind/arguments.h"
#include "bind/bindings.h"
#include "bind/classes.h"
#include "bind/devices.h"
#include "bind/handles.h"
#include "bind/options.h"
#include "bind/types.h"

static const char module_tag[] = "gpuprim module";

// The length of an option that is a list, or is absent.
static int list_length(lua_State *L, gp_context *context, int index, const char *what) {
  static const char *const no_names[] = {NULL};
  if (lua_isnil(L, index)) return 0;
  if (!lua_istable(L, index))
    GP_REFUSE(L, context, "%s must be a list, not %s", what, gp_describe(L, index));
  const int64_t length = (int64_t)lua_rawlen(L, index);
  gp_check_keys(L, context, index, no_names, length);
  return (int)length;
}

static int new_module(lua_State *L, gp_context *context) {
  static const char *const keys[] = {"types", "kernels", NULL};
  enum { TYPES = 3, KERNELS };
  gp_check_no_more(L, context, 2);
  lua_settop(L, 2);
  if (lua_type(L, 1) != LUA_TSTRING)
    GP_REFUSE(L, context, "the source must be a string, not %s", gp_describe(L, 1));
  gp_push_named_options(L, context, 2, keys);
  const int type_count = list_length(L, context, TYPES, "types");
  const int kernel_count = list_length(L, context, KERNELS, "kernels");
  const gp_type **types = gp_temporary(context, (size_t)type_count * sizeof(gp_type *));
  const char **kernels = gp_temporary(context, (size_t)kernel_count * sizeof(char *));
  gp_check(L, context);
  for (int k = 0; k < type_count; k++) {
    lua_rawgeti(L, TYPES, k + 1);
    types[k] = gp_check_type(L, context, -1);
    lua_pop(L, 1);
  }
  for (int k = 0; k < kernel_count; k++) { // the list keeps the names alive
    lua_rawgeti(L, KERNELS, k + 1);
    kernels[k] = gp_check_string(L, context, -1, "each of kernels");
    lua_pop(L, 1);
  }

  gp_user_module *module =
      gp_user_module_new(context, &(gp_module_parts){lua_tostring(L, 1), lua_rawlen(L, 1), types,
                                                     kernels, type_count, kernel_count});
  gp_check(L, context);
  gp_choose_device(L, context);
  if (gp_is_cuda(&context->call->device->target))
    gp_instance_of(context, module);
  else
    gp_precompile_module(context, module);
  gp_push_handle(L, context, module_tag, module);
  return 1;
}

static gp_user_kernel check_kernel(lua_State *L, gp_context *context, gp_user_module *module,
                                   gp_instance **instance) {
  const char *name = gp_check_string(L, context, 2, "the kernel's name");
  gp_choose_device(L, context);
  *instance = gp_instance_of(context, module);
  const gp_user_kernel kernel = gp_find_kernel(context, *instance, name);
  gp_check(L, context);
  return kernel;
}

static int launch(lua_State *L, gp_context *context) {
  enum { SHAPE = 3, FIRST_ARGUMENT };
  gp_user_module *module = gp_check_self(L, context, module_tag);
  const int last = lua_gettop(L);
  const gp_launch_shape shape = gp_check_launch_shape(L, context, SHAPE);
  gp_count_parameters(L, context, last - SHAPE);
  for (int index = FIRST_ARGUMENT; index <= last; index++) // they choose the device
    if (gp_is_view(L, index)) gp_check_view(L, context, index, 0);

  gp_instance *instance = NULL;
  const gp_user_kernel kernel = check_kernel(L, context, module, &instance);
  gp_argument arguments[GP_MAX_PARAMETERS];
  const gp_prototype signature = {module, kernel.name,
                                  instance->catalogue.parameters + kernel.entry->first_parameter,
                                  kernel.entry->parameter_count};
  gp_check_arguments(L, context, &signature, FIRST_ARGUMENT, last - SHAPE, arguments);
  gp_launch_kernel(context, instance, &kernel, shape, arguments);
  return 0;
}

static int describe_kernel(lua_State *L, gp_context *context) {
  gp_user_module *module = gp_check_self(L, context, module_tag);
  gp_check_no_more(L, context, 2);
  gp_instance *instance = NULL;
  const gp_resources resources = check_kernel(L, context, module, &instance).function->resources;
  lua_createtable(L, 0, 3);
  gp_set_integer(L, "registers", resources.registers);
  gp_set_integer(L, "shared_bytes", resources.shared_bytes);
  gp_set_integer(L, "local_bytes", resources.local_bytes);
  return 1;
}

static int global(lua_State *L, gp_context *context) {
  gp_user_module *module = gp_check_self(L, context, module_tag);
  const char *name = gp_check_string(L, context, 2, "the variable's name");
  const gp_type *type = gp_check_type(L, context, 3);
  context->call->device =
      gp_read_options(L, context, 4, (gp_option_rules){.allowed = GP_OPTION(device)}).device;
  gp_choose_device(L, context);
  gp_push_view(L, context, gp_global(context, module, name, type), false);
  return 1;
}

static int show_module(lua_State *L, gp_context *context) {
  const gp_user_module *module = gp_check_self(L, context, module_tag);
  const char *shown = NULL;
  lua_settop(L, 2);
  for (const gp_instance *instance = module->instances; instance; instance = instance->next) {
    if (!instance->image) continue;
    const int kernels = instance->catalogue.entry_count;
    shown = shown ? lua_pushfstring(L, "%s, %s", shown, instance->device->name)
                  : lua_pushfstring(L, "module of %d kernel%s on %s", kernels,
                                    kernels == 1 ? "" : "s", instance->device->name);
    lua_replace(L, 2);
  }
  lua_pushstring(L, shown ? shown : "module, not loaded");
  return 1;
}

const gp_binding gp_module_bindings[] = {{"module", new_module, false}, {0}};

void gp_open_modules(lua_State *L, gp_context *context) {
  static const gp_binding methods[] = {{"launch", launch, false},
                                       {"kernel", describe_kernel, false},
                                       {"global", global, false},
                                       {0}};
  static const gp_binding show = {"tostring", show_module, false};
  gp_new_class(L, context, module_tag, &(gp_class){methods, &show, NULL});
}
