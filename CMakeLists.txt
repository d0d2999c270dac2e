cmake_minimum_required(VERSION 3.18)
project(gpuprim VERSION 0.1.0 LANGUAGES C)

include(cmake/find-lua.cmake)

option(GPUPRIM_WERROR "Treat warnings as errors" OFF)
option(GPUPRIM_BUILD_TESTS "Build the stand-in driver and the test programs" OFF)
option(GPUPRIM_MODULE_ONLY "Leave out the command and the library for engines" OFF)
set(GPUPRIM_LIBDIR "lib/lua/${lua_version}" CACHE STRING "Where gpuprim/core.so is installed")
set(GPUPRIM_LUADIR "share/lua/${lua_version}" CACHE STRING "Where the Lua files are installed")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(Threads REQUIRED)

# Has the build write embedded_KINDs.c from the files in a folder.
function(embed kind folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*)
  add_custom_command(
    OUTPUT embedded_${kind}s.c
    COMMAND "${CMAKE_COMMAND}" -DKIND=${kind} "-DROOT=${PROJECT_SOURCE_DIR}/${folder}"
            -DOUTPUT=embedded_${kind}s.c -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
    DEPENDS ${sources} cmake/embed.cmake
    VERBATIM)
endfunction()

# What a program or library needs to hold our objects. Worker threads and the driver outlive any one
# Lua state, so it is never unloaded; on Windows, os/windows/library.c sees to that.
if(WIN32)
  set(other_system posix)
  set(link_options -static-libgcc)
else()
  set(other_system windows)
  set(link_options LINKER:-z,nodelete)
endif()

# A short call is mostly small steps: calls to Lua, and clearing and copying structs. For those GCC
# would use x86's string instructions, which are slow to start.
include(CheckCCompilerFlag)
check_c_compiler_flag(-mstringop-strategy=libcall HAS_STRINGOP_STRATEGY)

function(add_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC plugin kernels)
  target_include_directories(${name} SYSTEM PUBLIC "${LUA_INCLUDE_DIR}")
  target_compile_definitions(${name} PUBLIC _GNU_SOURCE GP_VERSION="${PROJECT_VERSION}")
  # Unwind tables let errors pass through when the host has built Lua as C++.
  target_compile_options(${name} PRIVATE -Wall -Wextra -fexceptions -ffp-contract=off -fno-plt
                         $<$<BOOL:${HAS_STRINGOP_STRATEGY}>:-mstringop-strategy=libcall>
                         $<$<BOOL:${GPUPRIM_WERROR}>:-Werror>)
  target_link_libraries(${name} PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)
  set_target_properties(${name} PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden
                        POSITION_INDEPENDENT_CODE ON)
endfunction()

embed(header kernels)
file(GLOB_RECURSE plugin_sources CONFIGURE_DEPENDS plugin/*.c)
list(FILTER plugin_sources EXCLUDE REGEX "/plugin/(bind/(engine|mpi)\\.c$|os/${other_system}/)")
add_objects(gpuprim_objects ${plugin_sources} embedded_headers.c)

add_library(core MODULE)
target_link_libraries(core PRIVATE gpuprim_objects)
target_link_options(core PRIVATE ${link_options})
if(WIN32) # where a module names the DLL that has Lua
  string(REPLACE "." "" lua_digits "${lua_version}")
  find_library(LUA_LIBRARY NAMES lua${lua_digits} ${lua_program} lua
               HINTS "${LUA_INCLUDE_DIR}" "${LUA_INCLUDE_DIR}/../lib" REQUIRED)
  target_link_libraries(core PRIVATE "${LUA_LIBRARY}")
  target_sources(core PRIVATE cmake/core.def)
endif()
set_target_properties(core PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY gpuprim)

install(TARGETS core DESTINATION "${GPUPRIM_LIBDIR}/gpuprim")
install(DIRECTORY lua/gpuprim DESTINATION "${GPUPRIM_LUADIR}" PATTERN names.md EXCLUDE)
install(FILES docs/names.md DESTINATION "${GPUPRIM_LUADIR}/gpuprim/cli") # a link, in a checkout
include(cmake/mpi.cmake)
if(NOT GPUPRIM_MODULE_ONLY)
  include(cmake/library.cmake)
  include(cmake/install-command.cmake)
endif()

if(GPUPRIM_BUILD_TESTS)
  add_subdirectory(spec/sim)
endif()
