# The module once more, in faults/gpuprim/, with its calls to the C library passing through host/.
set(wrapped malloc calloc realloc free strdup aligned_alloc posix_memalign pthread_create write)
list(TRANSFORM wrapped PREPEND "LINKER:--wrap=")

add_library(faults_core MODULE host/allocations.cpp host/host.cpp host/writes.cpp)
target_link_libraries(faults_core PRIVATE gpuprim_objects)
target_compile_options(faults_core PRIVATE -Wall -Wextra $<$<BOOL:${GPUPRIM_WERROR}>:-Werror>)
target_link_options(faults_core PRIVATE LINKER:-z,nodelete ${wrapped})
set_target_properties(faults_core PROPERTIES CXX_STANDARD 17 PREFIX "" OUTPUT_NAME core
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/faults/gpuprim")
