#include "bind/captures.h"

#include "bind/handles.h"
#include "bind/types.h"

#include <string.h>

#if LUA_VERSION_NUM >= 504

// Stands for a field whose __index raises, or gives something else each time.
static const char unsteady = 0;

static int index_table(lua_State *L) {
  lua_gettable(L, 1);
  return 1;
}

// Pushes the field, or the error, and gives which.
static bool try_index(lua_State *L, int table, int key) {
  lua_pushcfunction(L, index_table);
  lua_pushvalue(L, table);
  lua_pushvalue(L, key);
  return lua_pcall(L, 2, 1, 0) == LUA_OK;
}

// Replaces the key on top of the stack. Sandboxes and classes keep globals and methods behind
// __index, so that is followed.
static void get_field(lua_State *L, int table) {
  const int key = lua_gettop(L);
  lua_pushvalue(L, key);
  if (lua_rawget(L, table) == LUA_TNIL && lua_getmetatable(L, table)) {
    const bool finished = try_index(L, table, key), finished_again = try_index(L, table, key);
    if (finished != finished_again) { // the host's interruption, and not the table's own error
      lua_pop(L, finished_again);
      lua_error(L);
    }
    if (!finished || !lua_rawequal(L, -1, -2)) lua_pushlightuserdata(L, (void *)&unsteady);
  }
  lua_copy(L, -1, key);
  lua_settop(L, key);
}

// Pushes what a step finds. Gives whether that is a length.
static bool follow(lua_State *L, int step, int from) {
  if (lua_getfield(L, step, "upvalue") != LUA_TNIL) {
    const int number = (int)lua_tointeger(L, -1);
    lua_pop(L, 1);
    if (!lua_getupvalue(L, from, number)) lua_pushnil(L);
    return false;
  }
  lua_pop(L, 1);
  const bool is_length = lua_getfield(L, step, "key") == LUA_TNIL;
  if (!is_length && lua_istable(L, from)) {
    get_field(L, from);
  } else { // a mention may lead into what is no table, and then finds a number, which ends it
    lua_pop(L, 1);
    lua_pushinteger(L, (lua_Integer)lua_rawlen(L, from));
  }
  return is_length;
}

// Pushes what one of the translator's functions gives for a value.
static void ask(lua_State *L, int translator, const char *name, int value) {
  lua_getfield(L, translator, name);
  lua_pushvalue(L, value);
  lua_call(L, 1, 1);
}

// To a function, any view that it can read is a buffer.
static const gp_node *to_buffer(const gp_handle *handle) {
  const gp_node *view = handle ? handle->object : NULL;
  return view && view->readable ? view : NULL;
}

static bool has_device(lua_State *L, int index) {
  const gp_node *view = to_buffer(gp_to_handle(L, index, gp_view_tag));
  return view && view->device;
}

// Gives the kind of the value on top of the stack, and pushes its detail. A buffer's is its type.
// That is slow to look up, so the detail at `likely`, unless that is 0, is tried first.
static const char *classify(lua_State *L, bool is_length, int likely) {
  const int value = lua_gettop(L), type = lua_type(L, value);
  const gp_handle *handle = gp_to_handle(L, value, gp_view_tag);
  const gp_node *buffer = to_buffer(handle);
  if (buffer) {
    const gp_handle *known = likely ? lua_touserdata(L, likely) : NULL;
    if (known && known->object == buffer->type)
      lua_pushvalue(L, likely);
    else
      gp_push_type(L, handle->context, buffer->type);
    return "buffer";
  }
  if (lua_iscfunction(L, value)) {
    lua_getfield(L, lua_upvalueindex(1), "builtins");
    lua_pushvalue(L, value);
    lua_rawget(L, -2);
    lua_remove(L, -2);
    return "C function";
  }
  if (type == LUA_TFUNCTION) {
    ask(L, lua_upvalueindex(1), "body_of", value);
  } else if (type == LUA_TSTRING || is_length) {
    lua_pushvalue(L, value);
  } else if (type == LUA_TTABLE) {
    const bool has_metatable = lua_getmetatable(L, value);
    lua_settop(L, value);
    lua_pushboolean(L, has_metatable);
  } else {
    lua_pushnil(L);
  }
  if (handle) return handle->object ? "view" : "freed";
  if (type == LUA_TNUMBER) return lua_isinteger(L, value) ? "integer" : "float";
  return lua_touserdata(L, value) == &unsteady ? "unsteady" : lua_typename(L, type);
}

// take_step(step, from) gives the value, its detail and its kind.
static int take_step(lua_State *L) {
  lua_pushstring(L, classify(L, follow(L, 1, 2), 0));
  return 3;
}

// Pushes a step of `list`, and what it starts from.
static void push_step(lua_State *L, int list, int number, int found) {
  lua_rawgeti(L, list, number);
  lua_getfield(L, -1, "from");
  lua_rawget(L, found);
}

// Pushes the list of what `steps` steps find, with only the closure in it so far.
static void push_found(lua_State *L, int closure, int steps) {
  lua_createtable(L, steps, 0);
  lua_pushvalue(L, closure);
  lua_rawseti(L, -2, 1);
}

// match(list, closure) gives what the steps find, if all is as it was.
static int match(lua_State *L) {
  enum { LIST = 1, CLOSURE, FOUND, STEP, FROM, KNOWN, VALUE, DETAIL };
  const int steps = (int)lua_rawlen(L, LIST);
  push_found(L, CLOSURE, steps);
  for (int number = 2; number <= steps; number++) {
    push_step(L, LIST, number, FOUND);
    lua_getfield(L, STEP, "detail");
    const char *kind = classify(L, follow(L, STEP, FROM), KNOWN);
    lua_getfield(L, STEP, "kind");
    if (strcmp(kind, lua_tostring(L, -1)) != 0 || !lua_rawequal(L, KNOWN, DETAIL)) return 0;
    lua_settop(L, VALUE);
    lua_rawseti(L, FOUND, number);
    lua_settop(L, FOUND);
  }
  return 1;
}

// The dump comes in many tiny pieces, which are gathered to be hashed.
typedef struct dump {
  gp_digest digest;
  size_t length;
  char bytes[1024];
} dump;

static int gather(lua_State *L, const void *piece, size_t size, void *closure) {
  (void)L;
  dump *so_far = closure;
  if (so_far->length + size > sizeof so_far->bytes) {
    so_far->digest = gp_mix_bytes(so_far->digest, so_far->bytes, so_far->length);
    so_far->digest = gp_mix_bytes(so_far->digest, piece, size);
    so_far->length = 0;
  } else if (size == 1) { // as most are
    so_far->bytes[so_far->length++] = *(const char *)piece;
  } else if (size) {
    memcpy(so_far->bytes + so_far->length, piece, size);
    so_far->length += size;
  }
  return 0;
}

// digest_of(closure) tells its code from any other. It gives nothing for a function in C.
static int digest_of(lua_State *L) {
  if (lua_iscfunction(L, 1)) return 0;
  dump whole;
  whole.digest = GP_EMPTY_DIGEST;
  whole.length = 0;
  lua_dump(L, gather, &whole, false);
  const gp_digest digest = gp_mix_bytes(whole.digest, whole.bytes, whole.length);
  lua_pushlstring(L, (const char *)&digest, sizeof digest);
  return 1;
}

void gp_push_capture_readers(lua_State *L) {
  static const luaL_Reg readers[] = {
      {"take_step", take_step}, {"match", match}, {"digest_of", digest_of}, {0}};
  lua_newtable(L);
  lua_pushvalue(L, -1);
  luaL_setfuncs(L, readers, 1);
}

// Pushes the first buffer that a function's mentions find, or else nil. The Lua functions that they
// find join the queue, which is a list and also a set. It is made when it is first needed.
static void search(lua_State *L, int translator, int closure, int queue) {
  ask(L, translator, "mentions_of", closure);
  const int list = lua_gettop(L), found = list + 1, step = found + 1, value = step + 2;
  const int steps = (int)lua_rawlen(L, list);
  push_found(L, closure, steps);
  for (int number = 2; number <= steps; number++, lua_settop(L, found)) {
    push_step(L, list, number, found);
    follow(L, step, step + 1);
    if (has_device(L, value)) return;
    if (lua_isfunction(L, value) && !lua_iscfunction(L, value)) {
      if (lua_isnil(L, queue)) {
        lua_newtable(L);
        lua_replace(L, queue);
      }
      lua_pushvalue(L, value);
      if (lua_rawget(L, queue) == LUA_TNIL) {
        lua_pushvalue(L, value);
        lua_pushboolean(L, true);
        lua_rawset(L, queue);
        lua_pushvalue(L, value);
        lua_rawseti(L, queue, (lua_Integer)lua_rawlen(L, queue) + 1);
      }
      lua_settop(L, value);
    }
    lua_rawseti(L, found, number);
  }
  lua_pushnil(L);
}

void gp_push_captured_buffer(lua_State *L, int translator, int closure) {
  luaL_checkstack(L, 20, NULL);
  for (int number = 1; lua_getupvalue(L, closure, number); number++, lua_pop(L, 1))
    if (has_device(L, -1)) return; // as is usual, and soon seen
  lua_pushnil(L);
  const int queue = lua_gettop(L), next = queue + 1;
  lua_pushvalue(L, closure);
  for (int number = 1; !lua_isnil(L, next); number++) {
    search(L, translator, next, queue);
    if (!lua_isnil(L, -1) || lua_isnil(L, queue)) break;
    lua_settop(L, queue);
    lua_rawgeti(L, queue, number);
  }
  lua_copy(L, -1, queue);
  lua_settop(L, queue);
}

#endif
