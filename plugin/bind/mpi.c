// gpuprim.mpi.core: the few of MPI's collectives that lua/gpuprim/mpi is built on. It is a library
// of its own, so that nothing else needs MPI.
//
// A rank that fails must not leave the others waiting in a collective. So each collective starts
// with a vote, and so does the end of a call. A rank that fails goes straight to that last vote,
// and there meets the others' next one. Nothing between a vote and its collective may raise.
#include "base/digest.h"
#include "base/route.h"

#include <lauxlib.h>
#include <lua.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// MPI counts in an int, so anything longer goes in several messages.
enum { LONGEST_MESSAGE = 1 << 30 };
enum { NO_RANK = -1, MOST_TEXT = 8192 };

static const char communicator_tag[] = "gpuprim communicator";

typedef struct signature {
  uint64_t digest;
  char text[400];
} signature;

typedef struct communicator {
  MPI_Comm handle; // a duplicate, so that none of the host's messages can match ours
  int rank, size;
  signature call;
  int failed_rank; // that the current call has failed on, as all ranks know; or NO_RANK
  char problem[MOST_TEXT];
} communicator;

static bool has_ended(void) {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended;
}

static communicator *check_communicator(lua_State *L) {
  return luaL_checkudata(L, 1, communicator_tag);
}

// MPI returns an error only if the host has told it to; by default it ends the job.
static bool succeeds(communicator *self, int result) {
  if (result == MPI_SUCCESS) return true;
  char reason[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(result, reason, &length);
  snprintf(self->problem, sizeof self->problem, "gpuprim device error: MPI: MPI failed: %.*s",
           length, reason);
  self->failed_rank = self->rank;
  return false;
}

// Gives whether no rank has a problem, and all are at the same step of the same call.
static bool vote(communicator *self, uint64_t step, const char *problem) {
  signature mine = self->call;
  mine.digest = gp_digest_of((uint64_t[]){mine.digest, step}, 2 * sizeof step).low;
  // The greatest of the first names the lowest rank that has a problem. Those of the others are
  // opposites only if all digests are equal.
  const int64_t digest = (int64_t)(mine.digest >> 1);
  int64_t ballot[] = {problem ? self->size - self->rank : 0, digest, -digest};
  if (!succeeds(self, MPI_Allreduce(MPI_IN_PLACE, ballot, 3, MPI_INT64_T, MPI_MAX, self->handle)))
    return false;
  if (ballot[0]) {
    self->failed_rank = self->size - (int)ballot[0];
    snprintf(self->problem, sizeof self->problem, "%s", problem ? problem : "");
    succeeds(self, MPI_Bcast(self->problem, MOST_TEXT, MPI_CHAR, self->failed_rank, self->handle));
    return false;
  }
  if (ballot[1] == -ballot[2]) return true;

  signature first = mine;
  if (!succeeds(self, MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, self->handle))) return false;
  char difference[3 * sizeof first];
  snprintf(difference, sizeof difference,
           "gpuprim argument error: MPI: it calls %s, but rank 0 calls %s; all ranks must make the "
           "same call, with the same types and options",
           mine.text, first.text);
  return vote(self, step, mine.digest == first.digest ? NULL : difference);
}

// Unwinds to the call's pcall. `finish` then gives the reason.
static int leave(lua_State *L) {
  lua_pushboolean(L, false);
  return lua_error(L);
}

enum { AGREE, ALLGATHER, ALLTOALL, ADD_INTEGERS, ADD_FLOATS, EXCHANGE, FINISH, KINDS_OF_STEP };

static void start_step(lua_State *L, communicator *self, int kind, size_t size) {
  if (!vote(self, size * KINDS_OF_STEP + kind, NULL)) leave(L);
}

static void check(lua_State *L, communicator *self, int result) {
  if (!succeeds(self, result)) leave(L);
}

static int begin(lua_State *L) {
  communicator *self = check_communicator(L);
  size_t length = 0;
  const char *text = luaL_checklstring(L, 2, &length);
  self->call.digest = gp_digest_of(text, length).low;
  snprintf(self->call.text, sizeof self->call.text, "%s", text);
  if (!has_ended()) return 0;
  self->failed_rank = self->rank;
  snprintf(self->problem, sizeof self->problem, "gpuprim state error: MPI: the host has ended MPI");
  return leave(L);
}

static int agree(lua_State *L) {
  start_step(L, check_communicator(L), AGREE, 0);
  return 0;
}

static int finish(lua_State *L) {
  communicator *self = check_communicator(L);
  const char *problem = lua_toboolean(L, 2)             ? NULL
                        : lua_type(L, 3) == LUA_TSTRING ? lua_tostring(L, 3)
                                                        : "an error that is no string";
  if (self->failed_rank == NO_RANK && vote(self, FINISH, problem)) return 0;
  lua_pushinteger(L, self->failed_rank);
  self->failed_rank = NO_RANK;
  lua_pushstring(L, self->problem);
  return 2;
}

static int share_strings(lua_State *L, int kind) {
  communicator *self = check_communicator(L);
  size_t length = 0;
  const char *sent = luaL_checklstring(L, 2, &length);
  const size_t each = kind == ALLGATHER ? length : length / self->size;
  char *received = lua_newuserdata(L, each * self->size);
  start_step(L, self, kind, each);
  check(L, self,
        (kind == ALLGATHER ? MPI_Allgather : MPI_Alltoall)(sent, (int)each, MPI_BYTE, received,
                                                           (int)each, MPI_BYTE, self->handle));
  lua_pushlstring(L, received, each * self->size);
  return 1;
}

static int allgather(lua_State *L) { return share_strings(L, ALLGATHER); }
static int alltoall(lua_State *L) { return share_strings(L, ALLTOALL); }

// MPI_Allreduce does not promise all ranks the same bits of a float.
static int add(lua_State *L) {
  communicator *self = check_communicator(L);
  void *numbers = lua_touserdata(L, 2);
  const int count = (int)luaL_checkinteger(L, 3);
  const bool are_floats = lua_toboolean(L, 4);
  MPI_Datatype type = are_floats ? MPI_DOUBLE : MPI_INT64_T;
  start_step(L, self, are_floats ? ADD_FLOATS : ADD_INTEGERS, count);
  check(L, self,
        MPI_Reduce(self->rank == 0 ? MPI_IN_PLACE : numbers, self->rank == 0 ? numbers : NULL,
                   count, type, MPI_SUM, 0, self->handle));
  check(L, self, MPI_Bcast(numbers, count, type, 0, self->handle));
  return 0;
}

static int next_message(int64_t bytes_left) {
  return bytes_left < LONGEST_MESSAGE ? (int)bytes_left : LONGEST_MESSAGE;
}

static int exchange(lua_State *L) {
  communicator *self = check_communicator(L);
  const char *from = lua_touserdata(L, 2);
  char *to = lua_touserdata(L, 3);
  const gp_route *routes = lua_touserdata(L, 4);
  int64_t most = 0;
  for (int k = 0; k < self->size; k++)
    most += routes[k].sent / LONGEST_MESSAGE + routes[k].received / LONGEST_MESSAGE + 2;
  MPI_Request *requests = lua_newuserdata(L, most * sizeof(MPI_Request));
  start_step(L, self, EXCHANGE, 0);

  int count = 0;
  for (int peer = 0; peer < self->size; peer++)
    for (int64_t done = 0; done < routes[peer].received; done += LONGEST_MESSAGE)
      check(L, self,
            MPI_Irecv(to + routes[peer].received_at + done,
                      next_message(routes[peer].received - done), MPI_BYTE, peer, 0, self->handle,
                      &requests[count++]));
  for (int k = 0; k < self->size; k++) {
    const int peer = (self->rank + k) % self->size; // so that not all send to one rank at once
    for (int64_t done = 0; done < routes[peer].sent; done += LONGEST_MESSAGE)
      check(L, self,
            MPI_Isend(from + routes[peer].sent_at + done, next_message(routes[peer].sent - done),
                      MPI_BYTE, peer, 0, self->handle, &requests[count++]));
  }
  for (int k = 0; k < count; k++) check(L, self, MPI_Wait(&requests[k], MPI_STATUS_IGNORE));
  return 0;
}

static int collect(lua_State *L) {
  communicator *self = check_communicator(L);
  if (self->handle != MPI_COMM_NULL && !has_ended()) MPI_Comm_free(&self->handle);
  return 0;
}

static int refuse(lua_State *L, const char *kind, const char *problem) {
  lua_pushfstring(L, "gpuprim %s error: MPI: %s", kind, problem);
  return lua_error(L);
}

// By default MPI ends the job over a bad handle. The handlers that say so are put back.
static bool is_intracommunicator(MPI_Comm handle) {
  MPI_Comm blamed[] = {MPI_COMM_WORLD, MPI_COMM_SELF};
  MPI_Errhandler handlers[2];
  for (int k = 0; k < 2; k++) {
    MPI_Comm_get_errhandler(blamed[k], &handlers[k]);
    MPI_Comm_set_errhandler(blamed[k], MPI_ERRORS_RETURN);
  }
  int joins_two_groups = 0;
  const int result = MPI_Comm_test_inter(handle, &joins_two_groups);
  for (int k = 0; k < 2; k++) {
    MPI_Comm_set_errhandler(blamed[k], handlers[k]);
    MPI_Errhandler_free(&handlers[k]);
  }
  return result == MPI_SUCCESS && !joins_two_groups;
}

// Gives the communicator, its rank and size, the rank within this machine, and its lowest rank.
static int open_communicator(lua_State *L, MPI_Comm hosts) {
  communicator *self = lua_newuserdata(L, sizeof *self);
  *self = (communicator){.handle = MPI_COMM_NULL, .failed_rank = NO_RANK};
  luaL_setmetatable(L, communicator_tag);
  MPI_Comm machine = MPI_COMM_NULL;
  if (!succeeds(self, MPI_Comm_dup(hosts, &self->handle)) ||
      !succeeds(self, MPI_Comm_split_type(self->handle, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                                          &machine)))
    return luaL_error(L, "%s", self->problem);
  MPI_Comm_rank(self->handle, &self->rank);
  MPI_Comm_size(self->handle, &self->size);
  int local_rank = 0, first_here = self->rank;
  MPI_Comm_rank(machine, &local_rank);
  MPI_Bcast(&first_here, 1, MPI_INT, 0, machine);
  MPI_Comm_free(&machine);
  const int numbers[] = {self->rank, self->size, local_rank, first_here};
  for (int k = 0; k < 4; k++) lua_pushinteger(L, numbers[k]);
  return 5;
}

static bool is_running(lua_State *L) {
  if (has_ended()) refuse(L, "state", "the host has ended MPI, which cannot be started again");
  int has_started = 0;
  MPI_Initialized(&has_started);
  return has_started;
}

// MPI_Finalize waits for the other ranks, which may be waiting for this one. A process that has
// failed therefore leaves without it, and the launcher ends the job.
static void end_mpi(int status, void *unused) {
  (void)unused;
  if (status == 0 && !has_ended()) MPI_Finalize();
}

static int world(lua_State *L) {
  if (!is_running(L)) {
    int provided = 0;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided) != MPI_SUCCESS)
      refuse(L, "device", "MPI did not start");
    on_exit(end_mpi, NULL);
  }
  return open_communicator(L, MPI_COMM_WORLD);
}

static int wrap(lua_State *L) {
  if (!is_running(L)) refuse(L, "state", "the host has not started MPI; mpi.world() starts it");
  MPI_Comm hosts = MPI_Comm_f2c((MPI_Fint)luaL_checkinteger(L, 1));
  if (!is_intracommunicator(hosts))
    refuse(
        L, "argument",
        "the handle names no communicator within one group; give what MPI_Comm_c2f makes of one");
  return open_communicator(L, hosts);
}

__attribute__((visibility("default"))) int luaopen_gpuprim_mpi_core(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"begin", begin},       {"agree", agree},         {"finish", finish},
      {"add", add},           {"allgather", allgather}, {"alltoall", alltoall},
      {"exchange", exchange}, {"__gc", collect},        {NULL, NULL}};
  static const luaL_Reg functions[] = {{"world", world}, {"wrap", wrap}, {NULL, NULL}};
  luaL_newmetatable(L, communicator_tag);
  luaL_setfuncs(L, methods, 0);
  lua_pushvalue(L, -1);
  lua_setfield(L, -2, "__index");
  lua_newtable(L);
  luaL_setfuncs(L, functions, 0);
  return 1;
}
