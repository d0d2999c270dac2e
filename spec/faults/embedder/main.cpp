// embedder SCRIPT
#include "embedder.hpp"

#include <cstdio>
#include <string>
#include <thread>
#include <vector>

namespace {

struct Outcome {
  std::string error;
  void *pointer = nullptr;
};

lua_State *new_state();

// What the script's function does in a state of its own, which is then closed.
Outcome run_apart(const std::string &source, void *pointer) {
  lua_State *L = new_state();
  Outcome outcome;
  int status = luaL_loadstring(L, source.c_str());
  lua_pushlightuserdata(L, pointer);
  if (status || lua_pcall(L, 1, 1, 0))
    outcome.error = lua_tostring(L, status ? -2 : -1);
  else
    outcome.pointer = lua_touserdata(L, -1);
  lua_close(L);
  return outcome;
}

// in_states(count, source, pointer) runs the source in that many states at once, each on a thread.
// The source is given the pointer, and the first state may return one.
int in_states(lua_State *L) {
  {
    std::vector<Outcome> outcomes(luaL_checkinteger(L, 1));
    std::string source = luaL_checkstring(L, 2);
    void *pointer = lua_touserdata(L, 3);
    std::vector<std::thread> threads;
    threads.reserve(outcomes.size());
    for (Outcome &outcome : outcomes)
      threads.emplace_back([&] { outcome = run_apart(source, pointer); });
    for (std::thread &thread : threads) thread.join();
    lua_pushlightuserdata(L, outcomes[0].pointer);
    for (const Outcome &outcome : outcomes)
      if (!outcome.error.empty()) lua_pushstring(L, outcome.error.c_str());
  }
  return lua_isstring(L, -1) ? lua_error(L) : 1;
}

int destructions;

// guarded(fn) calls `fn` under a C++ object, which counts as destroyed only if errors unwind.
int guarded(lua_State *L) {
  struct Guard {
    ~Guard() { destructions++; }
  } guard;
  lua_call(L, 0, 0);
  return 0;
}

int count_destructions(lua_State *L) {
  lua_pushinteger(L, destructions);
  return 1;
}

lua_State *new_state() {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  if (gpuprim_open(L)) lua_error(L);
  lua_setglobal(L, "gp");
  const luaL_Reg functions[] = {{"in_states", in_states},
                                {"guarded", guarded},
                                {"destructions", count_destructions},
                                {nullptr, nullptr}};
  luaL_newlib(L, functions);
  add_buffer_functions(L);
  add_driver_functions(L);
  add_tensor_functions(L);
  lua_setglobal(L, "engine");
  return L;
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  lua_State *L = new_state();
  bool failed = luaL_dofile(L, argv[1]);
  if (failed) fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return failed;
}
