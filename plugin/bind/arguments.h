// What a script hands to a launch of its own kernel.
#pragma once

#include "bind/call.h"
#include "module/launch.h"

typedef struct gp_prototype {
  const gp_user_module *module;
  const char *kernel;
  const int32_t *codes;
  int count;
} gp_prototype;

gp_launch_shape gp_check_launch_shape(lua_State *L, gp_context *context, int index);
// Holds the `count` values from `first` on against the signature, and converts them.
void gp_check_arguments(lua_State *L, gp_context *context, const gp_prototype *signature, int first,
                        int count, gp_argument *arguments);
