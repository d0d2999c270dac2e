# The module once more, in faults/gpuprim/, with its calls to the C library passing through host/.
set(wrapped malloc calloc realloc free strdup aligned_alloc posix_memalign pthread_create write)
list(TRANSFORM wrapped PREPEND "LINKER:--wrap=")

add_library(faults_core MODULE host/allocations.cpp host/host.cpp host/writes.cpp)
target_link_libraries(faults_core PRIVATE gpuprim_objects)
target_compile_options(faults_core PRIVATE -Wall -Wextra $<$<BOOL:${GPUPRIM_WERROR}>:-Werror>)
target_link_options(faults_core PRIVATE LINKER:-z,nodelete ${wrapped})
set_target_properties(faults_core PROPERTIES CXX_STANDARD 17 PREFIX "" OUTPUT_NAME core
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/faults/gpuprim")

# An engine around libgpuprim.a. Where there is a Lua that was built as C++, it takes that.
if(lua_program STREQUAL "luajit")
  find_library(LUA_LIBRARY luajit-5.1)
else()
  find_library(LUA_LIBRARY NAMES ${lua_program}-c++ ${lua_program} lua HINTS "${LUA_INCLUDE_DIR}/../lib")
endif()
add_executable(embedder embedder/buffers.cpp embedder/driver.cpp embedder/main.cpp
               embedder/tensors.cpp)
target_include_directories(embedder PRIVATE "${PROJECT_SOURCE_DIR}/plugin")
target_include_directories(embedder SYSTEM PRIVATE "${LUA_INCLUDE_DIR}")
target_link_libraries(embedder PRIVATE gpuprim "${LUA_LIBRARY}")
separate_arguments(c_flags UNIX_COMMAND "${CMAKE_C_FLAGS}") # the library's sanitizers, if any
target_link_options(embedder PRIVATE ${c_flags})
target_compile_options(embedder PRIVATE -Wall -Wextra $<$<BOOL:${GPUPRIM_WERROR}>:-Werror>)
set_target_properties(embedder PROPERTIES CXX_STANDARD 17
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/faults")
