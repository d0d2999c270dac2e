// A stand-in for OpenGL's buffer objects, to be named by GPUPRIM_LIBGL. It is also the Lua module
// `sim.opengl`, through which a spec plays the engine.
#include <lua.hpp>
#include <string>
#include <vector>

namespace {

struct Buffer {
  std::string bytes;
  std::vector<char> mapped; // a copy, so that nothing is written unless it is unmapped
};

std::vector<Buffer> buffers(1); // by name
unsigned bound;
bool has_context = true;

// new_buffer(bytes) binds a new buffer, and gives its name.
int new_buffer(lua_State *L) {
  size_t size = 0;
  const char *bytes = luaL_checklstring(L, 1, &size);
  buffers.push_back({std::string(bytes, size), {}});
  lua_pushinteger(L, bound = unsigned(buffers.size() - 1));
  return 1;
}

// draw(name) gives the bytes that drawing would see, and the name that is bound.
int draw(lua_State *L) {
  const Buffer &buffer = buffers[size_t(luaL_checkinteger(L, 1))];
  if (!buffer.mapped.empty()) return luaL_error(L, "a mapped buffer is drawn");
  lua_pushlstring(L, buffer.bytes.data(), buffer.bytes.size());
  lua_pushinteger(L, bound);
  return 2;
}

int make_current(lua_State *L) {
  has_context = lua_toboolean(L, 1);
  return 0;
}

} // namespace

extern "C" {

const char *glGetString(unsigned) { return has_context ? "3.3" : nullptr; }
unsigned char glIsBuffer(unsigned name) { return name > 0 && name < buffers.size(); }
void glGetIntegerv(unsigned, int *value) { *value = int(bound); }
void glBindBuffer(unsigned, unsigned name) { bound = name; }
void glGetBufferParameteriv(unsigned, unsigned, int *size) {
  *size = int(buffers[bound].bytes.size());
}

void *glMapBufferRange(unsigned, long offset, long size, unsigned) {
  Buffer &buffer = buffers[bound];
  if (!buffer.mapped.empty() || size_t(offset + size) > buffer.bytes.size()) return nullptr;
  buffer.mapped.assign(buffer.bytes.begin(), buffer.bytes.end());
  return buffer.mapped.data() + offset;
}

unsigned char glUnmapBuffer(unsigned) {
  Buffer &buffer = buffers[bound];
  if (buffer.mapped.empty()) return false;
  buffer.bytes.assign(buffer.mapped.begin(), buffer.mapped.end());
  buffer.mapped = std::vector<char>();
  return true;
}

int luaopen_sim_opengl(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"new_buffer", new_buffer}, {"draw", draw}, {"make_current", make_current}, {}};
  luaL_newlib(L, functions);
  return 1;
}

} // extern "C"
