#include "bind/bindings.h"

const gp_binding gp_module_bindings[] = {{0}};

void gp_open_modules(lua_State *L, gp_context *context) { (void)L, (void)context; }
