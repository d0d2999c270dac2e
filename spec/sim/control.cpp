// The Lua module `sim.control`, through which specs make the stand-in fail and read its books.
#include "common/ledger.hpp"

#include <lua.hpp>

namespace {

lua_Integer integer_field(lua_State *L, const char *name, lua_Integer fallback) {
  lua_getfield(L, 1, name);
  return luaL_optinteger(L, -1, fallback);
}

// fail { code, call = "", after = 0, times = 1 }: see sim::Failure.
int fail(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  long after = long(integer_field(L, "after", 0)), times = long(integer_field(L, "times", 1));
  lua_getfield(L, 1, "code");
  int code = int(luaL_checkinteger(L, -1));
  lua_getfield(L, 1, "call");
  const char *call = luaL_optstring(L, -1, "");
  sim::plan_failure({call, after, times, code});
  return 0;
}

// Stops failing. Gives the name of the first call that was failed, or nil.
int heal(lua_State *L) {
  lua_pushstring(L, sim::plan_failure({}));
  return 1;
}

// How many of each resource the product holds.
int held(lua_State *L) {
  lua_newtable(L);
#define SIM_SET(name)                                                                              \
  lua_pushinteger(L, sim::ledger.name);                                                            \
  lua_setfield(L, -2, #name);
  SIM_RESOURCES(SIM_SET)
#undef SIM_SET
  return 1;
}

// calls(prefix = ""): see sim::count_calls.
int calls(lua_State *L) {
  lua_pushinteger(L, sim::count_calls(luaL_optstring(L, 1, "")));
  return 1;
}

// The nodes, edges and roots of the last graph to be instantiated, loops' bodies aside.
int last_graph(lua_State *L) {
  lua_pushinteger(L, sim::ledger.graph_nodes);
  lua_pushinteger(L, sim::ledger.graph_edges);
  lua_pushinteger(L, sim::ledger.graph_roots);
  return 3;
}

int refusals(lua_State *L) {
  lua_pushinteger(L, sim::ledger.refusals);
  return 1;
}

} // namespace

extern "C" int luaopen_sim_control(lua_State *L) {
  const luaL_Reg functions[] = {{"fail", fail},         {"heal", heal},
                                {"held", held},         {"calls", calls},
                                {"refusals", refusals}, {"last_graph", last_graph},
                                {nullptr, nullptr}};
  luaL_newlib(L, functions);
  return 1;
}
