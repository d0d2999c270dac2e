# The installed command names its own Lua, and finds the module from wherever bin/ is.
foreach(folder LUADIR LIBDIR)
  set(${folder} "${GPUPRIM_${folder}}")
  if(NOT IS_ABSOLUTE "${${folder}}")
    string(PREPEND ${folder} "../")
  endif()
endforeach()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS bin/gpuprim)
file(READ bin/gpuprim command)
string(REPLACE "/env lua5.4" "/env ${lua_program}" command "${command}")
string(REPLACE [["../lua", "../build"]] "[[${LUADIR}]], [[${LIBDIR}]]" command "${command}")
file(WRITE "${PROJECT_BINARY_DIR}/installed/gpuprim" "${command}")
install(PROGRAMS "${PROJECT_BINARY_DIR}/installed/gpuprim" DESTINATION bin)
if(WIN32)
  string(REGEX REPLACE "5\\.[0-9]$" "" interpreter "${lua_program}") # lua.exe, or luajit.exe
  file(WRITE "${PROJECT_BINARY_DIR}/installed/gpuprim.cmd" "@${interpreter} \"%~dp0gpuprim\" %*\r\n")
  install(PROGRAMS "${PROJECT_BINARY_DIR}/installed/gpuprim.cmd" DESTINATION bin)
endif()
