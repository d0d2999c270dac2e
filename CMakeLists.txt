cmake_minimum_required(VERSION 3.18)
project(gpuprim VERSION 0.1.0 LANGUAGES C)

include(cmake/find-lua.cmake)

option(GPUPRIM_WERROR "Treat warnings as errors" OFF)
option(GPUPRIM_BUILD_TESTS "Build the stand-in driver and the test programs" OFF)
option(GPUPRIM_COMMAND "Install the gpuprim command" ON)
set(GPUPRIM_LIBDIR "lib/lua/${lua_version}" CACHE STRING "Where gpuprim/core.so is installed")
set(GPUPRIM_LUADIR "share/lua/${lua_version}" CACHE STRING "Where the Lua files are installed")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(Threads REQUIRED)

file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS kernels/*)
add_custom_command(
  OUTPUT embedded_headers.c
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}/kernels" -DOUTPUT=embedded_headers.c
          -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS ${kernel_sources} cmake/embed.cmake
  VERBATIM)

file(GLOB_RECURSE plugin_sources CONFIGURE_DEPENDS plugin/*.c)
add_library(gpuprim_objects OBJECT ${plugin_sources} embedded_headers.c)
target_include_directories(gpuprim_objects PUBLIC plugin kernels)
target_include_directories(gpuprim_objects SYSTEM PUBLIC "${LUA_INCLUDE_DIR}")
target_compile_definitions(gpuprim_objects PUBLIC _GNU_SOURCE GP_VERSION="${PROJECT_VERSION}")
# Unwind tables let errors pass through when the host has built Lua as C++.
target_compile_options(gpuprim_objects PRIVATE -Wall -Wextra -fexceptions
                       $<$<BOOL:${GPUPRIM_WERROR}>:-Werror>)
target_link_libraries(gpuprim_objects PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)
set_target_properties(gpuprim_objects PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden
                      POSITION_INDEPENDENT_CODE ON)

# Worker threads and the driver outlive any one Lua state, so the module is never unloaded.
add_library(core MODULE)
target_link_libraries(core PRIVATE gpuprim_objects)
target_link_options(core PRIVATE LINKER:-z,nodelete)
set_target_properties(core PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY gpuprim)

install(TARGETS core DESTINATION "${GPUPRIM_LIBDIR}/gpuprim")
install(DIRECTORY lua/gpuprim DESTINATION "${GPUPRIM_LUADIR}")
if(GPUPRIM_COMMAND AND EXISTS "${PROJECT_SOURCE_DIR}/bin/gpuprim")
  include(cmake/install-command.cmake)
endif()

if(GPUPRIM_BUILD_TESTS)
  add_subdirectory(spec/sim)
endif()
