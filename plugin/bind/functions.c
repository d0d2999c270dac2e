#include "bind/bindings.h"

const gp_binding gp_function_bindings[] = {{0}};

void gp_open_functions(lua_State *L, gp_context *context) { (void)L, (void)context; }
