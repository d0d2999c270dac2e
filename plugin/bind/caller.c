#include "bind/caller.h"

#include "expr/token.h"

#include <stdio.h>
#include <string.h>

enum { CALLER = 2 }; // the level above a binding and gp_enter

int gp_locate_caller(gp_context *context, char *file, size_t size) {
  const gp_module *module = (gp_module *)context;
  lua_Debug frame;
  for (int level = CALLER; lua_getstack(module->thread, level, &frame); level++) {
    lua_getinfo(module->thread, "Sl", &frame);
    if (*frame.what == 'C' || (*module->home && gp_starts_with(frame.source, module->home)))
      continue;
    if (frame.currentline <= 0) break;
    const size_t length = strnlen(frame.short_src, size - 1);
    memcpy(file, frame.short_src, length);
    file[length] = '\0';
    return frame.currentline;
  }
  return 0;
}

// Chunks are named "@.../gpuprim/init.lua" and so on; or "=gpuprim" and "=gpuprim.plot".
int gp_bind_note_home(lua_State *L, gp_context *context) {
  gp_module *module = (gp_module *)context;
  lua_Debug frame;
  if (!lua_getstack(L, CALLER, &frame) || !lua_getinfo(L, "S", &frame)) return 0;
  const char *name = strstr(frame.source, "init.lua");
  if (name)
    snprintf(module->home, sizeof module->home, "%.*s", (int)(name - frame.source), frame.source);
  else
    snprintf(module->home, sizeof module->home, "%s.", frame.source);
  return 0;
}
