#include "bind/bindings.h"

const gp_binding gp_stream_bindings[] = {{0}};

void gp_open_streams(lua_State *L, gp_context *context) { (void)L, (void)context; }
