// simulation SCRIPT [FRAMES]: a fountain that owns its particles and moves them, and leaves culling
// and sorting to a script. It checks the script's work each frame.
#include "store.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct particle {
  float position[3], velocity[3], life;
  uint32_t id;
} particle;

enum { CAPACITY = 100000, BIRTHS_A_FRAME = 2000 };
// Where these stay on Lua's stack. FRAME is the graph in use, and NEXT_FRAME one that is compiling.
enum { RECORD = 1, PARTICLES, COUNT, FRAME, NEXT_FRAME };

// Gives what goes at RECORD, and the type of a particle.
static const char setup[] =
    "local gp = require 'gpuprim'\n"
    "local function record(path, particles, count)\n"
    "  return gp.record(function() dofile(path)(particles, count) end, { background = true })\n"
    "end\n"
    "return record, gp.struct('Particle', { { 'position', 'f32', 3 }, { 'velocity', 'f32', 3 },\n"
    "  { 'life', 'f32' }, { 'id', 'u32' } })";

static particle particles[CAPACITY];
static int64_t count;

void must(lua_State *L, int status) {
  if (status == 0) return;
  fprintf(stderr, "%s\n", lua_tostring(L, -1));
  exit(1);
}

static float between(float low, float high) { return low + (high - low) * (float)drand48(); }

static void advance(float dt) {
  static uint32_t births;
  for (int k = 0; k < BIRTHS_A_FRAME && count < CAPACITY; k++)
    particles[count++] = (particle){.velocity = {between(-1, 1), between(4, 6), between(-1, 1)},
                                    .life = between(0.1F, 1),
                                    .id = ++births};
  for (particle *p = particles; p < particles + count; p++) {
    p->velocity[1] -= 9.8F * dt;
    for (int axis = 0; axis < 3; axis++) p->position[axis] += p->velocity[axis] * dt;
    p->life -= dt;
  }
}

// Calls a method with the arguments on top of the stack, and leaves its result or the error.
static int call_method(lua_State *L, int object, const char *name, int arguments) {
  lua_getfield(L, object, name);
  lua_pushvalue(L, object);
  lua_rotate(L, -arguments - 2, 2);
  return lua_pcall(L, arguments + 1, 1, 0);
}

static bool has_changed(const char *path) {
  static struct timespec seen;
  struct stat file;
  if (stat(path, &file) != 0 ||
      (file.st_mtim.tv_sec == seen.tv_sec && file.st_mtim.tv_nsec == seen.tv_nsec))
    return false;
  seen = file.st_mtim;
  return true;
}

static int record_script(lua_State *L, const char *path) {
  lua_pushvalue(L, RECORD);
  lua_pushstring(L, path);
  lua_pushvalue(L, PARTICLES);
  lua_pushvalue(L, COUNT);
  return lua_pcall(L, 3, 1, 0);
}

// Some mistakes, such as an index out of range, show only when the work runs.
static int try_next_frame(lua_State *L) {
  const int status = call_method(L, NEXT_FRAME, "launch", 0);
  return status != 0 ? status : gpuprim_sync(L);
}

// An edited script takes over once it has compiled. One with a mistake in it never does.
static void follow_edits(lua_State *L, const char *path, long frame) {
  static long edited_in;
  int status = 0;
  if (has_changed(path) && (status = record_script(L, path)) == 0) {
    lua_replace(L, NEXT_FRAME);
    edited_in = frame;
  }
  if (status == 0 && lua_isnil(L, NEXT_FRAME)) return;
  if (status == 0) status = call_method(L, NEXT_FRAME, "ready", 0);
  const bool is_ready = status == 0 && lua_toboolean(L, -1);
  if (is_ready) status = try_next_frame(L);
  if (status != 0) {
    fprintf(stderr, "%s\n", lua_tostring(L, -1));
  } else if (is_ready) {
    printf("the edit took over after %ld frames\n", frame - edited_in);
    lua_copy(L, NEXT_FRAME, FRAME);
  }
  lua_settop(L, status != 0 || is_ready ? FRAME : NEXT_FRAME);
  lua_settop(L, NEXT_FRAME);
}

static void run_script(lua_State *L, const gpuprim_buffer *store) {
  store_send(store, particles, (size_t)count * sizeof(particle));
  lua_pushlstring(L, (const char *)&count, sizeof count);
  must(L, call_method(L, COUNT, "set", 1));
  must(L, call_method(L, FRAME, "launch", 0));
  must(L, call_method(L, COUNT, "totable", 0));
  lua_rawgeti(L, -1, 1);
  count = lua_tointeger(L, -1);
  lua_settop(L, NEXT_FRAME);
  if (count < 0 || count > CAPACITY) {
    lua_pushliteral(L, "the script has left a count that is out of range");
    must(L, 1);
  }
  store_fetch(store, particles, (size_t)count * sizeof(particle));
}

// The same for any order of the same living particles.
static uint64_t fingerprint(void) {
  uint64_t total = 0;
  for (const particle *p = particles; p < particles + count; p++)
    if (p->life > 0) total += (uint64_t)p->id * p->id;
  return total;
}

static bool is_ready_to_draw(void) {
  for (int64_t k = 0; k < count; k++)
    if (particles[k].life <= 0 || (k && particles[k].position[2] > particles[k - 1].position[2]))
      return false;
  return true;
}

int main(int argc, char **argv) {
  if (argc < 2) return fputs("usage: simulation SCRIPT [FRAMES]\n", stderr), 2;
  const long frames = argc > 2 ? strtol(argv[2], NULL, 10) : 120;
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  must(L, gpuprim_open(L));
  lua_settop(L, 0);
  gpuprim_buffer store = store_open(L, particles, sizeof particles);

  must(L, luaL_dostring(L, setup));
  store.length = CAPACITY;
  store.item_size = sizeof(particle);
  must(L, gpuprim_push_buffer(L, &store));
  must(L,
       luaL_loadstring(L, "return require('gpuprim').buffer('i64', 1, { device = (...).device })"));
  lua_pushvalue(L, PARTICLES);
  must(L, lua_pcall(L, 1, 1, 0));
  has_changed(argv[1]);
  must(L, record_script(L, argv[1]));
  lua_settop(L, NEXT_FRAME);

  int wrong = 0;
  for (long frame = 1; frame <= frames; frame++) {
    follow_edits(L, argv[1], frame);
    advance(1.0F / 60);
    const uint64_t living = fingerprint();
    run_script(L, &store);
    const bool is_right = fingerprint() == living && is_ready_to_draw();
    wrong += !is_right;
    if (frame % 30 == 0 || !is_right)
      printf("frame %ld: %lld particles on %s, %s\n", frame, (long long)count, store.device,
             is_right ? "far to near" : "NOT culled and sorted");
  }
  must(L, gpuprim_sync(L));
  lua_close(L);
  store_close();
  return wrong > 0;
}
