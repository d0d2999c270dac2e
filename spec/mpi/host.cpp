// The Lua module `sim.mpi_host`, which uses MPI as an engine around gpuprim would.
#include <initializer_list>
#include <lua.hpp>
#include <mpi.h>

namespace {

MPI_Comm communicator_at(lua_State *L, int index) {
  return MPI_Comm_f2c(MPI_Fint(luaL_checkinteger(L, index)));
}

// Gives the rank, the size and the handle of the whole world.
int start(lua_State *L) {
  int rank = 0, size = 0;
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int number : {rank, size, int(MPI_Comm_c2f(MPI_COMM_WORLD))}) lua_pushinteger(L, number);
  return 3;
}

int finish(lua_State *) { return MPI_Finalize(); }

// split(colour, key) gives a handle.
int split(lua_State *L) {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, int(luaL_checkinteger(L, 1)), int(luaL_checkinteger(L, 2)), &part);
  lua_pushinteger(L, MPI_Comm_c2f(part));
  return 1;
}

MPI_Request pending;
lua_Integer letter;

// listen(handle) starts to receive from any rank, with any tag.
int listen(lua_State *L) {
  return MPI_Irecv(&letter, sizeof letter, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG,
                   communicator_at(L, 1), &pending);
}

// pass(handle, rank, number) sends that, and gives what `listen` has received.
int pass(lua_State *L) {
  const lua_Integer number = luaL_checkinteger(L, 3);
  MPI_Send(&number, sizeof number, MPI_BYTE, int(luaL_checkinteger(L, 2)), 0,
           communicator_at(L, 1));
  MPI_Wait(&pending, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
  lua_pushinteger(L, letter);
  return 1;
}

int are_errors_fatal(lua_State *L) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(communicator_at(L, 1), &handler);
  lua_pushboolean(L, handler == MPI_ERRORS_ARE_FATAL);
  return 1;
}

} // namespace

extern "C" int luaopen_sim_mpi_host(lua_State *L) {
  static const luaL_Reg functions[] = {{"start", start},  {"finish", finish},
                                       {"split", split},  {"listen", listen},
                                       {"pass", pass},    {"are_errors_fatal", are_errors_fatal},
                                       {nullptr, nullptr}};
  lua_newtable(L);
  luaL_setfuncs(L, functions, 0);
  return 1;
}
