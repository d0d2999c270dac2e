#include "bind/caller.h"

#include "expr/token.h"

#include <stdio.h>
#include <string.h>

enum { CALLER = 2 }; // the level above a binding and gp_enter

// Chunks are named "@.../gpuprim/plot.lua", or in the static library "=gpuprim.plot".
static bool is_ours(const char *home, const char *source) {
  return *home && gp_starts_with(source, home) &&
         strchr(*home == '=' ? "." : "/\\", source[strlen(home)]);
}

int gp_locate_caller(gp_context *context, char *file, size_t size) {
  const gp_module *module = (gp_module *)context;
  lua_Debug frame;
  for (int level = CALLER; lua_getstack(module->thread, level, &frame); level++) {
    lua_getinfo(module->thread, "Sl", &frame);
    if (*frame.what == 'C' || is_ours(module->home, frame.source)) continue;
    if (frame.currentline <= 0) break;
    const size_t length = strnlen(frame.short_src, size - 1);
    memcpy(file, frame.short_src, length);
    file[length] = '\0';
    return frame.currentline;
  }
  return 0;
}

int gp_bind_note_home(lua_State *L, gp_context *context) {
  gp_module *module = (gp_module *)context;
  lua_Debug frame;
  if (!lua_getstack(L, CALLER, &frame) || !lua_getinfo(L, "S", &frame)) return 0;
  const size_t length = strlen(frame.source), last = strlen("/init.lua");
  const bool is_file = *frame.source == '@' && length > last;
  snprintf(module->home, sizeof module->home, "%.*s", (int)(is_file ? length - last : length),
           frame.source);
  return 0;
}
