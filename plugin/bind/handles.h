// Buffers and views as Lua values. Both are one kind of userdata.
#pragma once

#include "bind/call.h"
#include "expr/node.h"

extern const char gp_view_tag[];

// With GP_READABLE and GP_WRITABLE: the view need not be on the call's device.
enum { GP_ANY_DEVICE = 256 };

bool gp_is_view(lua_State *L, int index);
// Checks that the view is alive, and is where the call's other buffers are. `uses` is GP_READABLE,
// GP_WRITABLE, both or 0: what the view must allow.
gp_node *gp_check_view(lua_State *L, gp_context *context, int index, unsigned uses);
// With `owns`, freeing the handle frees the buffer's memory.
void gp_push_view(lua_State *L, gp_context *context, const gp_node *view, bool owns);

// A readable view, or a Lua array that is uploaded: as `type`, or without one as the plainest type
// that holds all its values. Chooses the call's device.
gp_node *gp_check_view_or_array(lua_State *L, gp_context *context, int index, const gp_type *type);
// A new buffer on the call's device, from a Lua array or a string of bytes.
gp_node *gp_upload_items(lua_State *L, gp_context *context, int index, const gp_type *type);

// Adds to the parameters of the call, which have a limit.
void gp_count_parameters(lua_State *L, gp_context *context, int count);
