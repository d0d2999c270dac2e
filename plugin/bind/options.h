// The table of options that ends a call.
#pragma once

#include "bind/call.h"
#include "prim/call.h"

// X(name): in the order in which they are read. Those that may hold buffers come before the last
// three, which may have to be put on their device.
// clang-format off
#define GP_OPTIONS(X)                                                                              \
  X(out) X(count) X(values) X(by) X(less) X(equal) X(device) X(type) X(init) X(exclusive)          \
  X(descending) X(smallest) X(base) X(bits) X(bins) X(range) X(needed) X(exact) X(ranks)   \
  X(ddof) X(weights) X(offsets) X(edges)
// clang-format on

#define GP_DECLARE(name) GP_OPTION_INDEX_##name,
enum { GP_OPTIONS(GP_DECLARE) GP_OPTION_COUNT };
#undef GP_DECLARE
#define GP_OPTION(name) (1U << GP_OPTION_INDEX_##name)

typedef struct gp_option_rules {
  unsigned allowed;
  int results, counts; // how many `out` and `count` hold; 0 is 1
  gp_node *items;      // what a field's name in `by`, or a number in `offsets`, refers to
} gp_option_rules;

// The options at `index`, which must be the last argument if it is there at all. A value of `init`
// is left for gp_read_init, as its type depends on the others.
gp_options gp_read_options(lua_State *L, gp_context *context, int index, gp_option_rules rules);
void gp_read_init(lua_State *L, gp_context *context, int index, const gp_type *type,
                  gp_options *options);
// A view, a Lua array, or the size of the segments of `x`. Chooses the call's device.
gp_node *gp_check_offsets(lua_State *L, gp_context *context, int index, const gp_node *x);
// Pushes the results; one that is all of its `out` is that very value.
int gp_push_results(lua_State *L, gp_context *context, int index, const gp_options *options,
                    gp_results results);

// Refuses any key but these names, which end in NULL, and the positions up to `positions`. Gives a
// bit for each name that the table may have, so that the rest need not be looked up.
unsigned gp_check_keys(lua_State *L, gp_context *context, int index, const char *const *names,
                       int64_t positions);
// Checks a table of other options, which may be absent, and pushes the value of each in turn.
void gp_push_named_options(lua_State *L, gp_context *context, int index, const char *const *names);
bool gp_check_boolean(lua_State *L, gp_context *context, int index, const char *what);
