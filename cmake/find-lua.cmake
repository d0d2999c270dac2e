# Finds Lua's headers; the host supplies Lua itself. Sets lua_version, as in lib/lua/5.4, and
# lua_program, the interpreter's usual name.
set(GPUPRIM_LUA "5.4" CACHE STRING "The Lua to look for, without LUA_INCLUDE_DIR: 5.4, 5.5 or jit")
if(GPUPRIM_LUA STREQUAL "jit")
  find_path(LUA_INCLUDE_DIR luajit.h PATH_SUFFIXES luajit-2.1 luajit REQUIRED)
else()
  string(REPLACE "." "" digits "${GPUPRIM_LUA}")
  find_path(LUA_INCLUDE_DIR lua.h PATH_SUFFIXES lua${GPUPRIM_LUA} lua-${GPUPRIM_LUA} lua${digits} lua
            REQUIRED)
endif()

if(EXISTS "${LUA_INCLUDE_DIR}/luajit.h")
  set(lua_version 5.1)
  set(lua_program luajit)
else()
  file(STRINGS "${LUA_INCLUDE_DIR}/lua.h" minor REGEX "define[ \t]+LUA_VERSION_MINOR(_N)?[ \t]+\"?[0-9]")
  string(REGEX MATCH "[0-9]+" minor "${minor}")
  if(NOT minor GREATER_EQUAL 4)
    message(FATAL_ERROR "gpuprim needs Lua 5.4, Lua 5.5 or LuaJIT 2.1, and ${LUA_INCLUDE_DIR} has "
                        "an older Lua's headers. Set LUA_INCLUDE_DIR.")
  endif()
  set(lua_version 5.${minor})
  set(lua_program lua${lua_version})
endif()
