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
enum { SCRIPT = 1, PARTICLES }; // where they stay on Lua's stack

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

// A script that does not load leaves the last one in place.
static void reload_if_changed(lua_State *L, const char *path) {
  static struct timespec loaded;
  struct stat file;
  if (stat(path, &file) != 0 ||
      (file.st_mtim.tv_sec == loaded.tv_sec && file.st_mtim.tv_nsec == loaded.tv_nsec))
    return;
  loaded = file.st_mtim;
  const bool ran = luaL_loadfile(L, path) == 0 && lua_pcall(L, 0, 1, 0) == 0;
  if (ran && lua_istable(L, -1)) {
    printf("loaded %s\n", path);
    lua_replace(L, SCRIPT);
  } else {
    fprintf(stderr, "%s\n", ran ? "the script must return a table" : lua_tostring(L, -1));
    lua_pop(L, 1);
  }
}

// Gives the device that it ran on.
static const char *run_script(lua_State *L, const gpuprim_buffer *store) {
  store_send(store, particles, (size_t)count * sizeof(particle));
  lua_getfield(L, SCRIPT, "frame");
  lua_pushvalue(L, PARTICLES);
  lua_pushinteger(L, count);
  must(L, lua_pcall(L, 2, 1, 0));
  gpuprim_buffer kept;
  must(L, gpuprim_to_buffer(L, -1, &kept));
  lua_pop(L, 1);
  if (kept.data != store->data || kept.item_size != sizeof(particle) || kept.length > count) {
    lua_pushliteral(L, "frame must return the front of the particles that it was given");
    must(L, 1);
  }
  count = kept.length;
  store_fetch(store, particles, (size_t)count * sizeof(particle));
  return kept.device;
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

  lua_pushnil(L);
  reload_if_changed(L, argv[1]);
  if (lua_isnil(L, SCRIPT)) return fprintf(stderr, "cannot load %s\n", argv[1]), 1;
  store.length = CAPACITY;
  store.item_size = sizeof(particle);
  lua_getfield(L, SCRIPT, "Particle");
  must(L, gpuprim_push_buffer(L, &store));

  int wrong = 0;
  for (long frame = 1; frame <= frames; frame++) {
    reload_if_changed(L, argv[1]);
    advance(1.0F / 60);
    const uint64_t living = fingerprint();
    const char *device = run_script(L, &store);
    const bool is_right = fingerprint() == living && is_ready_to_draw();
    wrong += !is_right;
    if (frame % 30 == 0 || !is_right)
      printf("frame %ld: %lld particles on %s, %s\n", frame, (long long)count, device,
             is_right ? "far to near" : "NOT culled and sorted");
  }
  must(L, gpuprim_sync(L));
  lua_close(L);
  store_close();
  return wrong > 0;
}
